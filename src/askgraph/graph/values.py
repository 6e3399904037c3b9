"""Numbers and dates, on one scale each, so that queries can compare them."""

import re
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.terms import LITERAL, TAG

if TYPE_CHECKING:
    import polars as pl

Values = NDArray[np.float64]
NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
DATE = (
    r"([0-9]{4})-(0[1-9]|1[0-2]|00)(?:-([0-9]{2}))?"
    r"(?:[T ]([0-9]{2}):([0-9]{2})(?::([0-9]{2}))?.*|Z|[-+][0-9]{2}:[0-9]{2})?"
)
# What a month, a day, an hour, a minute and a second count for. Each fits inside the one before.
DATE_WEIGHTS = (1.0, 1e-2, 1e-4, 1e-6, 1e-8, 1e-10)
MEASURE = re.compile(
    r"\b(age|altitude|amount|area|balance|budget|capacity|cost|count|depth|diameter|distance"
    r"|duration|elev|elevation|fee|height|length|mass|number|pages|points|population|price|qty"
    r"|quantity|rank|rating|rent|revenue|salary|score|seats|size|speed|stock|total|volume|weight"
    r"|width|years|days|hours|minutes|seconds|m|km|cm|mm|kg|g|ft|cc|kw|usd|eur|gbp)\b"
)
YEAR = re.compile(r"\b(year|yr|date)\b")
IDENTIFIER = re.compile(
    r"\b(ids?|key|code|zip|zipcode|postcode|phone|telephone|fax|mobile|isbn|issn|ean|upc|sku|version)"
    r"( number| no)?$"
)
_EVENT = re.compile(r"\b(born|birth|death|built|since|until|start|end|\w{2,}ed)\b")


def term_values(terms: "pl.Series") -> Values:
    r"""Each literal's number, or NaN. A date counts as its year with decimals: 1961.0606.

    >>> import polars as pl
    >>> term_values(pl.Series(["l1961-06-06\0", "l-2.5\0", "l2 m\0", "e7"])).round(4).tolist()
    [1961.0606, -2.5, nan, nan]
    """
    import polars as pl

    values = np.full(len(terms), np.nan)
    opens_with_digit = terms.str.contains(f"^{LITERAL}[-+.0-9]")
    term = pl.col("term")
    number = term.str.extract(f"^{LITERAL}({NUMBER}){TAG}").cast(pl.Float64)
    parts = term.str.extract_groups(f"^{LITERAL}{DATE}{TAG}").struct
    year, *rest = (parts[n].cast(pl.Float64) * weight for n, weight in enumerate(DATE_WEIGHTS))
    value = pl.coalesce(number, year + pl.sum_horizontal(rest), np.nan)
    candidates = terms.filter(opens_with_digit).to_frame("term").lazy()
    values[opens_with_digit.to_numpy()] = candidates.select(value).collect().to_series().to_numpy()
    return np.where(np.isinf(values), np.nan, values)


def are_years(numbers: Values, name: str) -> bool:
    """Whether a relation's numbers are years: by its name, or else by how recent they are.

    >>> are_years(np.array([1200, 1850]), "founded"), are_years(np.array([1850, 1990]), "height")
    (True, False)
    """

    def mostly(first: int, last: int, share: float) -> bool:
        within = (first <= numbers) & (numbers <= last) & (numbers % 1 == 0)
        return bool(within.mean() >= share)

    if MEASURE.search(name) or re.search(r"\b(per|a) year", name):
        return False
    if YEAR.search(name):
        return mostly(100, 2200, 0.5)
    if _EVENT.search(name):
        return mostly(1000, 2099, 0.9)
    return mostly(1000, 2099, 0.95) and mostly(1700, 2050, 0.8)
