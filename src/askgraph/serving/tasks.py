"""What workers do for the HTTP server. They write the JSON, since the server has only one core."""

from collections.abc import Sequence
from contextlib import redirect_stderr

import orjson

from askgraph.api.graph import Graph
from askgraph.question import Question
from askgraph.results.drawing import NARROW, draw


def answer(graph: Graph, question: Question) -> bytes:
    return orjson.dumps(graph.ask(question))


def answer_several(graph: Graph, questions: Sequence[Question]) -> bytes:
    """The results with commas between them, to be joined into one list."""
    with redirect_stderr(None):  # or each chunk would draw a progress bar in the server's terminal
        return b",".join(map(orjson.dumps, graph.predict(questions)))


def check_lesson(graph: Graph, question: Question) -> list[str]:
    """The ids of its answers. One unusable row would make `train` refuse the whole file."""
    graph.ask(question)
    return graph.answer_ids(question)


def explain(graph: Graph, question: Question) -> bytes:
    result = graph.ask(question)
    return orjson.dumps({"result": result, "wide": draw(result), "narrow": draw(result, NARROW)})
