"""From scored queries to ranked nodes, each with its evidence."""

from collections.abc import Sequence
from math import exp

import numpy as np

from askgraph.graph.arrays import run_bounds
from askgraph.graph.backend import Backend, Ints
from askgraph.pipeline.result import Answer, Fact
from askgraph.search.beam import Found
from askgraph.search.execution import trace

_PATHS_PER_ANSWER = 3


class Ranking:
    """Every node that the queries reach, best first.

    A node's score is the probability of the queries that reach it, where "none of these" competes
    with a score of 0. The winner is the best query that reaches the best node. Among equals, the
    better connected node comes first.
    """

    def __init__(self, graph: Backend, found: Sequence[Found]) -> None:
        self._graph = graph
        self._found = found
        top = max(found[0].score, 0.0)
        weights = [exp(query.score - top) for query in found]
        sizes = [len(query.reached.nodes) for query in found]

        nodes = np.concatenate([query.reached.nodes for query in found])
        by_node = nodes.argsort(kind="stable")
        nodes, owners = nodes[by_node], np.arange(len(found)).repeat(sizes)[by_node]
        firsts = run_bounds(nodes)[:-1]
        scores = np.add.reduceat(np.array(weights)[owners], firsts) / (sum(weights) + exp(-top))
        nodes = nodes[firsts]
        order = np.lexsort((-graph.degrees(nodes), -scores))
        self.nodes, self.scores = nodes[order], scores[order]
        self._best_queries = owners[firsts[order]]
        self.winner = found[self._best_queries[0]]
        self.labels: dict[str, str] = {}

    def winning_ranks(self) -> Ints:
        """The ranks of the winner's nodes."""
        wanted = self.winner.reached.nodes
        return (wanted.take(wanted.searchsorted(self.nodes), mode="clip") == self.nodes).nonzero()[
            0
        ]

    def explain(self, winning: Ints, best: int) -> tuple[list[Answer], list[Answer]]:
        """The answers at the ranks `winning`, and the `best` first candidates."""
        answers = self._answers(self.winner, winning)
        by_rank = dict(zip(winning[:best].tolist(), answers))
        others: dict[int, list[int]] = {}
        for rank, query in enumerate(self._best_queries[:best].tolist()):
            if rank not in by_rank:
                others.setdefault(query, []).append(rank)
        for query, ranks in others.items():
            by_rank.update(zip(ranks, self._answers(self._found[query], np.array(ranks))))
        return answers, [by_rank[rank] for rank in range(min(best, len(self.nodes)))]

    def _answers(self, query: Found, ranks: Ints) -> list[Answer]:
        graph, nodes = self._graph, self.nodes[ranks]
        positions = query.reached.nodes.searchsorted(nodes)
        links, stops = trace(query.reached, positions, _PATHS_PER_ANSWER)
        ids = []
        for stop in stops:
            described = list(map(graph.describe, stop))
            self.labels.update(described)
            ids.append([identifier for identifier, _ in described])

        columns = []
        for link, sources, targets in zip(links, ids, ids[1:]):
            relation = graph.schema.relations[link >> 1]
            self.labels.setdefault(relation.id, relation.name)
            heads, tails = (targets, sources) if link & 1 else (sources, targets)
            columns.append(zip(heads, [relation.id] * len(heads), tails))
        paths: dict[int, list[list[Fact]]] = {}
        for node, path in zip(stops[-1], zip(*columns)):
            paths.setdefault(node, []).append(list(path))
        return [
            Answer(*graph.describe(node), score, False, paths[node])
            for node, score in zip(nodes.tolist(), self.scores[ranks].round(4).tolist())
        ]
