"""Tables of head, relation and tail. Further columns are the properties of each edge."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import chain

import numpy as np
import polars as pl

from askgraph.graph.arrays import distinct, spaced
from askgraph.graph.backend import Ints
from askgraph.graph.blank_nodes import digests
from askgraph.graph.facts import ROLES, FactTable
from askgraph.graph.name_fields import CERTAIN_ROLES, name_role
from askgraph.graph.options import is_listed
from askgraph.graph.schema import CLASS_RELATIONS, describe_relation
from askgraph.graph.terms import ENTITY, LITERAL, TAG
from askgraph.graph.values import MEASURE, YEAR
from askgraph.readers.cells import ValueReader, may_be_values, text_terms
from askgraph.readers.delimited import CELL_END, column_name, header_name
from askgraph.readers.files import line_error
from askgraph.readers.layouts import TripleColumns, about_ends
from askgraph.readers.margins import is_row_numbers
from askgraph.readers.properties import edge_facts, held_values, with_heads
from askgraph.readers.reading import Reading
from askgraph.readers.sheets import Sheet

_SAMPLE = 200
_NUMERIC = r"^[-+]?[\d.,/-]+$"


def _as_untyped(facts: pl.DataFrame, where: str, separator: str, reading: Reading) -> pl.DataFrame:
    """A name is a literal. Any other tail is an entity until `settle_tails` has seen them all."""
    relations = facts["relation"].unique().to_list()
    reading.untyped = dict.fromkeys(relations, (where, separator)) | reading.untyped
    naming = [r for r in relations if name_role(r, reading.options) in CERTAIN_ROLES]
    is_name = pl.col("relation").is_in(naming)
    kind = pl.when(is_name).then(pl.lit(LITERAL)).otherwise(pl.lit(ENTITY))
    tail = pl.concat_str(kind, "tail", pl.when(is_name).then(pl.lit(TAG)).otherwise(pl.lit("")))
    return facts.select(head=ENTITY + pl.col("head"), relation="relation", tail=tail)


def as_terms(facts: pl.DataFrame) -> FactTable:
    """A frame of ids, read as a table of triples is."""
    table = FactTable.encode([_as_untyped(facts, "the facts", "", reading := Reading())])
    settle_tails(table, reading)
    return table


def read_triples(sheet: Sheet, columns: TripleColumns, reading: Reading) -> Iterator[pl.DataFrame]:
    reading.note(sheet.where, "triples")
    width = max(len(columns.header), len(ROLES))
    roles = {str(position): role for role, position in columns.positions.items()}
    about = about_ends(columns)
    taken = {*columns.positions.values(), *chain(*about.values())}
    extra = {str(n): name for n, name in enumerate(columns.header) if n not in taken}
    # A serial number alone adds nothing to an edge.
    if list(map(header_name, extra.values())) == ["id"]:
        extra = {}
    batches = (_checked(sheet, rows.rename(roles)) for rows in sheet.batches(width, columns.after))
    # A property's values can only be judged all together.
    for rows in [pl.concat(batches)] if extra or about else batches:
        edges = _as_untyped(rows, sheet.where, sheet.separator, reading)
        properties = [
            rows[position].rename(column_name(name) or f"column {int(position) + 1}")
            for position, name in extra.items()
            if not is_row_numbers(name, int(position), rows[position])
        ]
        reader = ValueReader(sheet.where, properties.copy, reading, sheet.separator)
        yield from edge_facts(edges, held_values(properties, reader, reading), reading)
        if about:
            yield from _end_facts(rows, about, reader, reading)


def _end_facts(
    rows: pl.DataFrame, about: Mapping[str, tuple[int, int]], reader: ValueReader, reading: Reading
) -> Iterator[pl.DataFrame]:
    """Many rows may state each of them, so it stays until the last of those is removed."""
    cells = pl.concat_str(pl.exclude("line"), separator="\t", ignore_nulls=True)
    row_ids = "#" + digests(rows.select(cells).to_series())
    # With a class of its own, a number would become a thing, and could not be compared.
    is_value = may_be_values(rows["tail"]) & ~may_be_values(rows["head"])
    for side, role in enumerate(("head", "tail")):
        columns = [rows[str(pair[side])].rename(name) for name, pair in about.items()]
        holdings = held_values(columns, reader, reading)
        if role == "tail":
            holdings = holdings.filter(~is_value[holdings["row"]])
        reading.share(holdings, things := ENTITY + rows[role], row_ids)
        yield with_heads(holdings, things).unique()


def _checked(sheet: Sheet, rows: pl.DataFrame) -> pl.DataFrame:
    is_broken = pl.any_horizontal(pl.col(ROLES).is_null()) | pl.col("rest").is_not_null()
    if len(broken := rows.filter(is_broken)):
        is_comment = pl.col("head").str.starts_with("#").fill_null(False) & pl.col("tail").is_null()
        for line, *cells in broken.filter(~is_comment).head(1).rows():
            filled = sum(bool(value) for cell in cells for value in (cell or "").split(CELL_END))
            is_gap = filled >= len(ROLES) and not cells[-1]
            found = "an empty cell" if is_gap else f"{filled} value{'s' * (filled != 1)}"
            apart = f" separated by {sheet.separator!r}" if sheet.separator else ""
            cause = f"expected a head, a relation and a tail{apart}, but found {found}"
            raise line_error(sheet.where, line, cause)
        rows = rows.filter(~is_broken)
    sample = rows.head(_SAMPLE)
    numeric = sample.filter(pl.col("relation").str.contains(_NUMERIC))
    if 2 * len(numeric) > len(sample):
        line, relation = numeric["line", "relation"].row(0)
        raise line_error(
            sheet.where,
            line,
            f"the relation column holds numbers such as {relation!r}, not names; add a header "
            "that calls the columns head, relation and tail, or that names each column of a table",
        )
    return rows


def settle_tails(table: FactTable, reading: Reading) -> None:
    """Turn the bare tails that are text, numbers or dates into literals."""
    terms, is_head, options = table.terms, table.head_mask(), reading.options

    def bare_tails(relation: str) -> tuple[Ints, pl.Series]:
        tails = distinct(table.pairs[relation][1])
        found = terms[tails]
        is_bare = found.str.starts_with(ENTITY)
        return tails[is_bare.to_numpy()], found.filter(is_bare).str.slice(1).rename(
            column_name(relation)
        )

    untyped = [r for r in sorted(reading.untyped) if name_role(r, options) not in CERTAIN_ROLES]
    samples = [spaced(table.pairs[relation][1], _SAMPLE) for relation in untyped]
    sampled = terms[np.concatenate([np.empty(0, np.int32), *samples])].str.strip_prefix(ENTITY)
    owners = np.arange(len(samples)).repeat(list(map(len, samples)))
    numeric = {untyped[owner] for owner in set(owners[may_be_values(sampled).to_numpy()].tolist())}

    @cache
    def reader(where: str, separator: str) -> ValueReader:
        return ValueReader(where, lambda: (bare_tails(r)[1] for r in numeric), reading, separator)

    settled = []
    for relation in untyped:
        name, kind = describe_relation(relation)[0], _told_kind(relation, reading)
        may_be_name = name_role(relation, options) is not None
        if kind in ("thing", "unnamed") or not (kind or may_be_name or relation in numeric):
            continue
        tails, cells = bare_tails(relation)
        are_things = not kind and 2 * np.count_nonzero(is_head[tails]) >= len(tails)
        heads = terms[spaced(table.pairs[relation][0], _SAMPLE)]
        is_value = kind or MEASURE.search(name) or YEAR.search(name)
        literals = None
        if kind != "text" and (is_value or not (are_things or _are_numbered_alike(heads, cells))):
            source = reading.untyped[relation]
            literals = reader(*source).values(cells, relation, is_known=bool(kind))
        if literals is None and (kind == "text" or may_be_name) and not are_things:
            literals = None if name.endswith(" id") and not kind else text_terms(cells)
        if literals is not None:
            settled.append((table.pairs[relation][1], tails, literals))
    for all_tails, tails, literals in settled:
        is_bare = np.isin(all_tails, tails)
        all_tails[is_bare] = table.add_terms(literals)[tails.searchsorted(all_tails[is_bare])]


def _told_kind(relation: str, reading: Reading) -> str | None:
    """The kind of a relation's tails, as in `End`, where it needs no guess."""
    if is_listed(reading.options.text, relation):
        return "text"
    if is_listed(reading.options.values, relation):
        return "number"
    is_class = describe_relation(relation)[0] in CLASS_RELATIONS
    if is_class or is_listed([*reading.options.types, *reading.options.links], relation):
        return "thing"
    return reading.kinds.get(relation)


def _are_numbered_alike(heads: pl.Series, tails: pl.Series) -> bool:
    """Where things are numbered, whole numbers are likelier other things than measurements."""
    return heads.str.contains(r"^.[0-9]+$").all() and tails.str.contains(r"^[0-9]+$").all()
