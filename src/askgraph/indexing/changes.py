"""Taking an index back to its facts, to change or to export them."""

import numpy as np
import polars as pl

from askgraph.graph.arrays import pack_pairs
from askgraph.graph.facts import FactTable
from askgraph.graph.index import Index
from askgraph.graph.string_blocks import string_batches
from askgraph.graph.terms import LITERAL, TAG


def terms_of(index: Index) -> pl.Series:
    return pl.concat(string_batches(index.nodes.terms), rechunk=True)


def facts_of(index: Index) -> FactTable:
    relations = enumerate(index.schema.relations)
    return FactTable(terms_of(index), {r.id: np.stack(index.pairs(2 * n)) for n, r in relations})


def remove_facts(facts: FactTable, unwanted: FactTable, untyped: set[str]) -> tuple[int, int]:
    """Return how many of the unwanted facts were there, and how many were not.

    The tails of the `untyped` relations came as bare text, and match any term with that id.
    """
    held, given = (_numbered(table.terms) for table in (facts, unwanted))
    same = {
        key: given.join(held, on=key).select("node", held="node_right") for key in ("term", "id")
    }
    found = missing = 0
    for relation, (heads, tails) in unwanted.pairs.items():
        asked = pl.DataFrame({"head": heads, "tail": tails}).unique().with_row_index("fact")
        matched = asked.join(same["term"], left_on="head", right_on="node").join(
            same["id" if relation in untyped else "term"], left_on="tail", right_on="node"
        )
        pairs = facts.pairs.get(relation, np.empty((2, 0), np.int32))
        stored = pack_pairs(*pairs)
        wanted = pack_pairs(matched["held"].to_numpy(), matched["held_right"].to_numpy())
        count = matched["fact"].filter(np.isin(wanted, stored)).n_unique()
        found, missing = found + count, missing + len(asked) - count
        facts.pairs[relation] = pairs[:, ~np.isin(stored, wanted)]
    return found, missing


def _numbered(terms: pl.Series) -> pl.DataFrame:
    rest = pl.col("term").str.slice(1)
    identifier = pl.when(pl.col("term").str.starts_with(LITERAL)).then(
        rest.str.split(TAG).list.first()
    )
    return terms.to_frame("term").with_row_index("node").with_columns(id=identifier.otherwise(rest))
