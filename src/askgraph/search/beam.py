"""Beam search, in best-first order, over chains of hops from an anchor.

A ranker scores every hop for each *slot*: a place in a chain of a given length. A chain's score is
the sum over its slots, so the best that a prefix can become is known before any edge is read.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.backend import Backend, Ints
from askgraph.search.execution import Reached, execute, follow, without
from askgraph.search.inference import Inference
from askgraph.search.query import Anchor

MAX_HOPS = 3
SLOTS = MAX_HOPS * (MAX_HOPS + 1) // 2

Chain: TypeAlias = tuple[int, ...]
Floats: TypeAlias = NDArray[np.float32]


def slot(length: int, place: int) -> int:
    return length * (length - 1) // 2 + place


_LENGTHS = np.repeat(np.arange(1, MAX_HOPS + 1), np.arange(1, MAX_HOPS + 1))
_LATER_SLOTS = np.tril(_LENGTHS[:, None] == _LENGTHS).astype(np.float32)


class HopScores(NamedTuple):
    """A ranker's view of one question, with a row for each place where the topic may stand."""

    hops: Floats  # [rows, SLOTS, hops]
    reversal: Floats  # [rows, SLOTS], added where a hop reverses the one before it
    keep_anchor: Floats  # [rows, MAX_HOPS], positive where the anchor may be an answer


class Start(NamedTuple):
    node: int
    score: float
    row: int


class Found(NamedTuple):
    score: float
    start: int
    chain: Chain
    reached: Reached
    inference: Inference | None = None


@dataclass(frozen=True)
class Beam:
    """`width` prefixes are extended at each depth, while within `margin` of the best query.

    Beyond the margin, queries already proposed are still run until `nodes` nodes have been seen.
    """

    width: int = 4
    margin: float = 4.0
    queries: int = 6
    nodes: int = 10


class Walker:
    """Runs chains on a graph, sharing the work of their prefixes. Make one for each question."""

    def __init__(self, graph: Backend) -> None:
        self._graph = graph
        self._reached: dict[tuple[int, Chain], Reached] = {}
        self._open: dict[tuple[int, Chain], Ints] = {}

    def reach(self, node: int, chain: Chain) -> Reached:
        reached = self._reached.get((node, chain))
        if reached is None:
            if chain:
                reached = self.reach(node, chain[:-1])
                for link in self._graph.schema.hops[chain[-1]]:
                    reached = follow(self._graph, reached, link)
            else:
                reached = execute(self._graph, Anchor(node))
            self._reached[node, chain] = reached
        return reached

    def open_hops(self, node: int, chain: Chain) -> Ints:
        """The hops whose first link leaves the chain's nodes."""
        hops = self._open.get((node, chain))
        if hops is None:
            schema = self._graph.schema
            present = np.zeros(2 * len(schema.relations), bool)
            present[self._graph.links(self.reach(node, chain).nodes)] = True
            hops = self._open[node, chain] = present[schema.first_links].nonzero()[0]
        return hops

    def answers(self, node: int, chain: Chain, keep_anchor: bool) -> Reached:
        reached = self.reach(node, chain)
        if keep_anchor or node not in reached.nodes:
            return reached
        return without(reached, self.reach(node, ()))


class _Choices(NamedTuple):
    """The ways to extend one prefix, best first. Only the best untried one waits in the queue."""

    start: int
    length: int
    prefix: Chain
    base: float
    ahead: float
    hops: list[int]
    scores: list[float]


def search(walker: Walker, starts: Sequence[Start], scores: HopScores, beam: Beam) -> list[Found]:
    """The best queries that have answers, best first."""
    if not scores.hops.size:
        return []
    reversal, keep_anchor = scores.reversal.tolist(), scores.keep_anchor.tolist()
    # For each row and slot, the most that this hop and the later ones of its chain can add.
    ceilings = ((scores.hops.max(2) + scores.reversal.clip(0)) @ _LATER_SLOTS).tolist()
    queue: list[tuple[float, int, int, _Choices]] = []
    arrival = count()

    def offer(choices: _Choices, rank: int) -> None:
        if rank < len(choices.scores):
            bound = choices.base + choices.scores[rank] + choices.ahead
            heappush(queue, (-bound, next(arrival), rank, choices))

    def extend(start: int, length: int, prefix: Chain, base: float) -> None:
        node, _, row = starts[start]
        place = slot(length, len(prefix))
        hops = walker.open_hops(node, prefix)
        values = scores.hops[row, place].take(hops)
        if prefix:
            values[hops == prefix[-1] ^ 1] += reversal[row][place]
        best = (-values).argsort(kind="stable")[: max(beam.width, beam.queries)]
        ahead = ceilings[row][place + 1] if len(prefix) + 1 < length else 0.0
        options = hops[best].tolist(), values[best].tolist()
        offer(_Choices(start, length, prefix, base, ahead, *options), 0)

    for start, (_, score, row) in enumerate(starts):
        for length in range(1, MAX_HOPS + 1):
            offer(_Choices(start, length, (), score, ceilings[row][slot(length, 0)], [], [0.0]), 0)

    found: list[Found] = []
    extended: list[set[tuple[int, Chain]]] = [set() for _ in range(MAX_HOPS)]
    floor, seen = -np.inf, 0
    while queue and len(found) < beam.queries:
        cost, _, rank, choices = heappop(queue)
        is_close = -cost >= floor
        if not is_close and seen >= beam.nodes:
            break
        start, length, chain, base, _, hops, values = choices
        if hops:
            chain, base = (*chain, hops[rank]), base + values[rank]
        node, _, row = starts[start]
        if len(chain) == length:
            reached = walker.answers(node, chain, keep_anchor[row][length - 1] > 0)
            if len(reached.nodes):
                found.append(Found(base, start, chain, reached))
                floor = max(floor, base - beam.margin)
                seen += len(reached.nodes)
        elif not is_close:
            continue
        else:
            prefixes = extended[len(chain)]
            if not chain or len(prefixes) < beam.width or (node, chain) in prefixes:
                prefixes.add((node, chain))
                extend(start, length, chain, base)
        offer(choices, rank + 1)
    return found
