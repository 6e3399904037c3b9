"""Example questions for a graph: generated ones that the model answers rightly."""

from itertools import islice
from random import Random

from askgraph.generating.questions import QuestionWriter, is_worded
from askgraph.graph.backend import Backend
from askgraph.graph.terms import LITERAL
from askgraph.pipeline.batch import answer_row
from askgraph.pipeline.engine import Engine
from askgraph.question import Question
from askgraph.results.result import Answer

_TRIES_PER_EXAMPLE = 12
_MAX_ANSWERS = 20


def example_questions(engine: Engine, count: int) -> list[str]:
    """The same every time, and each through other relations."""
    if not engine.graph:
        return []
    examples: dict[frozenset[str], str] = {}
    written = QuestionWriter(engine.graph, Random(0), {}, is_plain=True).questions()
    for question in islice(written, count * _TRIES_PER_EXAMPLE):
        if len(examples) < count and len(due := set(question.answers or ())) <= _MAX_ANSWERS:
            answers = answer_row(engine, Question(question.text)).answers
            is_legible = all(_is_legible(engine.graph, answer) for answer in answers)
            if is_legible and {answer.id for answer in answers} == due:
                relations = frozenset(fact[1] for path in answers[0].paths for fact in path)
                examples.setdefault(relations, question.text)
    return sorted(examples.values(), key=len)


def _is_legible(graph: Backend, answer: Answer) -> bool:
    """A value may be a number, but a row's serial number tells the reader nothing."""
    terms = map(graph.term, graph.find(answer.id))
    return is_worded(answer.label) or all(term.startswith(LITERAL) for term in terms)
