"""Choosing how sure the model must be before it answers."""

from collections.abc import Sequence

from askgraph.evaluation.metrics import Outcome, measure
from askgraph.question import Question

_THRESHOLDS = [step / 20 for step in range(10, 0, -1)]
_WRONG_ANSWER_COST = 0.5


def choose_threshold(questions: Sequence[Question], outcomes: Sequence[Outcome]) -> float:
    """The one with the best F1, less a cost for each wrong answer; the strictest among equals.

    `outcomes` come from a model that accepts everything.
    """

    def worth(question: Question, outcome: Outcome) -> float:
        metrics = measure(question.answers or (), outcome)
        return metrics["f1"] - _WRONG_ANSWER_COST * metrics["wrong"]

    gains = [
        (outcome.score, worth(question, outcome) - worth(question, outcome._replace(shown=[])))
        for question, outcome in zip(questions, outcomes)
    ]
    return max(_THRESHOLDS, key=lambda cut: sum(gain for score, gain in gains if score >= cut))
