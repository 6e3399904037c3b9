"""Tables of head, relation and tail. Further columns are the properties of each edge."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import polars as pl

from askgraph.graph.arrays import spaced
from askgraph.graph.backend import Ints
from askgraph.graph.facts import ROLES, FactTable
from askgraph.graph.name_fields import CERTAIN_ROLES, name_role
from askgraph.graph.options import is_listed
from askgraph.graph.schema import CLASS_RELATIONS, describe_relation
from askgraph.graph.terms import ENTITY
from askgraph.graph.values import MEASURE, YEAR
from askgraph.readers.cells import ValueReader, text_terms, value_share
from askgraph.readers.delimited import CELL_END, header_name
from askgraph.readers.files import line_error
from askgraph.readers.layouts import TripleColumns
from askgraph.readers.properties import edge_facts, held_values
from askgraph.readers.reading import Reading
from askgraph.readers.sheets import Sheet, is_row_numbers

_SAMPLE = 200
_NUMERIC = r"^[-+]?[\d.,/-]+$"


def as_entities(facts: pl.DataFrame) -> pl.DataFrame:
    """Until `settle_tails` has seen all of a relation's tails, each one is an entity."""
    return facts.select(
        head=ENTITY + pl.col("head"), relation="relation", tail=ENTITY + pl.col("tail")
    )


def as_terms(facts: pl.DataFrame) -> pl.DataFrame:
    """A small table of ids, as terms."""
    table, relations = FactTable.encode([as_entities(facts)]), facts["relation"].unique()
    settle_tails(table, Reading(untyped=dict.fromkeys(relations, ("the facts", ""))))
    return table.decode()


def read_triples(sheet: Sheet, columns: TripleColumns, reading: Reading) -> Iterator[pl.DataFrame]:
    reading.note(sheet.where, "triples")
    width = max(len(columns.header), len(ROLES))
    roles = {str(position): role for role, position in columns.positions.items()}
    extra = {
        str(position): name
        for position, name in enumerate(columns.header)
        if str(position) not in roles and header_name(name) != "id"
    }
    batches = (_checked(sheet, rows.rename(roles)) for rows in sheet.batches(width, columns.after))
    # A property's values can only be judged all together.
    for rows in [pl.concat(batches)] if extra else batches:
        for relation in rows["relation"].unique():
            reading.untyped.setdefault(relation, (sheet.where, sheet.separator))
        properties = [
            rows[position].rename(name or f"column {int(position) + 1}")
            for position, name in extra.items()
            if not is_row_numbers(name, int(position), rows[position])
        ]
        reader = ValueReader(sheet.where, properties.copy, reading.options, sheet.separator)
        yield from edge_facts(as_entities(rows), held_values(properties, reader, reading.options))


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
    """Turn the bare tails that are names, numbers or dates into literals."""
    is_head = np.zeros(len(table.terms), bool)
    for heads, _ in table.pairs.values():
        is_head[heads] = True
    terms, untyped = table.terms, {r: table.pairs[r] for r in sorted(reading.untyped)}

    def bare_tails(relation: str, count: int | None = None) -> tuple[Ints, pl.Series]:
        tails = np.unique(spaced(untyped[relation][1], count) if count else untyped[relation][1])
        found = terms[tails]
        is_bare = found.str.starts_with(ENTITY)
        return tails[is_bare.to_numpy()], found.filter(is_bare).str.slice(1).rename(relation)

    def columns() -> Iterator[pl.Series]:
        return (bare_tails(r)[1] for r in untyped if value_share(bare_tails(r, _SAMPLE)[1]))

    @cache
    def reader(where: str, separator: str) -> ValueReader:
        return ValueReader(where, columns, reading.options, separator)

    for relation, (heads, all_tails) in untyped.items():
        role, options = name_role(relation, reading.options), reading.options
        known = reading.kinds.get(relation)
        is_text = role in CERTAIN_ROLES or known == "text" or is_listed(options.text, relation)
        is_value = known in ("number", "date") or is_listed(options.values, relation)
        name = describe_relation(relation)[0]
        if not (is_text or is_value) and (
            known
            or name in CLASS_RELATIONS
            or not (role or value_share(bare_tails(relation, _SAMPLE)[1]))
        ):
            continue
        tails, cells = bare_tails(relation)
        are_things = 2 * np.count_nonzero(is_head[tails]) >= len(tails)
        if role is not None and not is_value:
            literals = text_terms(cells) if is_text or not are_things else None
        elif is_text:
            literals = text_terms(cells)
        elif (
            is_value
            or MEASURE.search(name)
            or YEAR.search(name)
            or not (are_things or _are_numbered_alike(terms[spaced(heads, _SAMPLE)], cells))
        ):
            literals = reader(*reading.untyped[relation]).values(cells, relation, is_known=is_value)
        else:
            continue
        if literals is not None and len(tails):
            places = tails.searchsorted(all_tails).clip(max=len(tails) - 1)
            is_bare = tails[places] == all_tails
            all_tails[is_bare] = table.add_terms(literals)[places[is_bare]]


def _are_numbered_alike(heads: pl.Series, tails: pl.Series) -> bool:
    """Where things are numbered, whole numbers are likelier other things than measurements."""
    return heads.str.contains(r"^.[0-9]+$").all() and tails.str.contains(r"^[0-9]+$").all()
