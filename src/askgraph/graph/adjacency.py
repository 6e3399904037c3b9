"""Edges, in groups that share a link and a source, ordered by link and then by source.

link_groups    [links + 1]   each link's range of groups
group_sources  [groups]
group_starts   [groups + 1]  each group's range in `targets`
node_exits     [nodes + 1]   each node's range of exits
exit_links     [groups]      the groups again, ordered by source
exit_places    [groups]      each one's place after its entry in `block_groups`
block_groups   [links * blocks]  each link's first group among each 65,536 nodes
degrees        [nodes]
"""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from itertools import pairwise

import numpy as np

from askgraph.graph.array_store import ArrayStore
from askgraph.graph.arrays import distinct, expand_ranges, locate, pack_pairs, run_bounds
from askgraph.graph.backend import Ints
from askgraph.graph.threads import map_ahead

MAX_FACTS = (1 << 30) - 1
_BLOCK_BITS = 16
_FEW_NODES = 100_000
_HANDFUL = 8


class Adjacency:
    def __init__(self, arrays: Mapping[str, Ints] | ArrayStore) -> None:
        self._link_groups: list[int] = arrays["link_groups"].tolist()
        self._group_sources = arrays["group_sources"]
        self._group_starts = arrays["group_starts"]
        self._targets = arrays["targets"]
        self._node_exits = arrays["node_exits"]
        self._exit_links = arrays["exit_links"]
        self._exit_places = arrays["exit_places"]
        self._block_groups = arrays["block_groups"].reshape(len(self._link_groups) - 1, -1)
        self._degrees = arrays["degrees"]
        # Memory views of the same arrays are several times faster for a handful of nodes.
        viewed = self._node_exits, self._exit_links, self._exit_places, self._block_groups
        self._views = tuple(array.data for array in (*viewed, self._group_starts))

    def links(self, nodes: Ints) -> Ints:
        if not 0 < len(nodes) <= _HANDFUL:
            return self.exits(nodes)[1]
        bounds = self._views[0]
        own = [self._exit_links[bounds[node] : bounds[node + 1]] for node in nodes.tolist()]
        return own[0].astype(np.intp) if len(own) == 1 else np.concatenate(own, dtype=np.intp)

    def exits(self, nodes: Ints) -> tuple[Ints, Ints]:
        """Each link that leaves a node, with that node's position."""
        owners, exits = self._exits(nodes)
        return owners, self._exit_links[exits].astype(np.intp)

    def edges(self, nodes: Ints, link: int) -> tuple[Ints, Ints]:
        if len(nodes) == 1:
            targets = self._targets_of(nodes.item(), link)
            return np.zeros(len(targets), np.intp), targets
        if 0 < len(nodes) <= _HANDFUL:
            own = [self._targets_of(node, link) for node in nodes.tolist()]
            return np.arange(len(own)).repeat(list(map(len, own))), np.concatenate(own)
        # With nodes of another type, the search would first copy the link's sources.
        sources, groups = locate(self.sources_of(link), nodes.astype(np.int32, copy=False))
        owners, targets = self._members(groups + self._link_groups[link])
        return sources[owners], targets

    def _targets_of(self, node: int, link: int) -> Ints:
        bounds, links, places, blocks, starts = self._views
        last = bounds[node + 1]
        place = bisect_left(links, link, bounds[node], last)
        if place == last or links[place] != link:
            return self._targets[:0]
        group = blocks[link, node >> _BLOCK_BITS] + places[place]
        return self._targets[starts[group] : starts[group + 1]]

    def all_edges(self, nodes: Ints) -> tuple[Ints, Ints, Ints]:
        sources, exits = self._exits(nodes)
        links = self._exit_links[exits].astype(np.intp)
        groups = self._block_groups[links, nodes[sources] >> _BLOCK_BITS] + self._exit_places[exits]
        owners, targets = self._members(groups)
        return sources[owners], links[owners], targets

    def sources_of(self, link: int) -> Ints:
        return self._group_sources[self._link_groups[link] : self._link_groups[link + 1]]

    def degrees(self, nodes: Ints) -> Ints:
        return self._degrees[nodes].astype(np.intp)

    def sizes(self, link: int) -> Ints:
        """The number of edges along `link` at each of its sources."""
        return np.diff(self._bounds(link))

    def count(self, link: int) -> int:
        return int(self._bounds(link)[-1] - self._bounds(link)[0])

    def pairs(self, link: int) -> tuple[Ints, Ints]:
        """The source and the target of every edge along `link`."""
        first, last = self._bounds(link)[[0, -1]]
        return self.sources_of(link).repeat(self.sizes(link)), self._targets[first:last]

    def _bounds(self, link: int) -> Ints:
        return self._group_starts[self._link_groups[link] : self._link_groups[link + 1] + 1]

    def _exits(self, nodes: Ints) -> tuple[Ints, Ints]:
        starts = self._node_exits[nodes]
        return expand_ranges(starts, self._node_exits[nodes + 1] - starts)

    def _members(self, groups: Ints) -> tuple[Ints, Ints]:
        starts = self._group_starts[groups]
        owners, edges = expand_ranges(starts, self._group_starts[groups + 1] - starts)
        return owners, self._targets[edges]


def store_adjacency(relations: Iterable[Ints], node_count: int, store: ArrayStore) -> None:
    """Take each relation's [2, facts] heads and tails in turn. A repeated fact is stored once."""
    degrees, exits = np.zeros((2, node_count), np.int32)
    group_counts = []
    links = (pairs[::step] for pairs in relations for step in (1, -1))
    grouped = map_ahead(_group, links) if node_count > _FEW_NODES else map(_group, links)
    for sources, sizes, targets in grouped:
        store.extend({"targets": targets, "group_sources": sources})
        store.append_sizes("group_starts", sizes, np.int32)
        degrees[sources] += sizes
        exits[sources] += 1
        group_counts.append(len(sources))
    store.append("degrees", degrees)
    store.append_sizes("link_groups", np.array(group_counts))
    store.append_sizes("node_exits", exits, np.int32)
    _store_exits(store)


def _group(pairs: Ints) -> tuple[Ints, Ints, Ints]:
    edges = distinct(pack_pairs(*pairs))
    sources = (edges >> 32).astype(np.int32)
    bounds = run_bounds(sources)
    return sources[bounds[:-1]], np.diff(bounds).astype(np.int32), edges.astype(np.int32)


def _store_exits(store: ArrayStore) -> None:
    free, all_sources = store["node_exits"].copy(), store["group_sources"]
    link_groups = store["link_groups"].tolist()
    links = np.empty(len(all_sources), np.min_scalar_type(len(link_groups)))
    places = np.empty(len(all_sources), np.uint16)
    block_nodes = np.arange(0, len(free), 1 << _BLOCK_BITS, dtype=np.int32)
    for link, (first, last) in enumerate(pairwise(link_groups)):
        sources = all_sources[first:last]
        blocks = sources.searchsorted(block_nodes).astype(np.int32)
        store.append("block_groups", first + blocks)
        exits = free[sources]
        links[exits] = link
        places[exits] = np.arange(last - first, dtype=np.int32) - blocks[sources >> _BLOCK_BITS]
        free[sources] = exits + 1
    store.extend({"exit_links": links, "exit_places": places})
