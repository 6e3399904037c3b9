"""Ids for blank nodes that derive from their facts, because a parser's change on every run.

Canonical labelling, as in RDFC-1.0, takes exponential time on look-alike nodes and renumbers
every node when one changes. Hashing each node's neighbourhood does neither.
"""

from collections import Counter, defaultdict

import polars as pl
from xxhash import xxh3_64_hexdigest

from askgraph.graph.terms import BLANK

_MAX_ROUNDS = 16
_Neighbours = dict[str, list[tuple[str, str]]]


def name_blank_nodes(facts: pl.DataFrame, scope: str) -> pl.DataFrame:
    """Rename the blank nodes. Those from another `scope` (a file) never get the same id."""
    touching = facts.filter(pl.any_horizontal(pl.col("head", "tail").str.starts_with(BLANK)))
    neighbours: _Neighbours = defaultdict(list)
    for head, relation, tail in touching.unique().iter_rows():
        if head[0] == BLANK:
            neighbours[head].append((f">{relation}", tail))
        if tail[0] == BLANK:
            neighbours[tail].append((f"<{relation}", head))
    if not neighbours:
        return facts
    ids = _number_twins(neighbours, _hash_neighbourhoods(neighbours, scope))
    return facts.with_columns(pl.col("head", "tail").replace(ids))


def _hash_neighbourhoods(neighbours: _Neighbours, scope: str) -> dict[str, str]:
    hashes = dict.fromkeys(neighbours, scope)
    alike = list(neighbours)
    for _ in range(_MAX_ROUNDS):
        seen = {
            node: sorted((link, hashes.get(other, other)) for link, other in neighbours[node])
            for node in alike
        }
        hashes |= {n: xxh3_64_hexdigest(ascii((hashes[n], seen[n])).encode()) for n in alike}
        counts = Counter(hashes[node] for node in alike)
        alike = [node for node in alike if counts[hashes[node]] > 1]
    return hashes


def _number_twins(neighbours: _Neighbours, hashes: dict[str, str]) -> dict[str, str]:
    """Number look-alikes structure by structure, so that any choice among them is the same."""
    ids: dict[str, str] = {}
    used: Counter[str] = Counter()
    for start in sorted(neighbours, key=hashes.__getitem__):
        stack = [start]
        while stack:
            node = stack.pop()
            if node in ids:
                continue
            used[hashes[node]] += 1
            copy = used[hashes[node]]
            ids[node] = f"{BLANK}_:{hashes[node]}" + (f"-{copy}" if copy > 1 else "")
            linked = ((link, hashes[n], n) for link, n in neighbours[node] if n in hashes)
            stack += [other for *_, other in sorted(linked)]
    return ids
