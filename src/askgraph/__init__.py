"""Ask your own knowledge graph a question in English."""

from askgraph.api.graph import Graph, compare
from askgraph.api.sources import index, load, update
from askgraph.errors import AskGraphError
from askgraph.graph.options import Options
from askgraph.question import Question
from askgraph.results.result import Answer, Result

__all__ = [
    "Answer",
    "AskGraphError",
    "Graph",
    "Options",
    "Question",
    "Result",
    "compare",
    "index",
    "load",
    "update",
]
