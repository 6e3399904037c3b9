"""Ordinary tables: a row for each thing and a column for each fact, linked by their keys."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import polars as pl

from askgraph.graph.facts import FactTable
from askgraph.graph.name_fields import Role, name_role
from askgraph.graph.options import Options, is_listed
from askgraph.graph.schema import abbreviates, singular, spell_out
from askgraph.graph.terms import ENTITY
from askgraph.readers.cells import PLACEHOLDER, ValueReader, text_terms
from askgraph.readers.list_cells import bracket_mark, list_mark, marks_in, split_cells
from askgraph.readers.margins import with_unit_in_name
from askgraph.readers.properties import (
    NOTHING_HELD,
    TYPE,
    blank_heads,
    class_term,
    edge_facts,
    held,
    held_values,
    number_twins,
    row_numbers,
    with_heads,
)
from askgraph.readers.reading import Reading
from askgraph.readers.sheets import Sheet
from askgraph.readers.table_links import handles, plan_links
from askgraph.readers.table_plans import (
    Plan,
    Table,
    is_unique,
    plan_keys,
    varying_columns,
    without_key_ending,
)
from askgraph.readers.table_sets import gather_tables

_ABOUT = "of"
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
    cautions = [_known_rows(table, reading) for table in ordered]
    terms = [_row_terms(table, reading) for table in ordered]
    for table, heads, caution in zip(ordered, terms, cautions):
        yield from _facts(table, heads, reading)
        reading.note(table.where, _describe(reading.plans[table.name]) + caution)


def _known_rows(table: Table, reading: Reading) -> str:
    """People expect a row that they add again to replace the old one."""
    plan = reading.plans[table.name]
    if not plan.key or (lookup := reading.lookups.get((table.name, plan.key))) is None:
        return ""
    keys = table.rows[plan.key]
    known = keys.filter(keys.is_in(lookup["cell"].implode())).sort()
    if known.is_empty():
        return ""
    return f"; indexed rows such as {known[0]} keep their old facts too, unless you --remove those"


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
        terms = _resolve(table, plan.key, reading)["term"]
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


def _resolve(table: Table, column: str, reading: Reading) -> pl.DataFrame:
    """The columns row and term. A cell that is in no row stands for a thing of its own."""
    plan = reading.plans[table.name]
    cells = split_cells(table.rows[column], plan.marks.get(column))
    if column not in plan.links:
        return cells.select("row", term=ENTITY + pl.col("cell"))
    name, handle = plan.links[column]
    other = reading.plans[name]
    lookup = reading.lookups.get((name, handle), cells.clear().select("cell", term="cell"))
    folded = pl.col("cell").str.to_lowercase()
    # A name that several rows share does not say which of them is meant.
    exact, loose = (
        part.unique().filter(pl.col("cell").is_unique())
        for part in (lookup, lookup.select(folded, loose="term"))
    )
    found = cells.join(exact, "cell", "left").join(
        loose, left_on=folded, right_on="cell", how="left"
    )
    is_missing = pl.col("cell").str.contains(PLACEHOLDER) & (column not in (plan.key, *plan.ends))
    prefix = other.prefix if handle == other.key else ""
    is_shared = pl.col("term").is_null() & pl.col("cell").is_in(lookup["cell"].implode())
    if len(shared := found.filter(is_shared)["cell"].sort()):
        cause = f"which of the rows called {shared[0]!r} is meant under {column!r}; use their keys"
        reading.skip(table.where, cause)
    unsure = pl.when(is_shared).then(pl.lit(" (?)")).otherwise(pl.lit(""))
    stray = pl.when(~is_missing).then(ENTITY + prefix + pl.col("cell") + unsure)
    return found.select("row", term=pl.coalesce("term", "loose", stray)).drop_nulls().sort("row")


def _facts(table: Table, heads: pl.Series | None, reading: Reading) -> Iterator[pl.DataFrame]:
    plan, rows = reading.plans[table.name], table.rows
    holdings = _holdings(table, reading)
    if plan.subject and plan.subject not in plan.links:
        yield _subject_facts(rows[plan.subject], plan)
    if plan.varying and heads is not None:
        own = [holdings.pop(c) for c in plan.varying if c != plan.name and c in holdings]
        yield _row_facts(table, plan, heads, own)
    parts = [NOTHING_HELD, *holdings.values()]
    if plan.ends:
        first, second = (_resolve(table, column, reading)["term"] for column in plan.ends)
        edges = pl.select(head=first, relation=pl.lit(_edge_name(table, reading)), tail=second)
        yield from edge_facts(edges, pl.concat(parts))
        return
    if plan.cls and not (plan.extends or plan.subject):
        parts.append(held(row_numbers(len(rows)), TYPE, class_term(plan.cls)))
    whole = pl.concat(parts)
    yield with_heads(whole, blank_heads(whole, len(rows)) if heads is None else heads)


def _holdings(table: Table, reading: Reading) -> dict[str, pl.DataFrame]:
    """What the rows hold under each column."""
    plan, rows, options = reading.plans[table.name], table.rows, reading.options
    plain = {
        column.name: column.rename(_relation(column.name, plan))
        for column in rows
        if column.name not in (plan.key, plan.name, plan.subject, *plan.links, *plan.ends)
    }
    for column, values in plain.items():
        if not (is_listed(options.text, values.name, table.name) or plan.marks.get(values.name)):
            plain[column] = with_unit_in_name(values)
    if plan.ends and [spell_out(values.name) for values in plain.values()] == ["id"]:
        plain = {}
    reader = ValueReader(table.where, plain.values, reading, table.separator, table.name)
    holdings = {c: held_values([plain[c]], reader, reading, plan.marks) for c in plain}
    for column in rows.columns:
        if column == plan.subject or (
            column in plan.links and column not in (plan.key, *plan.ends)
        ):
            linked = _resolve(table, column, reading)
            relation = _ABOUT if column == plan.subject else _link_name(column, plan, reading)
            holdings[column] = held(linked["row"], relation, linked["term"])
        elif column in (plan.key, plan.name) and not plan.extends:
            is_chosen = is_listed(options.names, column, table.name)
            relation = ("prefLabel" if is_chosen else "name") if column == plan.name else column
            holdings[column] = _held_text(rows[column], relation)
    return holdings


def _held_text(column: pl.Series, relation: str) -> pl.DataFrame:
    cells = split_cells(column, None)
    return held(cells["row"], relation, text_terms(cells["cell"]))


def _row_facts(
    table: Table, plan: Plan, things: pl.Series, own: list[pl.DataFrame]
) -> pl.DataFrame:
    """A blank node for each distinct row, with the row's `own` holdings and a link to its thing."""
    rows = table.rows
    parts = [held(row_numbers(len(rows)), _ABOUT, things), *own]
    if plan.name in plan.varying and plan.name in rows.columns:
        # The thing has all of its names. A row that had one would no longer be unnamed.
        parts.append(_held_text(rows[plan.name], f"{plan.cls or 'row'} name"))
    distinct = rows.to_struct().arg_unique()
    holdings = pl.concat(parts).filter(pl.col("row").is_in(distinct.implode()))
    return with_heads(holdings, blank_heads(holdings, len(rows)))


