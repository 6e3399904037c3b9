"""The numbers, dates and truths among known answers, in the form that results give them in."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

import polars as pl

from askgraph.errors import AskGraphError
from askgraph.graph.terms import term_id
from askgraph.question import TRUTHS, Question
from askgraph.readers.cells import DAY_NUMBER, PLAIN_FORMS, ValueReader, may_be_values
from askgraph.readers.dates import iso_dates
from askgraph.readers.reading import Reading

_WHOLE_NUMBER = re.compile(r"-?[0-9]+")
_ASKS_WHETHER = re.compile(r"(?i)\W*(is|are|was|were|do|does|did|has|have|had|can|will) (?!you\b)")
_ASKS_WHEN = re.compile(r"(?i)\W*when\b|.*\b(what|which) (date|day)\b")
_ASKS_AMOUNT = re.compile(r"(?i)\b(how (many|much)|number of|count|total|sum|average|mean)\b")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


def with_plain_values(
    questions: Sequence[Question], is_held: Callable[[str], object]
) -> list[Question]:
    """An answer that the graph holds as it is written stays so, since it may be an id or a name.

    One question may settle whether another's day comes first, or which mark is the decimal one.
    """
    questions = [_as_asked(question, is_held) for question in questions]
    askers = {answer: question for question in reversed(questions) for answer in _open(question)}
    cells = pl.Series("answers", sorted(askers), pl.String)
    cells = cells.filter(may_be_values(cells))
    unknown = pl.Series([cell for cell in cells if not is_held(cell)], dtype=pl.String)
    if unknown.is_empty() or (unknown := _without_false_dates(unknown, is_held)).is_empty():
        return list(questions)
    terms = _AnswerReader(askers, cells).values(unknown, "", is_known=True)
    plain = {} if terms is None else dict(zip(unknown, map(term_id, terms)))

    def respelt(question: Question) -> Question:
        if not (own := {answer for answer in _open(question) if answer in plain}):
            return question
        answers = [plain[answer] if answer in own else answer for answer in question.answers or ()]
        return replace(question, answers=answers)

    return list(map(respelt, questions))


def has_own_graph(question: Question) -> bool:
    return question.facts is not None or bool(question.rows)


def _as_asked(question: Question, is_held: Callable[[str], object]) -> Question:
    """What "No" or 44628 stands for depends on what was asked."""
    if has_own_graph(question) or not question.answers:
        return question

    def meant(answer: str) -> str:
        if truth := TRUTHS.get(answer.lower()):
            return truth if _ASKS_WHETHER.match(question.text) else answer
        if not re.match(DAY_NUMBER, answer):
            return answer
        moment = _SPREADSHEET_EPOCH + timedelta(seconds=round(float(answer) * 86_400))
        day = moment.isoformat().removesuffix("T00:00:00")
        if _ASKS_WHEN.match(question.text):
            return day if is_held(day) or not is_held(answer) else answer
        is_number = is_held(answer) or _ASKS_AMOUNT.search(question.text)
        return day if is_held(day) and not is_number else answer

    answers = tuple(map(meant, question.answers))
    return question if answers == question.answers else replace(question, answers=answers)


def _without_false_dates(cells: pl.Series, is_held: Callable[[str], object]) -> pl.Series:
    """A title such as 11-11-11 is worth no message if the graph has no date that it could be."""
    day_first, month_first = (iso_dates(cells, order) for order in ("dmy", "mdy"))
    rows = zip(day_first["lacks_century"], day_first["iso"], month_first["iso"])
    return cells.filter(
        [
            not is_short or any(is_held(c + day[2:]) for c in ("19", "20") for day in days if day)
            for is_short, *days in rows
        ]
    )


def _open(question: Question) -> set[str]:
    """The answers that could be respelt. The question's own facts and candidates are not."""
    if has_own_graph(question):
        return set()
    answers = set(question.answers or ()).difference(question.candidates)
    return {answer for answer in answers if not _WHOLE_NUMBER.fullmatch(answer)}


class _AnswerReader(ValueReader):
    def __init__(self, askers: dict[str, Question], cells: pl.Series) -> None:
        super().__init__("", [cells].copy, Reading())
        self._askers = askers

    def _ambiguous(self, field: str, cell: str, problem: str, fix: str) -> AskGraphError:
        """The options that settle a graph's cells do not apply to questions."""
        mention = self._askers[cell].mention()
        return AskGraphError(f"{mention}: the answer {cell!r} {problem}; {PLAIN_FORMS}")
