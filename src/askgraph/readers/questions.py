"""Question files: JSON, tables with a header, and MetaQA's text files.

A row that cannot be used becomes a question with an `error`, so that the rest are still answered.
"""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from askgraph.errors import AskGraphError
from askgraph.question import Fact, Question
from askgraph.readers.dialects import standardise
from askgraph.readers.files import format_suffix, line_error, open_bytes, read_text
from askgraph.readers.remarks import without_remarks
from askgraph.readers.textgraphs import is_textgraphs, read_textgraphs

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
    "candidate": "candidates",
}
_LISTS = ("answers", "topics", "candidates")
_BRACKETED = re.compile(r"\[(.+)\]")
_Rows = Iterator[tuple[int, dict[str, Any] | str]]


def read_questions(path: Path) -> list[Question]:
    """A question without an id gets its number in the file, from 1."""
    questions = _read(path)
    if all(question.error for question in questions):
        raise AskGraphError(questions[0].error if questions else f"{path}: no questions in it")
    return questions


def _read(path: Path) -> list[Question]:
    suffix = format_suffix(path)
    if suffix in (".jsonl", ".ndjson", ".json"):
        rows = _json_rows(without_remarks(read_text(path)))
    elif suffix in (".csv", ".tsv", ".xlsx", ".xlsm"):
        from askgraph.readers.question_tables import read_table

        columns, table = read_table(path, _FIELDS)
        if is_textgraphs(columns):
            return read_textgraphs(path, table)
        rows = ((line, fault or _table_row(cells)) for line, cells, fault in table)
    elif suffix == ".txt":
        rows = _text_rows(read_text(path))
    elif suffix == ".parquet":
        rows = _parquet_rows(path)
    else:
        endings = ".jsonl, .json, .csv, .tsv, .xlsx, .txt or .parquet"
        raise AskGraphError(f"{path}: a question file must end in {endings}")
    return [_question(path, line, row, n) for n, (line, row) in enumerate(rows, 1)]


def record_question(record: Mapping[str, Any], number: int) -> Question:
    """A dict with the fields of a question file's row."""
    return _question(Path("questions"), number, _json_row(dict(record)), number)


def _question(path: Path, line: int, row: dict[str, Any] | str, number: int) -> Question:
    identifier: str | int = str(number)
    try:
        if isinstance(row, str):
            raise ValueError(row)
        row = standardise(row, path)
        if row.get("id") not in (None, ""):
            identifier = row["id"] if type(row["id"]) is int else _string(row["id"], "id")
        if not isinstance(row.get("question"), str):
            raise ValueError('there is no "question" text')
        return Question(
            _string(row["question"], "question"),
            identifier,
            _strings(row.get("answers"), "answers"),
            _strings(row.get("topics"), "topics") or (),
            _string(row["kind"], "kind") if row.get("kind") else None,
            None if row.get("facts") is None else tuple(map(_fact, _listed(row["facts"]))),
            candidates=_strings(row.get("candidates"), "candidates") or (),
        )
    except ValueError as error:
        return Question("", identifier, error=str(line_error(path, line, str(error))))


def _string(value: Any, field: str) -> str:
    if isinstance(value, date | Decimal):  # from Parquet
        return str(value)
    if not isinstance(value, str | int | float):
        raise ValueError(f'"{field}" must hold text or numbers, not {repr(value)[:60]}')
    # Encoding refuses the lone surrogates that JSON escapes can spell.
    return value.encode().decode() if isinstance(value, str) else json.dumps(value)


def _strings(value: Any, field: str) -> tuple[str, ...] | None:
    if value is None:
        return None
    return tuple(_string(item, field) for item in _listed(value))


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _fact(value: Any) -> Fact:
    if not isinstance(value, list | tuple) or len(value) != 3:
        raise ValueError(f"a fact is a head, a relation and a tail, not {repr(value)[:60]}")
    head, relation, tail = (_string(part, "facts") for part in value)
    return head, relation, tail


def _lines(text: str) -> Iterator[tuple[int, str]]:
    return ((n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip())


def _json_rows(text: str) -> _Rows:
    """One object a line, or one document that lists them."""
    with contextlib.suppress(ValueError, RecursionError):
        document = json.loads(text)
        listed = document.get("Questions", document) if isinstance(document, dict) else document
        yield from ((number, _json_row(row)) for number, row in enumerate(_listed(listed), 1))
        return
    for number, line in _lines(text):
        try:
            yield number, _json_row(json.loads(line))
        except (ValueError, RecursionError) as error:
            yield number, f"not valid JSON ({getattr(error, 'msg', error)})"


def _json_row(row: Any) -> dict[str, Any] | str:
    if not isinstance(row, dict):
        return 'expected an object such as {"question": "..."}'
    return {_FIELDS.get(str(key).lower().strip()) or str(key): value for key, value in row.items()}


def _parquet_rows(path: Path) -> _Rows:
    import polars as pl

    with open_bytes(path) as file:
        try:
            table = pl.read_parquet(file)
        except pl.exceptions.PolarsError as error:
            raise AskGraphError(f"{path}: not a Parquet file ({error})") from None
    return enumerate(map(_json_row, table.iter_rows(named=True)), 1)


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


def _table_row(cells: dict[str, str]) -> dict[str, Any]:
    return {
        field: _split_cell(cell) if field in _LISTS else cell
        for field, cell in cells.items()
        if field in _FIELDS
    }


def _split_cell(cell: str) -> list[Any]:
    """A JSON list, or values separated by bars."""
    if cell.startswith("["):
        try:
            return json.loads(cell)
        except (ValueError, RecursionError):
            pass
    return [value.strip() for value in cell.split("|") if value.strip()]
