"""The files that a server answers from."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from askgraph.api.graph import Graph
from askgraph.api.sources import load
from askgraph.graph.index import INDEX_FORMAT
from askgraph.pipeline.model import MODEL_FORMAT
from askgraph.readers.folders import files_in

Stamp = list[tuple[Path, int, int, int]]


@dataclass(frozen=True)
class Served:
    graph: Path
    model: Path | None = None
    synonyms: Path | None = None

    def load(self) -> Graph:
        """A graph that has answered once, so that a bad model fails now and not on a request."""
        graph = load(self.graph, model=self.model, synonyms=self.synonyms)
        graph.ask("What is in this graph?")
        return graph

    def stamp(self) -> Stamp:
        """It differs whenever loading again could give another graph or model."""
        stamp = []
        for path in filter(None, vars(self).values()):
            with suppress(OSError):
                for file in _telling_files(path):
                    status = file.stat()
                    stamp.append((file, status.st_ino, status.st_size, status.st_ctime_ns))
        return stamp


def _telling_files(path: Path) -> list[Path]:
    for stored in (INDEX_FORMAT, MODEL_FORMAT):
        if stored.is_folder(path):
            return [stored.pointer(path)]
    return files_in(path) if path.is_dir() else [path]
