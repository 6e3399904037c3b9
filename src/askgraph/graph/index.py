"""The local backend: memory-mapped arrays, with nothing built on opening.

Nodes are numbered in the order of their terms.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import filterfalse, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.adjacency import Adjacency
from askgraph.graph.array_store import ArrayStore, map_array
from askgraph.graph.backend import Ints, Outline
from askgraph.graph.name_keys import NameEntry
from askgraph.graph.name_lookup import NameLookup
from askgraph.graph.nodes import Nodes
from askgraph.graph.schema import Schema
from askgraph.graph.terms import BLANK, ENTITY, LITERAL, TAG, term_id
from askgraph.storage import FolderFormat

INDEX_FORMAT = FolderFormat("index", 5, "build it again with `askgraph index`")
_CACHED_NODES = 1 << 16
_FACTS_IN_LABEL = 3


class Index(Adjacency):
    """`reading` says how the sources were understood: options, tables, name fields, skips."""

    def __init__(
        self,
        arrays: Mapping[str, Ints] | ArrayStore,
        manifest: Mapping[str, Any],
        generation: Path | None = None,
    ) -> None:
        super().__init__(arrays)
        self.generation = generation
        self.schema = Schema.from_json(manifest["schema"])
        self.counts: dict[str, int] = manifest["counts"]
        self.sources: list[dict[str, Any]] = manifest["sources"]
        self.reading: dict[str, Any] = manifest["reading"]
        self.nodes = Nodes(arrays)
        self._terms = self.nodes.terms
        self._lookup = NameLookup(arrays, self.nodes)
        self.outline: Outline = self
        self.describe: Callable[[int], tuple[str, str]] = lru_cache(_CACHED_NODES)(self._describe)

    @classmethod
    def open(cls, folder: Path) -> "Index":
        return INDEX_FORMAT.read(folder, cls.map)

    @classmethod
    def map(cls, generation: Path) -> "Index":
        manifest = json.loads((generation / "manifest.json").read_bytes())
        listed = manifest["arrays"].items()
        arrays = {name: map_array(generation, name, dtype) for name, dtype in listed}
        if "endpoint" in manifest:
            from askgraph.graph.remote.index import RemoteIndex

            return RemoteIndex(arrays, manifest, generation)
        return cls(arrays, manifest, generation)

    def renew(self) -> bool:
        return False

    def classes(self, nodes: Ints, link: int) -> Ints:
        return self.edges(nodes, link)[1]

    def values(self, nodes: Ints) -> NDArray[np.float64]:
        return self.nodes.values(nodes)

    def term(self, node: int) -> str:
        return self._terms[node]

    def _describe(self, node: int) -> tuple[str, str]:
        held = self._is_unnamed(node) and self._held_values(node)
        return term_id(self.term(node)), held or self._label(node)

    def _label(self, node: int) -> str:
        return self.nodes.label(node)

    def _is_unnamed(self, node: int) -> bool:
        return self.nodes.unnamed.item(node)

    def _held_values(self, node: int) -> str:
        """An unnamed node is shown as the values that it holds."""
        nodes = np.array([node])
        held: list[int] = []
        for link in self.links(nodes).tolist():
            if not link & 1 and len(held) < _FACTS_IN_LABEL:
                named = filterfalse(self._is_unnamed, map(int, self.edges(nodes, link)[1]))
                held += islice(named, _FACTS_IN_LABEL - len(held))
        return f"[{', '.join(map(self._label, held))}]" if held else ""

    def find(self, identifier: str) -> list[int]:
        found = (self.nodes.number(kind + identifier) for kind in (ENTITY, BLANK))
        nodes = [node for node in found if node is not None]
        node = self._terms.place(LITERAL + identifier + TAG)
        while node < len(self._terms) and term_id(self._terms[node]) == identifier:
            nodes.append(node)
            node += 1
        return nodes

    def named(self, keys: Sequence[str]) -> list[tuple[int, list[NameEntry]]]:
        return self._lookup.named(keys)

    def complete(self, prefix: str, limit: int) -> list[int]:
        return self._lookup.complete(prefix, limit)
