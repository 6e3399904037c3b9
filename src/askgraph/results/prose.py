"""A result as plain text, for a language model or a table."""

from collections.abc import Iterable, Mapping

from askgraph.escaping import printable
from askgraph.question import Fact
from askgraph.results.result import Answer, Checked, Result

ANSWERS_TOLD = 20
_FACTS_TOLD = 12


def tell_facts(paths: Iterable[Iterable[Fact]], labels: Mapping[str, str]) -> list[str]:
    """Each distinct fact, in its stored direction.

    >>> tell_facts([[("t", "by", "h")]], {"t": "Titan", "by": "found by", "h": "Huygens"})
    ['Titan → found by → Huygens']
    """
    facts = dict.fromkeys(fact for path in paths for fact in path)
    return [printable(" → ".join(labels[part] for part in fact)) for fact in facts]


def tell_answer(answer: Answer, result: Result) -> str:
    doubt = "; inferred, not stored in the graph" if answer.inferred else ""
    heading = f"Answer: {answer.label} (confidence {answer.score:.2f}{doubt})"
    return _with_facts(heading, answer, result)


def tell_result(result: Result, reading: int | None = None) -> str:
    """`reading` is the one that the caller chose, if any."""
    if result.checked:
        parts = [_tell_verdict(entry, result) for entry in result.checked]
    else:
        parts = [tell_answer(answer, result) for answer in result.answers[:ANSWERS_TOLD]]
        if result.answer_count > len(parts):
            parts.append(f"These are the first {len(parts)} of {result.answer_count:,} answers.")
    if result.reason:
        parts.append(printable(f"No answer: {result.reason}."))
    elif result.readings:
        parts.append(printable(f"Read as: {result.readings[(reading or 1) - 1].text}"))
    if reading:
        parts.append("You chose this reading, so the confidence is not the model's own.")
    if result.ambiguous:
        parts.append("A name in the question fits more than one thing; check which was taken.")
    return "\n\n".join(parts)


def _tell_verdict(entry: Checked, result: Result) -> str:
    is_related = entry.verdict == "unsupported" and entry.paths
    note = "; these facts only relate it to the question" if is_related else ""
    return _with_facts(f"{entry.candidate}: {entry.verdict.replace('_', ' ')}{note}", entry, result)


def _with_facts(heading: str, entry: Answer | Checked, result: Result) -> str:
    facts = tell_facts(entry.paths, result.labels)
    if len(facts) > _FACTS_TOLD:
        facts[_FACTS_TOLD:] = [f"and {len(facts) - _FACTS_TOLD:,} more facts"]
    return "\n- ".join([printable(heading), *facts])
