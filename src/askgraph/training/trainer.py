"""The trainer: rounds of mining examples and fitting them, until dev stops improving."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from random import Random
from typing import TypeVar

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel, get_ema_avg_fn

from askgraph.errors import AskGraphError
from askgraph.evaluation.metrics import Outcome, report, require_answers
from askgraph.graph.index import Index
from askgraph.pipeline.engine import Engine
from askgraph.pipeline.model import Model
from askgraph.progress import track
from askgraph.question import Question
from askgraph.rankers.match.export import export_network, import_network
from askgraph.rankers.match.network import MatchNetwork
from askgraph.training.aliases import learn_aliases
from askgraph.training.examples import Example, collate
from askgraph.training.loss import descend
from askgraph.training.mining import Lesson, mine
from askgraph.training.supervision import ChainFinder
from askgraph.training.threshold import choose_threshold

T = TypeVar("T")
log = logging.getLogger("askgraph")
_DEV_SHARE = 0.1
_MIN_DEV = 10


@dataclass(frozen=True)
class Preset:
    rounds: int = 8
    patience: int = 3
    questions_per_round: int = 4000
    steps_per_round: int = 120
    batch_size: int = 16
    learning_rate: float = 1.5e-3
    clue_learning_rate: float = 2e-2
    dev_questions: int = 1500


PRESETS = {"fast": Preset()}


def train_model(
    graph: Index,
    start: Model,
    questions: Sequence[Question],
    dev: Sequence[Question] | None,
    preset: Preset,
    seed: int,
) -> Model:
    """Fine-tune `start`. Without `dev`, some of the questions are held out."""
    random = Random(seed)
    torch.manual_seed(seed)
    engine = Engine(graph, replace(start, threshold=0.0))
    questions, dev = _split(_usable(engine, questions), dev and _usable(engine, dev), random)
    dev = random.sample(dev, min(len(dev), preset.dev_questions))
    questions = questions[: preset.rounds * preset.questions_per_round]
    lessons = [_lesson(engine, question) for question in track(questions, "Reading questions")]
    dev_lessons = [_lesson(engine, question) for question in dev]
    aliases = start.aliases | learn_aliases(engine, lessons)
    engine = Engine(graph, replace(engine.model, aliases=aliases))

    fitter = _Fitter(import_network(start.parts, start.clue_weights), preset, random)
    finder = ChainFinder(graph)
    best, best_round = _Trial.run(engine, dev_lessons), 0
    stream = _shuffled_forever(lessons, random)
    for number in range(1, preset.rounds + 1):
        drawn = list(islice(stream, min(len(lessons), preset.questions_per_round)))
        mined = (mine(engine, finder, lesson) for lesson in track(drawn, f"Round {number}: search"))
        examples = list(filter(None, mined))
        if not examples:
            raise AskGraphError(
                "no query of up to three hops leads from any question's topic to its answers; "
                "check that the questions are about this graph"
            )
        fitter.fit(examples, engine, f"Round {number}: fit")
        parts, clue_weights = export_network(fitter.average.module)
        engine = Engine(graph, replace(engine.model, parts=parts, clue_weights=clue_weights))
        trial = _Trial.run(engine, dev_lessons)
        log.info(
            "round %d: %d of %d questions usable, dev score %.1f",
            *(number, len(examples), len(drawn), trial.score),
        )
        is_better = trial.score > best.score
        if trial.score >= best.score:
            best = trial
        best_round = number if is_better else best_round
        if number - best_round >= preset.patience:
            break

    record = {"questions": len(lessons), "dev_questions": len(dev), "seed": seed}
    return replace(
        best.model,
        threshold=choose_threshold(best.questions, best.outcomes),
        training=record | {"dev": report(best.questions, best.outcomes)["all"]},
    )


@dataclass
class _Trial:
    """A model's results on dev. Topics are linked, as they will be for the user."""

    model: Model
    questions: list[Question]
    outcomes: list[Outcome]
    score: float

    @classmethod
    def run(cls, engine: Engine, dev: Sequence[Lesson]) -> "_Trial":
        questions = [replace(lesson.question, topics=()) for lesson in dev]
        results = map(engine.answer, questions, (lesson.inputs for lesson in dev))
        outcomes = list(map(Outcome.of, results))
        threshold = choose_threshold(questions, outcomes)
        metrics = report(questions, (outcome.at(threshold) for outcome in outcomes))["all"]
        score = (metrics.get("hits@1", metrics["f1"]) + metrics["f1"]) / 2
        return cls(engine.model, questions, outcomes, score)


class _Fitter:
    def __init__(self, network: MatchNetwork, preset: Preset, random: Random) -> None:
        self._network, self._preset, self._random = network, preset, random
        weights = [p for p in network.parameters() if p is not network.clue_weights]
        groups = [
            {"params": weights, "lr": preset.learning_rate},
            {"params": [network.clue_weights], "lr": preset.clue_learning_rate},
        ]
        self._optimiser = torch.optim.Adam(groups, fused=True)
        self.average = AveragedModel(network, avg_fn=get_ema_avg_fn(0.97))

    def fit(self, examples: list[Example], engine: Engine, description: str) -> None:
        size = self._preset.batch_size
        steps = max(self._preset.steps_per_round, len(examples) // size)
        stream = _shuffled_forever(examples, self._random)
        for _ in track(range(steps), description):
            batch = list(islice(stream, min(size, len(examples))))
            descend(self._network, self._optimiser, collate(batch, engine.ranker.relation_inputs))
            self.average.update_parameters(self._network)


def _shuffled_forever(items: Sequence[T], random: Random) -> Iterator[T]:
    while True:
        yield from random.sample(items, len(items))


def _usable(engine: Engine, questions: Sequence[Question]) -> list[Question]:
    """Training on a file with a broken row would hide the mistake, so it is refused."""
    require_answers(questions)
    for question in questions:
        try:
            question.words()
            engine.topic_nodes(question)
        except AskGraphError as error:
            where = "" if question.error else f"question {question.id or question.text!r}: "
            raise AskGraphError(f"{where}{error}") from None
    return list(questions)


def _split(
    questions: list[Question], dev: Sequence[Question] | None, random: Random
) -> tuple[list[Question], list[Question]]:
    if not questions:
        raise AskGraphError("there are no questions to train on")
    random.shuffle(questions)
    if dev:
        return questions, list(dev)
    held_out = int(len(questions) * _DEV_SHARE)
    if held_out < _MIN_DEV:
        log.info("too few questions to hold some out; the dev score is on the training questions")
        return questions, questions
    return questions[held_out:], questions[:held_out]


def _lesson(engine: Engine, question: Question) -> Lesson:
    answers = sorted({node for id_ in question.answers or () for node in engine.graph.find(id_)})
    inputs = engine.ranker.vectoriser.question(question.words())
    return Lesson(question, inputs, engine.topic_nodes(question), np.array(answers, np.int64))
