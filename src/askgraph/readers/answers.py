"""The numbers and dates among a question's known answers, in the form that graphs keep them in."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import polars as pl

from askgraph.errors import AskGraphError
from askgraph.graph.options import Options
from askgraph.graph.terms import term_id
from askgraph.question import Question
from askgraph.readers.cells import ValueReader, may_be_values
from askgraph.readers.dates import iso_dates

_WHOLE_NUMBER = re.compile(r"-?[0-9]+")


def with_plain_values(
    questions: Sequence[Question], is_held: Callable[[str], object]
) -> list[Question]:
    """An answer that the graph holds as it is written stays so, since it may be an id or a name.

    One question may settle whether another's day comes first, or which mark is the decimal one.
    """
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
    if question.facts is not None or question.rows:
        return set()
    answers = set(question.answers or ()).difference(question.candidates)
    return {answer for answer in answers if not _WHOLE_NUMBER.fullmatch(answer)}


class _AnswerReader(ValueReader):
    def __init__(self, askers: dict[str, Question], cells: pl.Series) -> None:
        super().__init__("", [cells].copy, Options())
        self._askers = askers

    def _ambiguous(self, field: str, cell: str, cause: str) -> AskGraphError:
        """The options that settle a graph's cells do not apply to questions."""
        question = self._askers[cell]
        return AskGraphError(
            f"question {question.id or question.text!r}: the answer {cell!r} "
            f"{cause.partition(';')[0]}; write dates as 2024-03-25 and numbers as 1234.5"
        )
