"""A paired t-test between two prediction files."""

import json
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from scipy import stats

from askgraph.errors import AskGraphError
from askgraph.evaluation.metrics import Outcome, Report, measure
from askgraph.question import Question
from askgraph.readers.files import line_error, read_text


def read_outcomes(
    path: Path, questions: Sequence[Question]
) -> tuple[list[Outcome], dict[str, str]]:
    """Each question's prediction, missed if its id is absent, and the labels of what they name."""
    outcomes, labels = {}, {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            if line.strip():
                row = json.loads(line)
                top = next((candidate["id"] for candidate in row["candidates"]), None)
                shown = [answer["id"] for answer in row["answers"]]
                outcomes[row["id"]] = Outcome(shown, top=top, error=row.get("error"))
                for node in (*row["answers"], *row["candidates"][:1]):
                    labels[node["id"]] = node.get("label", "")
        except (ValueError, KeyError, TypeError) as error:
            raise line_error(path, number, f"not a prediction ({error!r})") from None
    if not any(question.id in outcomes for question in questions):
        raise AskGraphError(f"{path}: none of its ids is in the question file")
    missed = Outcome(error="no prediction")
    return [outcomes.get(question.id, missed) for question in questions], labels


def compare(
    questions: Sequence[Question], first: Sequence[Outcome], second: Sequence[Outcome]
) -> Report:
    """For Hits@1 and F1: both means, second less first with its 95% interval, and p."""
    rows = [
        [measure(q.answers or (), o) for q, o in zip(questions, side)] for side in (first, second)
    ]
    comparison = {}
    for metric in ("hits@1", "f1"):
        before, after = ([100.0 * row[metric] for row in side if metric in row] for side in rows)
        if len(before) < 2:
            continue
        difference = fmean(after) - fmean(before)
        low, high, p = difference, difference, float(not difference)
        if len({b - a for a, b in zip(before, after)}) > 1:
            test = stats.ttest_rel(after, before)
            (low, high), p = test.confidence_interval(), float(test.pvalue)
        figures = {
            "first": fmean(before),
            "second": fmean(after),
            "difference": difference,
            "low": low,
            "high": high,
        }
        comparison[metric] = {name: round(float(value), 1) for name, value in figures.items()}
        comparison[metric]["p"] = float(f"{p:.3g}")
    return comparison
