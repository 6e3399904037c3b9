"""What an index holds about each node: its term, its names and its value."""

from bisect import bisect_left
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.array_store import Array, ArrayStore
from askgraph.graph.backend import Ints
from askgraph.graph.terms import term_id


class Strings:
    def __init__(self, arrays: Mapping[str, Array] | ArrayStore, name: str) -> None:
        self.bytes, self.offsets = arrays[f"{name}_bytes"], arrays[f"{name}_offsets"]
        self._bytes, self._offsets = self.bytes.data, self.offsets.data

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, number: int) -> str:
        return str(self._bytes[self._offsets[number] : self._offsets[number + 1]], "utf-8")


class Nodes:
    def __init__(self, arrays: Mapping[str, Array] | ArrayStore) -> None:
        self.terms = Strings(arrays, "term")
        self.unnamed: NDArray[np.bool_] = arrays["unnamed"]
        self._names = Strings(arrays, "name")
        self._name_bounds = arrays["node_names"].data
        self._values = arrays["values"]
        self.first_literal = len(self.terms) - len(self._values)

    def number(self, term: str) -> int | None:
        node = bisect_left(self.terms, term)
        return node if node < len(self.terms) and self.terms[node] == term else None

    def names(self, node: int) -> list[str]:
        """The label, then the aliases."""
        return [self._names[row] for row in self._rows(node)] or [term_id(self.terms[node])]

    def label(self, node: int) -> str:
        rows = self._rows(node)
        return self._names[rows[0]] if rows else term_id(self.terms[node])

    def values(self, nodes: Ints) -> NDArray[np.float64]:
        values = np.full(len(nodes), np.nan)
        is_literal = nodes >= self.first_literal
        values[is_literal] = self._values[nodes[is_literal] - self.first_literal]
        return values

    def _rows(self, node: int) -> range:
        if node >= self.first_literal:
            return range(0)
        return range(self._name_bounds[node], self._name_bounds[node + 1])
