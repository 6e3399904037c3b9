"""The question file that teaching appends to."""

import fcntl
import os
from collections.abc import Mapping
from io import FileIO
from pathlib import Path

import orjson

from askgraph.errors import AskGraphError
from askgraph.storage import cache_folder, sync

_OPENING = b'{"question":"'


def feedback_file(graph: Path, chosen: Path | None) -> Path:
    """By default it lies beside the graph. Inside a folder of sources it would be read as facts."""
    graph = graph.resolve()
    # An endpoint's index lies in the cache, which users are free to delete.
    folder = Path() if graph.is_relative_to(cache_folder().resolve()) else graph.parent
    path = chosen or folder / f"{graph.stem}.feedback.jsonl"
    if path.suffix != ".jsonl" or path.is_dir():
        raise AskGraphError(f"{path}: give a feedback file whose name ends in .jsonl")
    if path.resolve().is_relative_to(graph):
        raise AskGraphError(f"{path} is part of the graph; keep the feedback elsewhere")
    return path


def append_lesson(path: Path, question: str, fields: Mapping[str, object]) -> None:
    """On return the line is on disk. Any number of threads and processes may share the file."""
    line = orjson.dumps({"question": question, **fields}) + b"\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileIO(path, "a+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        _finish_last_line(file)
        size = file.seek(0, os.SEEK_END)
        try:
            while line:
                line = line[file.write(line) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size)
            raise
    sync(path.parent)


def _finish_last_line(file: FileIO) -> None:
    """Drop what a killed writer left, which was never acknowledged. Keep anything else."""
    size = file.seek(0, os.SEEK_END)
    if not size or os.pread(file.fileno(), 1, size - 1) == b"\n":
        return
    file.seek(0)
    last = file.readall().rpartition(b"\n")[2]
    if _is_torn(last):
        file.truncate(size - len(last))
    else:
        file.write(b"\n")


def _is_torn(line: bytes) -> bool:
    try:
        orjson.loads(line)
    except orjson.JSONDecodeError:
        return _OPENING.startswith(line[: len(_OPENING)])
    return False
