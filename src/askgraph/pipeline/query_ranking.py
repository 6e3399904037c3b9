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
        ranks = winning.tolist()
        count = max(best, ranks[-1] + 1 if ranks else 0)
        nodes, scores = self.nodes[:count].tolist(), self.scores[:count].round(4).tolist()
        by_query = {int(self._best_queries[0]): list(ranks)}
        wanted = set(ranks[:best])
        for rank, number in enumerate(self._best_queries[:best].tolist()):
            if rank not in wanted:
                by_query.setdefault(number, []).append(rank)
        answers = {}
        for number, listed in by_query.items():
            query = self._found[number]
            paths = self._paths(query, [nodes[rank] for rank in listed])
            for rank in listed:
                node, is_inferred = nodes[rank], query.inference is not None
                answers[rank] = Answer(
                    *self._graph.describe(node), scores[rank], is_inferred, paths[node]
                )
        return [answers[rank] for rank in ranks], [answers[n] for n in range(min(best, len(nodes)))]

    def _paths(self, query: Found, nodes: list[int]) -> dict[int, list[list[Fact]]]:
        if query.inference:
            grounds = query.inference.evidence
            traced = [trace(reached, [n], 1) for n in nodes for reached in grounds(self._graph, n)]
        else:
            traced = [trace(query.reached, nodes, _PATHS_PER_ANSWER)]
        paths: dict[int, list[list[Fact]]] = {}
        for links, stops in traced:
            for node, path in zip(stops[-1], self.evidence.paths(links, stops)):
                paths.setdefault(node, []).append(path)
        return paths
