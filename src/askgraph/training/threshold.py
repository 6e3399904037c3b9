"""Choosing how sure the model must be before it answers, from a model that accepts everything."""

from collections.abc import Sequence
from math import floor

import numpy as np

from askgraph.evaluation.metrics import Outcome, measure
from askgraph.pipeline.cascade import Scores, sigmoid
from askgraph.question import Question

_QUERY_THRESHOLDS = [step / 20 for step in range(10, 0, -1)]
# Questions that all have an answer cannot show what a lower one would cost.
_LOWEST_UNTESTED = 0.3
_WRONG_ANSWER_COST = 0.5
_MIN_INFERRED_PRECISION = 0.7
_MIN_INFERRED_CASES = 5
_ENTITY_THRESHOLDS = 60
_ROW_CUTS = np.linspace(-8, 4, 241)  # logits
_CALIBRATION_PRIOR = 0.1


def choose_threshold(
    questions: Sequence[Question],
    outcomes: Sequence[Outcome],
    wrong_cost: float = _WRONG_ANSWER_COST,
) -> float:
    """The one with the best F1, less a cost for each wrong answer.

    Among equals it is the strictest, unless wrong answers cost nothing.
    """

    def worth(question: Question, outcome: Outcome) -> float:
        metrics = measure(question.answers or (), outcome)
        return metrics["f1"] - wrong_cost * metrics["wrong"]

    gains = [
        (outcome.scores[0], worth(question, outcome) - worth(question, Outcome()))
        for question, outcome in zip(questions, outcomes)
        if outcome.shown and not outcome.is_inferred
    ]
    lowest = _LOWEST_UNTESTED if all(question.answers for question in questions) else 0.0
    cuts = [cut for cut in _QUERY_THRESHOLDS if cut >= lowest]
    return max(
        cuts if wrong_cost else cuts[::-1],
        key=lambda cut: sum(gain for top, gain in gains if top >= cut),
    )


def choose_entity_threshold(questions: Sequence[Question], outcomes: Sequence[Outcome]) -> float:
    """Yan et al.: the cut on each entity's own score that gives the best mean F1."""
    scores = sorted({score for outcome in outcomes for score in outcome.scores[:5]}, reverse=True)

    def total_f1(cut: float) -> float:
        shown = (outcome.above(cut, one_by_one=True) for outcome in outcomes)
        return sum(measure(q.answers or (), o)["f1"] for q, o in zip(questions, shown))

    return max(scores[:: len(scores) // _ENTITY_THRESHOLDS + 1], key=total_f1, default=0.5)


def choose_row_threshold(scores: Scores, labels: Scores) -> float:
    """The cut with the best expected F1 over candidates, once their scores are calibrated.

    The F1 that was measured would favour a lucky gap between a few of them.
    """
    from scipy.optimize import minimize

    is_known = ~np.isnan(labels)
    chances, labels = scores[is_known].clip(1e-4, 1 - 1e-4), labels[is_known]
    if not labels.any():
        return 0.5
    logits = np.log(chances / (1 - chances))

    def cost(line: Scores) -> float:
        errors = np.logaddexp(0, (1 - 2 * labels) * (line[0] * logits + line[1]))
        return errors.sum() + _CALIBRATION_PRIOR * ((line[0] - 1) ** 2 + line[1] ** 2)

    slope, shift = minimize(cost, np.array([1.0, 0.0])).x
    expected, accepted = sigmoid(slope * logits + shift), logits >= _ROW_CUTS[:, None]
    worth = accepted @ expected / (accepted.sum(1) + expected.sum())
    return round(float(np.median(sigmoid(_ROW_CUTS)[worth == worth.max()])), 4)


def choose_inferred_threshold(
    questions: Sequence[Question], outcomes: Sequence[Outcome]
) -> float | None:
    """The lowest score above which inferred answers were usually right, if there is one."""
    guesses = [
        (outcome.scores[0], measure(question.answers or (), outcome)["correct"])
        for question, outcome in zip(questions, outcomes)
        if outcome.shown and outcome.is_inferred
    ]
    for cut in sorted({floor(100 * score - 1e-6) / 100 for score, right in guesses if right}):
        above = [right for score, right in guesses if score >= cut]
        # One imagined miss, so that a few lucky cases are not enough.
        precision = sum(above) / (len(above) + 1)
        if len(above) >= _MIN_INFERRED_CASES and precision >= _MIN_INFERRED_PRECISION:
            return max(cut, 0.01)
    return None
