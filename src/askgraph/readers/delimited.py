"""Splitting separated text into rows of cells."""

import csv
import io
import re
from pathlib import Path

import polars as pl

from askgraph.readers.files import line_error

SEPARATORS = "\t|;,"
_SAMPLE_CHARACTERS = 1 << 16


def header_name(cell: str) -> str:
    """A column name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", cell.lower())


def sample_rows(text: str, separator: str) -> list[list[str]]:
    """The first rows that hold anything, read leniently: enough to judge a separator."""
    rows = csv.reader(io.StringIO(text.lstrip()[:_SAMPLE_CHARACTERS]), delimiter=separator)
    stripped = ([cell.strip() for cell in row] for row in rows)
    return [row for row in stripped if any(row)]


def split_rows(path: Path, text: str, separator: str) -> pl.DataFrame:
    """The rows that hold anything, as the columns `line` and `cells` (stripped strings)."""
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    rows = _split_quoted(path, text, separator) if '"' in text else None
    if rows is None:
        cells = pl.Series("cells", text.split("\n")).str.split(separator)
        rows = cells.to_frame().with_row_index("line", 1)
    rows = rows.with_columns(pl.col("cells").list.eval(pl.element().str.strip_chars()))
    # Spreadsheets write a `sep=` line, and a table pasted from a chat keeps its fences.
    return rows.filter(~pl.col("cells").list.join("").str.contains(r"^(sep=|```\w*)?$"))


def _split_quoted(path: Path, text: str, separator: str) -> pl.DataFrame | None:
    """None where quotation marks are plain text, as they often are beside tabs and bars."""
    may_be_plain = separator in "\t|"
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True, skipinitialspace=True)
    lines, rows = [1], []
    try:
        for row in reader:
            # A stray mark would swallow whole rows, up to the next one.
            spans_lines = reader.line_num > lines[-1]
            if spans_lines and may_be_plain and any(separator in c and "\n" in c for c in row):
                return None
            rows.append(row)
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        if may_be_plain:
            return None
        raise line_error(path, lines[-1], f"a quoted cell is malformed ({error})") from None
    columns = pl.Schema({"line": pl.UInt32(), "cells": pl.List(pl.String)})
    return pl.DataFrame({"line": lines[:-1], "cells": rows}, schema=columns)
