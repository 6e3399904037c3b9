"""A query in a line of words, to show how a question was read."""

from askgraph.graph.backend import Backend
from askgraph.search import query as steps
from askgraph.search.query import Anchor, Measure, Request

_SUMMARIES = {"count": "the number of", "exists": "whether there is any", "sum": "the sum of"}
_SUMMARIES["mean"] = "the mean of"


def in_words(graph: Backend, request: Request) -> str:
    match request:
        case Anchor(node):
            return graph.describe(node)[1]
        case steps.Follow(source, link):
            return f"{_part(graph, source)} {_arrow(graph, link)}"
        case steps.Every():
            return "anything"
        case steps.Repeat(source, link):
            return f"{_part(graph, source)} {_arrow(graph, link)} repeatedly"
        case steps.And(first, second):
            return f"{_part(graph, first)} and {_part(graph, second)}"
        case steps.Or(first, second):
            return f"{_part(graph, first)} or {_part(graph, second)}"
        case steps.Without(first, second):
            return f"{_part(graph, first)} except {_part(graph, second)}"
        case steps.Filter(source, measure, comparisons):
            tests = (f"{test.operator} {_bound(graph, test.bound)}" for test in comparisons)
            return f"{_part(graph, source)} where {_measured(graph, measure)} {' and '.join(tests)}"
        case steps.Best(source, measure, is_highest, top):
            rank = f"{top} " * (top > 1) + ("highest" if is_highest else "lowest")
            return f"{_part(graph, source)} with the {rank} {_measured(graph, measure)}"
        case steps.Summary(source, kind):
            return f"{_SUMMARIES[kind]} {_part(graph, source)}"
        case steps.Between(first, second):
            return f"the relations between {_part(graph, first)} and {_part(graph, second)}"


def _part(graph: Backend, part: Request) -> str:
    text = in_words(graph, part)
    return text if isinstance(part, (Anchor, steps.Every, steps.Follow)) else f"({text})"


def _arrow(graph: Backend, link: int) -> str:
    name = graph.schema.relations[link >> 1].name
    return f"←{name}─" if link & 1 else f"─{name}→"


def _measured(graph: Backend, measure: Measure) -> str:
    path = " ".join(_arrow(graph, link) for link in measure.path) or "value"
    among = f" among {_part(graph, measure.among)}" if measure.among else ""
    return f"number of {path}{among}" if measure.counts else path


def _bound(graph: Backend, value: float | Anchor) -> str:
    return _part(graph, value) if isinstance(value, Anchor) else f"{value:.15g}"
