"""Numbers for an endpoint's terms. Those that it gained after indexing follow the indexed ones."""

import logging
import threading
from functools import lru_cache

import numpy as np

from askgraph.graph.backend import Ints
from askgraph.graph.nodes import Nodes
from askgraph.graph.schema import Schema
from askgraph.graph.terms import BLANK, ENTITY

log = logging.getLogger("askgraph")
_CACHED_TERMS = 1 << 17


class Numbering:
    def __init__(self, nodes: Nodes, schema: Schema, degrees: Ints) -> None:
        self.indexed = len(nodes.terms)
        self._nodes, self._degrees = nodes, degrees
        self._links: dict[str, int | None] = {r.id: 2 * n for n, r in enumerate(schema.relations)}
        self._first_entity = nodes.terms.place(ENTITY)
        self._new_terms: list[str] = []
        self._new_nodes: dict[str, int] = {}
        self._lock = threading.Lock()
        self.node = lru_cache(_CACHED_TERMS)(self._node)

    def _node(self, term: str) -> int:
        if (node := self._nodes.number(term)) is not None:
            return node
        with self._lock:
            if term not in self._new_nodes:
                self._new_nodes[term] = self.indexed + len(self._new_terms)
                self._new_terms.append(term)
            return self._new_nodes[term]

    def term(self, node: int) -> str:
        is_new = node >= self.indexed
        return self._new_terms[node - self.indexed] if is_new else self._nodes.terms[node]

    def is_blank(self, node: int) -> bool:
        return node < self._first_entity if node < self.indexed else self.term(node)[0] == BLANK

    def link(self, relation: str) -> int | None:
        """None for a relation that is not in the schema, and so cannot be asked about."""
        if relation not in self._links:
            self._links[relation] = None
            log.warning("the endpoint has the new relation %r; run `askgraph update`", relation)
        return self._links[relation]

    def degrees(self, nodes: Ints) -> Ints:
        """As at indexing. A new node has at least the edge that led to it."""
        return np.where(nodes < self.indexed, self._degrees.take(nodes, mode="clip"), 1)
