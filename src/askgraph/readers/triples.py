"""Tables of head, relation and tail, with or without a header."""

import logging
from pathlib import Path

import polars as pl

from askgraph.errors import AskGraphError
from askgraph.graph.naming import name_rank
from askgraph.graph.terms import ENTITY, LITERAL, TAG
from askgraph.readers.delimited import SEPARATORS, header_name, sample_rows, split_rows
from askgraph.readers.files import line_error, read_text

log = logging.getLogger("askgraph")
ROLES = ("head", "relation", "tail")
_HEADERS = {
    "head": "head subject subj source src from start entity entity1 node1 s h",
    "relation": "relation relationship predicate pred property attribute rel edge link type label p r",  # noqa: E501
    "tail": "tail object obj target dst destination to end value entity2 node2 o t",
}
_ROLE_OF = {name: role for role, names in _HEADERS.items() for name in names.split()}
_HEADER_ENDINGS = ("", "id", "name", "type", "label", "entity", "node")
_ONLY_IN_HEADERS = ("relation", "relationship", "predicate")
_TITLE_ROWS = 10


def read_triples(path: Path) -> pl.DataFrame:
    text = read_text(path)
    separator = max(SEPARATORS, key=lambda separator: _separator_fit(text, separator))
    rows = split_rows(path, text, separator)
    if rows.is_empty():
        raise AskGraphError(f"{path}: the file holds no facts")
    body, columns, header = _find_columns(path, rows)
    cells = pl.col("cells")
    values = (cells.list.get(columns[role], null_on_oob=True).fill_null("") for role in ROLES)
    filled = cells.list.eval(pl.element() != "").list.sum()
    overflows = filled > len(ROLES)
    if ignored := [name for n, name in enumerate(header) if n not in columns.values()]:
        overflows = cells.list.len() > len(header)
        if any(ignored):
            log.warning("%s: only triples are read; ignoring the columns %r", path, ignored)
    facts = body.select("line", **dict(zip(ROLES, values)), filled=filled, overflows=overflows)
    is_comment = pl.col("head").str.starts_with("#") & (pl.col("filled") == 1)
    facts = facts.filter(~is_comment)
    _check(path, facts, separator)
    return as_terms(facts)


def as_terms(facts: pl.DataFrame) -> pl.DataFrame:
    """Ids as terms. In a table, only a name is a literal."""
    naming = [name for name in facts["relation"].unique() if name_rank(name) is not None]
    is_name = pl.col("relation").is_in(naming)
    return facts.select(
        head=ENTITY + pl.col("head"),
        relation="relation",
        tail=pl.when(is_name)
        .then(LITERAL + pl.col("tail") + TAG)
        .otherwise(ENTITY + pl.col("tail")),
    )


def _separator_fit(text: str, separator: str) -> tuple[bool, bool, int]:
    rows = sample_rows(text, separator)
    has_header = any(set(map(_role, row)) >= set(ROLES) for row in rows[:_TITLE_ROWS])
    widths = [sum(map(bool, row)) for row in rows]
    return (
        has_header,
        2 * widths.count(len(ROLES)) >= len(widths),
        sum(width > 1 for width in widths),
    )


def _role(cell: str) -> str | None:
    stems = (header_name(cell).removesuffix(ending) for ending in _HEADER_ENDINGS)
    return next((_ROLE_OF[stem] for stem in stems if stem in _ROLE_OF), None)


def _find_columns(path: Path, rows: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, int], list[str]]:
    """The rows under any header, each role's column, and the header."""
    for position, (line, cells) in enumerate(rows.head(_TITLE_ROWS).iter_rows()):
        named = [column for column, cell in enumerate(cells) if cell]
        if len(named) < len(ROLES):
            continue
        roles = [(role, column) for column in named if (role := _role(cells[column]))]
        columns = dict(roles)
        if len(roles) > len(columns) == len(ROLES):
            names = ", ".join(repr(cells[column]) for _, column in roles)
            raise line_error(
                path, line, f"{names} could each be a head, relation or tail; keep three"
            )
        if len(columns) < len(ROLES):
            if len(named) > len(ROLES) or header_name(cells[named[1]]) not in _ONLY_IN_HEADERS:
                break
            columns = dict(zip(ROLES, named))
        return rows.slice(position + 1), columns, cells
    return rows, {role: column for column, role in enumerate(ROLES)}, []


def _check(path: Path, facts: pl.DataFrame, separator: str) -> None:
    malformed = facts.filter(pl.col("overflows") | pl.any_horizontal(pl.col(*ROLES) == ""))
    if len(malformed):
        line, filled, overflows = malformed["line", "filled", "overflows"].row(0)
        found = f"{filled} value{'s' * (filled != 1)}"
        raise line_error(
            path,
            line,
            f"expected a head, a relation and a tail separated by {separator!r}, but found "
            + (found if overflows or filled < len(ROLES) else "an empty cell"),
        )
    numeric = facts.filter(pl.col("relation").str.contains(r"^[-+]?[\d.,/-]+$"))
    if 2 * len(numeric) > len(facts):
        line, relation = numeric["line", "relation"].row(0)
        raise line_error(
            path,
            line,
            f"the relation column holds numbers such as {relation!r}, not names; if the columns "
            "are in another order, add a header that calls them head, relation and tail",
        )
