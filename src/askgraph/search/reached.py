"""A query's nodes with how each was reached, and the steps that make one such set from others."""

from dataclasses import dataclass

import numpy as np

from askgraph.graph.arrays import distinct, locate, run_bounds, stable_order
from askgraph.graph.backend import Backend, Ints
from askgraph.search.query import And, Follow, Or, Query, Repeat, Without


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


@dataclass(slots=True, eq=False)
class Reached:
    """`nodes` are sorted. `sides` hold further evidence for those of them that they contain."""

    query: Query
    nodes: Ints
    arrivals: Arrivals | None = None
    sides: tuple["Reached", ...] = ()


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
    order = stable_order(targets)
    parents, targets = parents[order], targets[order]
    bounds = run_bounds(targets)
    firsts = bounds[:-1]
    arrivals = Arrivals(origin, link, parents, firsts, bounds[1:] - firsts)
    return Reached(query, targets[firsts], arrivals)


def repeat(graph: Backend, origin: Reached, link: int) -> Reached:
    query, levels, seen = Repeat(origin.query, link), [], origin.nodes[:0]
    # A property path may turn round, so the origin's own arrivals are set aside.
    level = Reached(origin.query, origin.nodes, sides=(origin,))
    while len(level.nodes):
        level = follow(graph, level, link)
        level = without(level, Reached(query, seen))
        levels.append(level)
        seen = np.sort(np.concatenate([seen, level.nodes]))
    return Reached(query, seen, sides=tuple(levels))


def without(source: Reached, excluded: Reached) -> Reached:
    kept = np.ones(len(source.nodes), bool)
    kept[locate(excluded.nodes, source.nodes)[0]] = False
    return subset(source, kept.nonzero()[0], Without(source.query, excluded.query))


def intersect(source: Reached, required: Reached, is_shown: bool = True) -> Reached:
    kept = locate(required.nodes, source.nodes)[0]
    return subset(source, kept, And(source.query, required.query), *[required] * is_shown)


def unite(first: Reached, second: Reached) -> Reached:
    nodes = distinct(np.concatenate([first.nodes, second.nodes]))
    return Reached(Or(first.query, second.query), nodes, sides=(first, second))


def subset(source: Reached, kept: Ints, query: Query, *sides: Reached) -> Reached:
    arrivals = source.arrivals
    if arrivals:
        firsts, counts = arrivals.firsts[kept], arrivals.counts[kept]
        arrivals = Arrivals(arrivals.origin, arrivals.link, arrivals.parents, firsts, counts)
    return Reached(query, source.nodes[kept], arrivals, source.sides + sides)
