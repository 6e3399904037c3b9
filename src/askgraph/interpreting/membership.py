"""The members of a class, those of its subclasses included."""

from functools import lru_cache, reduce

from askgraph.graph.backend import Backend
from askgraph.graph.schema import CLASS_RELATIONS, SUBCLASS_RELATIONS
from askgraph.search.execution import execute
from askgraph.search.query import Anchor
from askgraph.search.reached import Reached, follow, repeat, unite


class Membership:
    def __init__(self, graph: Backend) -> None:
        self._graph = graph
        inward = {2 * n + 1: relation.name for n, relation in enumerate(graph.schema.relations)}
        self._member_links = [link for link in inward if inward[link] in CLASS_RELATIONS]
        self._subclass_links = [link for link in inward if inward[link] in SUBCLASS_RELATIONS]
        self.of = lru_cache(256)(self._members)

    def _members(self, nodes: tuple[int, ...]) -> Reached:
        graph = self._graph
        classes = reduce(unite, (execute(graph, Anchor(node)) for node in sorted(nodes)))
        for link in self._subclass_links:
            if len((below := repeat(graph, classes, link)).nodes):
                classes = unite(classes, below)
        members = [follow(graph, classes, link) for link in self._member_links]
        found = [reached for reached in members if len(reached.nodes)]
        return reduce(unite, found) if found else Reached(classes.query, classes.nodes[:0])
