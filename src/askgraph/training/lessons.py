"""Training questions, checked and read once."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from askgraph.errors import AskGraphError
from askgraph.evaluation.metrics import Outcome, require_answers
from askgraph.graph.backend import Backend, Ints
from askgraph.pipeline.engine import Engine
from askgraph.pipeline.linked import Linked
from askgraph.question import Question
from askgraph.rankers.match.inputs import QuestionInputs
from askgraph.readers.relation_sentences import RelationSentence, read_relation_sentences
from askgraph.training.presets import Settings
from askgraph.training.processes import map_shared, track

log = logging.getLogger("askgraph")


@dataclass(eq=False)
class Lesson:
    question: Question
    graph: Backend
    inputs: QuestionInputs
    topics: list[int]
    answers: Ints

    def link(self, engine: Engine, with_topics: bool = True) -> Linked:
        """A question with its own graph always keeps its topics, as it will when it is asked."""
        is_kept = with_topics or self.question.facts is not None
        question = self.question if is_kept else replace(self.question, topics=())
        return engine.link(question, self.graph, self.inputs)

    def without_candidates(self) -> "Lesson":
        return replace(self, question=replace(self.question, candidates=(), rows=()))


def prepare_lessons(engine: Engine, questions: Sequence[Question]) -> list[Lesson]:
    """A broken row is refused, since training past it would hide the mistake.

    Only a question whose retrieved subgraph lacks its topic is left out, as Yan et al. do.
    """
    require_answers(questions)
    lessons = []
    for question in track(questions, "Reading questions"):
        try:
            linked = engine.link(question)
        except AskGraphError as error:
            if question.facts is not None:
                continue
            where = "" if question.error else f"question {question.id or question.text!r}: "
            raise AskGraphError(f"{where}{error}") from None
        graph, topics = linked.context.graph, linked.context.topic_nodes(question)
        answers = {node for answer in question.answers or () for node in graph.find(answer)}
        lessons.append(
            Lesson(question, graph, linked.read.inputs, topics, np.array(sorted(answers), np.int64))
        )
    if not lessons:
        raise AskGraphError("there are no usable questions to train on")
    if len(lessons) < len(questions):
        log.info("left out %d questions whose graph lacks the topic", len(questions) - len(lessons))
    return lessons


def starting_points(lessons: Sequence[Lesson]) -> list[tuple[Backend, int]]:
    """Nodes that the questions are about, round which further examples can be made up."""
    return [
        (lesson.graph, node)
        for lesson in lessons
        for node in lesson.topics or lesson.answers[:1].tolist()
    ]


def relation_sentences(settings: Settings) -> list[RelationSentence]:
    sentences = [s for path in settings.relation_data for s in read_relation_sentences(Path(path))]
    if settings.relation_data and not sentences:
        raise AskGraphError("the relation_data files hold no sentences")
    return sentences


def sit(engine: Engine, lessons: Sequence[Lesson], with_topics: bool) -> list[Outcome]:
    def outcome(lesson: Lesson) -> Outcome:
        return Outcome.of(engine, lesson.link(engine, with_topics))

    return map_shared(outcome, lessons, "Dev")
