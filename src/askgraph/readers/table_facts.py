"""The facts that a table's rows state, once it has a plan."""

from collections.abc import Iterator

import polars as pl

from askgraph.graph.name_fields import Role, name_role
from askgraph.graph.options import Options, is_listed
from askgraph.graph.schema import spell_out
from askgraph.graph.terms import ENTITY
from askgraph.inflection import abbreviates, singular
from askgraph.readers.cells import PLACEHOLDER, ValueReader, text_terms
from askgraph.readers.list_cells import split_cells
from askgraph.readers.margins import with_unit_in_name
from askgraph.readers.properties import (
    NOTHING_HELD,
    TYPE,
    blank_heads,
    class_term,
    edge_facts,
    held,
    held_values,
    row_numbers,
    share_repeats,
    with_heads,
)
from askgraph.readers.reading import Reading
from askgraph.readers.table_plans import (
    Plan,
    Table,
    without_key_ending,
)

_ABOUT = "of"


def resolve(table: Table, column: str, reading: Reading) -> pl.DataFrame:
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


def table_facts(
    table: Table, heads: pl.Series | None, are_indexed: pl.Series, reading: Reading
) -> Iterator[pl.DataFrame]:
    """`heads` are the rows' terms, if they have any. `are_indexed` marks keys that an index has."""
    plan, rows = reading.plans[table.name], table.rows
    holdings = _holdings(table, reading)
    if plan.ends:
        yield from _edge_facts(table, pl.concat([NOTHING_HELD, *holdings.values()]), reading)
        return
    own = [holdings.pop(c) for c in plan.varying if c != plan.name and c in holdings]
    parts = [NOTHING_HELD, *holdings.values()]
    if plan.cls and not (plan.extends or plan.subject):
        parts.append(held(row_numbers(len(rows)), TYPE, class_term(plan.cls)))
    whole = pl.concat(parts)
    terms = blank_heads(whole, len(rows)) if heads is None else heads
    yield with_heads(whole, terms)
    if plan.subject and plan.subject not in plan.links:
        about = _subject_holdings(rows[plan.subject], plan)
        yield with_heads(about, subjects := ENTITY + rows[plan.subject]).unique()
        reading.share(about, subjects, terms)
    elif plan.varying:
        nodes = _row_holdings(table, plan, terms, own)
        yield with_heads(nodes, ids := blank_heads(nodes, len(rows)))
        reading.share(whole.join(nodes, "row", "semi"), terms, ids)
    elif plan.key:
        share_repeats(whole, terms, terms.is_duplicated() | are_indexed, reading)


def _edge_facts(table: Table, properties: pl.DataFrame, reading: Reading) -> Iterator[pl.DataFrame]:
    first, second = (resolve(table, end, reading)["term"] for end in reading.plans[table.name].ends)
    edges = pl.select(head=first, relation=pl.lit(_edge_name(table, reading)), tail=second)
    return edge_facts(edges, properties, reading)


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
            linked = resolve(table, column, reading)
            relation = _ABOUT if column == plan.subject else _link_name(column, plan, reading)
            holdings[column] = held(linked["row"], relation, linked["term"])
        elif column in (plan.key, plan.name) and not plan.extends:
            is_chosen = is_listed(options.names, column, table.name)
            relation = ("prefLabel" if is_chosen else "name") if column == plan.name else column
            relation += " number" * (column != plan.name and spell_out(column) == plan.cls)
            holdings[column] = _held_text(rows[column], relation)
    return holdings


def _held_text(column: pl.Series, relation: str) -> pl.DataFrame:
    cells = split_cells(column, None)
    return held(cells["row"], relation, text_terms(cells["cell"]))


def _row_holdings(
    table: Table, plan: Plan, things: pl.Series, own: list[pl.DataFrame]
) -> pl.DataFrame:
    """What the blank node of each distinct row holds: its `own`, and a link to its thing."""
    rows = table.rows
    parts = [held(row_numbers(len(rows)), _ABOUT, things), *own]
    if plan.name in plan.varying and plan.name in rows.columns:
        # The thing has all of its names. A row that had one would no longer be unnamed.
        parts.append(_held_text(rows[plan.name], f"{plan.cls or 'row'} name"))
    distinct = rows.to_struct().arg_unique()
    return pl.concat(parts).filter(pl.col("row").is_in(distinct.implode()))


def _subject_holdings(names: pl.Series, plan: Plan) -> pl.DataFrame:
    rows = names.is_not_null().arg_true()
    parts = [held(rows, "name", text_terms(names[rows]))]
    parts += [held(rows, TYPE, class_term(plan.cls))] if plan.cls else []
    return pl.concat(parts)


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
