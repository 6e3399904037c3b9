"""The candidates that a caller brings, each with the evidence that joins it to the question."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from askgraph.pipeline.checking.names import nodes_called, value_key
from askgraph.pipeline.evidence import Evidence, name_path
from askgraph.pipeline.linked import Linked
from askgraph.question import Fact, Row, Subgraph
from askgraph.results.result import Answer, Result
from askgraph.search.shortest import ShortestWalks

_NAMESAKES = 8
_WALKS = 16


@dataclass
class Candidate:
    """One meaning of the question's candidate at `position`; a name with namesakes has several."""

    position: int
    subgraph: Subgraph
    paths: list[list[Fact]]

    @property
    def id(self) -> str:
        return self.subgraph.candidate

    def named_paths(self) -> list[list[str]]:
        """With no path, only its name."""
        return [name_path(path, self.id, self.subgraph.labels) for path in self.paths or [[]]]


def from_rows(rows: Iterable[Row]) -> list[Candidate]:
    return [
        Candidate(position, row.subgraph, row.subgraph.shortest_paths(_WALKS))
        for position, row in enumerate(rows)
        if row.subgraph
    ]


def from_graph(
    linked: Linked, topics: Sequence[int], searched: Result, aliases: Mapping[str, str]
) -> list[Candidate]:
    """`searched` answers the question alone. Its evidence counts, whether or not it is shortest."""
    graph = linked.context.graph
    evidence, finders = Evidence(graph), [ShortestWalks(graph, topic) for topic in topics]
    evidence.labels.update(searched.labels)
    described = dict(map(graph.describe, topics))
    evidence.labels.update(described)
    found = stored_answers([*searched.candidates, *searched.answers])
    by_value = {value_key(text): a for a in found.values() for text in (a.label, a.id)}

    candidates = []
    for position, name in enumerate(linked.question.candidates):
        meanings: dict[str, list[list[Fact]]] = {}
        for rank, node in enumerate(nodes_called(graph, name, aliases)):
            identifier, label = graph.describe(node)
            if rank < _NAMESAKES or identifier in found:
                evidence.labels[identifier] = label
                walks = (walk for finder in finders for walk in finder.to(node, _WALKS))
                meanings.setdefault(identifier, []).extend(map(evidence.path, walks))
        # A count is no node, and a number may be spelled in another way than the graph's.
        if answer := by_value.get(value_key(name)):
            evidence.labels[answer.id] = answer.label
            meanings.setdefault(answer.id, [])
        for identifier, shortest in meanings.items():
            paths = list(found[identifier].paths) if identifier in found else []
            paths += [path for path in shortest if path not in paths]
            subgraph = Subgraph.of_paths(identifier, described, paths, evidence.labels)
            candidates.append(Candidate(position, subgraph, paths))
    return candidates


def stored_answers(answers: Iterable[Answer]) -> dict[str, Answer]:
    """By id. A guess at a missing fact supports nothing."""
    return {answer.id: answer for answer in answers if not answer.inferred}
