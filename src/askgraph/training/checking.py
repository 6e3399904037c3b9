"""Teaching a model to judge candidates, with whichever ranker the settings name."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from askgraph.evaluation.metrics import row_metrics, truth_of
from askgraph.pipeline.cascade import Scores, sigmoid
from askgraph.pipeline.engine import Engine
from askgraph.pipeline.model import Checking, Model
from askgraph.training.exercises import prepare_exercises, with_candidates
from askgraph.training.lessons import Lesson, sit
from askgraph.training.presets import Settings
from askgraph.training.threshold import choose_row_threshold

log = logging.getLogger("askgraph")


def add_checking(
    engine: Engine, lessons: Sequence[Lesson], dev: Sequence[Lesson], settings: Settings, seed: int
) -> Model:
    """`dev` is `lessons` itself where none were held out."""
    has_dev = dev is not lessons
    model = replace(engine.model, checking=Checking(settings.ranker, 0.0))
    lessons, dev = (with_candidates(engine, side) for side in (lessons, dev))
    engine = Engine(engine.graph, model)
    exercises = prepare_exercises(engine, lessons) if settings.ranker != "match" else []
    unseen: list[Scores] = []
    if settings.ranker == "cross":
        from askgraph.training.cross.stage import candidate_set, train_cross

        cross = train_cross(map(candidate_set, exercises), lessons, settings, seed)
        model = replace(model, cross=cross)
    elif settings.ranker == "fusion":
        from askgraph.training.fusion.stage import train_fusion

        fusion, unseen = train_fusion(exercises, lessons, settings, seed)
        model = replace(model, fusion=fusion)

    if unseen and not has_dev:
        scores = sigmoid(np.concatenate(unseen))
        labels = np.concatenate([exercise.labels for exercise in exercises], dtype=float)
    else:
        outcomes = zip(dev, sit(Engine(engine.graph, model), dev, with_topics=True))
        rows = [
            (entry.score, truth_of(lesson.question, position, entry.id))
            for lesson, outcome in outcomes
            for position, entry in enumerate(outcome.checked)
        ]
        scores, labels = np.array(rows, np.float64).reshape(-1, 2).T
    threshold = choose_row_threshold(scores, labels)
    counts = Counter((s >= threshold, bool(y)) for s, y in zip(scores, labels) if not np.isnan(y))
    metrics = row_metrics(counts)
    log.info("dev: F1 %s over candidates at threshold %.2f", metrics["row_f1"], threshold)
    training = model.training | {"dev_candidates": metrics}
    return replace(model, checking=Checking(settings.ranker, threshold), training=training)
