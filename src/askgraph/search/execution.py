"""Running a query on a graph, and tracing the facts behind its nodes."""

from dataclasses import dataclass

import numpy as np

from askgraph.graph.arrays import expand_ranges, locate, run_bounds
from askgraph.graph.backend import Backend, Ints
from askgraph.search.query import Anchor, And, Follow, Query, Without


@dataclass(slots=True)
class Arrivals:
    """The edges by which a set of nodes was reached.

    Node `i` has `counts[i]` of them, from `firsts[i]` on in `parents`, which holds positions in
    `origin.nodes`.
    """

    origin: "Reached"
    link: int
    parents: Ints
    firsts: Ints
    counts: Ints

    def first_sources(self, positions: Ints) -> Ints:
        return self.origin.nodes[self.parents[self.firsts[positions]]]


@dataclass(slots=True)
class Reached:
    """A query and its nodes, sorted."""

    query: Query
    nodes: Ints
    arrivals: Arrivals | None = None


def execute(graph: Backend, query: Query) -> Reached:
    match query:
        case Anchor(node):
            return Reached(query, np.array([node]))
        case Follow(source, link):
            return follow(graph, execute(graph, source), link)
        case Without(source, excluded):
            return without(execute(graph, source), execute(graph, excluded))
        case And(source, required):
            return intersect(execute(graph, source), execute(graph, required))


def follow(graph: Backend, origin: Reached, link: int) -> Reached:
    parents, targets = graph.edges(origin.nodes, link)
    before = origin.arrivals
    if before and before.link == link ^ 1:
        # Turning round leads anywhere but to the only node that we can have come from.
        onward = (before.counts[parents] > 1) | (before.first_sources(parents) != targets)
        parents, targets = parents[onward], targets[onward]
    query = Follow(origin.query, link)
    if len(origin.nodes) == 1:
        arrivals = Arrivals(origin, link, parents, np.arange(len(targets)), parents + 1)
        return Reached(query, targets, arrivals)
    order = targets.argsort(kind="stable")
    parents, targets = parents[order], targets[order]
    bounds = run_bounds(targets)
    firsts = bounds[:-1]
    arrivals = Arrivals(origin, link, parents, firsts, bounds[1:] - firsts)
    return Reached(query, targets[firsts], arrivals)


def without(source: Reached, excluded: Reached) -> Reached:
    kept = np.ones(len(source.nodes), bool)
    kept[locate(source.nodes, excluded.nodes)[1]] = False
    return _subset(source, kept.nonzero()[0], Without(source.query, excluded.query))


def intersect(source: Reached, required: Reached) -> Reached:
    return _subset(
        source, locate(required.nodes, source.nodes)[0], And(source.query, required.query)
    )


def _subset(source: Reached, kept: Ints, query: Query) -> Reached:
    arrivals = source.arrivals
    if arrivals:
        firsts, counts = arrivals.firsts[kept], arrivals.counts[kept]
        arrivals = Arrivals(arrivals.origin, arrivals.link, arrivals.parents, firsts, counts)
    return Reached(query, source.nodes[kept], arrivals)


def trace(reached: Reached, ends: list[int], most: int) -> tuple[list[int], list[list[int]]]:
    """Walks from the anchor to the nodes `ends`: at most `most` each, by last fact.

    Returns the links that every walk follows, and a column of nodes for each stop on the way.
    """
    arrivals = reached.arrivals
    if not arrivals:
        return [], [ends]
    if not arrivals.origin.arrivals:
        return [arrivals.link], [arrivals.origin.nodes.tolist() * len(ends), ends]
    positions: Ints = reached.nodes.searchsorted(np.array(ends, reached.nodes.dtype))
    counts = np.minimum(arrivals.counts[positions], most)
    owners, edges = expand_ranges(arrivals.firsts[positions], counts)
    links, stops = [], [reached.nodes[positions[owners]]]
    while True:
        positions = arrivals.parents[edges]
        links.append(arrivals.link)
        stops.append(arrivals.origin.nodes[positions])
        before = arrivals.origin.arrivals
        if not before:
            return links[::-1], [stop.tolist() for stop in reversed(stops)]
        edges = before.firsts[positions]
        if before.link == arrivals.link ^ 1:
            edges = edges + (before.first_sources(positions) == stops[-2])
        arrivals = before
