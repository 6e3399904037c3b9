"""From scored queries to ranked nodes, each with its evidence."""

from collections.abc import Sequence
from math import exp

import numpy as np

from askgraph.graph.arrays import locate, run_bounds, stable_order
from askgraph.graph.backend import Backend, Ints
from askgraph.interpreting.interpretation import Computed, Interpretation
from askgraph.pipeline.cascade import Scores
from askgraph.pipeline.evidence import Evidence
from askgraph.question import Fact
from askgraph.results.result import Answer
from askgraph.search.tracing import trace

_PATHS_PER_ANSWER = 3
_INFERRED_SHARE = 0.7


class QueryRanking:
    """Every answer of the interpretations, best first. Computed ones are numbered from -1 down.

    An answer's score is the probability of the interpretations that give it, where "none of these"
    competes with a score of 0. The winner is the best one that gives the best answer. Among equals,
    the better connected node comes first.
    """

    def __init__(self, graph: Backend, interpretations: Sequence[Interpretation]) -> None:
        self._graph = graph
        self.interpretations = interpretations
        self.evidence = Evidence(graph)
        top = max(interpretations[0].score, 0.0) if interpretations else 0.0
        weights = [exp(read.score - top) for read in interpretations]
        total = sum(weights) + exp(-top)
        self.chances = [weight / total for weight in weights]
        self._computed: dict[str, int] = {}
        self._answers = list(map(self._numbered, interpretations))
        owners = np.arange(len(interpretations)).repeat(list(map(len, self._answers)))
        votes = np.array(self.chances)[owners]
        for number, read in enumerate(interpretations):
            if read.inference:
                votes[owners == number] *= read.inference.chances

        nodes = np.concatenate(self._answers) if len(owners) else owners
        by_node = nodes.argsort(kind="stable")
        firsts = run_bounds(nodes[by_node])[:-1] if len(nodes) else nodes
        scores = np.add.reduceat(votes[by_node], firsts)
        firsts = by_node[firsts]
        order = stable_order(-graph.degrees(np.maximum(nodes[firsts], 0)))
        order = order[(-scores[order]).argsort(kind="stable")]
        firsts = firsts[order]
        self.nodes, self.scores, self._best_queries = nodes[firsts], scores[order], owners[firsts]

    def __len__(self) -> int:
        return len(self.nodes)

    def _numbered(self, read: Interpretation) -> Ints:
        if not read.computed:
            return read.reached.nodes
        known = self._computed
        return np.unique([known.setdefault(value.id, -1 - len(known)) for value in read.computed])

    @property
    def winner(self) -> Interpretation:
        return self.interpretations[self._best_queries[0]]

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
        own = self._answers[self._best_queries[0]]
        ranks = np.arange(len(own)) if len(own) == len(self) else locate(own, self.nodes)[0]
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
        answers: dict[int, Answer] = {}
        for number, listed in by_query.items():
            query = self.interpretations[number]
            if query.computed:
                values = {self._computed[value.id]: value for value in query.computed}
                answers |= {n: self._explain_value(values[nodes[n]], scores[n]) for n in listed}
                continue
            paths = self._paths(query, [nodes[rank] for rank in listed])
            for rank in listed:
                node, is_inferred = nodes[rank], query.inference is not None
                answers[rank] = Answer(
                    *self._graph.describe(node), scores[rank], is_inferred, paths.get(node, [])
                )
        return [answers[rank] for rank in ranks], [answers[n] for n in range(min(best, len(nodes)))]

    def _explain_value(self, value: Computed, score: float) -> Answer:
        paths = [path for walks in value.walks() for path in self.evidence.paths(*walks)]
        return Answer(value.id, value.label, score, False, paths)

    def _paths(self, query: Interpretation, nodes: list[int]) -> dict[int, list[list[Fact]]]:
        if query.inference:
            grounds = query.inference.evidence
            traced = [w for n in nodes for r in grounds(self._graph, n) for w in trace(r, [n], 1)]
        else:
            traced = trace(query.reached, nodes, _PATHS_PER_ANSWER)
        paths: dict[int, list[list[Fact]]] = {}
        for links, stops in traced:
            for node, path in zip(stops[-1], self.evidence.paths(links, stops)):
                if path not in (listed := paths.setdefault(node, [])):
                    listed.append(path)
        return paths
