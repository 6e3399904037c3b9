"""Things and edges with properties, as facts. Tables and property graphs both end here."""

from collections.abc import Iterable, Iterator, Mapping
from unicodedata import normalize
from urllib.parse import quote

import polars as pl

from askgraph.graph.blank_nodes import digests
from askgraph.graph.facts import ROLES
from askgraph.graph.name_fields import CERTAIN_ROLES, Role, name_role
from askgraph.graph.options import is_listed
from askgraph.graph.schema import CLASS_RELATIONS, spell_out
from askgraph.graph.terms import BLANK, ENTITY
from askgraph.readers.cells import PLACEHOLDER, ValueReader, text_terms
from askgraph.readers.list_cells import bracket_mark, split_cells
from askgraph.readers.reading import Reading

TYPE = "type"
_CLASS = f"{ENTITY}urn:class:"
NOTHING_HELD = pl.DataFrame(schema={"row": pl.UInt32, "relation": pl.String, "tail": pl.String})


def class_term(name: str) -> str:
    """A class is named by the end of its id, and no table or property graph spells an id so."""
    return _CLASS + quote(normalize("NFKC", name), safe="")


def held(rows: pl.Series, relation: str | pl.Series, tails: str | pl.Series) -> pl.DataFrame:
    """What rows hold: the columns row, relation and tail. A head is given to each row later."""
    return rows.to_frame("row").with_columns(relation=pl.lit(relation), tail=pl.lit(tails))


def row_numbers(count: int) -> pl.Series:
    return pl.int_range(count, dtype=pl.UInt32, eager=True)


def held_classes(cells: pl.DataFrame) -> pl.DataFrame:
    """`cells` is as `split_cells` gives it."""
    cells = cells.filter(~pl.col("cell").str.contains(PLACEHOLDER) | (pl.col("cell") == "NA"))
    terms = {name: class_term(name) for name in cells["cell"].unique()}
    return held(cells["row"], TYPE, cells["cell"].replace(terms))


def held_values(
    columns: Iterable[pl.Series],
    reader: ValueReader,
    reading: Reading,
    marks: Mapping[str, str | None] | None = None,
) -> pl.DataFrame:
    """Each cell as a literal, or as a class under "type". `marks` has the columns of lists."""
    parts = [NOTHING_HELD]
    for column in columns:
        field, options = column.name, reading.options
        reading.fields.add(field)
        cells = split_cells(column, (marks or {}).get(field) or bracket_mark(column))
        if spell_out(field) in CLASS_RELATIONS or is_listed(options.types, field, reader.table):
            parts.append(held_classes(cells))
        elif name_role(field, options) in (*CERTAIN_ROLES, Role.TITLE):
            parts.append(held(cells["row"], field, text_terms(cells["cell"])))
        elif len(cells):
            parts.append(held(cells["row"], field, reader.terms(cells["cell"], field)))
    return pl.concat(parts)


def with_heads(holdings: pl.DataFrame, heads: pl.Series) -> pl.DataFrame:
    return holdings.with_columns(head=heads[holdings["row"]]).select(ROLES)


def row_digests(holdings: pl.DataFrame, count: int) -> pl.Series:
    """For each of `count` rows, a hash of what it holds."""
    content = pl.concat_str("relation", "tail", separator="\t").sort().str.join("\n")
    rows = holdings.group_by("row").agg(content=content)
    return digests(pl.repeat("", count, eager=True).scatter(rows["row"], rows["content"]))


def blank_heads(holdings: pl.DataFrame, count: int) -> pl.Series:
    return f"{BLANK}_:" + number_twins(row_digests(holdings, count), "-{}")


def number_twins(ids: pl.Series, pattern: str) -> pl.Series:
    """The second and later of equal ids get their number after them, written by `pattern`."""
    copy = pl.int_range(1, pl.len() + 1).over("id")
    numbered = pl.when(copy > 1).then(pl.col("id") + pl.format(pattern, copy)).otherwise("id")
    return ids.to_frame("id").select(numbered).to_series()


def share_repeats(
    holdings: pl.DataFrame, heads: pl.Series, repeats: pl.Series, reading: Reading
) -> None:
    """These rows have no node to tell them apart, so each goes by a digest of what it states."""
    if len(rows := repeats.arg_true()):
        shared = holdings.filter(pl.col("row").is_in(rows.implode()))
        stated = pl.concat([shared, held(rows, "", heads[rows])])
        reading.share(shared, heads, "#" + row_digests(stated, len(heads)))


def edge_facts(
    edges: pl.DataFrame, holdings: pl.DataFrame, reading: Reading, *, is_directed: bool = True
) -> Iterator[pl.DataFrame]:
    """Each edge as a fact; one that holds properties is also an unnamed node between its ends."""
    ways = [edges.select(ROLES)]
    if not is_directed:
        ways.append(edges.select(head="tail", relation="relation", tail="head"))
    yield from ways
    if not len(holdings):
        return
    rows = holdings["row"].unique()
    heads, relations, tails = edges[rows].select(ROLES)
    ends = held(rows, relations + " from", heads), held(rows, relations + " to", tails)
    holdings = pl.concat([holdings, *ends])
    nodes = blank_heads(holdings, len(edges))
    yield with_heads(holdings, nodes)

    has_node = row_numbers(len(edges)).is_in(rows.implode())
    repeats = pl.concat(ways).is_duplicated()[: len(edges)] | reading.is_update
    for heads, relations, tails in ways:
        direct = held(row_numbers(len(edges)), relations, tails)
        reading.share(direct.filter(repeats & has_node), heads, nodes)
        share_repeats(direct, heads, repeats & ~has_node, reading)
