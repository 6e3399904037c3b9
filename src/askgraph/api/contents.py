"""What a graph holds, whichever model answers over it."""

import copy
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

from askgraph.errors import AskGraphError
from askgraph.graph.index import Index

_UNDERSTOOD = ("read", "skipped", "types", "name_fields")


class Contents:
    def __init__(self, index: Index | None) -> None:
        self._index = index

    def __repr__(self) -> str:
        return f"<askgraph.Graph: {self._index.counts['facts'] if self._index else 0:,} facts>"

    def info(self) -> dict[str, Any]:
        """Counts, how each source was read, what was skipped, types, name fields and relations."""
        index = self._loaded()
        relations = sorted(index.schema.relations, key=lambda relation: -relation.facts)
        return {
            "counts": dict(index.counts),
            "sources": [source["name"] for source in index.sources],
            **{part: copy.deepcopy(index.reading.get(part, [])) for part in _UNDERSTOOD},
            "relations": [asdict(relation) for relation in relations],
        }

    def export(self, out: str | PathLike[str]) -> None:
        """Write N-Triples on which the SPARQL of each result gives the same answers."""
        from askgraph.pipeline.export import export

        export(self._loaded(), Path(out))

    def _loaded(self) -> Index:
        if not self._index:
            raise AskGraphError("no graph was loaded")
        return self._index
