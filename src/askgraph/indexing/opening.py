"""Opening whatever stands for a graph. Polars is imported only where an index must be built."""

import contextlib
from collections.abc import Sequence
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_hexdigest

from askgraph.errors import AskGraphError
from askgraph.graph.index import INDEX_FORMAT, Index
from askgraph.graph.options import Options
from askgraph.graph.remote.address import checked_url
from askgraph.indexing.origins import describe_sources, endpoint_among
from askgraph.question import Fact
from askgraph.storage import cache_folder


def open_graph(sources: Sequence[Any], options: Options | None = None) -> Index:
    """Open an index folder, or index sources: files into the cache, unless they are there."""
    paths = [source for source in sources if isinstance(source, Path)]
    if len(paths) == len(sources) == 1 and INDEX_FORMAT.is_folder(paths[0]):
        if options not in (None, Options()):
            raise AskGraphError(f"{paths[0]} is an index already; options apply to source files")
        return Index.open(paths[0])
    options = options or Options()
    if url := endpoint_among(sources):
        return Index.open(cached_endpoint(url, options))
    if len(paths) < len(sources) or not sources:
        from askgraph.indexing.building import build_in_memory

        return build_in_memory(sources, options)
    described = describe_sources(sources)
    folder = _place_in_cache([str(path.resolve()) for path in paths], options)
    with contextlib.suppress(AskGraphError):
        if (index := Index.open(folder)).sources == described:
            return index
    from askgraph.indexing.building import build_index

    return build_index(paths, folder, options=options)


def cached_endpoint(url: str, options: Options) -> Path:
    """The folder in the cache with an endpoint's names and schema, which are read on first use."""
    folder = _place_in_cache([url := checked_url(url)], options)
    with contextlib.suppress(AskGraphError):
        return INDEX_FORMAT.read(folder, lambda generation: folder)
    from askgraph.indexing.building import index_endpoint

    index_endpoint(url, folder, options)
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
