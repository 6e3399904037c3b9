"""Array helpers shared by the index and by search."""

from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.backend import Ints

_SHORT = 2000


def expand_ranges(starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Every position in the ranges, each with the number of its range.

    >>> expand_ranges(np.array([7, 0, 3]), np.array([2, 0, 1]))
    (array([0, 0, 2]), array([7, 8, 3]))
    """
    owners = np.arange(len(starts)).repeat(sizes)
    shifts = starts + sizes - sizes.cumsum()
    return owners, shifts[owners] + np.arange(len(owners))


def run_bounds(values: Ints) -> Ints:
    """Where each run of equal values starts, and then where the last one ends.

    >>> run_bounds(np.array([4, 4, 9]))
    array([0, 2, 3])
    """
    changes = np.empty(len(values) + 1, bool)
    changes[0] = changes[-1] = True
    np.not_equal(values[1:], values[:-1], out=changes[1:-1])
    return changes.nonzero()[0]


def locate(sorted_values: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    """The positions in `wanted` of the values that are present, and where each one is."""
    if not len(sorted_values):
        return wanted[:0].astype(np.intp), wanted[:0].astype(np.intp)
    positions = sorted_values.searchsorted(wanted)
    present = (sorted_values.take(positions, mode="clip") == wanted).nonzero()[0]
    return present, positions[present]


def holds(sorted_values: Ints, wanted: int) -> bool:
    values = sorted_values.data
    place = bisect_left(values, wanted)
    return place < len(values) and values[place] == wanted


def join(left: Ints, right: Ints, limit: int = 100_000) -> tuple[Ints, Ints]:
    """Positions of the pairs with equal values. Past `limit` pairs, the rest of `left` is dropped.

    >>> join(np.array([5, 6]), np.array([6, 7, 6]))
    (array([1, 1]), array([0, 2]))
    """
    order = right.argsort(kind="stable")
    ordered = right[order]
    starts = ordered.searchsorted(left)
    sizes = ordered.searchsorted(left, "right") - starts
    sizes[sizes.cumsum() - sizes > limit] = 0
    owners, positions = expand_ranges(starts, sizes)
    return owners, order[positions]


def sum_by_key(keys: Ints, values: NDArray[np.float64]) -> tuple[Ints, NDArray[np.float64]]:
    """The distinct keys, sorted, and the sum of each one's values."""
    unique, positions = np.unique(keys, return_inverse=True)
    return unique, np.bincount(positions, values, len(unique)).astype(np.float64)


def distinct(values: Ints) -> Ints:
    """`np.unique`, which hashes, is many times slower on a large array."""
    ordered = np.sort(values)
    return ordered[run_bounds(ordered)[:-1]]


def pack_pairs(first: Ints, second: Ints) -> Ints:
    """Each pair of nodes as one number, which sorts as the pair does."""
    packed = first.astype(np.int64)
    packed <<= 32
    packed |= second
    return packed


def stable_order(values: Ints) -> Ints:
    """A stable argsort of 32-bit values. On a large array, sorting packed pairs is much faster.

    >>> stable_order(np.array([4, -1, 4] * 1000))[[0, 1, 1000, 1001]]
    array([1, 4, 0, 2])
    """
    if len(values) < _SHORT:
        return values.argsort(kind="stable")
    packed = pack_pairs(values, np.arange(len(values)))
    packed.sort()
    packed &= 0xFFFFFFFF
    return packed


def spaced(values: Ints, count: int) -> Ints:
    """A sample that does not depend on chance.

    >>> spaced(np.arange(7), 3)
    array([0, 2, 4])
    """
    return values[:: max(len(values) // count, 1)][:count]
