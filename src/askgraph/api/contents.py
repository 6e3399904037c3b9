"""What a graph holds, whichever model answers over it."""

from dataclasses import asdict
from typing import Any

from askgraph.errors import AskGraphError
from askgraph.graph.index import Index


class Contents:
    def __init__(self, index: Index | None) -> None:
        self._index = index

    def __repr__(self) -> str:
        return f"<askgraph.Graph: {self._index.counts['facts'] if self._index else 0:,} facts>"

    def info(self) -> dict[str, Any]:
        """Counts, source files, and what was understood of each relation."""
        if not self._index:
            raise AskGraphError("no graph was loaded")
        relations = sorted(self._index.schema.relations, key=lambda relation: -relation.facts)
        return {
            "counts": dict(self._index.counts),
            "sources": [source["name"] for source in self._index.sources],
            "relations": [asdict(relation) for relation in relations],
        }
