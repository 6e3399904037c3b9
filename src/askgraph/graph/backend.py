"""All that linking and search ask of a graph. Nodes and links are integers."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.name_keys import NameEntry
from askgraph.graph.schema import CLASS_RELATIONS, Schema

Ints = NDArray[np.integer[Any]]


def class_links(schema: Schema) -> list[int]:
    """The links from a member to its class."""
    return [
        2 * n for n, relation in enumerate(schema.relations) if relation.name in CLASS_RELATIONS
    ]


class Outline(Protocol):
    """The graph's shape at indexing, for judging what is usual. Reading it costs no request."""

    def links(self, nodes: Ints) -> Ints: ...

    def sources_of(self, link: int) -> Ints: ...

    def classes(self, nodes: Ints, link: int) -> Ints:
        """Where one of the `class_links` leads from `nodes`."""


class Backend(Protocol):
    """Calls take a whole frontier (sorted, distinct nodes), so that a graph can be remote."""

    schema: Schema
    outline: Outline
    sources: list[dict[str, Any]]

    def renew(self) -> bool:
        """Start a question by forgetting the facts read so far. Whether they could have changed."""

    def links(self, nodes: Ints) -> Ints:
        """The links that leave any of `nodes`, possibly repeated."""

    def edges(self, nodes: Ints, link: int) -> tuple[Ints, Ints]:
        """Each edge along `link`: its source's position in `nodes`, and its target, sorted so."""

    def all_edges(self, nodes: Ints) -> tuple[Ints, Ints, Ints]:
        """Every edge that leaves `nodes`: its source's position, its link and its target."""

    def degrees(self, nodes: Ints) -> Ints:
        """The number of edges at each node, at indexing."""

    def sources_of(self, link: int) -> Ints:
        """Every node that `link` leaves, sorted."""

    def values(self, nodes: Ints) -> NDArray[np.float64]:
        """Each node's number or date, as `term_values` gives it."""

    def term(self, node: int) -> str: ...

    def describe(self, node: int) -> tuple[str, str]:
        """A node's id and label."""

    def find(self, identifier: str) -> list[int]:
        """The nodes with this id: an entity first, then literals of any type."""

    def complete(self, prefix: str, limit: int) -> list[int]:
        """Nodes with a name, or a word in one, that starts with `prefix`; best connected first."""

    def named(self, keys: Sequence[str]) -> list[tuple[int, list[NameEntry]]]:
        """The position of each key that is a form of some name, with its nodes, best first."""
