"""Beam search, in best-first order, over chains of hops from an anchor.

A ranker scores every hop for each *slot*: a place in a chain of a given length. A chain's score is
the sum over its slots, so the best that a prefix can become is known before any edge is read.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple, Protocol

import numpy as np

from askgraph.graph.backend import Ints
from askgraph.search.scores import MAX_HOPS, Chain, Floats, HopScores, slot

CROWD = 100_000
_LENGTHS = np.repeat(np.arange(1, MAX_HOPS + 1), np.arange(1, MAX_HOPS + 1))
_LATER_SLOTS = np.tril(_LENGTHS[:, None] == _LENGTHS).astype(np.float32)


class Terrain(Protocol):
    def open_hops(self, node: int, chain: Chain) -> Sequence[int]: ...

    def count(self, node: int, chain: Chain, keep_anchor: bool) -> int:
        """How many nodes the chain reaches."""


class Start(NamedTuple):
    node: int
    score: float
    row: int
    first_hop: int | None = None


class Route(NamedTuple):
    score: float
    start: int
    chain: Chain


@dataclass(frozen=True)
class Beam:
    """`width` prefixes are extended at each depth, while within `margin` of the best query.

    Beyond the margin, queries already proposed are still run until `nodes` nodes have been seen,
    or `distant` queries found. After a `CROWD`, not even close ones are: each could read millions
    of edges.
    """

    width: int = 4
    margin: float = 4.0
    queries: int = 6
    nodes: int = 10
    distant: int = 10
    optimism: float = 0.0  # by how much a prefix usually falls short of the best it could become


class _Choices(NamedTuple):
    """The ways to extend one prefix, best first. Only the best untried one waits in the queue."""

    start: int
    length: int
    prefix: Chain
    base: float
    ahead: float
    hops: list[int]
    scores: list[float]


def chain_scores(scores: HopScores, row: int, chains: Ints) -> Floats:
    """Of chains [C, length]."""
    if chains.shape[1] == 1:
        return scores.hops[row, 0].take(chains[:, 0])
    slots = slot(chains.shape[1], 0) + np.arange(chains.shape[1])
    totals = scores.hops[row, slots, chains].sum(1)
    return totals + (chains[:, 1:] == chains[:, :-1] ^ 1) @ scores.reversal[row, slots[1:]]


def search(walker: Terrain, starts: Sequence[Start], scores: HopScores, beam: Beam) -> list[Route]:
    """The best chains that have answers, best first."""
    if not scores.hops.size:
        return []
    reversal, keep_anchor = scores.reversal.tolist(), scores.keep_anchor.tolist()
    # For each row and slot, the most that this hop and the later ones of its chain can add.
    ceilings = ((scores.hops.max(2) + np.maximum(scores.reversal, 0)) @ _LATER_SLOTS).tolist()
    queue: list[tuple[float, int, int, _Choices]] = []
    arrival, kept = count(), max(beam.width, beam.queries)

    def offer(choices: _Choices, rank: int) -> None:
        if rank < len(choices.scores):
            bound = choices.base + choices.scores[rank] + choices.ahead
            heappush(queue, (-bound, next(arrival), rank, choices))

    def extend(start: int, length: int, prefix: Chain, base: float) -> None:
        node, _, row, first = starts[start]
        place = slot(length, len(prefix))
        hops = walker.open_hops(node, prefix) if prefix or first is None else [first]
        every = scores.hops[row, place].data
        values = {hop: every[hop] for hop in hops}
        if prefix and prefix[-1] ^ 1 in values:
            values[prefix[-1] ^ 1] += reversal[row][place]
        best = sorted(hops, key=values.__getitem__, reverse=True)[:kept]
        ahead = ceilings[row][place + 1] if len(prefix) + 1 < length else 0.0
        offer(_Choices(start, length, prefix, base, ahead, best, [values[hop] for hop in best]), 0)

    for start, (_, score, row, _) in enumerate(starts):
        for length in range(1, MAX_HOPS + 1):
            offer(_Choices(start, length, (), score, ceilings[row][slot(length, 0)], [], [0.0]), 0)

    found: list[Route] = []
    extended: list[set[tuple[int, Chain]]] = [set() for _ in range(MAX_HOPS)]
    floor, seen = -np.inf, 0
    while queue and len(found) < beam.queries:
        cost, _, rank, choices = heappop(queue)
        is_close = -cost >= floor
        has_enough = seen >= beam.nodes or len(found) >= beam.distant
        if has_enough and (seen > CROWD or not is_close):
            break
        start, length, chain, base, _, hops, values = choices
        if hops:
            chain, base = (*chain, hops[rank]), base + values[rank]
        node, _, row, _ = starts[start]
        if len(chain) == length:
            if size := walker.count(node, chain, keep_anchor[row][length - 1] > 0):
                found.append(Route(base, start, chain))
                floor = max(floor, base - beam.margin)
                seen += size
        elif -cost < floor + (beam.optimism if chain else 0):
            continue
        else:
            prefixes = extended[len(chain)]
            if not chain or len(prefixes) < beam.width or (node, chain) in prefixes:
                prefixes.add((node, chain))
                extend(start, length, chain, base)
        offer(choices, rank + 1)
    return found
