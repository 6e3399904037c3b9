"""Wikidata's JSON: a dump with an entity a line, one entity, or a reply of its API."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl
from xxhash import xxh3_64_hexdigest

from askgraph.errors import AskGraphError
from askgraph.graph.facts import ROLES
from askgraph.graph.terms import BLANK, ENTITY, XSD, literal

_FACTS_AT_ONCE = 200_000
_ID_LETTERS = {"item": "Q", "property": "P", "lexeme": "L"}
_MONTH, _DAY = 10, 11
_Fact = tuple[str, str, str]


def is_entity(data: Any) -> bool:
    return (
        isinstance(data, dict)
        and data.get("type") in ("item", "property")
        and ("claims" in data or "labels" in data)
        and re.fullmatch(r"[QP][0-9]+", str(data.get("id"))) is not None
    )


def read_wikidata(path: Path, entities: Iterable[Any], language: str) -> Iterator[pl.DataFrame]:
    facts = (fact for entity in entities for fact in _facts(entity, language))
    try:
        while batch := list(islice(facts, _FACTS_AT_ONCE)):
            yield pl.DataFrame(batch, dict.fromkeys(ROLES, pl.String), orient="row")
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        cause = f"a field of a Wikidata entity is missing or of the wrong type ({error!r})"
        raise AskGraphError(f"{path}: {cause}") from None


def _facts(entity: dict[str, Any], language: str) -> Iterator[_Fact]:
    head = ENTITY + entity["id"]
    # An empty object is sometimes written as an empty list.
    labels, aliases, descriptions, claims = (
        entity.get(part) or {} for part in ("labels", "aliases", "descriptions", "claims")
    )
    for tag, label in labels.items():
        yield head, "label", literal(label["value"], f"@{tag}")
    for tag, listed in aliases.items():
        yield from ((head, "alias", literal(alias["value"], f"@{tag}")) for alias in listed)
    for tag in [tag for tag in (language, "en") if tag in descriptions][:1]:
        yield head, "description", literal(descriptions[tag]["value"], f"@{tag}")
    for relation, statements in claims.items():
        best = "preferred" if any(s.get("rank") == "preferred" for s in statements) else "normal"
        for statement in statements:
            tail, rank = _value(statement["mainsnak"]), statement.get("rank", "normal")
            if tail and rank == best:
                yield head, relation, tail
            if tail and rank != "deprecated":
                yield from _qualified(statement, (head, relation, tail), is_stated=rank == best)


def _qualified(statement: dict[str, Any], fact: _Fact, *, is_stated: bool) -> Iterator[_Fact]:
    """A statement with qualifiers, or one that another outranks, is an unnamed node."""
    snaks = (statement.get("qualifiers") or {}).items()
    held = sorted((name, value) for name, listed in snaks for value in map(_value, listed) if value)
    if held or not is_stated:
        head, relation, tail = fact
        held += [(f"{relation} from", head), (f"{relation} to", tail)]
        node = f"{BLANK}_:{xxh3_64_hexdigest(ascii(held).encode())}"
        yield from ((node, name, value) for name, value in held)


def _value(snak: dict[str, Any]) -> str | None:
    """None for "no value" and "unknown value"."""
    if "datavalue" not in snak:
        return None
    value = snak["datavalue"]["value"]
    match snak["datavalue"]["type"]:
        case "wikibase-entityid":
            return ENTITY + (
                value.get("id") or f"{_ID_LETTERS[value['entity-type']]}{value['numeric-id']}"
            )
        case "monolingualtext":
            return literal(value["text"], f"@{value['language']}")
        case "quantity":
            return literal(value["amount"].removeprefix("+"), f"{XSD}decimal")
        case "globecoordinate":
            return literal(f"{value['latitude']}, {value['longitude']}")
        case "time":
            year, month, day = value["time"][1:].partition("T")[0].split("-")
            year = value["time"][0].strip("+") + year.lstrip("0").zfill(4)
            if value["precision"] >= _DAY:
                return literal(f"{year}-{month}-{day}", f"{XSD}date")
            if value["precision"] == _MONTH:
                return literal(f"{year}-{month}", f"{XSD}gYearMonth")
            return literal(year, f"{XSD}gYear")
    return literal(str(value))
