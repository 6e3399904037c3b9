"""Edges, in groups that share a link and a source, ordered by link and then by source.

link_groups    [links + 1]   each link's range of groups
group_sources  [groups]
group_starts   [groups + 1]  each group's range in `targets`
node_exits     [nodes + 1]   each node's range of exits
exit_links     [groups]      the groups again, ordered by source
exit_groups    [groups]
degrees        [nodes]
"""

from bisect import bisect_left
from collections.abc import Iterable, Mapping

import numpy as np

from askgraph.graph.array_store import ArrayStore
from askgraph.graph.arrays import expand_ranges, locate, pack_pairs, run_bounds
from askgraph.graph.backend import Ints

MAX_FACTS = (1 << 30) - 1


class Adjacency:
    def __init__(self, arrays: Mapping[str, Ints] | ArrayStore) -> None:
        self._link_groups: list[int] = arrays["link_groups"].tolist()
        self._group_sources = arrays["group_sources"]
        self._group_starts = arrays["group_starts"]
        self._targets = arrays["targets"]
        self._node_exits = arrays["node_exits"]
        self._exit_links = arrays["exit_links"]
        self._exit_groups = arrays["exit_groups"]
        self._degrees = arrays["degrees"]
        # Memory views of the same arrays are several times faster for a single node.
        self._views = tuple(
            array.data
            for array in (self._node_exits, self._exit_links, self._exit_groups, self._group_starts)
        )

    def links(self, nodes: Ints) -> Ints:
        if len(nodes) == 1:
            node, bounds = nodes.item(), self._views[0]
            return self._exit_links[bounds[node] : bounds[node + 1]].astype(np.intp)
        return self.exits(nodes)[1]

    def exits(self, nodes: Ints) -> tuple[Ints, Ints]:
        """Each link that leaves a node, with that node's position."""
        owners, exits = self._exits(nodes)
        return owners, self._exit_links[exits].astype(np.intp)

    def edges(self, nodes: Ints, link: int) -> tuple[Ints, Ints]:
        if len(nodes) == 1:
            node, (bounds, links, groups, starts) = nodes.item(), self._views
            last = bounds[node + 1]
            place = bisect_left(links, link, bounds[node], last)
            if place == last or links[place] != link:
                return np.zeros(0, np.intp), self._targets[:0]
            targets = self._targets[starts[groups[place]] : starts[groups[place] + 1]]
            return np.zeros(len(targets), np.intp), targets
        # With nodes of another type, the search would first copy the link's sources.
        sources, places = locate(self.sources_of(link), nodes.astype(np.int32, copy=False))
        owners, targets = self._members(places + self._link_groups[link])
        return sources[owners], targets

    def all_edges(self, nodes: Ints) -> tuple[Ints, Ints, Ints]:
        sources, exits = self._exits(nodes)
        owners, targets = self._members(self._exit_groups[exits])
        return sources[owners], self._exit_links[exits].astype(np.intp)[owners], targets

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
    for heads, tails in relations:
        for edges in (pack_pairs(heads, tails), pack_pairs(tails, heads)):
            edges.sort()
            edges = edges[run_bounds(edges)[:-1]]
            sources = (edges >> 32).astype(np.int32)
            bounds = run_bounds(sources)
            sources, sizes = sources[bounds[:-1]], np.diff(bounds)
            store.append("targets", edges.astype(np.int32))
            store.append("group_sources", sources)
            store.append_sizes("group_starts", sizes, np.int32)
            degrees[sources] += sizes
            exits[sources] += 1
            group_counts.append(len(sources))
    store.append("degrees", degrees)
    store.append_sizes("link_groups", np.array(group_counts))
    store.append_sizes("node_exits", exits, np.int32)

    free, all_sources = store["node_exits"].copy(), store["group_sources"]
    links = np.empty(len(all_sources), np.min_scalar_type(len(group_counts)))
    groups = np.empty(len(all_sources), np.int32)
    first = 0
    for link, count in enumerate(group_counts):
        sources = all_sources[first : first + count]
        places = free[sources]
        links[places], groups[places] = link, np.arange(first, first + count)
        free[sources] = places + 1
        first += count
    store.append("exit_links", links)
    store.append("exit_groups", groups)
