"""From source files to an open index."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_hexdigest

from askgraph.errors import AskGraphError
from askgraph.graph.index import INDEX_FORMAT, Index
from askgraph.storage import cache_folder, checksum


def build_index(sources: Sequence[Path], folder: Path) -> Index:
    from askgraph.graph.build import write_index
    from askgraph.readers.sources import read_facts

    INDEX_FORMAT.check_writable(folder)
    described = _describe(sources)
    write_index(read_facts(sources), folder, described)
    return Index.open(folder)


def open_graph(paths: Sequence[Path]) -> Index:
    """Open an index folder, or index source files into the cache unless they are there already."""
    if len(paths) == 1 and paths[0].is_dir():
        return Index.open(paths[0])
    described = _describe(paths)
    key = xxh3_64_hexdigest(ascii([str(path.resolve()) for path in paths]).encode())
    folder = cache_folder() / "graphs" / key
    with contextlib.suppress(AskGraphError):
        if (index := Index.open(folder)).sources == described:
            return index
    return build_index(paths, folder)


def _describe(sources: Sequence[Path]) -> list[dict[str, Any]]:
    if not sources:
        raise AskGraphError("give at least one source file")
    for path in sources:
        if not path.is_file():
            cause = "a folder, not a source file" if path.is_dir() else "no such file or folder"
            raise AskGraphError(f"{path}: {cause}")
    return [{"name": path.name, "checksum": checksum(path)} for path in sources]
