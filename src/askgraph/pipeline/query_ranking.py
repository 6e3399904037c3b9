"""From scored queries to ranked nodes, each with its evidence."""

from collections.abc import Sequence
from math import exp

import numpy as np

from askgraph.graph.arrays import locate, run_bounds
from askgraph.graph.backend import Backend, Ints
from askgraph.pipeline.cascade import Scores
from askgraph.pipeline.evidence import Evidence
from askgraph.pipeline.result import Answer
from askgraph.question import Fact
from askgraph.search.beam import Found
from askgraph.search.execution import trace

_PATHS_PER_ANSWER = 3
_INFERRED_SHARE = 0.7


class QueryRanking:
    """Every node that the queries reach, best first.

    A node's score is the probability of the queries that reach it, where "none of these" competes
    with a score of 0. The winner is the best query that reaches the best node. Among equals, the
    better connected node comes first.
    """

    def __init__(self, graph: Backend, found: Sequence[Found]) -> None:
        self._graph = graph
        self._found = found
        self.evidence = Evidence(graph)
        top = max(found[0].score, 0.0)
        weights = [exp(query.score - top) for query in found]
        sizes = [len(query.reached.nodes) for query in found]
        owners = np.arange(len(found)).repeat(sizes)
        votes = np.array(weights)[owners] / (sum(weights) + exp(-top))
        for number, query in enumerate(found):
            if query.inference:
                votes[owners == number] *= query.inference.chances

        nodes = np.concatenate([query.reached.nodes for query in found])
        by_node = nodes.argsort(kind="stable")
        firsts = run_bounds(nodes[by_node])[:-1]
        scores = np.add.reduceat(votes[by_node], firsts)
        firsts = by_node[firsts]
        order = np.lexsort((-graph.degrees(nodes[firsts]), -scores))
        firsts = firsts[order]
        self.nodes, self.scores, self._best_queries = nodes[firsts], scores[order], owners[firsts]

    @property
    def winner(self) -> Found:
        return self._found[self._best_queries[0]]

    def rescore(self, scores: Scores) -> None:
        """Give the first nodes new scores. The others stay behind them."""
        order = (-scores).argsort(kind="stable")
        for column in (self.nodes, self._best_queries):
            column[: len(order)] = column[order]
        self.scores = np.concatenate(
            [scores[order], self.scores[len(order) :].clip(max=scores.min())]
        )

    def winning_ranks(self) -> Ints:
        """The ranks of the winner's nodes; of guesses, only those about as likely as the best."""
        ranks = locate(self.winner.reached.nodes, self.nodes)[0]
        if self.winner.inference:
            return ranks[self.scores[ranks] >= _INFERRED_SHARE * self.scores[0]]
        return ranks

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
        if query.inference:
            grounds = query.inference.evidence
            traced = [
                trace(reached, reached.nodes.searchsorted([node]), 1)
                for node in nodes.tolist()
                for reached in grounds(graph, node)
            ]
        else:
            traced = [
                trace(query.reached, query.reached.nodes.searchsorted(nodes), _PATHS_PER_ANSWER)
            ]
        paths: dict[int, list[list[Fact]]] = {}
        for links, stops in traced:
            for node, path in zip(stops[-1], self.evidence.paths(links, stops)):
                paths.setdefault(node, []).append(path)
        return [
            Answer(*graph.describe(node), score, query.inference is not None, paths[node])
            for node, score in zip(nodes.tolist(), self.scores[ranks].round(4).tolist())
        ]
