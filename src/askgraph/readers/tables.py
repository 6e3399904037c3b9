"""Ordinary tables: a row for each thing and a column for each fact, linked by their keys."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import polars as pl

from askgraph.graph.facts import FactTable
from askgraph.graph.options import is_listed
from askgraph.graph.schema import spell_out
from askgraph.graph.terms import ENTITY
from askgraph.readers.list_cells import bracket_mark, list_mark, marks_in
from askgraph.readers.properties import (
    blank_heads,
    held,
    number_twins,
    row_numbers,
)
from askgraph.readers.reading import Reading
from askgraph.readers.sheets import Sheet
from askgraph.readers.table_facts import resolve, table_facts
from askgraph.readers.table_links import handles, plan_links
from askgraph.readers.table_plans import (
    Plan,
    Table,
    is_unique,
    plan_keys,
    varying_columns,
)
from askgraph.readers.table_sets import gather_tables

_COLUMNS_LISTED = 3


def read_tables(sheets: Sequence[Sheet], reading: Reading) -> Iterator[pl.DataFrame]:
    tables = gather_tables(sheets, reading)
    new = [table for table in tables if table.name not in reading.plans]
    for table in new:
        reading.plans[table.name] = plan_keys(table, reading.options)
    targets = {place: lookup["cell"] for place, lookup in reading.lookups.items()}
    for table in tables:
        for cells in handles(table, reading.plans[table.name], reading):
            known = targets.get((table.name, cells.name), cells.clear())
            targets[table.name, cells.name] = pl.concat([known, cells.drop_nulls()])
    targets = {place: cells.str.to_lowercase().unique() for place, cells in targets.items()}
    for table in new:
        plan_links(table, reading.plans[table.name], targets, reading)
    _skip_go_betweens(reading)
    for table in new:
        _plan_rest(table, reading.plans[table.name], reading)
    _keep_ids_apart(new, reading)

    ordered = sorted(tables, key=lambda table: reading.plans[table.name].extends is not None)
    indexed = [_indexed_rows(table, reading) for table in ordered]
    terms = [_row_terms(table, reading) for table in ordered]
    for table, heads, are_indexed in zip(ordered, terms, indexed):
        yield from table_facts(table, heads, are_indexed, reading)
        plan = reading.plans[table.name]
        layout = _describe(plan)
        # People expect a row that they add again to replace the old one.
        if plan.key and (key := table.rows[plan.key].filter(are_indexed).min()):
            layout += f"; indexed rows such as {key!s} keep their old facts too"
            layout += ", unless you --remove those"
        reading.note(table.where, layout)


def _indexed_rows(table: Table, reading: Reading) -> pl.Series:
    """Which rows have a key that the index being updated has already."""
    plan = reading.plans[table.name]
    if not plan.key or (lookup := reading.lookups.get((table.name, plan.key))) is None:
        return pl.repeat(False, len(table.rows), eager=True)
    return table.rows[plan.key].is_in(lookup["cell"].implode())


def _skip_go_betweens(reading: Reading) -> None:
    """A link to a column that is itself a link leads where that one does."""
    for plan in [*reading.plans.values()] * 2:
        for column, (table, handle) in plan.links.items():
            plan.links[column] = reading.plans[table].links.get(handle, [table, handle])


def _is_referred_to(table: Table, reading: Reading) -> bool:
    return any(to == table.name for p in reading.plans.values() for to, _ in p.links.values())


def _plan_rest(table: Table, plan: Plan, reading: Reading) -> None:
    single = [column for column in plan.links if not plan.marks[column]]
    is_pair = len(plan.links) == len(single) == 2 and not any(
        table.rows[c].has_nulls() for c in single
    )
    if plan.key in plan.links:
        other = plan.links[plan.key][0]
        repeats = set(plan.columns) & set(reading.plans[other].columns) - {plan.key, plan.name}
        is_whole = plan.key in single and is_unique(table.rows.unique()[plan.key])
        is_extension = is_whole and not (repeats or is_pair or other == table.name)
        plan.extends, plan.key, plan.name = (other, plan.key, None) if is_extension else (None,) * 3
    # A serial number beside two links adds nothing to the edge.
    is_bare = len(plan.columns) == 3 and spell_out(plan.key or "") == "id"
    is_thing = plan.name or (plan.key and not is_bare) or _is_referred_to(table, reading)
    if is_pair and not (plan.ends or is_thing):
        plan.ends, plan.key, plan.subject = single, None, None
    if plan.key and plan.owns_key and not plan.extends:
        plan.varying = varying_columns(table.rows, plan.key)
    for column in table.rows:
        if is_listed(reading.options.lists, column.name, table.name):
            plan.marks[column.name] = bracket_mark(column) or next(iter(marks_in(column)), None)
        elif not (
            column.name in (plan.key, plan.name, plan.subject, *plan.ends, *plan.links)
            or is_listed(reading.options.text, column.name, table.name)
        ):
            plan.marks[column.name] = list_mark(column)


def _keep_ids_apart(tables: list[Table], reading: Reading) -> None:
    """Keys stay as written, unless another table has the same ones."""
    keys = {
        name: lookup["cell"]
        for (name, column), lookup in reading.lookups.items()
        if column == reading.plans[name].key and not reading.plans[name].extends
    }
    new = {table.name for table in tables}
    for table in tables:
        if (plan := reading.plans[table.name]).key and not plan.extends:
            keys[table.name] = table.rows[plan.key].drop_nulls()
    for first, second in combinations(keys, 2):
        if keys[first].is_in(keys[second].implode()).any():
            for name in new & {first, second}:
                reading.plans[name].prefix = f"{name}/"


def _row_terms(table: Table, reading: Reading) -> pl.Series | None:
    """Each row's term, entered in the lookups; None for rows that nothing can refer to."""
    plan = reading.plans[table.name]
    if plan.extends and plan.key:
        terms = resolve(table, plan.key, reading)["term"]
    elif not plan.ends and (plan.key or _is_referred_to(table, reading)):
        terms = _own_terms(table.rows, plan)
    else:
        return None
    for column in handles(table, plan, reading):
        lookup = pl.DataFrame({"cell": column, "term": terms}).drop_nulls()
        known = reading.lookups.get((table.name, column.name), lookup.clear())
        reading.lookups[table.name, column.name] = pl.concat([known, lookup]).unique()
    return terms


