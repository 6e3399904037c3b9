"""Telling numbers and dates from text, a column at a time, and writing each in one form."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from askgraph.errors import AskGraphError
from askgraph.graph.options import is_listed
from askgraph.graph.schema import describe_relation
from askgraph.graph.terms import LITERAL, TAG, XSD
from askgraph.graph.values import DATE, IDENTIFIER, NUMBER
from askgraph.readers.dates import ANY_DATE, date_orders, iso_dates

if TYPE_CHECKING:
    from askgraph.readers.reading import Reading

DAY_NUMBER = r"^[1-5][0-9]{4}(\.[0-9]+)?$"
PLAIN_FORMS = "write dates as 2024-03-25 and numbers as 1234.5"
PLACEHOLDER = (
    r"(?i)^(n/?a|nan|null|none|nil|unknown|missing|tb[acd]|\\n|#[a-z/0!?]+|[-?.\u2013\u2014]+)$"
)
_MIN_SHARE = 0.8
_SAMPLE = 200
_CURRENCY = r"[$€£¥₹]"
_WIDE = {chr(ord(narrow) + 0xFEE0): narrow for narrow in "0123456789.,-"}
_DAY = re.compile(r"\b(date|born|dob|birthday|died|created|updated|opened|hired|joined|released)\b")
_SPELLED = {
    ".": rf"^(?:{NUMBER}|[-+]?[1-9][0-9]{{0,2}}(?:,[0-9]{{2,3}})*,[0-9]{{3}}(?:\.[0-9]+)?)$",
    ",": r"^[-+]?(?:[0-9]+|[1-9][0-9]{0,2}(?:\.[0-9]{3})+)(?:,[0-9]+)?(?:[eE][-+]?[0-9]+)?$",
}
_SPACED_DIGITS = r"^[-+]?[1-9][0-9]{0,2}(?:[\s'\u2019][0-9]{3})+(?:[.,][0-9]+)?$"
_DATE_LACKS = {
    "lacks_century": ("has no century", "write years with four digits, or index it with --text"),
    "lacks_order": ("could be day or month first", "index it with --dates dmy or --dates mdy"),
}
_DATATYPES = {
    "integer": r"[-+]?[0-9]+",
    "decimal": r"[-+]?[0-9]*\.[0-9]*",
    "double": NUMBER,
    "date": r"[0-9]{4}-[0-9]{2}-[0-9]{2}",
    "gYearMonth": r"[0-9]{4}-[0-9]{2}",
    "dateTime": r"[0-9-]{10}T[0-9:]{8}(?:\.[0-9]+)?(?:Z|[-+][0-9:]{5})?",
}


def text_terms(cells: pl.Series) -> pl.Series:
    return LITERAL + cells + TAG


def may_be_values(cells: pl.Series) -> pl.Series:
    """A quick test that every number and date passes."""
    return cells.str.contains(rf"^\W*\d[\W\deE]*$|^{DATE}$|{ANY_DATE}")


def value_share(cells: pl.Series) -> float:
    """How many of a sample of the cells look like numbers or dates."""
    cells = cells.gather_every(len(cells) // _SAMPLE + 1).drop_nulls()
    cells = cells.filter(~cells.str.contains(PLACEHOLDER))
    if not may_be_values(cells).any():
        return 0.0
    bare = _bare_numbers(cells)
    is_number = bare.str.contains(_SPELLED["."]) | bare.str.contains(_SPELLED[","])
    is_date = cells.str.contains(f"^{DATE}$") | cells.str.contains(ANY_DATE)
    return float((is_number | is_date).sum()) / len(cells)


class ValueReader:
    """Reads the columns of one source. Where a column is ambiguous, the others may settle it.

    In an update, so may the way in which that column was written before.
    `separator` is the source's, or empty where its numbers were typed.
    """

    def __init__(
        self,
        where: str,
        columns: Callable[[], Iterable[pl.Series]],
        reading: "Reading",
        separator: str = "",
        table: str = "",
    ) -> None:
        self._where, self._columns, self._options = where, columns, reading.options
        self._reading = reading
        self._separator, self.table = separator, table

    def terms(self, cells: pl.Series, field: str) -> pl.Series:
        """Each cell as a literal. `cells` has no nulls."""
        distinct = cells.unique()
        values = self.values(distinct, field)
        return text_terms(cells) if values is None else cells.replace_strict(distinct, values)

    def values(self, cells: pl.Series, field: str, *, is_known: bool = False) -> pl.Series | None:
        """Distinct cells as literals, or None unless nearly all of them are numbers or dates."""
        if is_listed(self._options.text, field, self.table):
            return None
        cells, name = cells.rename("cell"), describe_relation(field)[0]
        is_known |= is_listed(self._options.values, field, self.table)
        if _DAY.search(name) and len(cells):
            cells = cells.str.replace(r"^([12][0-9]{3})(0[1-9]|1[0-2])([0-3][0-9])$", "$1-$2-$3")
            if not is_known and cells.str.contains(DAY_NUMBER).all():
                problem = "looks like a spreadsheet's day number"
                fix = "save it as a date, or index it with --value"
                raise self._ambiguous(field, cells.sort()[0], problem, fix)
        if not is_known:
            is_code = IDENTIFIER.search(name) or cells.str.contains(r"^0[0-9]+$").any()
            if is_code or value_share(cells.sort()) < _MIN_SHARE:
                return None
        clean = self._numbers(cells, field)
        if len(others := clean.is_null().arg_true()):
            clean = clean.scatter(others, self._dates(cells[others], field))
        value = pl.lit(clean)
        tags = (
            pl.when(value.str.contains(f"^{p}$")).then(pl.lit(XSD + t))
            for t, p in _DATATYPES.items()
        )
        term = LITERAL + value.fill_null(pl.lit(cells)) + TAG + pl.coalesce(*tags, pl.lit(""))
        return pl.select(term).to_series()

    def _numbers(self, cells: pl.Series, field: str) -> pl.Series:
        if cells.str.contains(r"^[-+]?[0-9]+$").all():
            return cells.clone()
        bare = _bare_numbers(cells)
        with_point, with_comma = (bare.str.contains(_SPELLED[mark]) for mark in ".,")
        mark = self._options.decimal or _only(_decimal_marks(cells))
        either = cells.filter(with_point & with_comma & bare.str.contains("[.,]")).sort()
        if len(either) and not mark:
            mark = _only(self._evidence[0]) or self._habit(field, "decimal")
            has_commas = either.str.contains(",").any()
            if not has_commas and not self._separator:
                mark = "."
            elif not mark and (has_commas or self._separator == ";"):
                fix = "index it with --decimal . or --decimal , to say which is the decimal mark"
                raise self._ambiguous(field, either[0], "could hold thousands or decimals", fix)
        self._note_habit(field, "decimal", mark)
        as_point = bare.str.replace_all(",", "")
        as_comma = bare.str.replace_all(".", "", literal=True).str.replace(",", ".")
        is_comma = with_comma & (~with_point | (mark == ","))
        return pl.select(
            pl.when(is_comma).then(as_comma).when(with_point).then(as_point)
        ).to_series()

    def _dates(self, cells: pl.Series, field: str) -> pl.Series:
        is_iso = cells.str.contains(f"^{DATE}$") & ~cells.str.contains(r"(?i)[ap]m$")
        # Databases write a plain date as its midnight.
        days = cells.str.extract(r"^([0-9-]{10}) 00:00(?::00(?:\.0+)?)?$")
        if not days.filter(is_iso).has_nulls():
            cells = days.fill_null(cells)
        if is_iso.all():
            return cells
        order = self._options.dates or _only(date_orders(cells))
        dates = iso_dates(cells, order)
        if dates["lacks_order"].any():
            order = _only(self._evidence[1]) or self._habit(field, "dates")
            dates = iso_dates(cells, order)
        for lack, (problem, fix) in _DATE_LACKS.items():
            if dates[lack].any():
                raise self._ambiguous(field, cells.filter(dates[lack]).sort()[0], problem, fix)
        self._note_habit(field, "dates", order)
        return cells.zip_with(is_iso, dates["iso"])

    def _habit(self, field: str, option: str) -> str | None:
        habits = self._reading.habits if self._reading.is_update else {}
        return _only(set(habits.get(f"{option} {self.table}.{field}", ())))

    def _note_habit(self, field: str, option: str, choice: str | None) -> None:
        if choice:
            habits, key = self._reading.habits, f"{option} {self.table}.{field}"
            habits[key] = sorted({*habits.get(key, ()), choice})

    @cached_property
    def _evidence(self) -> tuple[set[str], set[str]]:
        """The decimal marks and the date orders that the source shows anywhere."""
        marks: set[str] = set()
        orders: set[str] = set()
        for cells in self._columns():
            if value_share(cells) >= _MIN_SHARE and not IDENTIFIER.search(
                describe_relation(cells.name)[0]
            ):
                marks |= _decimal_marks(cells)
                orders |= date_orders(cells)
        return marks, orders

    def _ambiguous(self, field: str, cell: str, problem: str, fix: str) -> AskGraphError:
        fix = PLAIN_FORMS if self._reading.is_update else fix  # an update takes no options
        return AskGraphError(f"{self._where}: {cell!r} under {field!r} {problem}; {fix}")


def _bare_numbers(cells: pl.Series) -> pl.Series:
    """Without a percent sign, spaces between thousands, or the column's one currency sign."""
    bare = (
        cells.str.replace_many(_WIDE)
        .str.replace("^[\u2212\u2013]", "-")
        .str.replace(r"^\((.*[0-9].*)\)$", "-$1")
    )
    if cells.str.extract(f"({_CURRENCY})").drop_nulls().n_unique() == 1:
        bare = bare.str.replace(rf"^([-+]?){_CURRENCY}\s?|\s?{_CURRENCY}$", "$1")
    bare = bare.str.replace(r"\s?%$", "")
    return bare.str.replace_all(r"[\s'\u2019]", "").zip_with(
        bare.str.contains(_SPACED_DIGITS), bare
    )


def _decimal_marks(cells: pl.Series) -> set[str]:
    bare = _bare_numbers(cells)
    with_point, with_comma = (bare.str.contains(_SPELLED[mark]) for mark in ".,")
    in_dollars = with_point & cells.str.contains("^-?[$£]")
    shown = {".": (with_point & ~with_comma) | in_dollars, ",": with_comma & ~with_point}
    return {mark for mark, cases in shown.items() if cases.any()}


def _only(found: set[str]) -> str | None:
    return next(iter(found)) if len(found) == 1 else None
