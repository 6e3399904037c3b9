"""What an index holds about each node: its term, its names and its value.

node_names    [things + 1]  each node's range of names, the label first; literals have none
name_sources  [names]       a literal, FROM_ID, or else FROM_ID - 1 - a number in `composed`
values        [literals that open with a digit or a sign], which follow `first_value`
"""

from bisect import bisect_left
from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.array_store import Array, ArrayStore
from askgraph.graph.backend import Ints
from askgraph.graph.terms import ENTITY, name_from_id, term_id

FROM_ID = -1
BLOCK_STRINGS = 32
_CACHED_PROBES = 1 << 14


class Strings:
    """In each block, the strings after the first leave out the opening that all of them share."""

    def __init__(self, arrays: Mapping[str, Array] | ArrayStore, name: str) -> None:
        self.arrays = [arrays[f"{name}_{part}"] for part in ("bytes", "offsets", "shared")]
        self._bytes, self._offsets, self._shared = (array.data for array in self.arrays)
        self._probe = lru_cache(_CACHED_PROBES)(self.__getitem__)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, number: int) -> str:
        data, offsets = self._bytes, self._offsets
        text = str(data[offsets[number] : offsets[number + 1]], "utf-8")
        block, place = divmod(number, BLOCK_STRINGS)
        if not place:
            return text
        start = offsets[number - place]
        return str(data[start : start + self._shared[block]], "ascii") + text

    def place(self, text: str) -> int:
        """Where `text` belongs among sorted strings. Searches share their first probes."""
        return bisect_left(range(len(self)), text, key=self._probe)


class Nodes:
    def __init__(self, arrays: Mapping[str, Array] | ArrayStore) -> None:
        self.terms = Strings(arrays, "term")
        self.unnamed: NDArray[np.bool_] = arrays["unnamed"]
        self._composed = Strings(arrays, "composed")
        self._name_bounds = arrays["node_names"].data
        self._name_sources = arrays["name_sources"].data
        self._values = arrays["values"]
        self._first_value = int(arrays["first_value"][0])
        self.first_literal = len(self._name_bounds) - 1

    def number(self, term: str) -> int | None:
        node = self.terms.place(term)
        return node if node < len(self.terms) and self.terms[node] == term else None

    def names(self, node: int) -> list[str]:
        """The label, then the aliases."""
        return [self._name(node, source) for source in (*self._sources(node), FROM_ID)]

    def label(self, node: int) -> str:
        return self._name(node, next(iter(self._sources(node)), FROM_ID))

    def values(self, nodes: Ints) -> NDArray[np.float64]:
        values = np.full(len(nodes), np.nan)
        places = nodes.astype(np.intp) - self._first_value
        has_value = (places >= 0) & (places < len(self._values))
        values[has_value] = self._values[places[has_value]]
        return values

    def _sources(self, node: int) -> "memoryview | tuple[()]":
        if node >= self.first_literal:
            return ()
        return self._name_sources[self._name_bounds[node] : self._name_bounds[node + 1]]

    def _name(self, node: int, source: int) -> str:
        if source < FROM_ID:
            return self._composed[FROM_ID - 1 - source]
        term = self.terms[node if source == FROM_ID else source]
        return name_from_id(term[1:]) if term[0] == ENTITY else term_id(term)
