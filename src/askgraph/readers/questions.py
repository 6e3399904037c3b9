"""Question files: JSON Lines, tables with a header, and MetaQA's text files.

A row that cannot be used becomes a question with an `error`, so that the rest are still answered.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from askgraph.errors import AskGraphError
from askgraph.question import Question
from askgraph.readers.files import format_suffix, line_error, read_text

_FIELDS = {
    "id": "id",
    "question": "question",
    "questions": "question",
    "answers": "answers",
    "answer": "answers",
    "topics": "topics",
    "topic": "topics",
    "kind": "kind",
    "candidates": "candidates",
}
_BRACKETED = re.compile(r"\[(.+)\]")
_HEADER_ROWS = 10
_Rows = Iterator[tuple[int, dict[str, Any] | str]]


def read_questions(path: Path) -> list[Question]:
    """A question without an id gets its number in the file, from 1."""
    text = read_text(path)
    suffix = format_suffix(path)
    if suffix in (".jsonl", ".ndjson", ".json"):
        rows = _json_rows(text)
    elif suffix in (".csv", ".tsv"):
        rows = _table_rows(path, text)
    elif suffix == ".txt":
        rows = _text_rows(text)
    else:
        raise AskGraphError(f"{path}: a question file must end in .jsonl, .csv, .tsv or .txt")
    questions = [_question(path, line, row, n) for n, (line, row) in enumerate(rows, 1)]
    if all(question.error for question in questions):
        raise AskGraphError(questions[0].error if questions else f"{path}: no questions in it")
    return questions


def _question(path: Path, line: int, row: dict[str, Any] | str, number: int) -> Question:
    identifier: str | int = str(number)
    try:
        if isinstance(row, str):
            raise ValueError(row)
        if row.get("id") not in (None, ""):
            identifier = row["id"] if type(row["id"]) is int else _string(row["id"], "id")
        if not isinstance(row.get("question"), str):
            raise ValueError('there is no "question" text')
        if row.get("candidates"):
            raise ValueError('"candidates" are not supported')
        return Question(
            _string(row["question"], "question"),
            identifier,
            _strings(row.get("answers"), "answers"),
            _strings(row.get("topics"), "topics") or (),
            _string(row["kind"], "kind") if row.get("kind") else None,
        )
    except ValueError as error:
        return Question("", identifier, error=str(line_error(path, line, str(error))))


def _string(value: Any, field: str) -> str:
    if value is None or isinstance(value, list | dict):
        raise ValueError(f'"{field}" must hold text or numbers, not {json.dumps(value)[:60]}')
    # Encoding refuses the lone surrogates that JSON escapes can spell.
    return value.encode().decode() if isinstance(value, str) else json.dumps(value)


def _strings(value: Any, field: str) -> tuple[str, ...] | None:
    if value is None:
        return None
    return tuple(_string(item, field) for item in (value if isinstance(value, list) else [value]))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    return ((n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip())


def _json_rows(text: str) -> _Rows:
    for number, line in _lines(text):
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            yield (
                number,
                f"not valid JSON ({getattr(error, 'msg', error)}); write one object a line",
            )
            continue
        if isinstance(row, dict):
            yield number, {_FIELDS.get(key.lower().strip(), key): row[key] for key in row}
        else:
            yield number, 'expected one object a line, such as {"question": "..."}'


def _text_rows(text: str) -> _Rows:
    """A question, then optionally a tab and `a|b` answers. MetaQA brackets the topic's id."""
    for number, line in _lines(text):
        question, tab, answers = line.partition("\t")
        yield (
            number,
            {
                "question": _BRACKETED.sub(r"\1", question),
                "topics": _BRACKETED.findall(question),
                "answers": _split_cell(answers) if tab else None,
            },
        )


def _table_rows(path: Path, text: str) -> _Rows:
    from askgraph.readers.delimited import SEPARATORS, header_name, sample_rows, split_rows

    def is_header(cells: list[str]) -> bool:
        return any(_FIELDS.get(header_name(cell)) == "question" for cell in cells)

    def header_width(separator: str) -> int:
        return max(
            map(len, filter(is_header, sample_rows(text, separator)[:_HEADER_ROWS])), default=0
        )

    separator = max(SEPARATORS, key=header_width)
    width = header_width(separator)
    if not width:
        raise line_error(path, 1, 'expected a header with a "question" column')
    rows = split_rows(path, text, separator).iter_rows()
    header = next(cells for _, cells in rows if len(cells) == width and is_header(cells))
    fields = [_FIELDS.get(header_name(cell)) for cell in header]
    for line, cells in rows:
        if any(cells[width:]):
            yield (
                line,
                f"{len(cells)} cells under {width} columns; quote text that holds {separator!r}",
            )
            continue
        row = {field: cell for field, cell in zip(fields, cells + [""] * width) if field}
        lists = {field: _split_cell(row[field]) for field in ("answers", "topics") if field in row}
        yield line, row | lists


def _split_cell(cell: str) -> list[Any]:
    """A JSON list, or values separated by bars."""
    if cell.startswith("["):
        try:
            return json.loads(cell)
        except (ValueError, RecursionError):
            pass
    return [value.strip() for value in cell.split("|") if value.strip()]
