"""Building the tables that `NameLookup` reads, a batch of names and a share of keys at a time."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from askgraph.graph.array_store import Array, ArrayStore
from askgraph.graph.arrays import pack_pairs, run_bounds
from askgraph.graph.backend import Ints
from askgraph.graph.name_forms import NameWords
from askgraph.graph.name_keys import WORD_BITS, Form

_MAX_NAMESAKES = 256
_MAX_NODES_PER_PART = 6
_KEYS_AT_ONCE = 1 << 21
_SHAPE_BITS, _RANK_BITS = 8, 31
_NODE_BITS = _SHAPE_BITS + _RANK_BITS


def add_names(names: pl.DataFrame, store: ArrayStore, *, are_values: bool) -> None:
    """`names` has the columns node, text and is_label. A value is found only by its whole text."""
    nodes, is_alias = names["node"].to_numpy(), ~names["is_label"].to_numpy()
    words = NameWords(names["text"])
    for keys in words.keys(np.full(len(names), not are_values)):
        forms = is_alias[keys.names] * Form.ALIAS if keys.form == Form.NAME else keys.form
        store.append("loose_hashes", keys.hashes)
        store.append("loose_nodes", nodes[keys.names])
        store.append("loose_shapes", (forms << WORD_BITS | keys.words).astype(np.uint8))
    has_letters = names["text"].str.contains(r"\p{L}").to_numpy()
    owners, openings = words.openings(has_letters | (not are_values))
    store.append("loose_openings", openings)
    store.append("loose_opening_nodes", nodes[owners])


def finish_names(degrees: Ints, store: ArrayStore) -> None:
    """Sort what was added. Nodes are stored by rank: the best connected comes first."""
    ranked = (-degrees).argsort(kind="stable").astype(np.int32)
    ranks = np.empty_like(ranked)
    ranks[ranked] = np.arange(len(ranked))
    store.append("ranked_nodes", ranked)
    store.append("ranked_degrees", degrees[ranked])
    _store_keys(ranks, store)
    openings, nodes = store.take("loose_openings"), store.take("loose_opening_nodes")
    for rows in _sorted_shares(openings):
        ordered = openings[rows]
        store.append("openings", ordered)
        # Equal openings come in no set order, and the index must not vary.
        runs = np.cumsum(np.diff(ordered, prepend=ordered[:1]) != 0)
        store.append(
            "opening_ranks", np.sort(pack_pairs(runs, ranks[nodes[rows]])).astype(np.int32)
        )


def _sorted_shares(values: Array) -> Iterator[Ints]:
    """The positions that sort `values`, in runs that never part equal values."""
    shares = len(values) // _KEYS_AT_ONCE + 1
    if shares == 1:
        yield values.argsort()
        return
    sample = np.sort(values[:: _KEYS_AT_ONCE // 1024 + 1])
    limits = np.unique(sample[len(sample) * np.arange(1, shares) // shares])
    share_of = np.empty(len(values), np.min_scalar_type(shares))
    for first in range(0, len(values), _KEYS_AT_ONCE):
        batch = slice(first, first + _KEYS_AT_ONCE)
        share_of[batch] = limits.searchsorted(values[batch])
    for share in range(len(limits) + 1):
        rows = (share_of == share).nonzero()[0]
        yield rows[values[rows].argsort()]


def _store_keys(ranks: Ints, store: ArrayStore) -> None:
    all_hashes, nodes, shapes = (store.take(f"loose_{n}") for n in ("hashes", "nodes", "shapes"))
    for rows in _sorted_shares(all_hashes):
        hashes = all_hashes[rows]
        bounds = run_bounds(hashes)
        keys: Ints = np.arange(len(bounds) - 1).repeat(np.diff(bounds))
        entries = ranks[nodes[rows]].astype(np.int64) << _SHAPE_BITS | shapes[rows]
        keys, entries = _best_entries(keys, entries)
        store.append("key_hashes", hashes[bounds[:-1]])
        store.append_sizes("key_starts", np.diff(run_bounds(keys)))
        store.append("key_ranks", (entries >> _SHAPE_BITS).astype(np.int32))
        store.append("key_shapes", entries.astype(np.uint8))


def _best_entries(keys: Ints, entries: Ints) -> tuple[Ints, Ints]:
    """Each key's nodes once, whole names first and then by rank, with the rest of a crowd cut.

    Sorting numbers that hold all of this in their bits is many times faster than sorting rows.
    """
    mask = (1 << _NODE_BITS) - 1
    packed = np.sort(keys << _NODE_BITS | entries)
    packed = packed[run_bounds(packed >> _SHAPE_BITS)[:-1]]
    tiers = np.minimum(packed.astype(np.uint8) >> WORD_BITS, Form.PART)
    packed = np.sort((packed >> _NODE_BITS << 2 | tiers) << _NODE_BITS | packed & mask)
    keys, is_whole = packed >> _NODE_BITS + 2, (packed >> _NODE_BITS & 3) <= Form.SHORTENED
    places = np.arange(len(keys)) - run_bounds(keys)[keys]
    kept = places < np.where(is_whole, _MAX_NAMESAKES, _MAX_NODES_PER_PART)
    return keys[kept], packed[kept] & mask
