"""Keeping a fact that several rows state until the last of them is removed.

A frame of *claims* has the columns row, head, relation and tail: see `Reading.shared_facts`. A row
that was alone when it was indexed made none. Once another row repeats its facts, they are claimed
for `_EARLIER`.
"""

import polars as pl

from askgraph.graph.facts import ROLES, FactTable
from askgraph.graph.terms import BLANK, ENTITY
from askgraph.indexing.changes import are_held

_EARLIER = ""
_ROW = pl.col("row")


def with_added(claims: pl.DataFrame, added: pl.DataFrame, old: FactTable) -> pl.DataFrame:
    """The claims once rows are added to the `old` facts. A row that adds nothing is an old one."""
    added = added.join(claims, "row", "anti")
    added = added.with_columns(is_held=are_held(old, added))
    is_node = _ROW.str.head(1).is_in([BLANK, ENTITY])
    old_nodes = old.terms.filter(old.terms.is_in(added["row"].implode()))
    is_new = pl.when(is_node).then(~_ROW.is_in(old_nodes.implode()))
    new = added.filter(is_new.otherwise(~pl.col("is_held").all().over("row")))
    earlier = added.filter("is_held").join(claims, ROLES, "anti").with_columns(row=pl.lit(_EARLIER))
    return pl.concat(
        [claims, pl.concat([new, earlier]).drop("is_held").unique(maintain_order=True)]
    )


def without_removed(claims: pl.DataFrame, removed: pl.DataFrame) -> pl.DataFrame:
    unlisted = removed.join(claims, "row", "anti").with_columns(row=pl.lit(_EARLIER))
    return claims.join(removed, "row", "anti").join(unlisted, claims.columns, "anti")
