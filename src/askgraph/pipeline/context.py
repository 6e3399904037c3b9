"""The stages that propose candidates, bound to one graph."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from askgraph.errors import AskGraphError
from askgraph.graph.backend import Backend
from askgraph.linking.linker import Linker, Mentions
from askgraph.linking.readings import Reading, Span
from askgraph.pipeline.class_filter import ClassFilter
from askgraph.pipeline.model import Model
from askgraph.question import Question
from askgraph.rankers.match.inputs import QuestionInputs
from askgraph.rankers.match.ranker import MatchRanker, ReadQuestion
from askgraph.search.beam import Beam, Floats, Found, HopScores, Start, Walker, search
from askgraph.search.execution import Reached
from askgraph.search.inference import Reasoner
from askgraph.search.pagerank import Retrieval, retrieve
from askgraph.search.paths import paths_within
from askgraph.search.query import Anchor, Follow

_INFERRED_HOPS = 3
_LAST_RESORT_SCORE = -3.0
_MIN_EDGE_WEIGHT = 0.01


class Context:
    def __init__(self, graph: Backend, model: Model, ranker: MatchRanker) -> None:
        if not graph.schema.hops:
            raise AskGraphError("the graph holds only names, so there is nothing to ask")
        self.graph = graph
        self.schema = ranker.describe(graph.schema)
        self.class_filter = ClassFilter(graph)
        self._ranker = ranker
        self._guesses_last = model.guesses_last
        self._linker = Linker(graph, model.clue_weights, model.aliases)
        self.reasoner = (
            Reasoner(graph, model.rules, ranker.vectoriser.phrase) if model.rules else None
        )

    def read(
        self, question: Question, inputs: QuestionInputs | None = None
    ) -> tuple[ReadQuestion, Mentions]:
        """`inputs` spares the encoder pass for a question that has been read before."""
        words = question.words()
        read = self._ranker.read(inputs or self._ranker.vectoriser.question(words))
        return read, Mentions(self._linker, question.text, words, read.span_scores)

    def topic_nodes(self, question: Question) -> list[int]:
        """Retrieved subgraphs often lack one of their topics, so for them one is enough."""
        found = {topic: self.graph.find(topic)[:1] for topic in question.topics}
        nodes = [node for listed in found.values() for node in listed]
        if len(nodes) < len(found) and not (nodes and question.facts):
            unknown = next(topic for topic in found if not found[topic])
            raise AskGraphError(f"the topic {unknown!r} is not the id of a node in the graph")
        return nodes

    def score(
        self, read: ReadQuestion, readings: Sequence[Reading]
    ) -> tuple[list[Start], HopScores]:
        rows: dict[Span, int] = {}
        starts = [Start(r.node, r.score, rows.setdefault(r.span, len(rows))) for r in readings]
        return starts, self._ranker.score_hops(read, list(rows), self.schema)

    def queries(
        self, walker: Walker, starts: Sequence[Start], scores: HopScores, beam: Beam
    ) -> list[Found]:
        """The best queries, with a guess at each well-scored hop that the graph lacks."""
        found = search(walker, starts, scores, beam)
        has_stored_answer = bool(found) and found[0].score > _LAST_RESORT_SCORE
        if not self.reasoner or (self._guesses_last and has_stored_answer):
            return found
        floor = found[0].score - beam.margin if found else -np.inf
        missing = []
        for number, (node, score, row) in enumerate(starts):
            hops = np.setdiff1d(self._inferable_hops, walker.open_hops(node, ()), True)
            totals = (score + scores.hops[row, 0, hops]).tolist()
            missing += [(t, number, hop) for t, hop in zip(totals, hops.tolist()) if t >= floor]
        for score, number, hop in sorted(missing, reverse=True)[:_INFERRED_HOPS]:
            node, link = starts[number].node, self.graph.schema.hops[hop][0]
            if inference := self.reasoner.infer(node, link):
                reached = Reached(Follow(Anchor(node), link), inference.nodes)
                found.append(Found(score, number, (hop,), reached, inference))
        return sorted(found, key=lambda query: -query.score)

    def subgraph_paths(
        self, question: str, seeds: Sequence[int], retrieval: Retrieval, most: int
    ) -> dict[int, list[list[int]]]:
        """Each entity of the PageRank subgraph, with its walks from the seeds."""
        weights = (self.graph.schema.link_hops >= 0).astype(np.float64)
        if retrieval.weighted:
            similarity = self._relation_meanings @ self._ranker.vectoriser.phrase(question)
            weights *= similarity.clip(_MIN_EDGE_WEIGHT).repeat(2)
        nodes = retrieve(self.graph, np.array(seeds), weights, retrieval.entities)
        return paths_within(self.graph, nodes, np.array(seeds), most)

    @cached_property
    def _inferable_hops(self) -> list[int]:
        return self.graph.schema.link_hops[
            list(self.reasoner.rules if self.reasoner else ())
        ].tolist()

    @cached_property
    def _relation_meanings(self) -> Floats:
        return np.array(
            [self._ranker.vectoriser.phrase(r.name) for r in self.graph.schema.relations]
        )
