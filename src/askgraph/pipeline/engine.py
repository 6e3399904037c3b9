"""The pipeline for one model: link, propose, rank, decide."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from askgraph.errors import AskGraphError
from askgraph.graph.backend import Backend, Ints
from askgraph.linking.linker import Mentions
from askgraph.linking.readings import Reading
from askgraph.pipeline.cascade import count_contenders, sigmoid
from askgraph.pipeline.context import Context
from askgraph.pipeline.evidence import Evidence, name_walk
from askgraph.pipeline.indexing import index_facts
from askgraph.pipeline.model import Model
from askgraph.pipeline.query_ranking import QueryRanking
from askgraph.pipeline.result import Answer, Result, Topic
from askgraph.question import Question
from askgraph.rankers.cross.ranker import CrossRanker
from askgraph.rankers.match.inputs import QuestionInputs
from askgraph.rankers.match.ranker import MatchRanker, ReadQuestion
from askgraph.search.beam import Beam, Walker
from askgraph.search.sparql import to_sparql

CANDIDATES = 10
MAX_ANSWERS = 10_000
_BEAM = Beam(nodes=CANDIDATES)
_NO_NODES = np.zeros(0, np.int64)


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


class Engine:
    """`graph` may be None where every question brings its own."""

    def __init__(self, graph: Backend | None, model: Model) -> None:
        self.graph = graph
        self.model = model
        self.match = MatchRanker(model.parts, model.vectoriser())
        self.cross = model.cross and CrossRanker(model.cross)
        self._context = graph and Context(graph, model, self.match)

    def context(self, question: Question, graph: Backend | None = None) -> Context:
        """`graph` spares indexing a question's own facts again."""
        if question.facts is not None:
            return Context(graph or index_facts(question.facts), self.model, self.match)
        if not self._context:
            raise AskGraphError("the question brings no graph of its own; give one with --graph")
        return self._context

    def link(
        self, question: Question, graph: Backend | None = None, inputs: QuestionInputs | None = None
    ) -> Linked:
        if question.error:
            raise AskGraphError(question.error)
        context = self.context(question, graph)
        read, mentions = context.read(question, inputs)
        given = list(map(mentions.given, context.topic_nodes(question)))
        return Linked(question, context, read, mentions, given or mentions.readings())

    def answer(self, question: Question) -> Result:
        return self.decide(self.link(question))[0]

    def decide(self, linked: Linked) -> tuple[Result, Ints]:
        """The result, and every node that was ranked."""
        result = Result(linked.question.id, linked.question.text)
        fill = self._from_subgraph if self.model.retrieval else self._from_queries
        reading, ranked = fill(linked, result) if linked.readings else (None, _NO_NODES)
        if reading and result.candidates:
            mention = linked.mentions.quote(reading.span)
            result.topic = Topic(*linked.context.graph.describe(reading.node), mention)
        if not result.answers:
            result.reason = _why_not(linked, reading, result.candidates)
        return result, ranked

    def _from_queries(self, linked: Linked, result: Result) -> tuple[Reading, Ints]:
        ranking = linked.rank_queries()
        if not ranking:
            return linked.readings[0], _NO_NODES
        if self.cross and self.model.blend and (paths := contender_paths(ranking)):
            logits = self.cross.logits(linked.question.text, paths)
            ranking.rescore(self.model.blend.rescore(ranking.scores[: len(paths)], logits))
        winner, winning = ranking.winner, ranking.winning_ranks()
        threshold = self.model.inferred_threshold if winner.inference else self.model.threshold
        is_accepted = threshold is not None and ranking.scores[0] >= threshold
        shown = winning[: MAX_ANSWERS if is_accepted else CANDIDATES]
        answers, result.candidates = ranking.explain(shown, CANDIDATES)
        if is_accepted:
            result.answers, result.answer_count = answers, len(winning)
        if not winner.inference:
            result.sparql = to_sparql(linked.context.graph, winner.reached.query)
        result.labels = ranking.evidence.labels
        return linked.readings[winner.start], ranking.nodes

    def _from_subgraph(self, linked: Linked, result: Result) -> tuple[Reading, Ints]:
        """Yan et al.: every entity scoring over the threshold is an answer, with no one query."""
        assert self.cross and self.model.cross and self.model.retrieval
        graph, text, most = (
            linked.context.graph,
            linked.question.text,
            self.model.cross.layout.max_paths,
        )
        walks = linked.context.subgraph_paths(text, linked.seeds, self.model.retrieval, most)
        named = [[name_walk(graph, walk) for walk in listed] for listed in walks.values()]
        nodes, scores = np.array(list(walks), np.int64), sigmoid(self.cross.logits(text, named))
        result.answer_count = int((scores.round(4) >= self.model.threshold).sum())
        order = np.lexsort((nodes, -scores))[: max(result.answer_count, CANDIDATES)]
        evidence = Evidence(graph)
        ranked = [
            Answer(*graph.describe(node), score, False, list(map(evidence.path, walks[node])))
            for node, score in zip(nodes[order].tolist(), scores[order].round(4).tolist())
        ]
        result.answers, result.candidates = ranked[: result.answer_count], ranked[:CANDIDATES]
        result.labels = evidence.labels
        return linked.readings[0], nodes


def contender_paths(ranking: QueryRanking) -> list[list[list[str]]]:
    """The named paths of the candidates that could still win; none where only one could."""
    count = count_contenders(ranking.scores[:CANDIDATES])
    contenders = ranking.explain(_NO_NODES, count)[1] if count > 1 else []
    return list(map(ranking.evidence.named_paths, contenders))


def _why_not(linked: Linked, reading: Reading | None, candidates: Sequence[Answer]) -> str:
    if reading is None or reading.is_doubtful:
        name = linked.mentions.quote(linked.mentions.likeliest_span)
        return f'nothing in the graph is called "{name}"'
    label = linked.context.graph.describe(reading.node)[1]
    if candidates and candidates[0].inferred:
        return f'the graph does not store this about "{label}", and a guess would be unreliable'
    return f'no facts about "{label}" match the question well enough'
