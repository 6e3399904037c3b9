"""Keeping only the answers of the class that a question opens with: "which moons ..."."""

from collections.abc import Sequence

import numpy as np

from askgraph.graph.backend import Backend
from askgraph.graph.schema import CLASS_RELATIONS, SUBCLASS_RELATIONS
from askgraph.linking.linker import Mentions
from askgraph.linking.readings import Reading
from askgraph.search.beam import Found
from askgraph.search.execution import Reached, execute, intersect
from askgraph.search.query import Anchor, Follow


class ClassFilter:
    def __init__(self, graph: Backend) -> None:
        self._graph = graph
        inward = {2 * n + 1: relation.name for n, relation in enumerate(graph.schema.relations)}
        self._member_links = {link for link in inward if inward[link] in CLASS_RELATIONS}
        self._subclass_links = {link for link in inward if inward[link] in SUBCLASS_RELATIONS}

    def apply(
        self, found: list[Found], mentions: Mentions, readings: Sequence[Reading]
    ) -> list[Found]:
        """A query that reaches no member is left alone: the word may describe an earlier step."""
        if not self._member_links:
            return found
        for (start, end), node in mentions.opening_names():
            if members := self._members(node):
                apart = [r.span[1] <= start or r.span[0] >= end for r in readings]
                return [_narrow(query, members) if apart[query.start] else query for query in found]
        return found

    def _members(self, node: int) -> Reached | None:
        """None for a class with subclasses too, whose members may not say that they belong."""
        links = set(self._graph.links(np.array([node])).tolist())
        if links & self._subclass_links or not links & self._member_links:
            return None
        return execute(self._graph, Follow(Anchor(node), min(links & self._member_links)))


def _narrow(query: Found, members: Reached) -> Found:
    narrowed = intersect(query.reached, members)
    is_narrower = 0 < len(narrowed.nodes) < len(query.reached.nodes)
    return query._replace(reached=narrowed) if is_narrower and not query.inference else query
