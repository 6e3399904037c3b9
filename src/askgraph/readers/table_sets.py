"""Which tables some sheets make: parts are joined, and an update's rows continue their table."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from askgraph.errors import AskGraphError
from askgraph.graph.schema import spell_out
from askgraph.graph.terms import ABSOLUTE_IRI
from askgraph.inflection import singular
from askgraph.readers.cells import value_share
from askgraph.readers.dates import ANY_DATE
from askgraph.readers.files import line_error
from askgraph.readers.properties import number_twins
from askgraph.readers.reading import Reading
from askgraph.readers.sheets import Sheet
from askgraph.readers.table_plans import Table, is_unique

# A file with any other word in its name may be another table with the same columns.
_CHANGES = {
    *("add", "added", "addition", "additions", "new", "more", "extra", "to", "old", "gone"),
    *("remove", "removed", "removal", "removals", "delete", "deleted", "drop", "row", "rows"),
    *("change", "changes", "update", "updates", "delta", "data", "sheet", "table", "tables"),
}
_PART_NUMBER = re.compile(r"[-_ .(]*(part)?[-_ ]?[0-9]+\)?$")


def gather_tables(sheets: Sequence[Sheet], reading: Reading) -> list[Table]:
    """In the order of their names, which differ unless they continue the same indexed table."""
    parts = [_table(sheet, reading) for sheet in sheets]
    return [_as_known(table, reading) for table in _join_parts(parts)]


def _table(sheet: Sheet, reading: Reading) -> Table:
    line, header = sheet.top[sheet.first_row]
    rows = sheet.body(reading.skip)
    if not (sheet.has_header or reading.options.layout) and _is_data(header, rows):
        cause = "expected a header that names the columns, or a head, a relation and a tail"
        raise line_error(sheet.where, line, f"{cause}, but found {', '.join(header)[:80]!r}")
    return Table(
        sheet.where, _undated(sheet.name, rows) or "table", _by_labels(rows), sheet.separator
    )


def _by_labels(rows: pl.DataFrame) -> pl.DataFrame:
    """A query service gives each thing as two columns, such as "port" and "portLabel"."""
    names = {}
    for cells in rows:
        label = f"{cells.name}Label"
        if label in rows.columns and cells.str.contains(f"^{ABSOLUTE_IRI}$").all():
            is_first = cells.name == rows.columns[0]
            names[cells.name], names[label] = (
                ("id", "name") if is_first else (f"{cells.name} uri", cells.name)
            )
    clashes = set(names.values()) & (set(rows.columns) - names.keys())
    return rows if clashes else rows.rename(names)


def _undated(name: str, rows: pl.DataFrame) -> str:
    """ "Visits 2024" holds visits, and loses nothing by that if each has its date."""
    stem = _PART_NUMBER.sub("", name)
    year = re.fullmatch(r"\D*((?:19|20)[0-9]{2})\)?", name.removeprefix(stem))
    if not (stem and year):
        return name
    is_dated = (c.str.contains(ANY_DATE).all() and c.str.contains(year[1]).all() for c in rows)
    return stem if any(is_dated) else name


def _is_data(header: list[str], rows: pl.DataFrame) -> bool:
    """Whether the first row is like the others, so that the table has no header."""
    if any(re.search(r"\b(id|name|title)$", spell_out(cell)) for cell in header):
        return False
    # In a bare list of edges, each end is likely to be in the other column too.
    is_pair = rows.width == 2 and any(cell in column for cell in header for column in rows)
    is_alike = any(c.name in c or (value_share(c) and _is_like(c.name, c)) for c in rows)
    # An id such as "Q7" does not head a column of others.
    serial = re.fullmatch(r"([A-Za-z_]+)[0-9]+", header[0])
    is_alike |= bool(serial and rows.to_series().str.contains(f"^{serial[1]}[0-9]+$").all())
    return is_pair or is_alike or header[0].endswith("?") or value_share(pl.Series(header[:1])) > 0


def _is_like(name: str, cells: pl.Series) -> bool:
    """Years may head columns of amounts."""
    is_year = re.fullmatch(r"(19|20)[0-9]{2}(-[0-9]{2})?", name)
    years = cells.str.contains(r"^(1[0-9]|20)[0-9]{2}$").all()
    return bool(value_share(pl.Series([name]))) and (years or not is_year)


def _join_parts(tables: list[Table]) -> list[Table]:
    """Files with the same name but for a number, and with the same columns, may be one table."""
    groups: dict[tuple[str, tuple[str, ...]], list[Table]] = {}
    for table in sorted(tables, key=lambda table: (table.name, table.rows.columns, table.where)):
        stem = _PART_NUMBER.sub("", table.name) or table.name
        parts = groups.setdefault((stem, tuple(table.rows.columns[:2])), [])
        # The same table is often kept in two formats.
        if not any(part.name == table.name and part.rows.equals(table.rows) for part in parts):
            parts.append(table)
    joined: list[Table] = []
    for (stem, _), parts in groups.items():
        firsts = [part.rows.to_series() for part in parts]
        is_keyed = all(map(is_unique, firsts))
        is_dated = any(re.search(r"(19|20)[0-9]{2}", part.name) for part in parts)
        if len(parts) > 1 and (is_unique(pl.concat(firsts)) if is_keyed else not is_dated):
            rows = pl.concat((part.rows for part in parts), how="diagonal")
            where = f"{parts[0].where} and {len(parts) - 1} more"
            joined.append(replace(parts[0], where=where, name=stem, rows=rows))
        else:
            joined += parts
    names = number_twins(pl.Series([table.name for table in joined], dtype=pl.String), " ({})")
    return sorted((replace(t, name=n) for t, n in zip(joined, names)), key=lambda t: t.name)


def _as_known(table: Table, reading: Reading) -> Table:
    """Rows that update an index are read as the table that they continue."""
    spelled = f" {singular(spell_out(table.name))} {spell_out(table.name)} "
    columns = set(table.rows.columns)
    fitting = [name for name, plan in reading.plans.items() if columns <= set(plan.columns)]
    named = [
        n
        for n in fitting
        if f" {spell_out(n)} " in spelled or f" {reading.plans[n].cls} " in spelled
    ]
    if table.name in reading.plans:
        named = [table.name]
    elif not named and _CHANGES.issuperset(re.findall("[a-z]+", spelled)):
        named = [name for name in fitting if columns == set(reading.plans[name].columns)]
    if len(named) != 1:
        return table
    plan = reading.plans[named[0]]
    filled = [cells.name for cells in table.rows if not cells.has_nulls()]
    for column in filter(None, (plan.key, *plan.ends)):
        if column not in filled:
            raise AskGraphError(f"{table.where}: each row of {named[0]} needs its {column!r}")
    return replace(table, name=named[0])
