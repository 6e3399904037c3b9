"""The one trainer. It runs the stages that the settings ask for, then sets thresholds on dev."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any

import torch

from askgraph.errors import AskGraphError
from askgraph.evaluation.metrics import labelled, report
from askgraph.graph.index import Index
from askgraph.pipeline.engine import Engine
from askgraph.pipeline.model import Model
from askgraph.question import Question
from askgraph.search.pagerank import Retrieval
from askgraph.training.aliases import learn_aliases
from askgraph.training.checking import add_checking
from askgraph.training.lessons import Lesson, prepare_lessons, sit
from askgraph.training.match.fitting import QUESTIONS_PER_ROUND, fit_match
from askgraph.training.presets import Settings
from askgraph.training.rule_mining import mine_rules
from askgraph.training.threshold import (
    choose_entity_threshold,
    choose_inferred_threshold,
    choose_threshold,
)

log = logging.getLogger("askgraph")
_DEV_SHARE = 0.1
_MIN_DEV = 10
# Without guesses a model can learn roundabout chains in their place, and show them as stored.
_CLEAR_DEV_GAIN = 2.0


def train_model(
    graph: Index | None,
    start: Model,
    questions: Sequence[Question],
    dev: Sequence[Question] | None,
    settings: Settings,
    seed: int,
) -> Model:
    """Fine-tune the `match` parts of `start`. Without `dev`, some questions are held out."""
    random = Random(seed)
    torch.manual_seed(seed)
    model = Model(
        start.encoder,
        start.piece_meanings,
        start.parts,
        start.clue_weights,
        0.0,
        start.aliases,
        start.sign_weights,
        start.synonyms,
    )
    engine = Engine(graph, model)
    lessons, dev_lessons = _split(engine, questions, dev, settings, random)
    record = {"questions": len(lessons), "dev_questions": len(dev_lessons), "seed": seed}
    model = replace(model, aliases=model.aliases | learn_aliases(engine, lessons), training=record)
    has_candidates = any(lesson.question.candidates for lesson in lessons)
    if not has_candidates or settings.ranker == "match":
        model = _fit_search(graph, model, lessons, dev_lessons, settings, random, seed)
    # Questions that it was trained on cannot show when to decline others.
    if not model.retrieval and (dev_lessons is lessons or not model.threshold):
        model = replace(model, threshold=start.threshold)
    if has_candidates or settings.ranker == "fusion":
        model = add_checking(Engine(graph, model), lessons, dev_lessons, settings, seed)
    return model


def _fit_search(
    graph: Index | None,
    model: Model,
    lessons: Sequence[Lesson],
    dev_lessons: Sequence[Lesson],
    settings: Settings,
    random: Random,
    seed: int,
) -> Model:
    """The stages that find answers where a question brings no candidates."""
    is_held_out = dev_lessons is not lessons
    lessons = [lesson.without_candidates() for lesson in lessons]
    dev_lessons = [each.without_candidates() for each in dev_lessons] if is_held_out else lessons
    if settings.infer and graph:
        model = _fit_with_rules(graph, model, lessons, dev_lessons, settings, random, seed)
    elif settings.candidates == "search":
        model = fit_match(Engine(graph, model), lessons, dev_lessons, settings, random)[0]
    else:
        model = replace(
            model, retrieval=Retrieval(settings.entities, settings.candidates != "pagerank")
        )
    if settings.ranker == "cross":
        from askgraph.training.cross.stage import add_cross

        model = add_cross(Engine(graph, model), lessons, dev_lessons, settings, seed)
    return _calibrate(Engine(graph, model), dev_lessons, is_held_out)


def _fit_with_rules(
    graph: Index,
    model: Model,
    lessons: Sequence[Lesson],
    dev: Sequence[Lesson],
    settings: Settings,
    random: Random,
    seed: int,
) -> Model:
    """Guesses help on an incomplete graph and distract on a complete one, so dev decides."""
    guessing: dict[str, Any] = {"rules": mine_rules(graph, seed), "inferred_threshold": 0.0}
    competing, score = fit_match(
        Engine(graph, replace(model, **guessing)), lessons, dev, settings, random
    )
    log.info("training again, with guesses only as a last resort")
    with torch.random.fork_rng(devices=[]):
        try:
            stored, stored_score = fit_match(Engine(graph, model), lessons, dev, settings, random)
        except AskGraphError:  # no stored chain answers any question
            return competing
    return (
        competing
        if score + _CLEAR_DEV_GAIN > stored_score
        else replace(stored, **guessing, guesses_last=True)
    )


def _calibrate(engine: Engine, dev: Sequence[Lesson], is_held_out: bool) -> Model:
    model, questions = engine.model, [lesson.question for lesson in dev]
    outcomes = sit(engine, dev, with_topics=model.retrieval is not None)
    if model.retrieval:
        threshold = choose_entity_threshold(questions, outcomes)
    elif model.cross:  # as in Yan et al., by F1 alone
        threshold = choose_threshold(questions, outcomes, wrong_cost=0)
    else:
        threshold = choose_threshold(questions, outcomes)
    inferred = choose_inferred_threshold(questions, outcomes) if is_held_out else None
    decided = (
        outcome.above(
            (inferred or 2.0) if outcome.is_inferred else threshold, bool(model.retrieval)
        )
        for outcome in outcomes
    )
    scores = report(questions, decided)["all"]
    log.info(
        "dev: Hits@1 %s, F1 %s at threshold %.2f", scores.get("hits@1"), scores["f1"], threshold
    )
    training = model.training | {"dev": scores}
    return replace(model, threshold=threshold, inferred_threshold=inferred, training=training)


def _split(
    engine: Engine,
    questions: Sequence[Question],
    dev: Sequence[Question] | None,
    settings: Settings,
    random: Random,
) -> tuple[list[Lesson], list[Lesson]]:
    for question in (*questions, *(dev or ())):
        if question.error:
            raise AskGraphError(question.error)
    questions, dev = labelled(questions), dev and labelled(dev)
    questions = random.sample(questions, len(questions))
    held_out = min(int(len(questions) * _DEV_SHARE), settings.dev_questions)
    # The members of an ensemble hold questions out in turn.
    is_rotated = settings.members > 1 and any(question.candidates for question in questions)
    if dev:
        dev = random.sample(dev, min(len(dev), settings.dev_questions))
    elif held_out >= _MIN_DEV and not is_rotated:
        dev, questions = questions[:held_out], questions[held_out:]
    lessons = prepare_lessons(engine, questions[: settings.rounds * QUESTIONS_PER_ROUND])
    if not dev and not is_rotated:
        log.info("too few questions to hold some out; the dev scores are on the training questions")
    return lessons, prepare_lessons(engine, dev) if dev else lessons
