"""The stages that propose candidates, bound to one graph."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from askgraph.errors import AskGraphError
from askgraph.graph.backend import Backend
from askgraph.interpreting.guessing import guess
from askgraph.interpreting.interpretation import Interpretation
from askgraph.interpreting.interpreter import Interpreter, Rows, Search
from askgraph.linking.linker import Linker
from askgraph.linking.mentions import Mentions
from askgraph.linking.readings import Reading, Span
from askgraph.linking.segmenting import Segmented
from askgraph.linking.spelling import respelled
from askgraph.pipeline.checking.names import is_only_a_name
from askgraph.pipeline.model import Model
from askgraph.question import Question
from askgraph.rankers.match.inputs import QuestionInputs, mark_row
from askgraph.rankers.match.ranker import Marks, MatchRanker, ReadQuestion
from askgraph.search.beam import Start
from askgraph.search.inference import Reasoner
from askgraph.search.pagerank import Retrieval, retrieve
from askgraph.search.paths import paths_within
from askgraph.search.scores import Floats, HopScores
from askgraph.text import FUNCTION_WORDS, split_words

_LAST_RESORT_SCORE = -3.0
_MIN_EDGE_WEIGHT = 0.01


class Context:
    def __init__(self, graph: Backend, model: Model, ranker: MatchRanker) -> None:
        if not graph.schema.hops:
            raise AskGraphError("the graph holds only names, so there is nothing to ask")
        self.graph = graph
        self.schema = ranker.describe(graph.schema, model.synonyms)
        self._ranker = ranker
        self.is_reranked = bool(model.cross or model.rules)
        self._guesses_last = model.guesses_last
        self._linker = Linker(
            graph,
            model.clue_weights,
            model.aliases,
            ranker.vectoriser.phrase,
            ranker.vectoriser.parts,
            ranker.vectoriser.common_words,
        )
        self._vocabulary = self._linker.schema_words | FUNCTION_WORDS
        self._meant = lru_cache(1 << 14)(self._mend)
        self.interpreter = Interpreter(graph, model.sign_weights, self._linker)
        self.reasoner = (
            Reasoner(graph, model.rules, ranker.vectoriser.phrase) if model.rules else None
        )

    def renew(self) -> None:
        """An endpoint's facts are read afresh for each question."""
        if self.graph.renew():
            self.interpreter.membership.of.cache_clear()

    def read(self, question: Question, inputs: QuestionInputs | None = None) -> ReadQuestion:
        """`inputs` spares the encoder pass for a question that has been read before."""
        return self._ranker.read([inputs or self._encode(question)], self.schema)[0]

    def read_all(self, questions: Sequence[Question]) -> list[ReadQuestion]:
        return self._ranker.read(list(map(self._encode, questions)), self.schema)

    def _encode(self, question: Question) -> QuestionInputs:
        return self._ranker.vectoriser.question(list(map(self._meant, question.words())))

    def _mend(self, word: str) -> str:
        """Only what is neither English nor in any name is taken for a slip."""
        is_sound = word in self._vocabulary or len(self._ranker.vectoriser.stem_pieces(word)) == 1
        if is_sound or not (word.isalpha() and word.islower()):
            return word
        meant = respelled(word, self._vocabulary)
        return word if meant == word or any(self.graph.named([word])) else meant

    def mentions(self, question: Question, read: ReadQuestion) -> Mentions:
        text = question.plain_text
        words = list(map(self._meant, split_words(text)))
        return Mentions(self._linker, text, words, read.span_logits)

    def topic_nodes(self, question: Question) -> list[int]:
        """Retrieved subgraphs often lack one of their topics, so for them one is enough."""
        found = {
            topic: [n for n in self.graph.find(topic)[:1] if not is_only_a_name(self.graph, n)]
            for topic in question.topics
        }
        nodes = [node for listed in found.values() for node in listed]
        if len(nodes) < len(found) and not (nodes and question.facts):
            unknown = next(topic for topic in found if not found[topic])
            raise AskGraphError(f"the topic {unknown!r} is not the id of a node in the graph")
        return nodes

    def score(
        self, read: ReadQuestion, readings: Sequence[Reading]
    ) -> tuple[list[Start], HopScores]:
        """With each reading as the only mention."""
        rows: dict[Span, int] = {}
        surplus = max(0.0, *(reading.score for reading in readings))
        starts = [
            Start(r.node, r.score - surplus, rows.setdefault(r.span, len(rows))) for r in readings
        ]
        marks = [mark_row(len(read.span_logits), [(span, True)], 0) for span in rows]
        return starts, self.score_all([(read, marks)])[0]

    def score_rows(self, read: ReadQuestion, segmented: Segmented) -> tuple[Rows, HopScores]:
        rows = Rows.of(segmented, len(read.span_logits))
        return rows, self.score_all([(read, rows.marks)])[0]

    def score_all(self, questions: Sequence[tuple[ReadQuestion, Marks]]) -> list[HopScores]:
        return self._ranker.score_hops(questions, self.schema)

    def interpret(self, search: Search, margin: float) -> list[Interpretation]:
        """Best first, with guesses at missing facts where the model makes them."""
        found = search.interpretations()
        if not self.reasoner:
            return found
        best = next((read.score for read in found if read.has_answers), -np.inf)
        if self._guesses_last and best > _LAST_RESORT_SCORE:
            return found
        guesses = guess(search, self.reasoner, best - margin)
        guessed = [read.request for read in guesses]
        found = [read for read in found if read.request not in guessed]
        return sorted(found + guesses, key=lambda read: -read.score)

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
    def _relation_meanings(self) -> Floats:
        return np.array(
            [self._ranker.vectoriser.phrase(r.name) for r in self.graph.schema.relations]
        )
