"""The manual's `askgraph` commands and Python snippets run as written."""

import re
import shlex
from pathlib import Path

import pytest

from askgraph.training.presets import Settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, cli, examples, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(examples)
    monkeypatch.chdir(tmp_path)
    text = page.read_text(encoding="utf-8")
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(block, {})
        for command in re.findall(r"^askgraph (.*)", block, re.MULTILINE):
            run = cli(*shlex.split(command))
            assert run.returncode == 0, run.stderr
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists()


def test_every_setting_is_documented():
    text = (ROOT / "docs/training.md").read_text(encoding="utf-8")
    assert [name for name in vars(Settings()) if f"| `{name}` |" not in text] == []