def _subject_facts(names: pl.Series, plan: Plan) -> pl.DataFrame:
    names = names.drop_nulls().unique()
    rows = row_numbers(len(names))
    parts = [held(rows, "name", text_terms(names))]
    parts += [held(rows, TYPE, class_term(plan.cls))] if plan.cls else []
    return with_heads(pl.concat(parts), ENTITY + names)


def _relation(column: str, plan: Plan) -> str:
    """Beside a name, a label is a node's class or, say, a record's publisher."""
    if spell_out(column) != "label":
        return column
    return f"{plan.cls} {column}" if plan.cls else TYPE


def _link_name(column: str, plan: Plan, reading: Reading) -> str:
    """A role keeps its name. A column that only spells a key is named for the rows that have it."""
    name = without_key_ending(column).removesuffix(" name")
    other = reading.plans[plan.links[column][0]]
    nouns = other.cls.split()
    is_its_key = other.key != other.name and spell_out(column) == spell_out(other.key or "")
    is_key_word = name != spell_out(column) and " " not in name
    # "Customer id" says more than a table called "cust master" does.
    if nouns and not any(abbreviates(noun, singular(name)) for noun in nouns):
        if is_key_word and abbreviates(name, other.cls):
            noun = nouns[-1]
        else:
            noun = other.cls if is_its_key else ""
        if noun and noun not in map(spell_out, plan.columns):
            return noun
    return (
        column if name == spell_out(column) and name_role(column, Options()) != Role.NAME else name
    )


def _edge_name(table: Table, reading: Reading) -> str:
    """The table's name, unless that only repeats its two ends, as "film actor" does."""
    plan = reading.plans[table.name]
    first, second = (
        without_key_ending(_link_name(end, plan, reading) if end in plan.links else end)
        for end in plan.ends
    )
    said = " ".join([first, second, *map(without_key_ending, plan.ends)]).split()
    words = {singular(word) for word in spell_out(table.name).split()}
    if words - {*said, "to", "has", "link", "map", "edge"} and plan.cls:
        return spell_out(table.name)
    return "links to" if second in ("target", "to", "dst", "tail", "object", "end") else second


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
