"""Rows of text cells, whatever held them: separated text, a workbook or a data frame."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from statistics import median_high

import polars as pl

from askgraph.errors import AskGraphError
from askgraph.readers.delimited import (
    CELL_END,
    MAX_CELL_CHARACTERS,
    NOT_A_ROW,
    SEPARATORS,
    column_name,
    row_batches,
    sample_rows,
)
from askgraph.readers.files import NotAGraphError, line_error, plain_name, text_blocks
from askgraph.readers.margins import as_whole_numbers, is_row_numbers, margin_rows

MAX_COLUMNS = 5000
_TOP_BYTES = 1 << 16
_TOP_ROWS = 1000
_TITLE_ROWS = 20
_USUAL_SEPARATORS = {".tsv": "\t", ".tab": "\t", ".psv": "|", ".csv": ","}


@dataclass
class Sheet:
    """`read` yields batches as `row_batches` does. `separator` is empty where cells were typed."""

    where: str
    name: str
    read: Callable[[], Iterable[pl.DataFrame]]
    separator: str = ""
    has_header: bool = False

    @cached_property
    def top(self) -> list[tuple[int, list[str]]]:
        """The first rows with their lines, without comments and without empty cells at the end."""
        rows: list[tuple[int, list[str]]] = []
        for batch in self.read():
            rows += [
                (line, [cell.strip() for cell in row.rstrip(f"{CELL_END} \t").split(CELL_END)])
                for line, row in batch.head(_TOP_ROWS - len(rows)).iter_rows()
            ]
            if len(rows) == _TOP_ROWS:
                break
        if not rows:
            raise NotAGraphError(self.where, "the file holds no facts")
        if max(len(cells) for _, cells in rows) > MAX_COLUMNS:
            raise AskGraphError(f"{self.where}: a table may have {MAX_COLUMNS:,} columns at most")
        return [row for row in rows if len(row[1]) > 1 or row[1][0][:1] != "#"] or rows

    @cached_property
    def first_row(self) -> int:
        """The position in `top` of the header or the first fact: whatever is above is a title."""
        if self.has_header:
            return 0
        widths = [len(cells) for _, cells in self.top]
        usual = median_high([width for width in widths if width > 1] or widths)
        full = (
            position
            for position, (_, cells) in enumerate(self.top[:_TITLE_ROWS])
            if len(cells) >= usual and sum(map(bool, cells)) >= min(usual, 2)
        )
        return next(full, 0)

    def batches(self, width: int, after_line: int) -> Iterator[pl.DataFrame]:
        """The columns line, "0", "1" and so on, with null for an empty cell, and rest."""
        names = [*map(str, range(width)), "rest"]
        cells = pl.col("row").str.splitn(CELL_END, width + 1).struct.rename_fields(names)
        stripped = (
            pl.col(names[:-1]).str.strip_chars(),
            pl.col("rest").str.strip_chars(f"{CELL_END} "),
        )
        for batch in self.read():
            if len(batch) and batch["line"][0] <= after_line:
                batch = batch.filter(pl.col("line") > after_line)
            self._check_cell_sizes(batch)
            split = batch.lazy().select("line", cells).unnest("row").with_columns(stripped)
            yield split.with_columns(pl.when(pl.col(n) != "").then(n) for n in names).collect()

    def body(self, skip: Callable[[str, str], None]) -> pl.DataFrame:
        """The rows under the header, in columns named by it. `skip` is told of rows left out."""
        line, header = self.top[self.first_row]
        rows = pl.concat(self.batches(len(header), line))
        if len(overflowing := rows.filter(pl.col("rest").is_not_null())):
            advice = f"; quote text that holds {self.separator!r}" if self.separator else ""
            cause = f"the row has more cells than the header's {len(header)}{advice}"
            raise line_error(self.where, overflowing["line"][0], cause)
        columns: dict[str, pl.Series] = {}
        for number, name in enumerate(column_name(" ".join(cell.split())) for cell in header):
            cells = rows[str(number)]
            if cells.null_count() == len(cells) or is_row_numbers(name, number, cells):
                continue
            if not name or name in columns:
                cause = (
                    f"two columns are called {name!r}"
                    if name
                    else f"column {number + 1} has no name"
                )
                raise line_error(self.where, line, cause)
            columns[name] = cells
        body = pl.DataFrame(columns)
        if body.is_empty():
            raise NotAGraphError(self.where, "the file holds no facts")
        # A long table repeats its header on each page.
        is_header = pl.select(pl.all_horizontal(c.eq_missing(c.name) for c in body)).to_series()
        body, lines = body.filter(~is_header), rows["line"].filter(~is_header)
        margins = margin_rows(body)
        for position, reason in margins.items():
            skip(f"{self.where}, line {lines[position]}", reason)
        body = body.filter(~pl.int_range(pl.len()).is_in(list(margins)))
        if body.is_empty():
            raise NotAGraphError(self.where, "it has a header and no rows")
        return pl.DataFrame(as_whole_numbers(cells) for cells in body if cells.count())

    def _check_cell_sizes(self, batch: pl.DataFrame) -> None:
        for line, row in batch.filter(pl.col("row").str.len_bytes() > MAX_CELL_CHARACTERS).rows():
            if max(map(len, row.split(CELL_END))) > MAX_CELL_CHARACTERS:
                limit = f"a cell may have {MAX_CELL_CHARACTERS:,} characters at most"
                raise line_error(self.where, line, limit)


def table_name(path: Path) -> str:
    """Part files are named by their folder."""
    stem = plain_name(path).stem
    name = path.resolve().parent.name if re.match(r"part[-_.]?[0-9]", stem) else stem
    return os.fsencode(name).decode(errors="replace")


def text_sheet(path: Path) -> Sheet:
    text = "".join(text for _, text in islice(text_blocks(path, _TOP_BYTES), 2))
    usual = _USUAL_SEPARATORS.get(plain_name(path).suffix.lower())
    separator = max(SEPARATORS, key=lambda s: (_separator_fit(text, s), s in (usual, "\t", ";")))
    if not _separator_fit(text, separator)[0] and {len(r) for r in sample_rows(text, " ")} == {3}:
        separator = " "
    read = partial(row_batches, path, partial(text_blocks, path), separator)
    return Sheet(str(path), table_name(path), read, separator)


def _separator_fit(text: str, separator: str) -> tuple[float, bool]:
    """The share of rows that have the commonest number of cells, where that is several."""
    widths = [len(row) for row in sample_rows(text, separator)]
    split = [width for width in widths if width > 1]
    if 2 * len(split) < len(widths) - _TITLE_ROWS or not split:
        return 0, False
    usual = median_high(split)
    # Rows may leave out their last cells, which is less sure a sign.
    fit = sum(1 if width == usual else 0.75 for width in split)
    return fit / len(widths), usual > 2


def frame_sheet(
    where: str, name: str, read: Callable[[], Iterable[pl.DataFrame]], *, has_header: bool = True
) -> Sheet:
    """`read` yields frames of strings. With `has_header`, their column names are the first row."""

    def rows() -> Iterator[pl.DataFrame]:
        line = 1
        for frame in read():
            if not frame.width:
                continue
            cells = (pl.lit(c).fill_null("").str.replace_all("[\0\xa0]", " ") for c in frame)
            joined = frame.select(row=pl.concat_str(cells, separator=CELL_END))
            if has_header and line == 1:
                joined = pl.concat([pl.DataFrame({"row": [CELL_END.join(frame.columns)]}), joined])
            yield joined.with_row_index("line", line).filter(~pl.col("row").str.contains(NOT_A_ROW))
            line += len(joined)

    return Sheet(where, name, rows, has_header=has_header)
