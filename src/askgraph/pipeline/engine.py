"""The pipeline for one model: link, propose, rank, decide."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from askgraph.errors import AskGraphError
from askgraph.graph.backend import Backend, Ints
from askgraph.indexing.opening import index_facts
from askgraph.linking.readings import Reading
from askgraph.pipeline.cascade import sigmoid
from askgraph.pipeline.checking.candidates import from_graph, from_rows
from askgraph.pipeline.checking.gathered import Gathered, order_answers
from askgraph.pipeline.checking.path_scoring import match_scores
from askgraph.pipeline.checking.plausibility import Plausibility
from askgraph.pipeline.checking.verdicts import judge
from askgraph.pipeline.context import Context
from askgraph.pipeline.deciding import NO_NODES, answer_from_queries
from askgraph.pipeline.evidence import Evidence, name_walk
from askgraph.pipeline.linked import CANDIDATES, Linked
from askgraph.pipeline.model import Model
from askgraph.pipeline.reasons import why_not
from askgraph.question import Question
from askgraph.rankers.cross.ranker import CrossRanker
from askgraph.rankers.encoder import load_encoder
from askgraph.rankers.fusion.ranker import FusionRanker
from askgraph.rankers.match.inputs import QuestionInputs, Vectoriser
from askgraph.rankers.match.ranker import MatchRanker
from askgraph.results.result import Answer, Result, Topic

T = TypeVar("T")


class Engine:
    """`graph` may be None where every question brings its own."""

    def __init__(self, graph: Backend | None, model: Model, device: str = "cpu") -> None:
        self.graph = graph
        self.model = model
        self.device = device
        vectoriser = Vectoriser(load_encoder(model.encoder, device), model.piece_meanings)
        self.match = MatchRanker(model.parts, vectoriser, device)
        self.cross = CrossRanker(model.cross, device) if model.cross else None
        self.fusion = FusionRanker(model.fusion, device) if model.fusion else None
        self._checker = model.checking.ranker if model.checking else "match"
        self._context = graph and Context(graph, model, self.match)
        self._ahead: dict[int, Linked] = {}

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
        if linked := self._ahead.pop(id(question), None):
            return linked
        if question.error:
            raise AskGraphError(question.error)
        context = self.context(question, graph)
        context.renew()
        return Linked.of(question, context, context.read(question, inputs))

    def run(
        self, task: Callable[["Engine", Question], T], questions: Sequence[Question]
    ) -> list[T]:
        """The task's result for each question, sooner than if they came one at a time."""
        ahead = {id(linked.question): linked for linked in self._link_together(questions)}
        self._ahead |= ahead
        try:
            return [task(self, question) for question in questions]
        finally:
            for key in ahead:
                self._ahead.pop(key, None)

    def _link_together(self, questions: Sequence[Question]) -> list[Linked]:
        """Each stage takes every question in turn, while it is in the processor's caches.

        The networks also take several at once.
        """
        context = self._context
        if not context or context.graph.renew() or self.model.retrieval:
            return []
        plain = [q for q in questions if q.facts is None and not (q.error or q.rows)]
        try:
            reads = context.read_all(plain)
            linked = [Linked.of(question, context, read) for question, read in zip(plain, reads)]
        except AskGraphError:  # its own task will report it
            return []
        return Linked.score_all(linked) if linked else []

    def answer(self, question: Question) -> Result:
        if question.candidates:
            return self._check(question, partial(self.link, question))
        return self.decide(self.link(question))[0]

    def decide(self, linked: Linked) -> tuple[Result, Ints]:
        """The result, and every node that a search for answers ranked."""
        if linked.question.candidates:
            return self._check(linked.question, lambda: linked), NO_NODES
        result, _, ranked = self._search(linked)
        if self.fusion:
            order_answers(result, self.fusion)
        return result, ranked

    def gather(self, question: Question, link: Callable[[], Linked]) -> Gathered:
        """A question's own candidates. `link` is spared where they bring all that is needed."""
        question.words()
        if question.rows:
            candidates = from_rows(question.rows)
            if self._checker != "match" or not any(c.subgraph.facts for c in candidates):
                return Gathered(candidates, np.zeros(len(candidates)), Result(None, question.text))
        linked = link()
        searched, reading, _ = self._search(linked)
        readings = linked.readings if question.topics or not reading else [reading]
        if not question.rows:
            topics = [reading.node for reading in readings]
            candidates = from_graph(linked, topics, searched, self.model.aliases)
        scores = match_scores(linked, readings, searched, candidates)
        if self._checker == "match":
            scores = self._plausibility.reweigh(linked.context.graph, searched, candidates, scores)
        return Gathered(candidates, scores, searched)

    @cached_property
    def _plausibility(self) -> Plausibility:
        return Plausibility(self.model.encoder, self.match.vectoriser.phrase)

    def _check(self, question: Question, link: Callable[[], Linked]) -> Result:
        candidates, scores, searched = self.gather(question, link)
        if self.fusion:
            scores = sigmoid(self.fusion.logits(question.text, [c.subgraph for c in candidates]))
        elif self.cross and self._checker == "cross":
            scores = sigmoid(
                self.cross.logits(question.text, [c.named_paths() for c in candidates])
            )
        threshold = self.model.checking.threshold if self.model.checking else None
        return judge(question, candidates, scores, searched, threshold)

    def _search(self, linked: Linked) -> tuple[Result, Reading | None, Ints]:
        result = Result(linked.question.id, linked.question.text)
        reading, ranked = None, NO_NODES
        if not self.model.retrieval:
            reading, ranked = answer_from_queries(linked, result, self.model, self.cross)
        elif linked.readings:
            reading, ranked = self._from_subgraph(linked, result)
        if reading and result.candidates:
            mention = linked.mentions.quote(reading.span)
            result.topic = Topic(*linked.context.graph.describe(reading.node), mention)
        if not (result.answers or result.reason):
            result.reason = why_not(linked, reading)
        return result, reading, ranked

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
