"""Verdicts as the table that the TextGraphs-17 shared task takes."""

import csv
import io
from collections.abc import Iterable, Sequence

from askgraph.pipeline.batch import answer_row
from askgraph.pipeline.engine import Engine
from askgraph.question import Question, as_number


def answer_flags(engine: Engine, question: Question) -> tuple[list[bool], str | None]:
    """Whether each candidate is supported, and the question's error."""
    result = answer_row(engine, question)
    return [entry.verdict == "supported" for entry in result.checked], result.error


def write_submission(questions: Sequence[Question], flags: Iterable[Sequence[bool]]) -> bytes:
    """A line for each candidate, in the input's order. One that could not be checked gets 0."""
    lines: list[tuple[int, str, int]] = []
    for question, supported in zip(questions, flags):
        numbers = range(len(lines), len(lines) + len(question.candidates))
        places = [(row.position, row.id) for row in question.rows] or [(n, str(n)) for n in numbers]
        for (position, identifier), flag in zip(places, supported or [False] * len(places)):
            lines.append((position, _as_text(identifier), int(flag)))
    table = io.StringIO()
    rows = [line[1:] for line in sorted(lines)]
    csv.writer(table, delimiter="\t", lineterminator="\n").writerows(
        [("sample_id", "prediction"), *rows]
    )
    return table.getvalue().encode()


def _as_text(cell: str) -> str:
    """So that a spreadsheet does not run it as a formula."""
    return f"'{cell}" if cell.startswith(tuple("=+-@")) and as_number(cell) is None else cell
