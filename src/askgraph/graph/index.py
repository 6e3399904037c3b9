"""The local backend: memory-mapped arrays, with nothing built on opening.

Nodes are numbered in the order of their terms. Edges are grouped by (node, link):

    group_keys    [groups]      node * link count + link, sorted
    group_starts  [groups + 1]  each group's range in `targets`
    node_groups   [nodes + 1]   each node's range of groups
"""

import json
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.arrays import expand_ranges, locate
from askgraph.graph.backend import Ints
from askgraph.graph.name_keys import NameEntry, hash_keys
from askgraph.graph.schema import Schema
from askgraph.graph.terms import BLANK, ENTITY, LITERAL, TAG, term_id
from askgraph.storage import FolderFormat

INDEX_FORMAT = FolderFormat("index", 1, "build it again with `askgraph index`")
_CACHED_NODES = 1 << 16


class _Strings:
    def __init__(self, arrays: Mapping[str, Ints], name: str) -> None:
        self._bytes = arrays[f"{name}_bytes"].data
        self._offsets = arrays[f"{name}_offsets"].data

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, number: int) -> str:
        return str(self._bytes[self._offsets[number] : self._offsets[number + 1]], "utf-8")


class Index:
    def __init__(
        self,
        arrays: Mapping[str, Ints],
        manifest: Mapping[str, Any],
        generation: Path | None = None,
    ) -> None:
        self.generation = generation
        self.schema = Schema.from_json(manifest["schema"])
        self.counts: dict[str, int] = manifest["counts"]
        self.sources: list[dict[str, Any]] = manifest["sources"]
        self._link_count = 2 * len(self.schema.relations)
        self._terms = _Strings(arrays, "term")
        self._labels = _Strings(arrays, "label")
        self._group_keys = arrays["group_keys"]
        self._group_starts = arrays["group_starts"]
        self._node_groups = arrays["node_groups"]
        # Memory views of the same arrays are several times faster for a single node.
        self._keys = self._group_keys.data
        self._edge_bounds = self._group_starts.data
        self._node_bounds = self._node_groups.data
        self._targets = arrays["targets"]
        self._values: NDArray[Any] = arrays["values"]
        self._first_literal = len(self._terms) - len(self._values)
        self._key_hashes = arrays["key_hashes"]
        self._key_starts = arrays["key_starts"].data
        self._key_entries = arrays["key_entries"]
        self.describe = lru_cache(_CACHED_NODES)(self._describe)

    @classmethod
    def open(cls, folder: Path) -> "Index":
        return INDEX_FORMAT.read(folder, cls.map)

    @classmethod
    def map(cls, generation: Path) -> "Index":
        manifest = json.loads((generation / "manifest.json").read_bytes())
        # Plain views: the memmap subclass makes every slice several times slower.
        arrays = {
            name: np.asarray(np.load(generation / f"{name}.npy", mmap_mode="r"))
            for name in manifest["arrays"]
        }
        return cls(arrays, manifest, generation)

    def links(self, nodes: Ints) -> Ints:
        if len(nodes) == 1:
            node, bounds = nodes.item(), self._node_bounds
            keys = self._group_keys[bounds[node] : bounds[node + 1]]
        else:
            starts = self._node_groups[nodes]
            keys = self._group_keys[expand_ranges(starts, self._node_groups[nodes + 1] - starts)[1]]
        return keys % self._link_count

    def edges(self, nodes: Ints, link: int) -> tuple[Ints, Ints]:
        if len(nodes) == 1:
            node, bounds, ranges = nodes.item(), self._node_bounds, self._edge_bounds
            key, last = node * self._link_count + link, bounds[node + 1]
            group = bisect_left(self._keys, key, bounds[node], last)
            found = group < last and self._keys[group] == key
            targets = self._targets[ranges[group] : ranges[group + found]]
            return np.zeros(len(targets), np.intp), targets
        sources, groups = locate(self._group_keys, nodes * np.int64(self._link_count) + link)
        starts = self._group_starts[groups]
        owners, edges = expand_ranges(starts, self._group_starts[groups + 1] - starts)
        return sources[owners], self._targets[edges]

    def all_edges(self, nodes: Ints) -> tuple[Ints, Ints, Ints]:
        first = self._node_groups[nodes]
        sources, groups = expand_ranges(first, self._node_groups[nodes + 1] - first)
        starts = self._group_starts[groups]
        owners, edges = expand_ranges(starts, self._group_starts[groups + 1] - starts)
        links = self._group_keys[groups] % self._link_count
        return sources[owners], links[owners], self._targets[edges]

    def sources_of(self, link: int) -> Ints:
        """Every node that `link` leaves. This reads all the groups."""
        return self._group_keys[self._group_keys % self._link_count == link] // self._link_count

    def degrees(self, nodes: Ints) -> Ints:
        starts = self._group_starts
        return starts[self._node_groups[nodes + 1]] - starts[self._node_groups[nodes]]

    def values(self, nodes: Ints) -> NDArray[np.float64]:
        values = np.full(len(nodes), np.nan)
        is_literal = nodes >= self._first_literal
        values[is_literal] = self._values[nodes[is_literal] - self._first_literal]
        return values

    def term(self, node: int) -> str:
        return self._terms[node]

    def _describe(self, node: int) -> tuple[str, str]:
        identifier = term_id(self._terms[node])
        return identifier, self._labels[node] or identifier

    def find(self, identifier: str) -> list[int]:
        nodes: list[int] = []
        for kind in (ENTITY, BLANK):
            node = bisect_left(self._terms, kind + identifier)
            if node < len(self._terms) and self._terms[node] == kind + identifier:
                nodes.append(node)
        node = bisect_left(self._terms, LITERAL + identifier + TAG)
        while node < len(self._terms) and term_id(self._terms[node]) == identifier:
            nodes.append(node)
            node += 1
        return nodes

    def named(self, keys: Sequence[str]) -> list[tuple[int, list[NameEntry]]]:
        hashes = np.fromiter(hash_keys(keys), np.uint64, len(keys))
        found, rows = locate(self._key_hashes, hashes)
        starts, entries = self._key_starts, self._key_entries
        return [
            (position, entries[starts[row] : starts[row + 1]].tolist())
            for position, row in zip(found.tolist(), rows.tolist())
        ]
