"""From sources to an open index."""

import contextlib
import logging
from collections.abc import Sequence
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xxhash import xxh3_64_hexdigest

from askgraph.errors import AskGraphError
from askgraph.graph.index import INDEX_FORMAT, Index
from askgraph.graph.options import Options
from askgraph.question import Fact
from askgraph.readers.folders import files_in
from askgraph.storage import cache_folder, checksum

if TYPE_CHECKING:
    from askgraph.graph.facts import FactTable
    from askgraph.readers.reading import Reading

log = logging.getLogger("askgraph")


def build_index(
    sources: Sequence[Any], folder: Path, keep_percent: int = 100, options: Options | None = None
) -> Index:
    from askgraph.readers.reading import Reading
    from askgraph.readers.sources import read_sources, thin_out

    INDEX_FORMAT.check_writable(folder)
    described, reading = _describe(sources), Reading(options or Options())
    facts = read_sources(sources, reading)
    thin_out(facts, keep_percent, reading.options)
    with INDEX_FORMAT.write(folder) as generation:
        _fill(generation, facts, described, reading)
    return Index.open(folder)


def update_index(folder: Path, add: Sequence[Any], remove: Sequence[Any]) -> Index:
    """Removals come first, so a changed row may be in both."""
    from askgraph.graph.changes import facts_of, remove_facts
    from askgraph.readers.reading import Reading
    from askgraph.readers.sources import read_sources

    if not add and not remove:
        raise AskGraphError("give something to add or to remove")
    described = _describe([*add, *remove])
    Index.open(folder)
    # Reading under the lock keeps two updates from each starting at the same old index.
    with INDEX_FORMAT.write(folder) as generation:
        old = Index.open(folder)
        facts, reading = facts_of(old), Reading.resume(old)
        if remove:
            removal = Reading.resume(old)
            unwanted = read_sources(remove, removal)
            found, missing = remove_facts(facts, unwanted, set(removal.untyped))
            reading.forget_rows(facts)
            if missing:
                log.warning("%d of the %d facts to remove were not there", missing, found + missing)
        if add:
            facts.extend(read_sources(add, reading))
        if not len(facts):
            raise AskGraphError("the update would leave no facts; delete the index instead")
        _fill(generation, facts, old.sources + described[: len(add)], reading)
    return Index.open(folder)


def _fill(generation: Path, facts: "FactTable", sources: list[Any], reading: "Reading") -> None:
    from askgraph.graph.build import fill_generation

    fill_generation(generation, facts, sources, reading.options, reading.save(generation))


def open_graph(sources: Sequence[Any], options: Options | None = None) -> Index:
    """Open an index folder, or index sources: files into the cache, unless they are there."""
    paths = [source for source in sources if isinstance(source, Path)]
    if len(paths) == len(sources) == 1 and INDEX_FORMAT.is_folder(paths[0]):
        if options not in (None, Options()):
            raise AskGraphError(f"{paths[0]} is an index already; options apply to source files")
        return Index.open(paths[0])
    described, options = _describe(sources), options or Options()
    if len(paths) < len(sources):
        from askgraph.graph.build import index_in_memory
        from askgraph.readers.reading import Reading
        from askgraph.readers.sources import read_sources

        facts = read_sources(sources, reading := Reading(options))
        index = index_in_memory(facts, options, reading.save(None))
        index.sources = described
        return index
    # Another release may read the same files better.
    identity = [metadata.version("askgraph"), asdict(options), *(str(p.resolve()) for p in paths)]
    folder = cache_folder() / "graphs" / xxh3_64_hexdigest(ascii(identity).encode())
    with contextlib.suppress(AskGraphError):
        if (index := Index.open(folder)).sources == described:
            return index
    return build_index(paths, folder, options=options)


def index_facts(facts: Sequence[Fact]) -> Index:
    """The graph that a question brought with it."""
    import polars as pl

    from askgraph.graph.build import index_in_memory
    from askgraph.graph.facts import ROLES
    from askgraph.readers.triples import as_terms

    if not facts:
        raise AskGraphError("the question's own graph is empty")
    return index_in_memory(as_terms(pl.DataFrame(list(facts), schema=ROLES, orient="row")))


def _describe(sources: Sequence[Any]) -> list[dict[str, Any]]:
    if not sources:
        raise AskGraphError("give at least one source file")
    return [
        {
            "name": source.resolve().name if source.is_dir() else source.name,
            "checksum": _checksum(source),
        }
        if isinstance(source, Path)
        else {"name": type(source).__name__, "checksum": None}
        for source in sources
    ]


def _checksum(path: Path) -> str:
    if path.is_file():
        return checksum(path)
    if not path.is_dir():
        raise AskGraphError(
            f"{path}: {'not a regular file' if path.exists() else 'no such file or folder'}"
        )
    if INDEX_FORMAT.is_folder(path):
        raise AskGraphError(f"{path} is an index, not a source; add to it with `askgraph update`")
    files = [(str(file.relative_to(path)), checksum(file)) for file in files_in(path)]
    return xxh3_64_hexdigest(ascii(files).encode())
