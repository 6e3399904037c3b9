"""The walks over stored facts that lead to a query's nodes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from askgraph.graph.arrays import distinct, expand_ranges, join, locate
from askgraph.graph.backend import Ints
from askgraph.search.reached import Reached


class Walks(NamedTuple):
    """Walks that follow the same `links`, as a column of nodes for each stop on the way."""

    links: list[int]
    stops: list[list[int]]


def trace(reached: Reached, ends: list[int], most: int) -> list[Walks]:
    """From every anchor and measured value to the nodes `ends`: `most` each, by last fact."""
    arrivals = reached.arrivals
    if arrivals and not (reached.sides or arrivals.origin.sides or arrivals.origin.arrivals):
        origin = arrivals.origin.nodes
        if len(origin) == 1:
            return [Walks([arrivals.link], [origin.tolist() * len(ends), ends])]
    traced = _trace(reached, np.array(ends, reached.nodes.dtype), most)
    return [Walks(links, [stop.tolist() for stop in stops]) for links, stops in traced if links]


def _trace(reached: Reached, ends: Ints, most: int) -> Iterator[tuple[list[int], list[Ints]]]:
    links: list[int] = []
    stops = [ends]
    positions: Ints = reached.nodes.searchsorted(ends)
    forks = []
    while True:
        forks += [(side, links, stops) for side in reached.sides]
        if not (arrivals := reached.arrivals):
            break
        edges = arrivals.firsts[positions]
        if not links:
            owners, edges = expand_ranges(edges, np.minimum(arrivals.counts[positions], most))
            stops = [ends[owners]]
        elif arrivals.link == links[0] ^ 1:
            turned = arrivals.first_sources(positions) == stops[1]
            edges = edges + (turned & (arrivals.counts[positions] > 1))
        reached, positions = arrivals.origin, arrivals.parents[edges]
        links, stops = [arrivals.link, *links], [reached.nodes[positions], *stops]

    is_bare = np.ones(len(stops[0]), bool)
    branches = []
    for side, later_links, later in forks:
        inside = locate(side.nodes, later[0])[0]
        if not len(inside):
            continue
        for earlier_links, earlier in _trace(
            side, distinct(later[0][inside]), 1 if later_links else most
        ):
            rows, walks = join(later[0], earlier[-1])
            stopped = [stop[walks] for stop in earlier[:-1]] + [stop[rows] for stop in later]
            branches.append((earlier_links + later_links, stopped))
            if later is stops:
                is_bare[rows] = False
    # A walk that a side extends back to its start is shown only whole.
    if is_bare.any():
        yield links, [stop[is_bare] for stop in stops]
    yield from branches
