"""People give a question's known answers by name, and results give them by id."""

import logging
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from askgraph.errors import AskGraphError
from askgraph.graph.index import Index
from askgraph.graph.terms import term_id
from askgraph.pipeline.checking.names import is_only_a_name, nodes_called
from askgraph.question import TRUTHS, Question, as_number
from askgraph.readers.answers import has_own_graph, with_plain_values
from askgraph.text import fold_words

log = logging.getLogger("askgraph")
_LIST_MARK = re.compile(r"\s*[,;\n]\s*")
_Meanings = Callable[[str], Sequence[str]]


def as_in_graph(
    questions: Sequence[Question], index: Index, *, is_strict: bool = False
) -> list[Question]:
    """Answers that the graph lacks get a warning, or with `is_strict` an error."""
    meanings = cache(partial(_ids_meant, index))
    settled = _with_ids(with_plain_values(questions, index.find), meanings)
    lacking = [(q, answer) for q in settled for answer in _names(q) if not meanings(answer)]
    if lacking:
        question, answer = lacking[0]
        message = f"{question.mention()}: the graph has no id or whole name {answer[:80]!r}"
        if is_strict:
            raise AskGraphError(message)
        log.warning("warning: %s; answers not found: %d", message, len(lacking))
    return settled


def as_predicted(questions: Sequence[Question], labels: Mapping[str, str]) -> list[Question]:
    """Without a graph, only the ids and labels that were predicted are known."""
    called: dict[tuple[str, ...], list[str]] = {}
    for identifier, label in labels.items():
        called.setdefault(tuple(fold_words(label)), []).append(identifier)

    def meanings(answer: str) -> list[str]:
        return [answer] if answer in labels else called.get(tuple(fold_words(answer)), [])

    return _with_ids(with_plain_values(questions, labels.__contains__), meanings)


def _ids_meant(index: Index, answer: str) -> list[str]:
    def is_answer(node: int) -> bool:
        return not is_only_a_name(index, node)

    if any(map(is_answer, index.find(answer))):
        return [answer]
    nodes = filter(is_answer, nodes_called(index, answer, {}))
    return list(dict.fromkeys(term_id(index.term(node)) for node in nodes))


def _names(question: Question) -> list[str]:
    """A count, a sum or a yes need not be in the graph."""
    answers = () if has_own_graph(question) else question.answers or ()
    return [a for a in answers if a not in TRUTHS.values() and not _is_number(a)]


def _is_number(answer: str) -> bool:
    """Sums and means may be too long for `as_number`."""
    return as_number(answer[:15]) is not None and not any(map(str.isalpha, answer[15:]))


def _with_ids(questions: Sequence[Question], meanings: _Meanings) -> list[Question]:
    def ids(question: Question, answer: str) -> list[str]:
        names = [answer] if meanings(answer) else _LIST_MARK.split(answer)
        if not all(map(meanings, names)):
            return [answer]
        for name in names:
            if len(meant := meanings(name)) > 1:
                raise AskGraphError(
                    f"{question.mention()}: the answer {name!r} fits several things; "
                    f"give its id, such as {meant[0]!r} or {meant[1]!r}"
                )
        return [meanings(name)[0] for name in names]

    def settled(question: Question) -> Question:
        found = {answer: ids(question, answer) for answer in _names(question)}
        given = list(question.answers or ())
        answers = [id_ for answer in given for id_ in found.get(answer, [answer])]
        return question if answers == given else replace(question, answers=answers)

    return list(map(settled, questions))
