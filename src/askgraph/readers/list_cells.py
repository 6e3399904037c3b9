"""Cells that hold several values."""

import ast
import json
import re

import polars as pl

from askgraph.graph.schema import spell_out
from askgraph.readers.cells import value_share
from askgraph.readers.delimited import CELL_END
from askgraph.readers.frames import cell_text

BRACKETS = "[]"
MARKS = "|;,\n"
_EITHER = ";,"
_MAX_ITEM_CHARACTERS = 60
_MAX_LONG_SHARE = 0.05
_MIN_MOVING_SHARE = 0.2
_PROSE = re.compile(r"\b(address|notes?|comments?|details|remarks|desc|description|coordinates)$")


def split_cells(cells: pl.Series, mark: str | None) -> pl.DataFrame:
    """The columns row and cell, with a row for each value. `mark` stands between values."""
    rows = cells.to_frame("cell").with_row_index("row").drop_nulls()
    if mark is None:
        return rows
    if mark == _EITHER:
        return split_cells(cells.str.replace_all(";", ",", literal=True), ",")
    if mark == BRACKETS:
        items = pl.Series(list(map(_bracketed, rows["cell"])), dtype=pl.List(pl.String))
    else:
        # A backslash keeps a mark inside its value.
        kept = rows["cell"].str.replace_all(f"\\{mark}", CELL_END, literal=True).str.split(mark)
        items = kept.list.eval(pl.element().str.replace_all(CELL_END, mark, literal=True))
    split = rows.with_columns(cell=items).explode("cell")
    return split.with_columns(pl.col("cell").str.strip_chars()).filter(pl.col("cell") != "")


def _bracketed(cell: str) -> list[str | None]:
    if not (cell.startswith("[") and cell.endswith("]")):
        return [cell]
    for parse in (json.loads, ast.literal_eval):
        try:
            return list(map(cell_text, parse(cell)))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return [*cell[1:-1].split(",")]


def bracket_mark(cells: pl.Series) -> str | None:
    """Lists as JSON and Python write them need no guessing."""
    return (
        BRACKETS
        if cells.str.contains(r"""(?s)^\[\s*(["'].*["']|[-0-9., ]*)\s*\]$""").any()
        else None
    )


def marks_in(cells: pl.Series) -> list[str]:
    return [mark for mark in MARKS if cells.str.contains(mark, literal=True).any()]


def list_mark(cells: pl.Series) -> str | None:
    """The mark between a column's values, if its name is a plural or its values recur."""
    name = spell_out(cells.name)
    cells = cells.drop_nulls().unique().sort()
    if bracket_mark(cells) or _PROSE.search(name) or value_share(cells) > 0.5:
        return bracket_mark(cells)
    marks = marks_in(cells)
    if marks == [*_EITHER] and _mixes_marks(cells):
        marks.insert(0, _EITHER)
    for mark in marks:
        split = split_cells(cells, mark)
        items = split["cell"]
        long = items.str.len_chars().gt(_MAX_ITEM_CHARACTERS).sum()
        if not len(items) or long > _MAX_LONG_SHARE * len(items):
            continue
        # "Paris, France" is one value: its parts never change places, as a list's do.
        is_first = split["row"].is_first_distinct()
        moves = items.is_in(items.filter(is_first).implode()) & items.is_in(
            items.filter(~is_first).implode()
        )
        is_plural = re.search(r"[^siu]s$|\blist$", name)
        recurs = "," not in mark and items.is_duplicated().any()
        if is_plural or mark == "|" or recurs or moves.sum() >= _MIN_MOVING_SHARE * len(items):
            return mark
    return None


def _mixes_marks(cells: pl.Series) -> bool:
    """Lists typed by hand have a stray semicolon where most have commas, but no cell has both."""
    semicolons, commas = (cells.str.contains(mark, literal=True) for mark in _EITHER)
    return semicolons.sum() < commas.sum() and not (semicolons & commas).any()
