"""Building the tables that `NameLookup` reads, a batch of names and a share of keys at a time."""

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from askgraph.graph.array_store import Array, ArrayStore
from askgraph.graph.arrays import pack_pairs, run_bounds
from askgraph.graph.backend import Ints
from askgraph.graph.name_forms import NameWords
from askgraph.graph.name_keys import WORD_BITS, Form
from askgraph.graph.threads import map_ahead

_MAX_NAMESAKES = 256
_MAX_NODES_PER_PART = 6
_KEYS_AT_ONCE = 1 << 19
_MAX_SHARES = 64
_SHAPE_BITS, _RANK_BITS = 8, 31
_NODE_BITS = _SHAPE_BITS + _RANK_BITS

Parts = dict[str, Array]


def loose_keys(names: pl.DataFrame, *, are_values: bool) -> Parts:
    """The arrays to store for `finish_names`. Values get fewer short forms than things do.

    `names` has the columns node, text, is_label and completes.
    """
    nodes, is_alias = names["node"].to_numpy(), ~names["is_label"].to_numpy()
    words = NameWords(names["text"])
    found = list(words.keys(np.full(len(names), not are_values)))
    forms = (is_alias[k.names] * Form.ALIAS if k.form == Form.NAME else k.form for k in found)
    shapes = [form << WORD_BITS | keys.words for form, keys in zip(forms, found)]
    owners, openings = words.openings(names["completes"].to_numpy())
    return {
        "loose_hashes": np.concatenate([keys.hashes for keys in found]),
        "loose_nodes": np.concatenate([nodes[keys.names] for keys in found]),
        "loose_shapes": np.concatenate(shapes).astype(np.uint8),
        "loose_openings": openings,
        "loose_opening_nodes": nodes[owners],
    }


def finish_names(degrees: Ints, first_literal: int, store: ArrayStore) -> None:
    """Sort the loose keys. Nodes are stored by rank: the best connected comes first."""
    named = np.append(
        np.arange(first_literal), first_literal + degrees[first_literal:].nonzero()[0]
    )
    ranked = np.sort(pack_pairs(-degrees[named], named)).astype(np.int32)
    ranks = np.empty(len(degrees), np.int32)
    ranks[ranked] = np.arange(len(ranked))
    store.append("ranked_nodes", ranked)
    store.append("ranked_degrees", degrees[ranked])
    _store_keys(ranks, store)
    _store_openings(ranks, store)


def _store_keys(ranks: Ints, store: ArrayStore) -> None:
    all_hashes, nodes, shapes = (store.take(f"loose_{n}") for n in ("hashes", "nodes", "shapes"))

    def finish(rows: Ints, hashes: Ints, keys: Ints) -> Parts:
        entries = ranks[nodes[rows]].astype(np.int64) << _SHAPE_BITS | shapes[rows]
        places, entries = _best_entries(keys, entries)
        return {
            "key_hashes": hashes[places],
            "key_ranks": (entries >> _SHAPE_BITS).astype(np.int32),
            "key_shapes": entries.astype(np.uint8),
        }

    for parts in _in_order(all_hashes, finish):
        store.extend(parts)


def _store_openings(ranks: Ints, store: ArrayStore) -> None:
    all_openings, nodes = store.take("loose_openings"), store.take("loose_opening_nodes")

    def finish(rows: Ints, openings: Ints, keys: Ints) -> Parts:
        packed = np.sort(pack_pairs(keys, ranks[nodes[rows]]))
        return {"openings": openings[keys], "opening_ranks": packed.astype(np.int32)}

    for parts in _in_order(all_openings, finish):
        store.extend(parts)


def _in_order(values: Array, finish: Callable[[Ints, Ints, Ints], Parts]) -> Iterator[Parts]:
    """Sort `values` in shares that never part equal ones.

    `finish` takes a share's positions, its distinct values, and which of those each position has.
    """
    shares = min(len(values) // _KEYS_AT_ONCE + 1, _MAX_SHARES)
    sample = np.sort(values[:: len(values) // (256 * shares) + 1])
    limits = np.unique(sample[len(sample) * np.arange(1, shares) // shares])
    share_of = np.empty(len(values), np.uint8)
    for first in range(0, len(values), _KEYS_AT_ONCE):
        batch = slice(first, first + _KEYS_AT_ONCE)
        share_of[batch] = limits.searchsorted(values[batch])

    def sort(share: int) -> Parts:
        rows = (share_of == share).nonzero()[0]
        chosen = values[rows]
        order = chosen.argsort()
        bounds = run_bounds(chosen := chosen[order])
        keys = np.arange(len(bounds) - 1).repeat(np.diff(bounds))
        return finish(rows[order], chosen[bounds[:-1]], keys)

    return map_ahead(sort, range(len(limits) + 1))


def _best_entries(keys: Ints, entries: Ints) -> tuple[Ints, Ints]:
    """Each key's nodes once, whole names first and then by rank, with the rest of a crowd cut.

    Sorting numbers that hold all of this in their bits is many times faster than sorting rows.
    Most keys have one entry, and only the others need it.
    """
    sizes = np.diff(run_bounds(keys))
    shared = (sizes > 1).repeat(sizes).nonzero()[0]
    crowds = np.diff(run_bounds(keys[shared]))
    mask = (1 << _NODE_BITS) - 1
    packed = np.sort(np.arange(len(crowds)).repeat(crowds) << _NODE_BITS | entries[shared])
    is_first = np.diff(packed >> _SHAPE_BITS, prepend=-1) != 0
    packed, slots = packed[is_first], shared[is_first]
    tiers = np.minimum(packed.astype(np.uint8) >> WORD_BITS, Form.PART)
    packed = np.sort((packed >> _NODE_BITS << 2 | tiers) << _NODE_BITS | packed & mask)
    crowd, is_whole = packed >> _NODE_BITS + 2, (packed >> _NODE_BITS & 3) <= Form.SHORTENED
    places = np.arange(len(crowd)) - run_bounds(crowd)[crowd]
    kept = np.ones(len(keys), bool)
    kept[shared] = False
    kept[slots] = places < np.where(is_whole, _MAX_NAMESAKES, _MAX_NODES_PER_PART)
    entries[slots] = packed & mask
    return keys[kept], entries[kept]
