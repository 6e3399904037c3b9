"""Results as text for a terminal."""

from collections.abc import Sequence

from typer import style

from askgraph.escaping import printable
from askgraph.question import Fact
from askgraph.results.paths import walk_order
from askgraph.results.result import Answer, Result

_ANSWERS_SHOWN = 20
_VERDICT_COLOURS = {"supported": "green", "unsupported": "red", "not_in_graph": "yellow"}


def describe_result(result: Result, with_sparql: bool, with_readings: bool = False) -> str:
    lines = _describe_checked(result) if result.checked else _describe_answers(result)
    if result.ambiguous or with_readings:
        lines += _describe_readings(result)
    if with_sparql and result.sparql:
        lines += ["", *map(printable, result.sparql.split("\n"))]
    return "\n".join(lines)


def _describe_readings(result: Result) -> list[str]:
    lines = [
        "",
        "A name fits more than one thing. " * result.ambiguous + "Choose with --reading N:",
    ]
    for number, reading in enumerate(result.readings, 1):
        topics = f"  ({', '.join(reading.topics)})" if result.ambiguous else ""
        score = style(f"{reading.score:.2f}", dim=True)
        lines.append(f"  {number}. {printable(reading.text + topics)}  {score}")
    return lines if result.readings else []


def _describe_checked(result: Result) -> list[str]:
    lines = []
    for entry in result.checked:
        verdict = style(entry.verdict.replace("_", " "), fg=_VERDICT_COLOURS[entry.verdict])
        heading = f"{style(printable(entry.candidate), bold=True)}  {verdict}"
        if entry.id is None or entry.label is None:
            lines.append(heading)
            continue
        meaning = "" if entry.label == entry.candidate else f"  as {printable(entry.label)}"
        lines.append(f"{heading}  {style(f'{entry.score:.2f}', dim=True)}{meaning}")
        paths = _describe_paths(entry.paths, entry.id, result)
        is_supported = entry.verdict == "supported"
        lines += paths if is_supported else [f"  only related:{path[1:]}" for path in paths[:1]]
    if result.reason:
        lines.append(f"No answer: {printable(result.reason)}.")
    return lines


def _describe_answers(result: Result) -> list[str]:
    lines = []
    for answer in result.answers[:_ANSWERS_SHOWN]:
        lines += _describe_answer(answer, result)
    if result.answer_count > _ANSWERS_SHOWN:
        is_cut = result.answer_count > len(result.answers)
        listed = f"the first {len(result.answers):,}" if is_cut else "them"
        lines.append(f"… and {result.answer_count - _ANSWERS_SHOWN:,} more; --json lists {listed}")
    if not result.answers:
        lines.append(f"No answer: {printable(result.reason or '')}.")
        for nearest in result.candidates[:1]:
            heading, *paths = _describe_answer(nearest, result)
            lines += [f"Nearest, not accepted: {heading}", *paths[:1]]
    return lines


def _describe_answer(answer: Answer, result: Result) -> list[str]:
    lines = [
        f"{style(printable(answer.label), bold=True)}  {style(f'{answer.score:.2f}', dim=True)}"
    ]
    if answer.inferred:
        lines[0] += style("  inferred, not stored; it rests on:", fg="yellow")
    return lines + _describe_paths(answer.paths, answer.id, result)


def _describe_paths(paths: Sequence[Sequence[Fact]], end: str, result: Result) -> list[str]:
    def label(identifier: str) -> str:
        return printable(result.labels[identifier])

    lines = []
    for path in paths:
        start, steps = walk_order(path, end)
        line = label(start)
        for relation, is_forward, node in steps:
            arrow = f"─{label(relation)}→" if is_forward else f"←{label(relation)}─"
            line += f" {style(arrow, fg='cyan')} {label(node)}"
        lines.append(f"  {line}")
    return lines
