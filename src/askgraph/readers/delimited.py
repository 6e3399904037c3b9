"""Splitting separated text into rows of cells."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import polars as pl

from askgraph.errors import AskGraphError
from askgraph.readers.files import NOT_TEXT, line_error

SEPARATORS = "\t|;,"
MAX_CELL_CHARACTERS = 1 << 20
# No text holds this, so it can stand between cells whatever they contain.
CELL_END = "\0"
_SAMPLE_CHARACTERS = 1 << 16
_ROWS_AT_ONCE = 200_000
# Spreadsheets write a `sep=` line, and a table pasted from a chat keeps its fences.
NOT_A_ROW = r"^[\s\x00]*(sep=.?|```\w*)?[\s\x00]*$"

Blocks = Iterable[tuple[int, str]]


def header_name(cell: str) -> str:
    """A column name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", cell.lower())


def column_name(text: str) -> str:
    """Polars would take "*" and "^...$" for patterns, so those get a space."""
    return f"{text} " if re.fullmatch(r"\*|\^.*\$", text, re.DOTALL) else text


def sample_rows(text: str, separator: str) -> list[list[str]]:
    """The first rows that hold anything, read leniently: enough to judge a separator."""
    sample = io.StringIO(text.lstrip()[:_SAMPLE_CHARACTERS])
    rows = csv.reader(sample, delimiter=separator, skipinitialspace=True)
    stripped = ([cell.strip() for cell in row] for row in rows)
    return [row for row in stripped if any(row)]


def split_rows(path: Path, text: str, separator: str) -> pl.DataFrame:
    """The rows that hold anything, as the columns `line` and `cells` (stripped strings)."""
    rows = pl.concat(row_batches(path, lambda: [(1, text)], separator))
    cells = pl.col("row").str.split(CELL_END).list.eval(pl.element().str.strip_chars())
    return rows.select("line", cells=cells)


def numbered_lines(first: int, text: str) -> pl.DataFrame:
    """The columns `line` and `row`."""
    # The opening line keeps Polars from taking the text for a compressed file.
    rows = pl.read_lines(f"\n{text}".encode(), name="row").slice(1)
    return rows.with_row_index("line", first)


def row_batches(path: Path, read: Callable[[], Blocks], separator: str) -> Iterator[pl.DataFrame]:
    """The rows that hold anything: `line`, and `row`, which has `CELL_END` between its cells."""
    holds_something = ~pl.col("row").str.contains(NOT_A_ROW)
    opens_cell = re.compile(f'(?:^|[\n{separator}]) *"')
    blocks, may_quote = _cleaned(path, read()), True
    for first, text in blocks:
        if may_quote and '"' in text and opens_cell.search(text):
            if separator not in "\t|" or _is_quoted(path, read(), separator):
                rows = _quoted_rows(path, chain([(first, text)], blocks), separator, first)
                while batch := list(islice(rows, _ROWS_AT_ONCE)):
                    columns = {"line": pl.UInt32, "row": pl.String}
                    yield pl.DataFrame(batch, columns, orient="row").filter(holds_something)
                return
            may_quote = False
        yield numbered_lines(first, text.replace(separator, CELL_END)).filter(holds_something)


def _cleaned(path: Path, blocks: Blocks) -> Iterator[tuple[int, str]]:
    for first, text in blocks:
        if (place := text.find(CELL_END)) >= 0:
            line = first + text.count("\n", 0, place)
            raise line_error(path, line, NOT_TEXT)
        yield first, text.replace("\N{NO-BREAK SPACE}", " ")


def _quoted_rows(
    path: Path, blocks: Blocks, separator: str, first: int = 1
) -> Iterator[tuple[int, str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    lines = chain.from_iterable(io.StringIO(text) for _, text in blocks)
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    line = first
    try:
        for row in reader:
            yield line, CELL_END.join(row)
            line = first + reader.line_num
    except csv.Error as error:
        raise line_error(path, line, f"a quoted cell is malformed ({error})") from None


def _is_quoted(path: Path, blocks: Blocks, separator: str) -> bool:
    """Beside tabs and bars, quotation marks are often plain text."""
    try:
        # A stray mark would swallow whole rows, up to the next one.
        rows = _quoted_rows(path, blocks, separator)
        return not any("\n" in row and separator in row for _, row in rows)
    except AskGraphError:
        return False
