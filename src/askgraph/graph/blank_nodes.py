"""Ids for blank nodes that derive from their facts, because a parser's change on every run.

Canonical labelling, as in RDFC-1.0, takes exponential time on look-alike nodes and renumbers
every node when one changes. Hashing each node's neighbourhood does neither.
"""

from collections import Counter

import polars as pl
from xxhash import xxh3_64_hexdigest

from askgraph.graph.terms import BLANK

_MAX_ROUNDS = 16


def digests(contents: pl.Series) -> pl.Series:
    """Unlike Polars' own hashes, these are the same in every release."""
    found = map(xxh3_64_hexdigest, contents.cast(pl.Binary).to_list())
    return pl.Series(list(found), dtype=pl.String)


def name_blank_nodes(facts: pl.DataFrame, scope: str) -> pl.DataFrame:
    """Rename the blank nodes. Those from another `scope` (a file) never get the same id."""
    facts = facts.unique()
    sides = pl.concat(
        facts.select(node=near, link=arrow + pl.col("relation"), other=far)
        for near, arrow, far in (("head", ">", "tail"), ("tail", "<", "head"))
    ).filter(pl.col("node").str.starts_with(BLANK))
    hashes = _hash_neighbourhoods(sides, ascii(scope))
    twins = _number_twins(sides, hashes.filter(pl.col("hash").is_duplicated()))
    ids = f"{BLANK}_:" + hashes["hash"] + hashes["node"].replace_strict(twins, default="")
    return facts.with_columns(pl.col("head", "tail").replace(hashes["node"], ids))


def _hash_neighbourhoods(sides: pl.DataFrame, scope: str) -> pl.DataFrame:
    """The columns node and hash. Nodes that look alike see one step further in each round."""
    hashes = sides.select("node").unique().with_columns(hash=pl.lit(scope))
    view = pl.concat_str("link", pl.coalesce("hash", "other"), separator="\t")
    for _ in range(_MAX_ROUNDS):
        seen = sides.join(hashes, left_on="other", right_on="node", how="left")
        views = seen.select("node", view=view).sort("view").group_by("node").agg("view")
        alike = views.join(hashes, "node")
        contents = alike["hash"] + "\n" + alike["view"].list.join("\n")
        alike = alike.select("node", hash=digests(contents))
        hashes = hashes.update(alike, on="node")
        sides = sides.join(alike.filter(pl.col("hash").is_duplicated()), "node", "semi")
        if sides.is_empty():
            break
    return hashes


def _number_twins(sides: pl.DataFrame, twins: pl.DataFrame) -> dict[str, str]:
    """Number look-alikes structure by structure, so that any choice among them is the same."""
    between = sides.join(twins, "node", "semi").join(twins, left_on="other", right_on="node")
    linked = dict(between.sort("link", "hash", "other").group_by("node").agg("other").iter_rows())
    hashes = dict(twins.sort("hash").iter_rows())
    endings: dict[str, str] = {}
    used: Counter[str] = Counter()
    for start in hashes:
        stack = [start]
        while stack:
            if (node := stack.pop()) not in endings:
                used[hashes[node]] += 1
                endings[node] = f"-{used[hashes[node]]}" if used[hashes[node]] > 1 else ""
                stack += linked.get(node, ())
    return endings
