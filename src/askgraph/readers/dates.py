"""Dates as people write them, in ISO form."""

import re

import polars as pl

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    spelling: str(number)
    for number, month in enumerate(_MONTHS.split(), 1)
    for spelling in (month, month[:3], month[:4])
}
_MONTH = f"(?<month>{'|'.join(_MONTH_NUMBERS)})\\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY = r"(?<day>[0-9]{1,2})(?:st|nd|rd|th|\.)?"
_YEAR = r"(?<year>[0-9]{4}|[0-9]{2})"
_TIME = (
    r"(?:(?:,? |t| at )(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::(?<second>[0-9]{2}))?"
    r" ?(?<half>[ap]m)?)?"
)
_EITHER_ORDER = rf"(?<day>[0-9]{{1,2}})[-/.] ?(?<month>[0-9]{{1,2}})[-/.] ?{_YEAR}"
_SPELLINGS = (
    _EITHER_ORDER,
    r"(?<year>[0-9]{4})[-/.] ?(?<month>[0-9]{1,2})[-/.] ?(?<day>[0-9]{1,2})",
    rf"{_WEEKDAY}{_DAY}[-/ ]?(?:of )?{_MONTH},?[-/ ]?{_YEAR}",
    rf"{_WEEKDAY}{_MONTH}[- ]{_DAY},?[- ]{_YEAR}",
    rf"{_MONTH},?[- ](?<year>[0-9]{{4}})(?<day>)",
)
ANY_DATE = "(?i)^(?:" + "|".join(re.sub(r"\?<\w+>", "?:", s + _TIME) for s in _SPELLINGS) + ")$"
_PARTS = ("year", "month", "day", "hour", "minute", "second", "half")


def date_orders(cells: pl.Series) -> set[str]:
    """The orders, of "dmy" and "mdy", that some cell could only be in."""
    parts = cells.str.extract_groups(f"(?i)^{_EITHER_ORDER}{_TIME}$").struct
    first, second = (parts[name].cast(pl.Int32) for name in ("day", "month"))
    shown = {"dmy": (first > 12) & (second <= 12), "mdy": (second > 12) & (first <= 12)}
    return {order for order, cases in shown.items() if cases.any()}


def iso_dates(cells: pl.Series, order: str | None) -> pl.DataFrame:
    """The columns iso (null for what is no date), lacks_order and lacks_century."""
    found = [
        cells.str.to_lowercase().str.extract_groups(f"^{s}{_TIME}$").struct for s in _SPELLINGS
    ]
    parts = pl.select(
        *(pl.coalesce(pl.lit(groups[name]) for groups in found).alias(name) for name in _PARTS),
        either=found[0]["day"].is_not_null(),
        dotted=cells.str.contains(".", literal=True),
    ).with_columns(
        pl.col("month").replace(_MONTH_NUMBERS).cast(pl.Int32),
        pl.col("day", "hour").cast(pl.Int32, strict=False),
    )
    year, month, day, hour = map(pl.col, _PARTS[:4])
    is_open = pl.col("either") & (day <= 12) & (month <= 12) & (day != month)
    swaps = pl.col("either") & ((month > 12) | (is_open & (order == "mdy")))
    month, day = (
        pl.when(swaps).then(day).otherwise(month),
        pl.when(swaps).then(month).otherwise(day),
    )
    hour = (
        pl.when(pl.col("half").is_null())
        .then(hour)
        .otherwise(hour % 12 + 12 * (pl.col("half") == "pm"))
    )

    def padded(part: pl.Expr) -> pl.Expr:
        return part.cast(pl.String).str.zfill(2)

    date = pl.concat_str(
        year.str.zfill(4), padded(month), padded(day), separator="-", ignore_nulls=True
    )
    time = "T" + padded(hour) + ":" + pl.col("minute") + ":" + pl.col("second").fill_null("00")
    is_real = (date + "-01").str.head(10).str.to_date("%Y-%m-%d", strict=False).is_not_null()
    # Nobody writes the month first between dots.
    return parts.select(
        iso=pl.when(is_real).then(date + time.fill_null("")),
        lacks_order=is_open & ~pl.col("dotted") & (order is None),
        lacks_century=is_real & (year.str.len_bytes() == 2),
    )
