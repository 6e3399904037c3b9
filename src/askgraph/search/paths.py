"""The paths from a topic to every other node of a subgraph."""

from collections.abc import Iterator

import numpy as np

from askgraph.graph.arrays import join, locate, run_bounds
from askgraph.graph.backend import Backend, Ints

_ALL_PATHS_UP_TO = 2
_LONGEST = 4
_MAX_WALKS = 500_000


def paths_within(graph: Backend, nodes: Ints, seeds: Ints, most: int) -> dict[int, list[list[int]]]:
    """Up to `most` walks for each node, as `[seed, link, node, link, ..., node]`.

    Yan et al. take all paths and sample ten. A hub has millions, and a sample would make results
    random, so these are the paths of up to two hops (or the shortest, where those are longer),
    and the ones through the least connected nodes are kept.
    """
    paths: dict[int, list[list[int]]] = {}
    for walks in _walks_by_length(graph, nodes, seeds):
        for walk in _first_per_end(walks, most).tolist():
            if len(listed := paths.setdefault(walk[-1], [])) < most:
                listed.append(walk)
    return paths


def _walks_by_length(graph: Backend, nodes: Ints, seeds: Ints) -> Iterator[Ints]:
    """Simple walks, sorted by their end and then by preference."""
    positions, links, targets = graph.all_edges(nodes)
    inside = locate(nodes, targets)[0]
    inside = inside[graph.schema.link_hops[links[inside]] >= 0]
    sources, links, targets = nodes[positions[inside]], links[inside], targets[inside]
    walks, seen = seeds[:, None], seeds
    for length in range(1, _LONGEST + 1):
        if length > _ALL_PATHS_UP_TO:
            walks, is_new = _first_per_end(walks, 1), ~np.isin(targets, seen)
            sources, links, targets = sources[is_new], links[is_new], targets[is_new]
        earlier, edges = join(walks[:, -1], sources, _MAX_WALKS)
        walks = np.column_stack([walks[earlier], links[edges], targets[edges]])
        walks = walks[(walks[:, :-1:2] != walks[:, -1:]).all(1)]
        walks = walks[np.lexsort((graph.degrees(walks[:, -3]), walks[:, -1]))]
        seen = np.union1d(seen, walks[:, -1])
        yield walks


def _first_per_end(walks: Ints, most: int) -> Ints:
    bounds = run_bounds(walks[:, -1])
    return walks[np.arange(len(walks)) - bounds[:-1].repeat(np.diff(bounds)) < most]
