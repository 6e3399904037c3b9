"""A question that has been read, and the queries that may answer it."""

from collections.abc import Sequence
from typing import NamedTuple

from askgraph.interpreting.interpretation import Interpretation
from askgraph.interpreting.interpreter import Rows, Search
from askgraph.linking.mentions import Mentions
from askgraph.linking.readings import Reading
from askgraph.linking.segmenting import Segmentation, Segmented
from askgraph.pipeline.context import Context
from askgraph.pipeline.query_ranking import QueryRanking
from askgraph.question import Question
from askgraph.rankers.match.ranker import ReadQuestion
from askgraph.search.beam import Beam
from askgraph.search.scores import HopScores

CANDIDATES = 10
_BEAM = Beam(width=3, margin=3.0, queries=5, nodes=CANDIDATES, distant=2, optimism=2.0)
# A slower ranker may prefer a candidate that is further behind.
_WIDE_BEAM = Beam(width=4, margin=5.0, queries=7, nodes=CANDIDATES)


class _Scored(NamedTuple):
    rows: Rows
    scores: HopScores
    fallback: Segmentation | None


class Linked(NamedTuple):
    question: Question
    context: Context
    read: ReadQuestion
    mentions: Mentions
    readings: list[Reading]
    scored: _Scored | None = None

    @classmethod
    def of(cls, question: Question, context: Context, read: ReadQuestion) -> "Linked":
        mentions = context.mentions(question, read)
        given = list(map(mentions.given, context.topic_nodes(question)))
        return cls(question, context, read, mentions, given or mentions.readings())

    @property
    def seeds(self) -> list[int]:
        """Every given topic, or the best linked one."""
        readings = self.readings if self.question.topics else self.readings[:1]
        return [reading.node for reading in readings]

    @property
    def _beam(self) -> Beam:
        return _WIDE_BEAM if self.context.is_reranked else _BEAM

    def _segment(self) -> Segmented:
        return self.mentions.segment(self.readings, bool(self.question.topics), self._beam.margin)

    @staticmethod
    def score_all(questions: Sequence["Linked"]) -> list["Linked"]:
        """They share a context."""
        segmented = [linked._segment() for linked in questions]
        rows = [Rows.of(s, len(linked.mentions.words)) for s, linked in zip(segmented, questions)]
        marked = [(linked.read, own.marks) for linked, own in zip(questions, rows)]
        scores = questions[0].context.score_all(marked)
        scored = map(_Scored, rows, scores, [each.fallback for each in segmented])
        return [linked._replace(scored=own) for linked, own in zip(questions, scored)]

    def rank_queries(self) -> QueryRanking:
        if not self.scored:
            return self.score_all([self])[0].rank_queries()
        rows, scores, fallback = self.scored
        found = self._interpret(rows, scores)
        if fallback and not any(read.has_answers and read.score > 0 for read in found):
            nearest = self.context.score_rows(self.read, Segmented([fallback], None))
            found = sorted(found + self._interpret(*nearest), key=lambda read: -read.score)
        return QueryRanking(self.context.graph, found)

    def _interpret(self, rows: Rows, scores: HopScores) -> list[Interpretation]:
        search = Search(self.context.interpreter, self.mentions, rows, scores, self._beam)
        return self.context.interpret(search, self._beam.margin)
