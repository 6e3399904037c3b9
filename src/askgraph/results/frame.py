"""A result as a data frame."""

import polars as pl

from askgraph.results.prose import tell_facts
from askgraph.results.result import Answer, Checked, Result

_NODE = {"id": pl.String, "label": pl.String, "score": pl.Float64}
_ANSWER = _NODE | {"inferred": pl.Boolean}
_CHECKED = {"candidate": pl.String, "verdict": pl.String} | _NODE


def as_frame(result: Result) -> pl.DataFrame:
    columns = _CHECKED if result.checked else _ANSWER
    entries: list[Answer | Checked] = [*(result.checked or result.answers)]
    rows = [
        [*(getattr(e, name) for name in columns), "; ".join(tell_facts(e.paths, result.labels))]
        for e in entries
    ]
    return pl.DataFrame(rows, schema=columns | {"evidence": pl.String}, orient="row")
