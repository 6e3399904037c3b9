"""Guessing a missing fact from the paths that usually go with its relation."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.arrays import join, locate, sum_by_key
from askgraph.graph.backend import Backend, Ints
from askgraph.search.execution import execute
from askgraph.search.query import Anchor, Query, follow_all
from askgraph.search.reached import Reached

Chances = NDArray[np.float64]
# Each link as a relation's id, after ">" for its stored direction or "<" for the reverse.
NamedLinks = Sequence[str]

_MAX_FAN_OUT = 150
_GUESSES = 30
_NAME_WEIGHT = 4.0
_NEIGHBOUR_FACTOR = 2.0
_GROUNDS = 3


@dataclass(frozen=True)
class RuleSet:
    """For one link: paths that predict its target, with their weights in a mixture.

    `doubt` is the weight of "none of them". `fan_out` is how many targets a node usually has.
    """

    bodies: Sequence[NamedLinks]
    weights: Sequence[float]
    doubt: float
    fan_out: float


class Inference(NamedTuple):
    """Guessed nodes, sorted, each with its chance and the rule bodies that reach it, best first."""

    nodes: Ints
    chances: Chances
    grounds: dict[int, list[Query]]

    def evidence(self, graph: Backend, node: int) -> list[Reached]:
        return [execute(graph, query) for query in self.grounds[node]]


def link_name(graph: Backend, link: int) -> str:
    return "><"[link & 1] + graph.schema.relations[link >> 1].id


class RandomWalks:
    """Walks from several sources at once, sharing prefixes. A walk never returns to its source."""

    def __init__(self, graph: Backend, sources: Ints) -> None:
        self._graph, self._sources = graph, sources
        self._walked: dict[tuple[int, ...], tuple[Ints, Ints, Chances]] = {
            (): (np.arange(len(sources)), sources, np.ones(len(sources)))
        }

    def ends(self, body: tuple[int, ...], link: int) -> tuple[Ints, Ints, Chances]:
        """Where `body` ends among the targets of `link`: source position, node and its share."""
        owners, nodes, masses = self._walk(body)
        distinct = np.unique(nodes)
        in_range = locate(distinct[np.unique(self._graph.edges(distinct, link ^ 1)[0])], nodes)[0]
        owners, nodes, masses = owners[in_range], nodes[in_range], masses[in_range]
        return owners, nodes, masses / np.bincount(owners, masses)[owners]

    def _walk(self, body: tuple[int, ...]) -> tuple[Ints, Ints, Chances]:
        if body not in self._walked:
            owners, nodes, masses = self._walk(body[:-1])
            distinct = np.unique(nodes)
            parents, targets = self._graph.edges(distinct, body[-1])
            fan_outs = np.bincount(parents)[parents]
            # Sharing a hub says little about two nodes, and costs the most to follow.
            narrow = (fan_outs <= _MAX_FAN_OUT).nonzero()[0]
            earlier, edges = join(nodes, distinct[parents[narrow]])
            onward = targets[narrow[edges]] != self._sources[owners[earlier]]
            earlier, edges = earlier[onward], narrow[edges[onward]]
            keys, masses = sum_by_key(
                owners[earlier] << 32 | targets[edges], masses[earlier] / fan_outs[edges]
            )
            self._walked[body] = keys >> 32, keys & 0xFFFFFFFF, masses
        return self._walked[body]


class Reasoner:
    """Applies the rules that fit this graph. `meaning` gives a name's unit vector."""

    def __init__(
        self,
        graph: Backend,
        rules: Mapping[str, RuleSet],
        meaning: Callable[[str], NDArray[np.float32]],
    ) -> None:
        self._graph, self._meaning = graph, meaning
        self._links = {
            link_name(graph, link): link for link in range(2 * len(graph.schema.relations))
        }
        self.rules = {self._links[name]: rules[name] for name in rules if name in self._links}

    def infer(self, node: int, link: int) -> Inference | None:
        rules = self.rules[link]
        walks = RandomWalks(self._graph, np.array([node]))
        _, links, neighbours = self._graph.all_edges(np.array([node]))
        leaving = set(links.tolist())
        fired = []
        for names, weight in zip(rules.bodies, rules.weights):
            body = tuple(self._links.get(name, -1) for name in names)
            if body[0] in leaving and -1 not in body:
                _, ends, shares = walks.ends(body, link)
                fired += [(body, weight, ends, weight * shares)] if len(ends) else []
        if not fired:
            return None
        bodies, weights, all_ends, votes = zip(*fired)
        nodes, totals = sum_by_key(np.concatenate(all_ends), np.concatenate(votes))
        mass = totals.sum() / (sum(weights) + rules.doubt)
        totals[np.isin(nodes, neighbours)] *= _NEIGHBOUR_FACTOR
        best = np.sort((-totals).argsort(kind="stable")[:_GUESSES])
        nodes, totals = nodes[best], totals[best]

        # Related things often have related names, as a country and its language do.
        own, *others = (self._meaning(self._graph.describe(n)[1]) for n in [node, *nodes.tolist()])
        shares = totals * np.exp(_NAME_WEIGHT * (np.array(others) @ own))
        shares *= mass / shares.sum()

        support: dict[int, list[tuple[float, int]]] = {n: [] for n in nodes.tolist()}
        for number, (ends, vote) in enumerate(zip(all_ends, votes)):
            for position in locate(ends, nodes)[1].tolist():
                support[int(ends[position])].append((-vote[position], number))
        queries = [follow_all(Anchor(node), body) for body in bodies]
        grounds = {n: [queries[q] for _, q in sorted(support[n])[:_GROUNDS]] for n in support}
        return Inference(nodes, 1 - (1 - shares) ** rules.fan_out, grounds)
