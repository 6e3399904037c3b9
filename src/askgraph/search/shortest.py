"""The shortest walks between two nodes, searched from both ends and ignoring direction."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from askgraph.graph.arrays import locate
from askgraph.graph.backend import Backend, Ints

LONGEST = 6
EDGES_PER_STEP = 100_000


class _Ring(NamedTuple):
    """The nodes at one distance, sorted, and the edges that reach them from the ring within."""

    nodes: Ints
    sources: Ints
    links: Ints
    targets: Ints


class _Ball:
    """The rings round one node, read as they are needed."""

    def __init__(self, graph: Backend, centre: int) -> None:
        self._graph = graph
        nodes = np.array([centre])
        self.rings = [_Ring(nodes, nodes[:0], nodes[:0], nodes[:0])]

    def cost(self, radius: int) -> tuple[bool, int]:
        """Whether going one further would leave nodes out, and how many edges there are to read."""
        if radius + 1 < len(self.rings):
            return False, 0
        edges = int(self._frontier()[1].sum())
        return radius > 0 and edges > EDGES_PER_STEP, edges

    def _frontier(self) -> tuple[Ints, Ints]:
        """The outermost nodes that lead anywhere but back, and their degrees."""
        degrees = self._graph.degrees(nodes := self.rings[-1].nodes)
        leads_on = degrees > (len(self.rings) > 1)
        return nodes[leads_on], degrees[leads_on]

    def grow(self, radius: int) -> None:
        if radius < len(self.rings):
            return
        nodes, degrees = self._frontier()
        if radius > 1:
            order = degrees.argsort(kind="stable")
            nodes = np.sort(nodes[order[degrees[order].cumsum() <= EDGES_PER_STEP]])
        positions, links, targets = self._graph.all_edges(nodes)
        is_new = self._graph.schema.link_hops[links] >= 0
        for ring in self.rings:
            is_new[locate(ring.nodes, targets)[0]] = False
        targets = targets[is_new]
        distinct = np.unique(targets)
        self.rings.append(_Ring(distinct, nodes[positions[is_new]], links[is_new], targets))

    def walks(self, radius: int, node: int) -> Iterator[list[int]]:
        """From the centre to a node of that ring."""
        if not radius:
            yield [node]
            return
        _, sources, links, targets = self.rings[radius]
        for edge in (targets == node).nonzero()[0]:
            for walk in self.walks(radius - 1, sources.item(edge)):
                yield [*walk, links.item(edge), node]


class ShortestWalks:
    """From one start to any number of ends, which share what was read round the start.

    Each step extends the side with fewer edges to read, so a hub is usually met and not opened.
    Where both sides are crowded, a step leaves the best connected nodes out: a walk through those
    says the least. Only the two ends themselves are read whatever their size.
    """

    def __init__(self, graph: Backend, start: int) -> None:
        self._graph = graph
        self._start = _Ball(graph, start)

    def to(self, end: int, most: int) -> list[list[int]]:
        """Up to `most` walks `[start, link, node, ..., end]`, by the least connected nodes."""
        if end == self._start.rings[0].nodes.item():
            return []
        balls, radii = (self._start, _Ball(self._graph, end)), [0, 0]
        for _ in range(LONGEST):
            side = int(balls[1].cost(radii[1]) <= balls[0].cost(radii[0]))
            radii[side] += 1
            balls[side].grow(radii[side])
            few, many = sorted((b.rings[r].nodes for b, r in zip(balls, radii)), key=len)
            if not len(few):
                break
            if len(met := few[locate(many, few)[0]]):
                return list(islice(self._joined(balls[1], radii[0], radii[1], met), most))
        return []

    def _joined(self, far: _Ball, before: int, after: int, met: Ints) -> Iterator[list[int]]:
        for node in met[self._graph.degrees(met).argsort(kind="stable")]:
            for opening in self._start.walks(before, int(node)):
                for closing in far.walks(after, int(node)):
                    turned = [item ^ (n & 1) for n, item in enumerate(closing)]
                    yield opening + turned[-2::-1]
