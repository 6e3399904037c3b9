"""Numbers and dates, on one scale each, so that queries can compare them."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from askgraph.graph.terms import LITERAL, TAG

Values = NDArray[np.float64]
NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
DATE = r"([0-9]{4})-([0-9]{2})(?:-([0-9]{2}))?(?:[T ]([0-9]{2}):([0-9]{2})(?::([0-9]{2}))?.*|Z)?"
# What a month, a day, an hour, a minute and a second count for. Each fits inside the one before.
DATE_WEIGHTS = (1.0, 1e-2, 1e-4, 1e-6, 1e-8, 1e-10)


def term_values(terms: pl.Series) -> Values:
    r"""Each literal's number, or NaN. A date counts as its year with decimals: 1961.0606.

    >>> term_values(pl.Series(["l1961-06-06\0", "l-2.5\0", "l2 m\0", "e7"])).round(4).tolist()
    [1961.0606, -2.5, nan, nan]
    """
    term = pl.col("term")
    number = term.str.extract(f"^{LITERAL}({NUMBER}){TAG}").cast(pl.Float64)
    parts = term.str.extract_groups(f"^{LITERAL}{DATE}{TAG}").struct
    year, *rest = (parts[n].cast(pl.Float64) * weight for n, weight in enumerate(DATE_WEIGHTS))
    value = pl.coalesce(number, year + pl.sum_horizontal(rest), np.nan)
    return terms.to_frame("term").select(value).to_series().to_numpy()
