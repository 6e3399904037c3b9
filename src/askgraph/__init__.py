"""Ask your own knowledge graph a question in English."""

from askgraph.api.graph import Graph, compare
from askgraph.api.sources import index, load
from askgraph.errors import AskGraphError
from askgraph.pipeline.result import Answer, Result
from askgraph.question import Question

__all__ = ["Answer", "AskGraphError", "Graph", "Question", "Result", "compare", "index", "load"]
