"""Ask your own knowledge graph a question in English."""

from askgraph.api import Graph, compare, index, load
from askgraph.errors import AskGraphError
from askgraph.pipeline.result import Answer, Result
from askgraph.question import Question

__all__ = ["Answer", "AskGraphError", "Graph", "Question", "Result", "compare", "index", "load"]
