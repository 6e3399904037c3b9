"""A query in a line of words, to show how a question was read."""

from askgraph.graph.backend import Backend
from askgraph.search import query as steps
from askgraph.search.query import Anchor, Measure, Request

_SUMMARIES = {"count": "the number of", "exists": "whether there is any", "sum": "the sum of"}
_SUMMARIES["mean"] = "the mean of"


def in_words(graph: Backend, request: Request) -> str:
    def words(part: Request) -> str:
        text = in_words(graph, part)
        return text if isinstance(part, Anchor | steps.Every | steps.Follow) else f"({text})"

    def arrow(link: int) -> str:
        name = graph.schema.relations[link >> 1].name
        return f"←{name}─" if link & 1 else f"─{name}→"

    def measured(measure: Measure) -> str:
        path = " ".join(map(arrow, measure.path)) or "value"
        among = f" among {words(measure.among)}" if measure.among else ""
        return f"number of {path}{among}" if measure.counts else path

    def bound(value: float | Anchor) -> str:
        return words(value) if isinstance(value, Anchor) else f"{value:.15g}"

    match request:
        case Anchor(node):
            return graph.describe(node)[1]
        case steps.Follow(source, link):
            return f"{words(source)} {arrow(link)}"
        case steps.Every():
            return "anything"
        case steps.Repeat(source, link):
            return f"{words(source)} {arrow(link)} repeatedly"
        case steps.And(first, second):
            return f"{words(first)} and {words(second)}"
        case steps.Or(first, second):
            return f"{words(first)} or {words(second)}"
        case steps.Without(first, second):
            return f"{words(first)} except {words(second)}"
        case steps.Filter(source, measure, comparisons):
            tests = (f"{test.operator} {bound(test.bound)}" for test in comparisons)
            return f"{words(source)} where {measured(measure)} {' and '.join(tests)}"
        case steps.Best(source, measure, is_highest, top):
            rank = f"{top} " * (top > 1) + ("highest" if is_highest else "lowest")
            return f"{words(source)} with the {rank} {measured(measure)}"
        case steps.Summary(source, kind):
            return f"{_SUMMARIES[kind]} {words(source)}"
        case steps.Between(first, second):
            return f"the relations between {words(first)} and {words(second)}"
