"""The metrics. A question that could not be asked or linked counts as missed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple, TypeAlias

from askgraph.errors import AskGraphError
from askgraph.pipeline.engine import Engine
from askgraph.pipeline.linked import Linked
from askgraph.question import Question, by_value
from askgraph.results.result import Checked, Result

# For "all" and each kind of question: `n`, and each metric as a percentage.
Report: TypeAlias = dict[str, dict[str, float]]


class Outcome(NamedTuple):
    """What scoring needs of a result. `scores` are those of the `shown` answers."""

    shown: Sequence[str] = ()
    scores: Sequence[float] = ()
    top: str | None = None
    is_inferred: bool = False
    is_covered: bool = False
    error: str | None = None
    checked: Sequence[Checked] = ()

    @classmethod
    def of(cls, engine: Engine, linked: Linked) -> "Outcome":
        result, ranked = engine.decide(linked)
        graph = linked.context.graph
        due = [node for answer in linked.question.answers or () for node in graph.find(answer)]
        return cls.of_result(linked.question, result, not set(due).isdisjoint(ranked.tolist()))

    @classmethod
    def of_result(cls, question: Question, result: Result, is_covered: bool = False) -> "Outcome":
        return cls(
            [answer.id for answer in result.answers],
            [answer.score for answer in result.answers],
            next((candidate.id for candidate in result.candidates), None),
            any(candidate.inferred for candidate in result.candidates[:1]),
            is_covered or any(entry.id in (question.answers or ()) for entry in result.checked),
            checked=result.checked,
        )

    def above(self, threshold: float, one_by_one: bool = False) -> "Outcome":
        """What a stricter model would show. A query's answers stand or fall together."""
        count = sum(score >= threshold for score in self.scores)
        if count and not one_by_one:
            return self
        return self._replace(shown=self.shown[:count], scores=self.scores[:count])


def examine(engine: Engine, question: Question) -> Outcome:
    try:
        if question.candidates:
            return Outcome.of_result(question, engine.answer(question))
        return Outcome.of(engine, engine.link(question))
    except AskGraphError as error:
        return Outcome(error=str(error))


def f1_score(overlap: int, found: int, due: int) -> float:
    return 2 * overlap / (found + due)


def require_answers(questions: Iterable[Question]) -> None:
    for question in questions:
        if question.answers is None and not question.error:
            raise AskGraphError(
                f'{question.mention()} has no "answers"; '
                "give an empty list where the graph holds none"
            )


def labelled(questions: Sequence[Question]) -> list[Question]:
    """Without the questions of a table whose rows all lack a label."""
    kept = [q for q in questions if q.error or not q.rows or q.answers is not None]
    if len(kept) < len(questions) and all(question.error for question in kept):
        raise AskGraphError('no row has a label; give True or False in a "correct" column')
    require_answers(kept)
    return kept


def truth_of(question: Question, position: int, identifier: str | None) -> bool | None:
    """Whether the candidate at `position`, taken to mean this id, is right; None if unknown."""
    if question.rows:
        return question.rows[position].correct
    meanings = {by_value(question.candidates[position]), by_value(identifier or "")}
    return not meanings.isdisjoint(map(by_value, question.answers or ()))


def row_counts(question: Question, outcome: Outcome) -> Counter[tuple[bool, bool]]:
    """How many candidates were (supported, right). A question with an error supports none."""
    entries = outcome.checked or [Checked(name, "unsupported") for name in question.candidates]
    pairs = ((e.verdict == "supported", truth_of(question, n, e.id)) for n, e in enumerate(entries))
    return Counter((said, truth) for said, truth in pairs if truth is not None)


def row_metrics(counts: Counter[tuple[bool, bool]]) -> dict[str, float]:
    hits = counts[True, True]
    said, due = hits + counts[True, False], hits + counts[False, True]
    shares = {
        "row_precision": hits / max(said, 1),
        "row_recall": hits / max(due, 1),
        "row_f1": f1_score(hits, said, max(due, 1)),
        "row_accuracy": (hits + counts[False, False]) / max(counts.total(), 1),
    }
    return {"rows": counts.total()} | {name: round(100 * s, 1) for name, s in shares.items()}


def measure(answers: Sequence[str], outcome: Outcome) -> dict[str, float]:
    due, shown = set(map(by_value, answers)), list(map(by_value, outcome.shown))
    if not due:
        correct = not shown and not outcome.error
        return {"correct": correct, "f1": correct, "wrong": bool(shown)}
    correct = bool(shown) and shown[0] in due
    return {
        "hits@1": outcome.top is not None and by_value(outcome.top) in due,
        "correct": correct,
        "f1": f1_score(len(due.intersection(shown)), len(set(shown)), len(due)),
        "wrong": bool(shown) and not correct,
        "coverage": outcome.is_covered,
        "inferred": bool(shown) and outcome.is_inferred,
    }


def report(questions: Iterable[Question], outcomes: Iterable[Outcome]) -> Report:
    values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    rows: dict[str, Counter[tuple[bool, bool]]] = defaultdict(Counter)
    for question, outcome in zip(questions, outcomes):
        row = measure(question.answers or (), outcome) | {"errors": bool(outcome.error)}
        for kind in {"all", question.kind or "all"}:
            rows[kind] += row_counts(question, outcome)
            for metric, value in row.items():
                values[kind][metric].append(value)
    return {
        kind: {"n": len(metrics["f1"])}
        | {name: round(100 * fmean(column), 1) for name, column in metrics.items()}
        | (row_metrics(rows[kind]) if rows[kind] else {})
        for kind, metrics in sorted(values.items(), key=lambda item: (item[0] != "all", item[0]))
    }
