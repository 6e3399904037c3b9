"""Tables of head, relation and tail, with or without a header."""

from pathlib import Path

import polars as pl

from askgraph.errors import AskGraphError
from askgraph.graph.naming import name_rank
from askgraph.graph.terms import ENTITY, LITERAL, TAG
from askgraph.readers.delimited import SEPARATORS, header_name, sample_rows, split_rows
from askgraph.readers.files import line_error, read_text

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
    separator = max(SEPARATORS, key=lambda separator: _count_triples(text, separator))
    rows = split_rows(path, text, separator)
    if rows.is_empty():
        raise AskGraphError(f"{path}: the file holds no facts")
    body, columns, ignored = _find_columns(path, rows)
    cells = pl.col("cells")
    facts = body.select(
        "line",
        *(
            cells.list.get(columns[role], null_on_oob=True).fill_null("").alias(role)
            for role in ROLES
        ),
        filled=cells.list.slice(ignored).list.eval(pl.element() != "").list.sum(),
    )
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


def _count_triples(text: str, separator: str) -> tuple[int, int]:
    widths = [sum(map(bool, row)) for row in sample_rows(text, separator)]
    return widths.count(len(ROLES)), sum(width > 1 for width in widths)


def _role(cell: str) -> str | None:
    stems = (header_name(cell).removesuffix(ending) for ending in _HEADER_ENDINGS)
    return next((_ROLE_OF[stem] for stem in stems if stem in _ROLE_OF), None)


def _find_columns(path: Path, rows: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, int], int]:
    """The rows under any header, each role's column, and how many leading columns to ignore."""
    for position, (line, cells) in enumerate(rows.head(_TITLE_ROWS).iter_rows()):
        named = [column for column, cell in enumerate(cells) if cell]
        if len(named) < len(ROLES):
            continue
        columns = {role: column for column in named if (role := _role(cells[column]))}
        if len(columns) == len(ROLES) and len(named) > len(ROLES):
            extra = ", ".join(repr(cells[n]) for n in named if n not in columns.values())
            raise line_error(path, line, f"a triple table has three columns; remove {extra}")
        if len(columns) < len(ROLES):
            if len(named) > len(ROLES) or header_name(cells[named[1]]) not in _ONLY_IN_HEADERS:
                break
            columns = dict(zip(ROLES, named))
        return rows.slice(position + 1), columns, named[0]
    return rows, {role: column for column, role in enumerate(ROLES)}, 0


def _check(path: Path, facts: pl.DataFrame, separator: str) -> None:
    malformed = (pl.col("filled") != len(ROLES)) | pl.any_horizontal(pl.col(*ROLES) == "")
    for line, *_, filled in facts.filter(malformed).head(1).iter_rows():
        raise line_error(
            path,
            line,
            f"expected a head, a relation and a tail separated by {separator!r}, but found "
            + (f"{filled} value{'s' * (filled != 1)}" if filled != len(ROLES) else "an empty cell"),
        )
    for line, relation in (
        facts.filter(pl.col("relation").str.contains(r"^[-+]?[\d.,/-]+$").mean() > 0.5)[
            "line", "relation"
        ]
        .tail(1)
        .iter_rows()
    ):
        raise line_error(
            path,
            line,
            f"the relation column holds numbers such as {relation!r}, not names; if the columns "
            "are in another order, add a header that calls them head, relation and tail",
        )
