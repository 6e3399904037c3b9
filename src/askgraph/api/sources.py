"""Getting a `Graph` from what a user has."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from askgraph.api.graph import Graph, PathName
from askgraph.errors import AskGraphError
from askgraph.graph.options import Options
from askgraph.graph.remote.address import is_url
from askgraph.indexing.opening import cached_endpoint, open_graph
from askgraph.pipeline.model import MODEL_FORMAT, Model
from askgraph.rankers.match.descriptions import Synonyms, check_synonyms
from askgraph.readers.synonyms import read_synonyms

# A file, a folder, a data frame, a dict of named frames, a NetworkX or rdflib graph, an iterable
# of triples, or a list of any of these; or else the URL of a SPARQL endpoint.
Sources: TypeAlias = Any


def load(
    graph: Sources,
    *,
    model: PathName | None = None,
    options: Options | None = None,
    synonyms: PathName | Synonyms | None = None,
    device: str = "cpu",
) -> Graph:
    """Open an index folder or any other source. Files are indexed into a cache when they change.

    `graph` is None for questions that bring their own. `synonyms` are other names for relations,
    as a file or a dict of lists; a model trained with them keeps them. `device` is where the
    model answers: cpu, cuda or cuda:N.
    """
    is_path = isinstance(graph, str | PathLike) and not is_url(graph)
    if is_path and MODEL_FORMAT.is_folder(Path(graph)):
        raise AskGraphError(f"{graph} is a model; give a graph first, and this as its --model")
    loaded = None if model is None else Model.load(Path(model))
    opened = None if graph is None else open_graph(_listed(graph), options)
    if synonyms is not None:
        given = synonyms if isinstance(synonyms, Mapping) else read_synonyms(Path(synonyms))
        listed = {
            r: [names] if isinstance(names, str) else list(names) for r, names in given.items()
        }
        if opened:
            check_synonyms(opened.schema, listed)
        loaded = loaded or Model.load()
        loaded = replace(loaded, synonyms=loaded.synonyms | listed)
    return Graph(opened, loaded, device)


def index(
    sources: Sources, out: PathName, *, keep_percent: int = 100, options: Options | None = None
) -> Graph:
    """Index sources into the folder `out`, replacing an earlier index there.

    A `keep_percent` under 100 makes an incomplete graph, for experiments on missing facts.
    """
    from askgraph.indexing.building import build_index

    return Graph(build_index(_listed(sources), Path(out), keep_percent, options))


def update(folder: PathName, *, add: Sources = (), remove: Sources = ()) -> Graph:
    """Take the facts of `remove` out of an index, and then put those of `add` in.

    Of an endpoint, given as its index folder or its URL, the names and schema are read again.
    """
    from askgraph.indexing.updating import update_index

    return Graph(update_index(local_path(folder), _listed(add), _listed(remove)))


def local_path(graph: PathName) -> Path:
    """For the URL of an endpoint, its index in the cache."""
    return cached_endpoint(str(graph), Options()) if is_url(graph) else Path(graph)


def _listed(sources: Sources) -> list[Any]:
    if isinstance(sources, Iterator | set):
        sources = list(sources)
    is_several = isinstance(sources, list | tuple) and not any(map(_is_row, sources[:1]))
    listed = sources if is_several else [sources]
    return [Path(s) if isinstance(s, str | PathLike) and not is_url(s) else s for s in listed]


def _is_row(item: Any) -> bool:
    """A triple or a record, as opposed to a source of them."""
    cells = item.values() if isinstance(item, Mapping) else item
    return isinstance(item, list | tuple | Mapping) and any(
        isinstance(cell, str) or not (isinstance(cell, Iterable) or hasattr(cell, "columns"))
        for cell in cells
    )
