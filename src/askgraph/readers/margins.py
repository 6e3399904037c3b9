"""The rows and the habits of spreadsheets that are no part of a table's facts."""

import math
import re

import polars as pl

from askgraph.graph.schema import spell_out
from askgraph.readers.cells import PLACEHOLDER, value_share

TOTAL = r"(?i)^(grand |sub-?)?(totals?|sum):?$"
_UNIT_OF_FIRST_COLUMN = re.compile(r"-*|[(\[].*[)\]]|units?|text", re.IGNORECASE)
# One letter needs a space before it, since 5m and 2h may be codes.
_MEASURED = (
    r"^(?<number>[-+]?[0-9][0-9.,]*)(?<unit> [gmlLhsWV]| ?(?:[km]g|[kcm]m|m[lL]|lbs?|oz|ft|mi|min"
    r"|ms|mph|km/h|kWh?|[MGT]B|°[CF]|(?:minute|hour|day|week|month|year|mile)s))$"
)
_WHOLE = re.compile(r"\b(id|key|no|from|to|start|end|source|target|year)\b")


def is_row_numbers(name: str, position: int, cells: pl.Series) -> bool:
    """Data frame libraries save their row numbers as a first column with no name."""
    is_nameless = re.fullmatch(r"|Unnamed: 0|__index_level_0__", name) and not position
    return bool(is_nameless) and cells.str.contains(r"^[0-9]+$").all()


def as_whole_numbers(cells: pl.Series) -> pl.Series:
    """They also write 7 as 7.0 in a column with gaps, and then it is no longer the key 7."""
    may_be_whole = cells.has_nulls() or _WHOLE.search(spell_out(cells.name))
    if may_be_whole and cells.str.contains(r"^-?[0-9]+\.0$").all():
        return cells.str.strip_suffix(".0")
    return cells


def with_unit_in_name(cells: pl.Series) -> pl.Series:
    """People type the unit into every cell, where it would keep numbers from being compared."""
    filled = cells.drop_nulls()
    if not filled.head(20).str.contains(_MEASURED).any():
        return cells
    filled = filled.filter(~filled.str.contains(PLACEHOLDER))
    units = filled.str.extract(_MEASURED, 2).str.strip_chars()
    unit, *others = units.drop_nulls().unique()
    is_stated = f" {spell_out(unit)} " in f" {spell_out(cells.name)} "
    if others or (units.has_nulls() and not is_stated):
        return cells
    name = cells.name if is_stated else f"{cells.name} ({unit})"
    return cells.str.replace(_MEASURED, "${number}").rename(name)


def margin_rows(rows: pl.DataFrame) -> dict[int, str]:
    """The positions of a row of units and of rows of totals, each with what it is."""
    found = {}
    if len(rows) > 1 and _are_units(rows):
        found[0] = "a row of units"
    labels = rows.select(pl.coalesce(pl.all())).to_series()
    for position in labels.str.contains(TOTAL).arg_true().head(100):
        # A company may be called Total.
        if len(labels[position]) > len("totals") or any(_adds_up(c, position) for c in rows):
            found[position] = "a row of totals"
    return found


def _are_units(rows: pl.DataFrame) -> bool:
    cells = [cell or "" for cell in rows.row(0)]
    return (
        _UNIT_OF_FIRST_COLUMN.fullmatch(cells[0]) is not None
        and all(len(cell) < 12 and not re.search(r"(?<![a-z^])[0-9]", cell) for cell in cells)
        and any(cell and value_share(column[1:]) for cell, column in zip(cells, rows))
    )


def _adds_up(cells: pl.Series, position: int) -> bool:
    for mark in ".,":
        digits = cells.str.replace_all(f"[^-0-9{mark}]", "").str.replace(",", ".")
        numbers = digits.cast(pl.Float64, strict=False)
        if numbers[position] and math.isclose(numbers.sum(), 2 * numbers[position], rel_tol=1e-3):
            return numbers.count() > 2
    return False
