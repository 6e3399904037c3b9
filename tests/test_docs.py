"""The manual's commands and snippets run as written."""

import re
import shutil
from pathlib import Path

import pytest
from candidate_tables import as_text, rows
from manual import Reader, code_blocks

from askgraph.training.presets import Settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Their commands need GPUs, a cluster or benchmark data.
BEYOND_ONE_MACHINE = {"scale.md", "papers.md", *(page.name for page in ROOT.glob("docs/bench*"))}
COMMAND = re.compile(r"^(askgraph|python|curl|import|from|accelerate|torchrun|ray) ", re.MULTILINE)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_the_blocks_run(page, examples, write, tmp_path, monkeypatch):
    shutil.copytree(examples, tmp_path / "examples", ignore=shutil.ignore_patterns("*.feedback.*"))
    for split in ("train", "dev", "test"):  # in place of TextGraphs-17's own files
        write(f"{split}.tsv", as_text(rows()[:8]))
    monkeypatch.chdir(tmp_path)
    with Reader() as reader:
        for language, block in code_blocks(page.read_text(encoding="utf-8")):
            if language:
                reader.run(language, block)
            elif page.name not in BEYOND_ONE_MACHINE:
                assert not COMMAND.search(block), "tag the block as sh or python, so that it runs"


@each_page
def test_the_links_lead_to_files(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists()


def test_every_setting_is_documented():
    text = (ROOT / "docs/training.md").read_text(encoding="utf-8")
    assert [name for name in vars(Settings()) if f"| `{name}` |" not in text] == []
