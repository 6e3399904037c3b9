"""Numbering the distinct strings of a stream of batches.

Sorting hashes is several times faster than a hash table of this size, and takes less memory. Two
strings count as one when 104 bits of their hashes agree, which a billion strings do with a chance
of 1 in 10^13. Rarely, one string gets two numbers.
"""

import secrets

import numpy as np
import polars as pl

from askgraph.graph.backend import Ints
from askgraph.graph.threads import map_ahead

_POSITION_BITS = 24
MAX_BATCH = 1 << _POSITION_BITS
# Merging into the settled entries rewrites them all, so recent ones gather apart first.
_MIN_RECENT = 1 << 22


class _Entries:
    """Sorted keys, each with a second hash and a number."""

    def __init__(self) -> None:
        self.columns: list[Ints] = [np.empty(0, kind) for kind in (np.uint64, np.uint64, np.int32)]

    def __len__(self) -> int:
        return len(self.columns[0])

    def find(self, keys: Ints, checks: Ints) -> Ints:
        """The number of each, or -1."""
        if not len(self):
            return np.full(len(keys), -1, np.int32)
        known_keys, known_checks, numbers = self.columns
        places = known_keys.searchsorted(keys).clip(max=len(self) - 1)
        is_known = (known_keys[places] == keys) & (known_checks[places] == checks)
        return np.where(is_known, numbers[places], -1)

    def insert(self, *columns: Ints) -> None:
        places = self.columns[0].searchsorted(columns[0]) + np.arange(len(columns[0]))
        is_old = np.ones(len(self) + len(places), bool)
        is_old[places] = False
        for number, column in enumerate(columns):
            merged = np.empty(len(is_old), column.dtype)
            merged[places], merged[is_old] = column, self.columns[number]
            self.columns[number] = merged


class Dictionary:
    def __init__(self) -> None:
        self._seeds = secrets.randbits(64), secrets.randbits(64)
        self._settled, self._recent = _Entries(), _Entries()
        self._strings = [pl.Series(dtype=pl.String)]

    def strings(self) -> pl.Series:
        return pl.concat(self._strings, rechunk=True)

    def numbers(self, strings: pl.Series) -> Ints:
        """For at most `MAX_BATCH` strings."""
        keys, checks = (strings.hash(seed).to_numpy() for seed in self._seeds)
        packed = keys >> _POSITION_BITS << _POSITION_BITS
        packed |= np.arange(len(keys), dtype=np.uint64)
        packed.sort()
        order = (packed & MAX_BATCH - 1).view(np.int64)
        keys, checks = packed >> _POSITION_BITS, checks[order]
        is_first = np.ones(len(keys), bool)
        is_first[1:] = (keys[1:] != keys[:-1]) | (checks[1:] != checks[:-1])
        firsts = is_first.nonzero()[0]
        keys, checks = keys[firsts], checks[firsts]

        found = np.maximum(self._settled.find(keys, checks), self._recent.find(keys, checks))
        new = (found < 0).nonzero()[0]
        found[new] = len(self._settled) + len(self._recent) + np.arange(len(new))
        self._recent.insert(keys[new], checks[new], found[new])
        if len(self._recent) > max(_MIN_RECENT, len(self._settled) // 4):
            self._settled.insert(*self._recent.columns)
            self._recent = _Entries()
        # Joining copies the strings, so that they do not keep the whole batch alive.
        self._strings.append(strings[order[firsts[new]]].rename("") + "")

        numbers = np.empty(len(order), np.int32)
        numbers[order] = found.repeat(np.diff(firsts, append=len(order)))
        return numbers


def sort_distinct(strings: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct strings in order, and the place among them of each given one.

    Polars sorts strings four times faster than it sorts their positions, so each string is found
    again afterwards by its hash.

    >>> ordered, places = sort_distinct(pl.Series(["b", "a", "b"]))
    >>> ordered.to_list(), places.tolist()
    (['a', 'b'], [1, 0, 1])
    """
    ordered = strings.sort()
    is_new = ordered.ne_missing(ordered.shift())

    def by_hash(column: pl.Series) -> tuple[Ints, int]:
        hashes = column.hash(seed).to_numpy()
        order = hashes.argsort().astype(np.int32)
        hashes = hashes[order]
        return order, int(np.count_nonzero(hashes[1:] != hashes[:-1])) + 1

    while True:
        seed = secrets.randbits(64)
        (before, _), (after, hash_count) = map_ahead(by_hash, (strings, ordered))
        if hash_count >= is_new.sum():
            break
    places = np.empty(len(strings), np.int32)
    places[before] = (is_new.to_numpy().cumsum(dtype=np.int32) - 1)[after]
    return ordered.filter(is_new), places
