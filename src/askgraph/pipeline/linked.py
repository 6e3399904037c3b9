"""A question that has been read, and the queries that may answer it."""

from typing import NamedTuple

from askgraph.linking.linker import Mentions
from askgraph.linking.readings import Reading
from askgraph.pipeline.context import Context
from askgraph.pipeline.query_ranking import QueryRanking
from askgraph.question import Question
from askgraph.rankers.match.ranker import ReadQuestion
from askgraph.search.beam import Beam, Walker

CANDIDATES = 10
_BEAM = Beam(nodes=CANDIDATES)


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

    def rank_queries(self) -> QueryRanking | None:
        if not self.readings:
            return None
        graph, scored = self.context.graph, self.context.score(self.read, self.readings)
        found = self.context.queries(Walker(graph), *scored, _BEAM)
        found = self.context.class_filter.apply(found, self.mentions, self.readings)
        return QueryRanking(graph, found) if found else None
