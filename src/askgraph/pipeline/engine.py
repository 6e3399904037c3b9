"""The pipeline for one graph and one model."""

from collections.abc import Sequence

from askgraph.errors import AskGraphError
from askgraph.graph.backend import Backend
from askgraph.linking.linker import Linker, Mentions
from askgraph.linking.readings import Reading, Span
from askgraph.pipeline.candidates import Ranking
from askgraph.pipeline.model import Model
from askgraph.pipeline.result import Result, Topic
from askgraph.question import Question
from askgraph.rankers.match.inputs import QuestionInputs
from askgraph.rankers.match.ranker import MatchRanker, ReadQuestion
from askgraph.search.beam import Beam, HopScores, Start, Walker, search
from askgraph.search.sparql import to_sparql

CANDIDATES = 10
MAX_ANSWERS = 10_000
_BEAM = Beam(nodes=CANDIDATES)


class Engine:
    def __init__(self, graph: Backend, model: Model) -> None:
        if not graph.schema.hops:
            raise AskGraphError("the graph holds only names, so there is nothing to ask")
        self.graph = graph
        self.model = model
        self.ranker = MatchRanker(model.parts, model.vectoriser(), graph.schema)
        self._linker = Linker(graph, model.clue_weights, model.aliases)

    def read(
        self, question: Question, inputs: QuestionInputs | None = None
    ) -> tuple[ReadQuestion, Mentions]:
        """`inputs` spares the encoder pass for a question that has been read before."""
        words = question.words()
        read = self.ranker.read(inputs or self.ranker.vectoriser.question(words))
        return read, Mentions(self._linker, question.text, words, read.span_scores)

    def topic_nodes(self, question: Question) -> list[int]:
        nodes = []
        for topic in question.topics:
            if not (found := self.graph.find(topic)):
                raise AskGraphError(f"the topic {topic!r} is not the id of a node in the graph")
            nodes.append(found[0])
        return list(dict.fromkeys(nodes))

    def score(
        self, read: ReadQuestion, readings: Sequence[Reading]
    ) -> tuple[list[Start], HopScores]:
        rows: dict[Span, int] = {}
        starts = [Start(r.node, r.score, rows.setdefault(r.span, len(rows))) for r in readings]
        return starts, self.ranker.score_hops(read, list(rows))

    def answer(self, question: Question, inputs: QuestionInputs | None = None) -> Result:
        read, mentions = self.read(question, inputs)
        given = [given_reading(mentions, node) for node in self.topic_nodes(question)]
        readings = given or mentions.readings()
        result = Result(question.id, question.text)
        found = search(Walker(self.graph), *self.score(read, readings), _BEAM) if readings else []
        if not found:
            result.reason = self._why_not(mentions, readings[0] if readings else None)
            return result

        ranking = Ranking(self.graph, found)
        reading = readings[ranking.winner.start]
        is_accepted = ranking.scores[0] >= self.model.threshold
        winning = ranking.winning_ranks()
        shown = winning[: MAX_ANSWERS if is_accepted else CANDIDATES]
        answers, result.candidates = ranking.explain(shown, CANDIDATES)
        result.sparql = to_sparql(self.graph, ranking.winner.reached.query)
        result.topic = Topic(*self.graph.describe(reading.node), mentions.quote(reading.span))
        result.labels = ranking.labels
        if is_accepted:
            result.answers, result.answer_count = answers, len(winning)
        else:
            result.reason = self._why_not(mentions, reading)
        return result

    def answer_row(self, question: Question, inputs: QuestionInputs | None = None) -> Result:
        """As `answer`, but a bad question is reported in its result, for batches."""
        try:
            return self.answer(question, inputs)
        except AskGraphError as error:
            return Result(question.id, question.text, reason=str(error), error=str(error))

    def _why_not(self, mentions: Mentions, reading: Reading | None) -> str:
        if reading is None or (reading.clues and reading.score < _DOUBTFUL_LINK):
            return f'nothing in the graph is called "{mentions.quote(mentions.likeliest_span)}"'
        label = self.graph.describe(reading.node)[1]
        return f'no facts about "{label}" match the question well enough'


_DOUBTFUL_LINK = -6.0


def given_reading(mentions: Mentions, node: int) -> Reading:
    """A topic that the caller named is certain; only its place in the question is guessed."""
    linked = mentions.reading_of(node)
    is_placed = linked and ("initials" not in linked.clues or linked.score > 2 * _DOUBTFUL_LINK)
    return Reading(node, linked.span if linked and is_placed else mentions.likeliest_span, 0.0, {})
