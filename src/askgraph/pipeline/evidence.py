"""Walks over node numbers, as the facts and names that a result shows."""

from collections.abc import Mapping, Sequence

from askgraph.graph.backend import Backend
from askgraph.question import Fact
from askgraph.results.paths import walk_order
from askgraph.results.result import Answer


class Evidence:
    """Collects the `labels` of the ids that it writes."""

    def __init__(self, graph: Backend) -> None:
        self._graph = graph
        self.labels: dict[str, str] = {}

    def paths(self, links: Sequence[int], stops: Sequence[Sequence[int]]) -> list[list[Fact]]:
        """Walks that follow the same links, given as a column of nodes for each stop."""
        ids = []
        for stop in stops:
            described = list(map(self._graph.describe, stop))
            self.labels.update(described)
            ids.append([identifier for identifier, _ in described])
        columns = []
        for link, sources, targets in zip(links, ids, ids[1:]):
            relation = self._graph.schema.relations[link >> 1]
            self.labels.setdefault(relation.id, relation.name)
            heads, tails = (targets, sources) if link & 1 else (sources, targets)
            columns.append(zip(heads, [relation.id] * len(heads), tails))
        return list(map(list, zip(*columns)))

    def path(self, walk: Sequence[int]) -> list[Fact]:
        """One walk, as `[node, link, node, ...]`."""
        return self.paths(walk[1::2], [[node] for node in walk[::2]])[0]

    def named_paths(self, answer: Answer) -> list[list[str]]:
        return [name_path(path, answer.id, self.labels) for path in answer.paths]


def name_path(path: Sequence[Fact], end: str, labels: Mapping[str, str]) -> list[str]:
    """A path as the names that the `cross` ranker reads."""
    start, steps = walk_order(path, end)
    names = [labels[start]]
    for relation, is_forward, node in steps:
        names += [relation_text(labels[relation], is_forward), labels[node]]
    return names


def relation_text(name: str, is_forward: bool) -> str:
    return name if is_forward else f"inverse {name}"


def name_walk(graph: Backend, walk: Sequence[int]) -> list[str]:
    """As `name_path` would, without writing the facts of a whole subgraph."""
    relations = graph.schema.relations
    return [
        relation_text(relations[item >> 1].name, not item & 1) if n & 1 else graph.describe(item)[1]
        for n, item in enumerate(walk)
    ]
