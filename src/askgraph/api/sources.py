"""Getting a `Graph` from what a user has."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from askgraph.api.graph import Graph, PathName
from askgraph.errors import AskGraphError
from askgraph.pipeline.indexing import build_index, open_graph
from askgraph.pipeline.model import Model


def load(graph: PathName | Sequence[PathName] | None, *, model: PathName | None = None) -> Graph:
    """Open an index folder, or source files, which are indexed into a cache when they change.

    `graph` is None for questions that bring their own.
    """
    loaded = None if model is None else Model.load(Path(model))
    return Graph(None if graph is None else open_graph(_as_paths(graph)), loaded)


def index(
    sources: PathName | Sequence[PathName], out: PathName, *, keep_percent: int = 100
) -> Graph:
    """Index source files into the folder `out`, replacing an earlier index there.

    A `keep_percent` under 100 makes an incomplete graph, for experiments on missing facts.
    """
    return Graph(build_index(_as_paths(sources), Path(out), keep_percent))


def _as_paths(paths: PathName | Sequence[PathName]) -> list[Path]:
    listed: Sequence[Any] = paths if isinstance(paths, list | tuple) else [paths]
    if not all(isinstance(path, str | PathLike) for path in listed):
        raise AskGraphError(f"expected a path or a list of paths, not {type(paths).__name__}")
    return list(map(Path, listed))
