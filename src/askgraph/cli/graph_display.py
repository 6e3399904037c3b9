"""What a graph holds, as text for a terminal."""

from collections.abc import Sequence
from typing import Any

from askgraph.cli.tables import table
from askgraph.escaping import printable

_RELATIONS_SHOWN = 50
_FILES_SHOWN = 30
_TYPES_SHOWN = 20
_EXAMPLE_WIDTH = 28


def describe_counts(counts: dict[str, int]) -> str:
    return "{facts:,} facts ({entities:,} entities, {relations:,} relations)".format(**counts)


def describe_reading(details: dict[str, Any]) -> list[str]:
    """How each source was read, and what was left out."""
    read = [f"Read {note['source']} as {note['as']}" for note in details["read"]]
    skipped = [f"Skipped {note['source']}: {note['reason']}" for note in details["skipped"]]
    return [printable(line) for lines in (read, skipped) for line in _first(lines, _FILES_SHOWN)]


def _first(items: list[str], count: int) -> list[str]:
    more = f"… and {len(items) - count:,} more; `askgraph info --json` lists them"
    return items if len(items) <= count else [*items[:count], more]


def describe_graph(details: dict[str, Any]) -> str:
    def end(fields: dict[str, Sequence[str]]) -> str:
        if not fields["samples"]:
            return ", ".join(fields["classes"]) or "(unnamed)"
        sample = fields["samples"][0][:_EXAMPLE_WIDTH]
        if fields["kind"] in ("thing", "unnamed"):
            return ", ".join(fields["classes"]) or f"e.g. {sample}"
        return f"{fields['kind']}, e.g. {sample}"

    counts, relations = details["counts"], details["relations"]
    rows = [
        (
            r["name"],
            end(r["head"]),
            "(names)" if r["gives_names"] else "(schema)" if r["is_schema"] else end(r["tail"]),
            f"{r['facts']:,}",
        )
        for r in relations[:_RELATIONS_SHOWN]
    ]
    names = {relation["id"]: relation["name"] for relation in relations}
    fields = [f"{names[field]} ({role})" for field, role in details["name_fields"].items()]
    types = [f"{name} ({size:,})" for name, size in details["types"]]
    found = {"Name fields": _first(fields, _TYPES_SHOWN), "Types": _first(types, _TYPES_SHOWN)}
    lines = [
        f"{describe_counts(counts)} from {printable(', '.join(details['sources']))}",
        *describe_reading(details),
        f"{counts['labelled']:,} entities have a label; the others are named by their id.",
        *(printable(f"{title}: {', '.join(items)}") for title, items in found.items() if items),
        "",
        table([("relation", "from", "to", "facts"), *rows], text_columns=3),
    ]
    if len(relations) > _RELATIONS_SHOWN:
        lines.append(f"… and {len(relations) - _RELATIONS_SHOWN:,} more; --json lists them")
    if details["examples"]:
        lines += ["", "You can ask:", *(f"  {printable(text)}" for text in details["examples"])]
    return "\n".join(lines)
