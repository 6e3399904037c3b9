"""Taking an index back to its facts, and dropping some of them."""

import zlib

import numpy as np
import polars as pl

from askgraph.errors import AskGraphError
from askgraph.graph.arrays import pack_pairs
from askgraph.graph.facts import FactTable
from askgraph.graph.index import Index
from askgraph.graph.name_fields import CERTAIN_ROLES, name_role
from askgraph.graph.options import Options
from askgraph.graph.string_blocks import string_batches
from askgraph.graph.terms import LITERAL, TAG, term_id

_NO_PAIRS = np.empty((2, 0), np.int32)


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
        pairs = facts.pairs.get(relation, _NO_PAIRS)
        stored = pack_pairs(*pairs)
        wanted = pack_pairs(matched["held"].to_numpy(), matched["held_right"].to_numpy())
        count = matched["fact"].filter(np.isin(wanted, stored)).n_unique()
        found, missing = found + count, missing + len(asked) - count
        facts.pairs[relation] = pairs[:, ~np.isin(stored, wanted)]
    return found, missing


def are_held(facts: FactTable, asked: pl.DataFrame) -> pl.Series:
    """For each head, relation and tail. Tails go by id, since a bare one is typed only later."""
    found = np.zeros(len(asked), bool)
    if len(asked):
        held = _numbered(facts.terms)
        rows = asked.select("relation", term="head", id=_numbered(asked["tail"])["id"])
        rows = rows.with_row_index("fact").join(held.drop("id"), "term").join(held, "id")
        for (relation,), own in rows.group_by("relation"):
            stored = pack_pairs(*facts.pairs.get(relation, _NO_PAIRS))
            wanted = pack_pairs(own["node"].to_numpy(), own["node_right"].to_numpy())
            found[own["fact"].filter(np.isin(wanted, stored))] = True
    return pl.Series(found)


def thin_out(table: FactTable, percent: int, options: Options) -> None:
    """Keep every name, and the other facts whose checksum is under `percent`."""
    if not 0 < percent <= 100:
        raise AskGraphError(f"the percentage of facts to keep is 1 to 100, not {percent}")
    if percent == 100:
        return
    ids = list(map(term_id, table.terms))
    for relation, pairs in table.pairs.items():
        if name_role(relation, options) not in CERTAIN_ROLES:
            facts = (f"{ids[head]}\t{relation}\t{ids[tail]}" for head, tail in pairs.T.tolist())
            kept = [zlib.crc32(fact.encode()) % 100 < percent for fact in facts]
            table.pairs[relation] = pairs[:, kept]
    if not len(table):
        raise AskGraphError(f"no facts are left at {percent}%")


def _numbered(terms: pl.Series) -> pl.DataFrame:
    rest = pl.col("term").str.slice(1)
    identifier = pl.when(pl.col("term").str.starts_with(LITERAL)).then(
        rest.str.split(TAG).list.first()
    )
    return terms.to_frame("term").with_row_index("node").with_columns(id=identifier.otherwise(rest))
