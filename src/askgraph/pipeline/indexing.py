"""From sources to an open index."""

import contextlib
import logging
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xxhash import xxh3_64_hexdigest

from askgraph.errors import AskGraphError
from askgraph.graph.index import INDEX_FORMAT, Index
from askgraph.graph.options import Options
from askgraph.graph.remote.address import checked_url, is_url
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
    if url := _endpoint_among(sources):
        if keep_percent != 100:
            raise AskGraphError("an endpoint's facts are read live, so none can be dropped")
        return _index_endpoint(url, folder, options or Options())
    described, reading = _describe(sources), Reading(options or Options())
    facts = read_sources(sources, reading)
    thin_out(facts, keep_percent, reading.options)
    with INDEX_FORMAT.write(folder) as generation:
        _fill(generation, facts, described, reading)
    return Index.open(folder)


def _index_endpoint(url: str, folder: Path, options: Options) -> Index:
    from askgraph.graph.facts import FactTable
    from askgraph.graph.remote.download import download
    from askgraph.graph.remote.endpoint import Endpoint
    from askgraph.graph.remote.outline import reduce_to_outline
    from askgraph.readers.reading import Reading

    layout = f"a SPARQL endpoint, on {datetime.now(UTC):%Y-%m-%d at %H:%M} UTC"
    reading = Reading(options, read=[{"source": url, "as": layout}])
    facts = FactTable.encode(download(Endpoint(url)))
    reading.check_options(facts.pairs)
    with INDEX_FORMAT.write(folder) as generation:
        _fill(generation, facts, [{"name": url, "checksum": None}], reading)
        reduce_to_outline(generation, url)
    return Index.open(folder)


def _endpoint_among(sources: Sequence[Any]) -> str | None:
    if not any(map(is_url, sources)):
        return None
    if len(sources) > 1:
        raise AskGraphError("an endpoint cannot be joined with other sources; give it alone")
    return checked_url(sources[0])


def update_index(folder: Path, add: Sequence[Any], remove: Sequence[Any]) -> Index:
    """Removals come first, so a changed row may be in both. An endpoint is read again."""
    from askgraph.graph.changes import facts_of, remove_facts
    from askgraph.graph.remote.index import RemoteIndex
    from askgraph.readers.reading import Reading
    from askgraph.readers.sources import read_sources

    if isinstance(old := Index.open(folder), RemoteIndex):
        if add or remove:
            raise AskGraphError(f"the facts are at {old.endpoint.url}; change them on that server")
        return _index_endpoint(old.endpoint.url, folder, Options(**old.reading["options"]))
    if any(map(is_url, [*add, *remove])):
        raise AskGraphError("an endpoint cannot be added to an index or removed from one")
    if not add and not remove:
        raise AskGraphError("give something to add or to remove")
    described = _describe([*add, *remove])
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
    options = options or Options()
    if url := _endpoint_among(sources):
        return Index.open(cached_endpoint(url, options))
    described = _describe(sources)
    if len(paths) < len(sources):
        from askgraph.graph.build import index_in_memory
        from askgraph.readers.reading import Reading
        from askgraph.readers.sources import read_sources

        facts = read_sources(sources, reading := Reading(options))
        index = index_in_memory(facts, options, reading.save(None))
        index.sources = described
        return index
    folder = _place_in_cache([str(path.resolve()) for path in paths], options)
    with contextlib.suppress(AskGraphError):
        if (index := Index.open(folder)).sources == described:
            return index
    return build_index(paths, folder, options=options)


def cached_endpoint(url: str, options: Options) -> Path:
    """The folder in the cache with an endpoint's names and schema, which are read on first use."""
    folder = _place_in_cache([url := checked_url(url)], options)
    with contextlib.suppress(AskGraphError):
        return INDEX_FORMAT.read(folder, lambda generation: folder)
    _index_endpoint(url, folder, options)
    return folder


def _place_in_cache(sources: list[str], options: Options) -> Path:
    # Another release may read the same sources better.
    identity = [metadata.version("askgraph"), asdict(options), *sources]
    return cache_folder() / "graphs" / xxh3_64_hexdigest(ascii(identity).encode())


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
