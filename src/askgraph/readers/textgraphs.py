"""The table of the TextGraphs-17 shared task: a row for each candidate, with its own subgraph.

Only the columns named here are read, so the `groundTruth` ones cannot reach a model.
"""

import ast
import json
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from askgraph.question import Question, Row, Subgraph
from askgraph.readers.files import line_error

MAX_NODES = 200
MAX_GRAPH_CHARACTERS = 100_000
_TRUTH = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}
_UNKNOWN = ("", "none", "nan", "null")
_TOPIC, _CANDIDATE = "QUESTIONS_ENTITY", "ANSWER_CANDIDATE_ENTITY"


def is_textgraphs(columns: Sequence[str]) -> bool:
    return "graph" in columns and not {"answerentity", "answerentityid"}.isdisjoint(columns)


def read_textgraphs(
    path: Path, rows: Iterable[tuple[int, Mapping[str, str], str | None]]
) -> list[Question]:
    """`rows` are each one's line, cells by column, and fault. A question's may stand apart.

    A malformed row becomes a question of its own, with an `error`.
    """
    groups: dict[tuple[str, str] | int, list[Row]] = {}
    errors: dict[int, str] = {}
    for position, (line, cells, fault) in enumerate(rows):
        identifier = cells.get("sampleid") or str(position)
        try:
            if fault or not cells["question"]:
                raise ValueError(fault or 'there is no "question" text')
            row = Row(position, identifier, _subgraph(cells), _label(cells.get("correct", "")))
            groups.setdefault((cells["question"], cells.get("questionentityid", "")), []).append(
                row
            )
        except ValueError as error:
            groups[position] = [Row(position, identifier)]
            errors[position] = str(line_error(path, line, str(error)))
    return [
        Question("", str(number), error=errors[key], rows=tuple(group))
        if isinstance(key, int)
        else question_of_rows(key[0], str(number), group)
        for number, (key, group) in enumerate(groups.items(), 1)
    ]


def question_of_rows(text: str, identifier: str, rows: Sequence[Row]) -> Question:
    """Its own graph is the union of the subgraphs, for the rankers that search one."""
    subgraphs = [row.subgraph for row in rows if row.subgraph]
    facts = {fact for subgraph in subgraphs for fact in subgraph.facts}
    joined = {part for fact in facts for part in fact}
    names = {
        (node, "label", label)
        for subgraph in subgraphs
        for node, label in subgraph.labels.items()
        if node in joined and node != label
    }
    right = [row.subgraph.candidate for row in rows if row.subgraph and row.correct]
    return Question(
        text,
        identifier,
        answers=right if any(row.correct is not None for row in rows) else None,
        topics=sorted({topic for subgraph in subgraphs for topic in subgraph.topics} & joined),
        facts=tuple(sorted(facts | names)),
        candidates=[subgraph.candidate for subgraph in subgraphs],
        rows=tuple(rows),
    )


def _label(cell: str) -> bool | None:
    if cell.lower() not in (*_TRUTH, *_UNKNOWN):
        raise ValueError(f'"correct" must be True, False or empty, not {cell[:60]!r}')
    return _TRUTH.get(cell.lower())


def _subgraph(cells: Mapping[str, str]) -> Subgraph:
    graph, labels, ids, facts = _parse(cells["graph"]), {}, {}, []
    typed: dict[str, list[str]] = {_TOPIC: [], _CANDIDATE: []}
    try:
        if len(graph["nodes"]) > MAX_NODES:
            raise ValueError(f"the graph has {len(graph['nodes'])} nodes; the limit is {MAX_NODES}")
        for node in graph["nodes"]:
            ids[node["id"]] = identifier = _text(node.get("name_") or node["id"])
            labels[identifier] = _text(node.get("label") or "")
            typed.get(node.get("type"), []).append(identifier)
        for link in graph.get("links") or graph.get("edges") or ():
            if unknown := [link[end] for end in ("source", "target") if link[end] not in ids]:
                raise ValueError(f"a link ends at {repr(unknown[0])[:60]}, which is no node's id")
            relation = _text(link.get("name_") or link["label"])
            labels[relation] = _text(link.get("label") or "")
            facts.append((ids[link["source"]], relation, ids[link["target"]]))
    except KeyError as error:
        raise ValueError(f"the graph, a node or a link lacks {error}") from None
    except (TypeError, AttributeError):
        raise ValueError('"graph" must hold "nodes" and "links", each a list of objects') from None

    name = cells.get("answerentity", "")
    candidate = cells.get("answerentityid") or next(iter(typed[_CANDIDATE]), name)
    if not candidate:
        raise ValueError("the row names no candidate")
    if typed[_CANDIDATE] and candidate not in labels:  # the graph numbers its nodes in its own way
        candidate = typed[_CANDIDATE][0]
    labels[candidate] = name or labels.get(candidate, "")
    listed = (topic.strip() for topic in cells.get("questionentityid", "").split(","))
    topics = [*typed[_TOPIC], *(topic for topic in listed if topic in labels)]
    return Subgraph.of_paths(candidate, topics, [facts], labels)


def _text(value: object) -> str:
    """Encoding refuses the lone surrogates that escapes can spell."""
    return str(value).encode().decode()


def _parse(cell: str) -> Any:
    if len(cell) > MAX_GRAPH_CHARACTERS:
        raise ValueError(
            f'"graph" has {len(cell):,} characters; the limit is {MAX_GRAPH_CHARACTERS:,}'
        )
    for parse in (json.loads, ast.literal_eval):
        try:
            with warnings.catch_warnings(action="ignore"):
                return parse(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    raise ValueError(f'"graph" is neither JSON nor a Python literal: {cell[:40]!r}')
