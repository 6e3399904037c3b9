"""Columns of strings to and from the arrays that `Strings` reads."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from askgraph.graph.array_store import ArrayStore
from askgraph.graph.backend import Ints
from askgraph.graph.nodes import BLOCK_STRINGS, Strings
from askgraph.graph.threads import map_ahead

_STRINGS_AT_ONCE = BLOCK_STRINGS << 12
_MAX_SHARED = 128


def joined_bytes(strings: pl.Series) -> bytes:
    return strings.str.join("").cast(pl.Binary).item()


def slices(text: bytes, starts: Ints, ends: Ints) -> pl.Series:
    """A binary column that points into `text`."""
    whole = pl.lit(pl.Series([text]).new_from_index(0, len(starts)))
    return pl.select(whole.bin.slice(pl.lit(starts), pl.lit(ends - starts))).to_series()


def store_strings(name: str, strings: pl.Series, store: ArrayStore, *, are_sorted: bool) -> None:
    def pack(first: int) -> tuple[Ints, Ints, bytes]:
        batch = strings.slice(first, _STRINGS_AT_ONCE)
        shared = _shared_openings(batch) * are_sorted
        cuts = shared.repeat(BLOCK_STRINGS)[: len(batch)]
        cuts[::BLOCK_STRINGS] = 0
        rests = pl.select(pl.lit(batch).str.slice(pl.lit(cuts.astype(np.int64)))).to_series()
        return shared, rests.str.len_bytes().to_numpy(), joined_bytes(rests)

    total = int(strings.str.len_bytes().to_numpy().sum(dtype=np.int64))
    for shared, sizes, text in map_ahead(pack, range(0, len(strings) or 1, _STRINGS_AT_ONCE)):
        store.append(f"{name}_shared", shared)
        store.append_sizes(f"{name}_offsets", sizes, np.uint32 if total < 1 << 32 else np.int64)
        store.append(f"{name}_bytes", np.frombuffer(text, np.uint8))


def _shared_openings(strings: pl.Series) -> Ints:
    """How many ASCII characters open both the first and the last string of each block."""
    firsts = np.arange(0, len(strings), BLOCK_STRINGS)
    first, last = (
        np.array(strings[rows].cast(pl.Binary).to_list(), f"S{_MAX_SHARED}")
        .view(np.int8)
        .reshape(-1, _MAX_SHARED)
        for rows in (firsts, (firsts + BLOCK_STRINGS).clip(max=len(strings)) - 1)
    )
    return np.logical_and.accumulate((first == last) & (first > 0), 1).sum(1, dtype=np.uint8)


def string_batches(strings: Strings) -> Iterator[pl.Series]:
    data, all_offsets, all_shared = strings.arrays
    for first in range(0, len(strings), _STRINGS_AT_ONCE):
        offsets = all_offsets[first : first + _STRINGS_AT_ONCE + 1].astype(np.int64)
        text = data[offsets[0] : offsets[-1]].tobytes()
        offsets -= offsets[0]
        blocks, places = np.divmod(np.arange(len(offsets) - 1), BLOCK_STRINGS)
        starts = offsets[blocks * BLOCK_STRINGS]
        shared = all_shared[first // BLOCK_STRINGS + blocks] * (places > 0)
        openings = slices(text, starts, starts + shared).cast(pl.String)
        yield openings + slices(text, offsets[:-1], offsets[1:]).cast(pl.String)
