"""The different ways that a question was read, for a person to choose among."""

from collections.abc import Hashable

from askgraph.graph.backend import Backend
from askgraph.interpreting.interpretation import Interpretation
from askgraph.pipeline.query_ranking import QueryRanking
from askgraph.results.result import QueryReading
from askgraph.search.wording import in_words

READINGS = 5
_CLOSE_SHARE = 0.4


def distinct_readings(ranking: QueryRanking) -> list[tuple[Interpretation, float]]:
    """The winner first. Interpretations with the same answers are one reading, and add up."""
    merged: dict[Hashable, tuple[Interpretation, float]] = {}
    for read, chance in ((ranking.winner, 0.0), *zip(ranking.interpretations, ranking.chances)):
        if read.has_answers:
            key = read.reached.nodes.tobytes(), *[value.id for value in read.computed]
            first, total = merged.get(key, (read, 0.0))
            merged[key] = first, total + chance
    return list(merged.values())[:READINGS]


def describe_reading(graph: Backend, read: Interpretation, chance: float) -> QueryReading:
    topics = [graph.describe(name.node)[0] for name in read.names]
    count = len(read.computed) or len(read.reached.nodes)
    return QueryReading(in_words(graph, read.request), round(chance, 4), topics, count)


def is_ambiguous(readings: list[tuple[Interpretation, float]]) -> bool:
    """Whether a close rival takes the same words for another node."""
    (best, best_chance), *others = readings
    meant = {name.span: name.node for name in best.names}
    return any(
        meant.get(name.span, name.node) != name.node
        for read, chance in others
        if chance >= _CLOSE_SHARE * best_chance
        for name in read.names
    )
