"""Array helpers shared by the index and by search."""

import numpy as np

from askgraph.graph.backend import Ints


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
