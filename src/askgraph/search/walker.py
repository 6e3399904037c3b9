"""Where chains of hops lead: from a node, or from any node of a kind."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from askgraph.graph.arrays import holds
from askgraph.search.beam import CROWD
from askgraph.search.execution import execute
from askgraph.search.peers import Peers
from askgraph.search.query import Anchor
from askgraph.search.reached import Reached, follow, repeat, unite, without
from askgraph.search.scores import Chain


class SchemaWalker:
    """The chains that some node could follow, whose first hop is among `first_hops`."""

    def __init__(self, peers: Peers, first_hops: Sequence[int]) -> None:
        self._peers, self._first_hops = peers, first_hops

    def open_hops(self, node: int, chain: Chain) -> Sequence[int]:
        hops = self._peers.graph.schema.hops
        return self._peers.hops_after(hops[chain[-1]][-1]) if chain else self._first_hops

    def count(self, node: int, chain: Chain, keep_anchor: bool) -> int:
        return 1


class Walker:
    """Runs chains on a graph, sharing the work of their prefixes. Make one for each question.

    The step to the first item of an RDF list reaches all its items, unless `wants_first`.
    """

    def __init__(self, peers: Peers, wants_first: bool = False) -> None:
        self.peers, self.graph = peers, peers.graph
        has_lists = len(peers.list_links) == 2 and not wants_first
        self._first, self._rest = peers.list_links if has_lists else (-2, -2)
        self._reached: dict[tuple[int, Chain], Reached] = {}
        self._followed: dict[tuple[Reached, int], Reached] = {}
        self._repeated: dict[tuple[Reached, int], Reached] = {}
        self._others: dict[tuple[int, Chain], Reached] = {}
        self._open: dict[tuple[int, Chain], list[int]] = {}

    def follow(self, origin: Reached, link: int) -> Reached:
        reached = self._followed.get((origin, link))
        if reached is None:
            start = self._with_twins(origin)
            if link == self._first:
                start = self._with_repeats(start, self._rest)
            reached = follow(self.graph, start, link)
            if link == self._first ^ 1:
                reached = self._with_repeats(reached, self._rest ^ 1)
            for other in self.peers.equivalents.get(link, ()):
                more = follow(self.graph, start, other)
                if len(without(more, reached).nodes):
                    reached = unite(reached, more) if len(reached.nodes) else more
            self._followed[origin, link] = reached
        return reached

    def _with_twins(self, origin: Reached) -> Reached:
        """And the nodes that are declared to be the same things."""
        if not self.peers.same_links:
            return origin
        twins = (follow(self.graph, origin, link) for link in self.peers.same_links)
        return reduce(unite, [reached for reached in twins if len(reached.nodes)], origin)

    def _with_repeats(self, origin: Reached, link: int) -> Reached:
        return unite(origin, self.repeat(origin, link))

    def repeat(self, origin: Reached, link: int) -> Reached:
        if (origin, link) not in self._repeated:
            self._repeated[origin, link] = repeat(self.graph, origin, link)
        return self._repeated[origin, link]

    def reach(self, node: int, chain: Chain) -> Reached:
        reached = self._reached.get((node, chain))
        if reached is None:
            if chain:
                reached = self.reach(node, chain[:-1])
                for link in self.graph.schema.hops[chain[-1]]:
                    reached = self.follow(reached, link)
            else:
                anchors = map(Anchor, self.peers.alike.get(node, [node]))
                reached = reduce(unite, [execute(self.graph, anchor) for anchor in anchors])
            self._reached[node, chain] = reached
        return reached

    def open_hops(self, node: int, chain: Chain) -> list[int]:
        """The hops whose first link leaves the chain's nodes."""
        hops = self._open.get((node, chain))
        if hops is None:
            nodes = self._with_twins(self.reach(node, chain)).nodes
            every = 2 * len(self.graph.schema.relations)
            # From a crowd, trying the best hops costs less than listing every link that it has.
            links = np.arange(every) if len(nodes) > CROWD else self.graph.links(nodes)
            arrival = self.graph.schema.hops[chain[-1]][-1] if chain else None
            hops = self._open[node, chain] = self.peers.hops_along(links, arrival)
        return hops

    def answers(self, node: int, chain: Chain, keep_anchor: bool) -> Reached:
        if keep_anchor:
            return self.reach(node, chain)
        others = self._others.get((node, chain))
        if others is None:
            others = self.reach(node, chain)
            if holds(others.nodes, node):
                others = without(others, self.reach(node, ()))
            self._others[node, chain] = others
        return others

    def count(self, node: int, chain: Chain, keep_anchor: bool) -> int:
        return len(self.answers(node, chain, keep_anchor).nodes)
