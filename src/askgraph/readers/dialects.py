"""The field's own question formats, as rows in ours."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from askgraph.graph.schema import spell_out
from askgraph.readers.files import read_text

_Row = dict[str, Any]
_PLACEHOLDER, _TOPIC = "<e>", "X"


def standardise(row: _Row, path: Path) -> _Row:
    try:
        if "Parses" in row:
            return _webqsp(row)
        if "subgraph" in row:
            return _with_subgraph(row, path.parent)
        if "q_entity" in row:
            answers = row.get("a_entity", row.get("answers"))
            return row | {"topics": row["q_entity"], "answers": answers, "facts": row["graph"]}
        if "gold" in row and "candidates" in row:
            return _with_chains(row)
    except (KeyError, IndexError, TypeError, AttributeError) as error:
        raise ValueError(f"a field is missing or of the wrong type ({error!r})") from None
    return row


def _webqsp(row: _Row) -> _Row:
    parses = row["Parses"]
    answers = [answer["AnswerArgument"] for parse in parses for answer in parse["Answers"]]
    topics = [parse["TopicEntityMid"] for parse in parses if parse["TopicEntityMid"]]
    return {
        "id": row["QuestionId"],
        "question": row["RawQuestion"],
        "topics": topics[:1],
        "answers": list(dict.fromkeys(answers)),
    }


def _with_subgraph(row: _Row, folder: Path) -> _Row:
    """GraftNet wraps each id in an object; NSM writes it bare, or as a line of a list beside it.

    Only answers have names in NSM's files, so using those names would give the answers away.
    """

    def identifier(item: Any, listing: str = "entities.txt") -> Any:
        if isinstance(item, dict):
            named = item.get("kb_id", item.get("rel_id"))
            item = item["text"] if isinstance(named, int) and item.get("text") else named
        if isinstance(item, int):
            return _read_listing(folder / listing)[item]
        return item[4:-1] if item.startswith("<fb:") else item

    facts = [
        [identifier(head), identifier(relation, "relations.txt"), identifier(tail)]
        for head, relation, tail in row["subgraph"]["tuples"]
    ]
    answers = list(map(identifier, row["answers"])) if "answers" in row else None
    return row | {
        "topics": list(map(identifier, row["entities"])),
        "answers": answers,
        "facts": facts,
    }


@lru_cache(maxsize=2)
def _read_listing(path: Path) -> list[str]:
    return read_text(path).split("\n")


def _with_chains(row: _Row) -> _Row:
    """Relation detection: each chain that the caller offers is one hop to an answer of its own."""
    facts = []
    for chain in map("..".join, row["candidates"]):
        words = " ".join(dict.fromkeys(spell_out(chain).split()))
        facts += [[_TOPIC, chain, chain], [chain, "label", words]]
    return {
        "id": row.get("id"),
        "question": row["question"].replace(_PLACEHOLDER, _TOPIC),
        "topics": [_TOPIC],
        "answers": list(map("..".join, row["gold"])),
        "facts": facts,
    }
