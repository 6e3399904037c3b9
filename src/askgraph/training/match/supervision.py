"""Finding the chains that lead from a topic to its answers, by meeting in the middle."""

from collections.abc import Iterator

import numpy as np

from askgraph.graph.arrays import join, locate, run_bounds
from askgraph.graph.backend import Backend, Ints
from askgraph.search.scores import MAX_HOPS

_SAMPLED_ANSWERS = 6
_MAX_MIDDLE_EDGES = 300_000


class ChainFinder:
    def __init__(self, graph: Backend) -> None:
        self._graph = graph
        hops = graph.schema.hops
        self._bridges: dict[int, list[tuple[int, int]]] = {}
        for hop, (first, *rest) in enumerate(hops):
            if rest:
                self._bridges.setdefault(first, []).append((hop, rest[0]))
        self._radix = len(hops)

    def chains(self, topic: int, answers: Ints) -> Iterator[Ints]:
        """For each length, the chains [C, length] that reach most of a sample of answers."""
        sample = answers[:: -(-len(answers) // _SAMPLED_ANSWERS)]
        _, first_hops, near_topic = self._hop_edges(np.array([topic]))
        hits, reached = locate(sample, near_topic)
        yield self._widest(first_hops[hits], reached, 1)

        answer_of, last_hops, near_answers = self._hop_edges(sample)
        last_hops = last_hops ^ 1
        left, right = join(near_topic, near_answers)
        yield self._widest(first_hops[left] * self._radix + last_hops[right], answer_of[right], 2)

        sources, middle_hops, targets = self._between(
            np.unique(near_topic), np.unique(near_answers)
        )
        left, middle = join(near_topic, sources)
        both, right = join(targets[middle], near_answers)
        openings = (first_hops[left] * self._radix + middle_hops[middle])[both]
        yield self._widest(openings * self._radix + last_hops[right], answer_of[right], MAX_HOPS)

    def _hop_edges(self, nodes: Ints) -> tuple[Ints, Ints, Ints]:
        """Every hop from `nodes`: its source's position, the hop and its target."""
        sources, links, targets = self._graph.all_edges(nodes)
        hops = self._graph.schema.link_hops[links]
        parts = [(sources[hops >= 0], hops[hops >= 0], targets[hops >= 0])]
        for first in self._bridges.keys() & set(np.unique(links).tolist()) if self._bridges else ():
            taken = (links == first).nonzero()[0]
            middles = np.unique(targets[taken])
            for hop, second in self._bridges[first]:
                parents, ends = self._graph.edges(middles, second)
                left, right = join(targets[taken], middles[parents])
                parts.append((sources[taken[left]], np.full(len(left), hop), ends[right]))
        sources, hops, targets = map(np.concatenate, zip(*parts))
        return sources, hops, targets

    def _between(self, left: Ints, right: Ints) -> tuple[Ints, Ints, Ints]:
        """The hops from one set to the other, read from the side with fewer edges."""
        degrees = self._graph.degrees(left), self._graph.degrees(right)
        is_reversed = bool(degrees[1].sum() < degrees[0].sum())
        near, far = (right, left) if is_reversed else (left, right)
        order = degrees[is_reversed].argsort(kind="stable")
        near = np.sort(near[order[degrees[is_reversed][order].cumsum() <= _MAX_MIDDLE_EDGES]])
        positions, hops, targets = self._hop_edges(near)
        kept = np.isin(targets, far)
        sources, hops, targets = near[positions[kept]], hops[kept], targets[kept]
        return (targets, hops ^ 1, sources) if is_reversed else (sources, hops, targets)

    def _widest(self, codes: Ints, answers: Ints, length: int) -> Ints:
        pairs = np.unique(codes * _SAMPLED_ANSWERS + answers) // _SAMPLED_ANSWERS
        bounds = run_bounds(pairs)
        reach = np.diff(bounds)
        widest = pairs[bounds[:-1][2 * reach >= reach.max(initial=0)]]
        return np.stack(np.unravel_index(widest, (self._radix,) * length), 1)
