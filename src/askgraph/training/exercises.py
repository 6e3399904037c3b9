"""Questions with labelled candidates: what a ranker learns to check from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from askgraph.evaluation.metrics import truth_of
from askgraph.pipeline.checking.candidates import Candidate
from askgraph.pipeline.engine import Engine
from askgraph.training.lessons import Lesson
from askgraph.training.processes import map_shared

NO_RIGHT_CANDIDATE = "no question has an answer among its candidates"


@dataclass
class Exercise:
    """A label is 1 or 0, or NaN where it is unknown; such a candidate is only a rival."""

    question: str
    candidates: list[Candidate]
    labels: NDArray[np.float32]


def with_candidates(engine: Engine, lessons: Sequence[Lesson]) -> list[Lesson]:
    """A question that brings none gets the best of the search, and so the search's mistakes."""

    def proposed(lesson: Lesson) -> Lesson:
        found = [answer.id for answer in engine.decide(lesson.link(engine))[0].candidates]
        return replace(lesson, question=replace(lesson.question, candidates=found))

    listed = (lesson if lesson.question.candidates else proposed(lesson) for lesson in lessons)
    return [lesson for lesson in listed if lesson.question.candidates]


def prepare_exercises(engine: Engine, lessons: Sequence[Lesson]) -> list[Exercise]:
    def exercise(lesson: Lesson) -> Exercise:
        question = lesson.question
        candidates = engine.gather(question, partial(lesson.link, engine)).candidates
        labels = [truth_of(question, candidate.position, candidate.id) for candidate in candidates]
        return Exercise(question.text, candidates, np.array(labels, np.float32))

    return [e for e in map_shared(exercise, lessons, "Collecting candidates") if e.candidates]