def _own_terms(rows: pl.DataFrame, plan: Plan) -> pl.Series:
    keys = rows[plan.key] if plan.key else pl.repeat(None, len(rows), dtype=pl.String, eager=True)
    if not plan.owns_key and keys.is_duplicated().any():
        # Namesakes are numbered in the order of their content, which no shuffle changes.
        content = rows.select(pl.concat_str(pl.all().fill_null(""), separator="\t")).to_series()
        pairs = pl.DataFrame({"key": keys, "content": content}).unique().sort("content")
        keys = content.replace_strict(pairs["content"], number_twins(pairs["key"], " ({})"))
    terms = ENTITY + plan.prefix + keys
    if not terms.has_nulls():
        return terms
    cells = pl.concat(held(row_numbers(len(rows)), column.name, column) for column in rows)
    return terms.fill_null(blank_heads(cells.drop_nulls(), len(rows)))


def _describe(plan: Plan) -> str:
    if plan.ends:
        layout = f"an edge a row, from {plan.ends[0]} to {plan.ends[1]}"
    elif plan.subject:
        layout = f"several rows about each {plan.subject}"
    elif plan.extends:
        layout = f"more about {plan.extends}, by {plan.key}"
    else:
        layout = f"a row for each {plan.cls or 'thing'}"
        layout += f", keyed by {plan.key}" if plan.key else ""
        layout += f", named by {plan.name}" if plan.name else ""
    if plan.varying:
        layout = layout.replace("a row for each", "several rows about each")
        layout += f"; each row keeps its own {', '.join(plan.varying[:_COLUMNS_LISTED])}"
        layout += " and more" if len(plan.varying) > _COLUMNS_LISTED else ""
    links = [f"{column} → {to[0]}" for column, to in plan.links.items() if column != plan.key]
    lists = [f"{column} holds lists" for column, mark in plan.marks.items() if mark]
    return "; ".join([layout, *links, *lists])


def join_triples_to_rows(facts: FactTable, reading: Reading) -> None:
    """A triple may call a table's row by its name or its code, in place of its key."""
    lookups = (
        pl.concat(reading.lookups.values()).with_columns(cell=ENTITY + pl.col("cell")).unique()
    )
    cell = pl.col("cell")
    calls = lookups.filter(
        cell.is_unique(), ~cell.is_in(lookups["term"].implode()), ~cell.str.contains("^.[0-9]+$")
    )
    facts.terms = facts.terms.replace(calls["cell"], calls["term"])
