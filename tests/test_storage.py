import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import askgraph
from askgraph import AskGraphError, storage
from askgraph.storage import replacing

OLD, NEW = "Ada\twrote\tNotes\n", "Ada\twrote\tLetters\nAlan\twrote\tPapers\n"


def fact_count(folder):
    return askgraph.load(folder).info()["counts"]["facts"]


def test_parallel_edges_literals_and_namesakes_stay_apart(write):
    turtle = """<a> <label> "Twin" ; <p> <b>, "b", "b"@en ; <q> <b>, <b> . <b> <label> "Twin" ."""
    counts = askgraph.load(write("g.ttl", turtle)).info()["counts"]
    assert (counts["facts"], counts["entities"], counts["literals"]) == (6, 2, 3)


def test_a_source_is_reindexed_only_when_it_changes(write, cache):
    path = write("g.tsv", OLD)
    assert fact_count(path) == 1
    generations = set(cache.glob("graphs/*/data-*"))
    assert fact_count(path) == 1
    assert set(cache.glob("graphs/*/data-*")) == generations
    assert fact_count(write("g.tsv", NEW)) == 2


def test_a_folder_that_is_not_ours_is_left_alone(write, tmp_path):
    source = write("g.tsv", OLD)
    for out in (tmp_path, source):
        with pytest.raises(AskGraphError, match="is not an askgraph index"):
            askgraph.index(source, out)
    assert [path.read_text() for path in tmp_path.iterdir()] == [OLD]


def test_a_failed_index_leaves_the_old_one(write, tmp_path):
    askgraph.index(write("g.tsv", OLD), tmp_path / "out")
    with pytest.raises(AskGraphError):
        askgraph.index(write("g.tsv", NEW + "broken\n"), tmp_path / "out")
    assert fact_count(tmp_path / "out") == 1


@pytest.mark.parametrize("is_switched", [False, True])
def test_a_killed_index_leaves_the_old_one_or_the_new_one(write, tmp_path, is_switched):
    out = tmp_path / "out"
    askgraph.index(write("g.tsv", OLD), out)
    script = (
        "import askgraph, os, sys; swap = os.replace\n"
        f"os.replace = lambda *p: ({is_switched} and swap(*p), os.kill(os.getpid(), 9))\n"
        "askgraph.index(*sys.argv[1:])"
    )
    killed = subprocess.run([sys.executable, "-c", script, write("g.tsv", NEW), out], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert fact_count(out) == 1 + is_switched
    askgraph.index(write("g.tsv", NEW), out)
    assert (fact_count(out), len(list(out.glob("data-*")))) == (2, 1)


def test_readers_and_writers_at_once(write, tmp_path):
    out = tmp_path / "out"
    sources = [write("old.tsv", OLD), write("new.tsv", NEW)]
    opened = askgraph.index(sources[0], out)

    def rewrite(number):
        askgraph.index(sources[number % 2], out)
        return {fact_count(out) for _ in range(10)}

    with ThreadPoolExecutor(3) as pool:
        assert set().union(*pool.map(rewrite, range(9))) <= {1, 2}
    assert opened.ask("What did Ada write?").answers[0].id == "Notes"


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-1], lambda b: b[:-1] + bytes([b[-1] ^ 1]), lambda b: None]
)
def test_any_damaged_file_is_refused(space_index, tmp_path, damage):
    copy = shutil.copytree(space_index, tmp_path / "copy")
    for path in copy.glob("data-*/*"):
        if not (whole := path.read_bytes()):
            continue
        path.unlink() if damage(whole) is None else path.write_bytes(damage(whole))
        with pytest.raises(AskGraphError, match=f"damaged .{path.name}"):
            askgraph.load(copy)
        path.write_bytes(whole)


def test_a_large_file_is_read_again_only_after_a_change(space_index, tmp_path, monkeypatch):
    copy = shutil.copytree(space_index, tmp_path / "copy")
    monkeypatch.setattr(storage, "_LARGE_BYTES", 0)
    askgraph.load(copy)
    with monkeypatch.context() as patch:
        patch.delattr(storage, "checksum")
        askgraph.load(copy)
    path = next(copy.glob("data-*/targets.bin"))
    before = path.stat()
    path.write_bytes(path.read_bytes()[::-1])
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(AskGraphError, match="has changed"):
        askgraph.load(copy)


def test_a_later_format_asks_for_an_upgrade(space_index, tmp_path):
    pointer = shutil.copytree(space_index, tmp_path / "copy") / "askgraph-index.json"
    pointer.write_text(json.dumps(json.loads(pointer.read_text()) | {"version": 99}))
    with pytest.raises(AskGraphError, match="upgrade askgraph"):
        askgraph.load(pointer.parent)


def test_a_half_written_file_never_replaces_the_old_one(write, tmp_path):
    path = write("out.jsonl", "old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
