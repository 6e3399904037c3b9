"""Reading sources into a new index."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from askgraph.errors import AskGraphError
from askgraph.graph.build import fill_generation, index_in_memory
from askgraph.graph.facts import FactTable
from askgraph.graph.index import INDEX_FORMAT, Index
from askgraph.graph.options import Options
from askgraph.indexing.changes import thin_out
from askgraph.indexing.origins import describe_sources, endpoint_among
from askgraph.readers.reading import Reading
from askgraph.readers.sources import read_sources


def build_index(
    sources: Sequence[Any], folder: Path, keep_percent: int = 100, options: Options | None = None
) -> Index:
    INDEX_FORMAT.check_writable(folder)
    if url := endpoint_among(sources):
        if keep_percent != 100:
            raise AskGraphError("an endpoint's facts are read live, so none can be dropped")
        return index_endpoint(url, folder, options or Options())
    described, reading = describe_sources(sources), Reading(options or Options())
    facts = read_sources(sources, reading)
    thin_out(facts, keep_percent, reading.options)
    with INDEX_FORMAT.write(folder) as generation:
        write_generation(generation, facts, described, reading)
    return Index.open(folder)


def build_in_memory(sources: Sequence[Any], options: Options) -> Index:
    described, reading = describe_sources(sources), Reading(options)
    index = index_in_memory(read_sources(sources, reading), options, reading.save(None))
    index.sources = described
    return index


def index_endpoint(url: str, folder: Path, options: Options) -> Index:
    from askgraph.graph.remote.download import download
    from askgraph.graph.remote.endpoint import Endpoint
    from askgraph.graph.remote.outline import reduce_to_outline

    layout = f"a SPARQL endpoint, on {datetime.now(UTC):%Y-%m-%d at %H:%M} UTC"
    reading = Reading(options, read=[{"source": url, "as": layout}])
    facts = FactTable.encode(download(Endpoint(url)))
    reading.check_options(facts.pairs)
    with INDEX_FORMAT.write(folder) as generation:
        write_generation(generation, facts, [{"name": url, "checksum": None}], reading)
        reduce_to_outline(generation, url)
    return Index.open(folder)


def write_generation(
    generation: Path, facts: FactTable, sources: list[Any], reading: Reading
) -> None:
    fill_generation(generation, facts, sources, reading.options, reading.save(generation))
