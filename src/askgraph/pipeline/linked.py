"""A question that has been read, and the queries that may answer it."""

from typing import NamedTuple

from askgraph.linking.linker import Mentions
from askgraph.linking.readings import Reading
from askgraph.linking.segmenting import Segmented
from askgraph.pipeline.context import Context
from askgraph.pipeline.query_ranking import QueryRanking
from askgraph.question import Question
from askgraph.rankers.match.ranker import ReadQuestion
from askgraph.search.beam import Beam

CANDIDATES = 10
_BEAM = Beam(width=3, margin=3.0, queries=5, nodes=CANDIDATES)
# A slower ranker may prefer a candidate that is further behind.
_WIDE_BEAM = Beam(width=4, margin=5.0, queries=7, nodes=CANDIDATES)


class Linked(NamedTuple):
    question: Question
    context: Context
    read: ReadQuestion
    mentions: Mentions
    readings: list[Reading]

    @property
    def seeds(self) -> list[int]:
        """Every given topic, or the best linked one."""
        readings = self.readings if self.question.topics else self.readings[:1]
        return [reading.node for reading in readings]

    def rank_queries(self) -> QueryRanking:
        context = self.context
        beam = _WIDE_BEAM if context.is_reranked else _BEAM
        segmented = self.mentions.segment(self.readings, bool(self.question.topics), beam.margin)
        found = context.interpret(
            context.search(self.read, self.mentions, segmented, beam), beam.margin
        )
        if segmented.fallback and not any(read.has_answers and read.score > 0 for read in found):
            nearest = context.search(
                self.read, self.mentions, Segmented([segmented.fallback], None), beam
            )
            found = sorted(
                found + context.interpret(nearest, beam.margin), key=lambda read: -read.score
            )
        return QueryRanking(context.graph, found)
