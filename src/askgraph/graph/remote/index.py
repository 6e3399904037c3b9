"""The backend: names, schema and degrees from the local index, and facts from the endpoint."""

import threading
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.backend import Ints
from askgraph.graph.index import Index
from askgraph.graph.name_fields import Role
from askgraph.graph.name_keys import NameEntry
from askgraph.graph.remote.endpoint import Endpoint
from askgraph.graph.remote.live_facts import LiveFacts
from askgraph.graph.remote.numbering import Numbering
from askgraph.graph.remote.outline import StoredOutline
from askgraph.graph.terms import BLANK, ENTITY, LITERAL, TAG, name_from_id, term_id
from askgraph.graph.values import term_values

_NAMESAKES_EXPECTED = 2


class RemoteIndex(Index):
    """Each thread keeps the facts that it has read until its next `renew`."""

    def __init__(
        self, arrays: Mapping[str, Ints], manifest: Mapping[str, Any], generation: Path
    ) -> None:
        super().__init__(arrays, manifest, generation)
        self.endpoint = Endpoint(manifest["endpoint"])
        self._numbering = Numbering(self.nodes, self.schema, arrays["degrees"])
        self.outline = StoredOutline(arrays, self._numbering.indexed)
        self._thread = threading.local()
        # The label of an unnamed or a new node is made of facts, which may change.
        self.describe = self._describe

    @property
    def _facts(self) -> LiveFacts:
        if not hasattr(self._thread, "facts"):
            self.renew()
        return self._thread.facts

    def renew(self) -> bool:
        self._thread.facts = LiveFacts(self.endpoint, self._numbering, self.schema)
        return True

    def links(self, nodes: Ints) -> Ints:
        return np.array(sorted(self._facts.links(nodes.tolist())), np.intp)

    def edges(self, nodes: Ints, link: int) -> tuple[Ints, Ints]:
        listed = self._facts.targets(nodes.tolist(), link)
        targets = list(chain.from_iterable(listed))
        self._facts.expect(targets)
        return np.arange(len(nodes)).repeat(list(map(len, listed))), np.array(targets, np.int32)

    def all_edges(self, nodes: Ints) -> tuple[Ints, Ints, Ints]:
        self._facts.read_whole(nodes.tolist())
        parts = [np.empty((3, 0), np.intp)]
        for link in self.links(nodes).tolist():
            sources, targets = self.edges(nodes, link)
            parts.append(np.stack([sources, np.full(len(sources), link), targets]))
        edges = np.concatenate(parts, 1)
        sources, links, targets = edges[:, edges[0].argsort(kind="stable")]
        return sources, links, targets

    def degrees(self, nodes: Ints) -> Ints:
        return self._numbering.degrees(nodes).astype(np.intp)

    def sources_of(self, link: int) -> Ints:
        return np.array(self._facts.sources(link), np.int32)

    def values(self, nodes: Ints) -> NDArray[np.float64]:
        values = super().values(nodes)
        if (is_new := nodes >= self._numbering.indexed).any():
            import polars as pl

            values[is_new] = term_values(pl.Series(list(map(self.term, nodes[is_new].tolist()))))
        return values

    def term(self, node: int) -> str:
        return self._numbering.term(node)

    def named(self, keys: Sequence[str]) -> list[tuple[int, list[NameEntry]]]:
        found = super().named(keys)
        self._facts.expect(e[0] for _, entries in found for e in entries[:_NAMESAKES_EXPECTED])
        return found

    def _is_unnamed(self, node: int) -> bool:
        if node < self._numbering.indexed:
            return super()._is_unnamed(node)
        return self.term(node)[0] == BLANK and not self._stated_label(node)

    def _label(self, node: int) -> str:
        if node < self._numbering.indexed:
            return super()._label(node)
        if (term := self.term(node))[0] == LITERAL:
            return term_id(term)
        return self._stated_label(node) or (
            name_from_id(term[1:]) if term[0] == ENTITY else term[1:]
        )

    def _stated_label(self, node: int) -> str:
        """Of a new node: in the graph's language if it can be, and from the best name field."""
        language, names = f"@{self.reading['options']['language']}".lower(), []
        for number, relation in enumerate(self.schema.relations):
            if relation.gives_names:
                role = Role[self.reading["name_fields"][relation.id].upper().replace(" ", "_")]
                for term in map(self.term, self._facts.targets([node], 2 * number)[0]):
                    tag = term.rpartition(TAG)[2].lower()
                    is_foreign = tag.startswith("@") and not f"{tag}-".startswith(f"{language}-")
                    names.append((is_foreign, role, term_id(term)))
        return min(names)[2] if names else ""
