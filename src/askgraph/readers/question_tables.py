"""The rows of a question file that is a table with a header: separated text or a workbook."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path

from askgraph.readers.delimited import CELL_END, SEPARATORS, header_name, sample_rows, split_rows
from askgraph.readers.files import format_suffix, line_error, read_text
from askgraph.readers.frames import workbook_sheets
from askgraph.readers.margins import TOTAL

_HEADER_ROWS = 10
_KNOWN_ANSWERS = re.compile(r"(expected|correct|right|gold|reference)answers?")
_Cells = Iterable[tuple[int, list[str]]]
_Table = tuple[list[str], list[tuple[int, dict[str, str], str | None]]]


def read_table(path: Path, fields: Mapping[str, str]) -> _Table:
    """The columns, renamed by `fields`, and each row's line, cells by column, and fault."""

    def is_header(cells: list[str]) -> bool:
        return any(fields.get(header_name(cell)) == "question" for cell in cells)

    def header_width(rows: Iterable[list[str]]) -> int:
        return max(map(len, filter(is_header, islice(rows, _HEADER_ROWS))), default=0)

    rows: _Cells
    if format_suffix(path) in (".xlsx", ".xlsm"):
        sheets = ((header_width(cells for _, cells in sheet), sheet) for sheet in _sheets(path))
        width, rows = next((found for found in sheets if found[0]), (0, []))
        separator = ""
    else:
        text = read_text(path)
        widths = {separator: header_width(sample_rows(text, separator)) for separator in SEPARATORS}
        separator = max(widths, key=widths.__getitem__)
        width = widths[separator]
        rows = split_rows(path, text, separator).iter_rows() if width else []
    if not width:
        raise line_error(path, 1, 'expected a header with a "question" column')
    rows = iter(rows)
    header = next(cells for _, cells in rows if len(cells) == width and is_header(cells))
    columns = _columns(header, fields)
    table = []
    for line, cells in rows:
        fault = f"{len(cells)} cells under {width} columns; quote text that holds {separator!r}"
        named = dict(zip(columns, cells + [""] * width))
        if cells != header and not _is_totals(cells, named["question"]):
            table.append((line, named, fault if any(cells[width:]) else None))
    return columns, table


def _sheets(path: Path) -> Iterator[list[tuple[int, list[str]]]]:
    for sheet in workbook_sheets(path):
        rows = (row for batch in sheet.read() for row in batch.iter_rows())
        yield [(line, [cell.strip() for cell in row.split(CELL_END)]) for line, row in rows]


def _columns(header: list[str], fields: Mapping[str, str]) -> list[str]:
    """Beside an "expected answer", a plain "answer" is what some system gave."""
    names = [fields.get(name, name) for name in map(header_name, header)]
    known = next(filter(_KNOWN_ANSWERS.fullmatch, names), None)
    renamed = {known: "answers", "answers": ""} if known else {}
    return [renamed.get(name, name) for name in names]


def _is_totals(cells: list[str], question: str) -> bool:
    """A real question may follow an id or a kind such as "sum"."""
    label = next(filter(None, cells), "")
    is_asking = question != label and any(map(str.isalpha, question))
    return not is_asking and re.match(TOTAL, label) is not None
