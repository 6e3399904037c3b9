"""What a graph holds, as text for a terminal."""

from collections.abc import Sequence
from typing import Any

from askgraph.cli.display import printable, table

_RELATIONS_SHOWN = 50
_EXAMPLE_WIDTH = 28


def describe_counts(counts: dict[str, int]) -> str:
    return "{facts:,} facts ({entities:,} entities, {relations:,} relations)".format(**counts)


def describe_graph(details: dict[str, Any]) -> str:
    def end(fields: dict[str, Sequence[str]]) -> str:
        sample = next(iter(fields["samples"]), "unnamed")[:_EXAMPLE_WIDTH]
        return ", ".join(fields["classes"]) or f"e.g. {sample}"

    counts, relations = details["counts"], details["relations"]
    rows = [
        (
            r["name"],
            end(r["head"]),
            "(names)" if r["gives_names"] else end(r["tail"]),
            f"{r['facts']:,}",
        )
        for r in relations[:_RELATIONS_SHOWN]
    ]
    lines = [
        f"{describe_counts(counts)} from {printable(', '.join(details['sources']))}",
        f"{counts['labelled']:,} entities have a label; the others are named by their id.",
        "",
        table([("relation", "from", "to", "facts"), *rows], text_columns=3),
    ]
    if len(relations) > _RELATIONS_SHOWN:
        lines.append(f"… and {len(relations) - _RELATIONS_SHOWN:,} more; --json lists them")
    return "\n".join(lines)
