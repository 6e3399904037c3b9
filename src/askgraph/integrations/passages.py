"""Answers as the passages that a retriever returns."""

from typing import Any, NamedTuple

from askgraph.api.graph import Graph
from askgraph.results.prose import tell_answer


class Passage(NamedTuple):
    text: str
    score: float
    metadata: dict[str, Any]


def retrieve(graph: Graph, question: str, limit: int) -> list[Passage]:
    """One for each accepted answer, so none where the graph does not say."""
    result = graph.ask(question)
    shown = result.answers[:limit]
    is_cut = result.answer_count > len(shown)
    note = f"\nThis is one of {result.answer_count:,} answers." if is_cut else ""
    return [
        Passage(
            tell_answer(answer, result) + note,
            answer.score,
            vars(answer) | {"answer_count": result.answer_count, "sparql": result.sparql},
        )
        for answer in shown
    ]
