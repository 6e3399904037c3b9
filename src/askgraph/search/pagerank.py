"""Personalized PageRank by local pushes (Andersen, Chung and Lang 2006), over undirected edges."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.arrays import sum_by_key
from askgraph.graph.backend import Backend, Ints

RESTART = 0.2
Masses = NDArray[np.float64]


@dataclass(frozen=True)
class Retrieval:
    """`weighted` favours the edges whose relation is similar to the question."""

    entities: int = 500
    weighted: bool = False


def personalized_pagerank(
    graph: Backend, seeds: Ints, link_weights: Masses, tolerance: float = 2e-5
) -> tuple[Ints, Masses]:
    """The nodes that the walk touches, sorted, and their ranks.

    A node is pushed only while it holds `tolerance` for each of its edges, so at most
    1 / (RESTART x tolerance) edges are read beyond the seeds' own, however large the graph.
    """
    nodes = np.unique(seeds)
    residual = np.full(len(nodes), 1 / len(nodes))
    settled: list[tuple[Ints, Masses]] = []
    active = np.ones(len(nodes), bool)
    while active.any():
        pushed, masses = nodes[active], residual[active]
        sources, links, targets = graph.all_edges(pushed)
        weights = link_weights[links]
        kept = weights > 0
        sources, weights, targets = sources[kept], weights[kept], targets[kept]
        flow = (1 - RESTART) * masses[sources] * weights / np.bincount(sources, weights)[sources]
        settled.append((pushed, masses))
        nodes, residual = sum_by_key(
            np.concatenate([nodes[~active], targets]), np.concatenate([residual[~active], flow])
        )
        active = residual > tolerance * graph.degrees(nodes)
    nodes, masses = map(np.concatenate, zip(*settled, (nodes, residual)))
    return sum_by_key(nodes, RESTART * masses)


def retrieve(graph: Backend, seeds: Ints, link_weights: Masses, entities: int) -> Ints:
    """The seeds and the best ranked other nodes, sorted."""
    nodes, ranks = personalized_pagerank(graph, seeds, link_weights)
    ranks[np.isin(nodes, seeds)] = np.inf
    return np.sort(nodes[(-ranks).argsort(kind="stable")[:entities]])
