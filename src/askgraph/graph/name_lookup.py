"""Looking nodes up by name. A node's rank is its place among all nodes, best connected first.

key_hashes     [entries]   sorted
key_ranks      [entries]
key_shapes     [entries]   the form, and under it the number of words
openings       [words]     the first letters from each word of each name on, sorted
opening_ranks  [words]
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from askgraph.graph.array_store import ArrayStore
from askgraph.graph.arrays import distinct, locate
from askgraph.graph.backend import Ints
from askgraph.graph.name_keys import (
    MAX_NAME_WORDS,
    OPENING_BYTES,
    WORD_BITS,
    NameEntry,
    hash_keys,
    join_key,
)
from askgraph.graph.nodes import Nodes
from askgraph.text import fold_words

_FIRST_BATCH = 256
_MAX_COMPARED = 20_000
_MANY_KEYS = 100
_LARGE_TABLE = 1 << 21
_WINDOW = np.arange(-8, 9)


class NameLookup:
    def __init__(self, arrays: Mapping[str, Ints] | ArrayStore, nodes: Nodes) -> None:
        self._nodes = nodes
        self._hashes = arrays["key_hashes"]
        self._ranks = arrays["key_ranks"].data
        self._shapes = arrays["key_shapes"].data
        self._ranked = arrays["ranked_nodes"].data
        self._degrees = arrays["ranked_degrees"].data
        self._openings = arrays["openings"]
        self._opening_ranks = arrays["opening_ranks"]

    def named(self, keys: Sequence[str]) -> list[tuple[int, list[NameEntry]]]:
        hashes = np.fromiter(hash_keys(keys), np.uint64, len(keys))
        if len(hashes) > _MANY_KEYS and len(self._hashes) > _LARGE_TABLE:
            possible = _not_ruled_out(self._hashes, hashes)
            found, firsts = locate(self._hashes, hashes[possible])
            found = possible[found]
        else:
            found, firsts = locate(self._hashes, hashes)
        lasts = self._hashes.searchsorted(hashes[found], "right")
        return list(zip(found.tolist(), map(self._entries, firsts.tolist(), lasts.tolist())))

    def _entries(self, first: int, last: int) -> list[NameEntry]:
        words = (1 << WORD_BITS) - 1
        return [
            [self._ranked[rank], shape >> WORD_BITS, shape & words, self._degrees[rank]]
            for rank, shape in zip(self._ranks[first:last], self._shapes[first:last])
        ]

    def complete(self, prefix: str, limit: int) -> list[int]:
        endings = _endings(prefix)
        if not endings or limit < 1:
            return []
        ranks = self._starting(endings[0])
        is_cut = len(endings[0]) > OPENING_BYTES
        if is_cut:
            # A later word may be rarer. It finds nothing where it was typed with other spacing.
            for later in filter(len, map(self._starting, endings[1:])):
                if len(ranks) > _FIRST_BATCH:
                    ranks = ranks[np.isin(ranks, later)]
        nodes: Iterator[int] = (self._ranked[rank] for rank in _ascending(ranks))
        if is_cut:
            nodes = (n for n in islice(nodes, _MAX_COMPARED) if self._has(n, endings[0]))
        return list(islice(nodes, limit))

    def _starting(self, key: str) -> Ints:
        opening = key.encode()[:OPENING_BYTES]
        bounds = [int.from_bytes(opening.ljust(OPENING_BYTES, pad)) for pad in (b"\0", b"\xff")]
        first, last = self._openings.searchsorted(np.array(bounds, np.uint64))
        if len(opening) == OPENING_BYTES:
            last = self._openings.searchsorted(np.uint64(bounds[0]), "right")
        return self._opening_ranks[first:last]

    def _has(self, node: int, key: str) -> bool:
        names = self._nodes.names(node)
        return any(ending.startswith(key) for name in names for ending in _endings(name))


def _not_ruled_out(table: Ints, hashes: Ints) -> Ints:
    """The positions of the hashes that may be in the table.

    Hashes are evenly spread, so interpolation lands near each with few reads, where a binary search
    of a large table misses the processor's caches at most steps.

    >>> table = np.sort(np.random.default_rng(0).integers(2**64, size=9999, dtype=np.uint64))
    >>> kept = _not_ruled_out(table, np.concatenate([table, table + 1]))
    >>> kept[:9999].tolist() == list(range(9999)), len(kept) < 11_000
    (True, True)
    """
    density = len(table) / 2**64
    places = (hashes * density).astype(np.intp)
    for _ in range(4):
        gaps = (hashes - table.take(places, mode="clip")).view(np.int64)
        places += (gaps * density).astype(np.intp)
    near = table.take(places[:, None] + _WINDOW, mode="clip")
    is_passed = (near[:, 0] < hashes) & (hashes < near[:, -1]) & (near != hashes[:, None]).all(1)
    return (~is_passed).nonzero()[0]


def _endings(text: str) -> list[str]:
    words = fold_words(text)[:MAX_NAME_WORDS]
    return [join_key(words[first:]) for first in range(len(words))]


def _ascending(ranks: Ints) -> Iterator[int]:
    """The distinct ranks. The first few come without sorting the rest."""
    done = -1
    if len(ranks) > _FIRST_BATCH:
        first = distinct(np.partition(ranks, _FIRST_BATCH)[:_FIRST_BATCH])
        yield from first.tolist()
        done = first[-1]
    yield from map(int, distinct(ranks[ranks > done]))
