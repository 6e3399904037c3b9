"""From source files to an open index."""

import contextlib
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_hexdigest

from askgraph.errors import AskGraphError
from askgraph.graph.index import INDEX_FORMAT, Index
from askgraph.question import Fact
from askgraph.storage import cache_folder, checksum


def build_index(sources: Sequence[Path], folder: Path, keep_percent: int = 100) -> Index:
    from askgraph.graph.build import write_index
    from askgraph.readers.sources import read_facts, thin_out

    INDEX_FORMAT.check_writable(folder)
    described = _describe(sources)
    write_index(thin_out(read_facts(sources), keep_percent), folder, described)
    return Index.open(folder)


def open_graph(paths: Sequence[Path]) -> Index:
    """Open an index folder, or index source files into the cache unless they are there already."""
    if len(paths) == 1 and paths[0].is_dir():
        return Index.open(paths[0])
    described = _describe(paths)
    # Another release may read the same files better.
    identity = [metadata.version("askgraph"), *(str(path.resolve()) for path in paths)]
    key = xxh3_64_hexdigest(ascii(identity).encode())
    folder = cache_folder() / "graphs" / key
    with contextlib.suppress(AskGraphError):
        if (index := Index.open(folder)).sources == described:
            return index
    return build_index(paths, folder)


def index_facts(facts: Sequence[Fact]) -> Index:
    """The graph that a question brought with it."""
    import polars as pl

    from askgraph.graph.build import index_in_memory
    from askgraph.readers.triples import ROLES, as_terms

    if not facts:
        raise AskGraphError("the question's own graph is empty")
    return index_in_memory(as_terms(pl.DataFrame(list(facts), schema=ROLES, orient="row")))


def _describe(sources: Sequence[Path]) -> list[dict[str, Any]]:
    if not sources:
        raise AskGraphError("give at least one source file")
    for path in sources:
        if not path.is_file():
            cause = "a folder, not a source file" if path.is_dir() else "no such file or folder"
            raise AskGraphError(f"{path}: {cause}")
    return [{"name": path.name, "checksum": checksum(path)} for path in sources]
