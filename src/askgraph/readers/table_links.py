"""Finding the columns that refer to rows of a table, by their keys or by their names."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import polars as pl

from askgraph.errors import AskGraphError
from askgraph.graph.name_fields import Role, name_role
from askgraph.graph.options import Options, is_listed
from askgraph.graph.schema import CLASS_RELATIONS, spell_out
from askgraph.inflection import abbreviates, singular
from askgraph.readers.cells import PLACEHOLDER, value_share
from askgraph.readers.list_cells import bracket_mark, marks_in, split_cells
from askgraph.readers.reading import Reading
from askgraph.readers.table_plans import (
    GENERAL_COLUMN,
    KEY_ENDING,
    Plan,
    Table,
    class_name,
    full_names,
    is_unique,
    without_key_ending,
)

FULL_NAME = "given and family name"
_MIN_COVERED = 0.8
_MIN_COVERED_IF_NAMED = 0.3
_CELLS_COMPARED = 1000
_SMALL_NUMBER = 1000
_OWN_KIND = re.compile(
    r"\b(parent|manager|boss|supervisor|reports to|mentor|spouse|father|mother|previous|next"
    r"|predecessor|successor|friend|prerequisite|reply to)s?\b"
)
_PEOPLE = re.compile(r"\b(person|user|employee|staff|member|contact)$")
_A_PERSON = re.compile(r"\b(\w{3,}(er|or|ee|ant|ent)|by|rep|lead|head)s?$")


class _Match(NamedTuple):
    is_named: bool
    covered: float
    is_key: bool
    is_plain: bool  # "orders", rather than "orders_raw"
    table: str
    column: str
    mark: str | None


def handles(table: Table, plan: Plan, reading: Reading) -> Iterator[pl.Series]:
    """The columns by which other tables may refer to these rows."""
    rows = table.rows
    for column in rows.unique():
        is_code = name_role(column.name, reading.options) in (Role.CODE, Role.OTHER_CODE)
        is_text = not value_share(column) and column.str.contains(r"^\S{1,60}$").all()
        tells_apart = is_unique(column.drop_nulls()) and 2 * column.count() > len(column)
        is_handle = tells_apart and is_text and (is_code or _is_handle(column))
        if is_handle or column.name in (plan.key, plan.name):
            yield rows[column.name]
    if (names := full_names(rows, reading.options)) is not None:
        yield names.rename(FULL_NAME)


def _is_handle(cells: pl.Series) -> bool:
    return cells.str.contains(r"^[A-Z0-9_-]+$|@").all()


def plan_links(
    table: Table, plan: Plan, targets: Mapping[tuple[str, str], pl.Series], reading: Reading
) -> None:
    """`targets` has the distinct lower-case cells of every table's handles."""
    options = reading.options
    for column in table.rows:
        words = spell_out(column.name)
        told = [
            to for name, to in options.links.items() if is_listed([name], column.name, table.name)
        ]
        is_plain = is_listed([*options.text, *options.values], column.name, table.name)
        is_own = column.name in (plan.key, plan.name) and (plan.owns_key or column.name != plan.key)
        if not told and (is_plain or is_own or words in CLASS_RELATIONS):
            continue
        matches = sorted(_matches(table, column, targets, reading), reverse=True)
        if told:
            matches = [match for match in matches if _is_table(told[0], match)]
            if not matches:
                raise AskGraphError(
                    f"{table.where}: no cell under {column.name!r} is a key or a name in a table "
                    f"called {told[0]!r}; the tables are {', '.join(reading.plans)}"
                )
        else:
            matches = _believable(table, plan, column, matches, reading)
        for match in matches[:1]:
            plan.links[column.name] = [match.table, match.column]
            plan.marks[column.name] = match.mark


def _is_table(told: str, match: _Match) -> bool:
    spelled = (spell_out(match.table), spell_out(f"{match.table} {match.column}"))
    return spell_out(told) in spelled or singular(spell_out(told)) == class_name(match.table)


def _matches(
    table: Table, column: pl.Series, targets: Mapping[tuple[str, str], pl.Series], reading: Reading
) -> Iterator[_Match]:
    distinct = column.drop_nulls().unique().sort()
    distinct = distinct.gather_every(len(distinct) // _CELLS_COMPARED + 1)
    distinct = distinct.filter(~distinct.str.contains(PLACEHOLDER))
    marks = [bracket_mark(distinct)] if bracket_mark(distinct) else [None, *marks_in(distinct)]
    splits = {
        mark: split_cells(distinct, mark)["cell"].str.to_lowercase().unique() for mark in marks
    }
    words = spell_out(column.name)
    about = singular(without_key_ending(column.name).removesuffix(" name"))
    for (name, handle), known in targets.items():
        if (name, handle) == (table.name, column.name):
            continue
        other = reading.plans[name]
        shares = {
            mark: float(known.is_in(cells.implode()).sum()) / max(len(cells), 1)
            for mark, cells in splits.items()
        }
        mark = max(shares, key=shares.__getitem__)
        is_its_key = words == spell_out(handle) and handle == other.key
        ending = rf"\b{re.escape(other.cls)}( ?{KEY_ENDING}| ?[12ab])?$"
        is_its_class = bool(other.cls and re.search(ending, about))
        is_named = is_its_class or (is_its_key and not re.fullmatch(GENERAL_COLUMN, words))
        if shares[mark]:
            is_plain = other.cls == singular(spell_out(name))
            yield _Match(is_named, shares[mark], handle == other.key, is_plain, name, handle, mark)


def _believable(
    table: Table, plan: Plan, column: pl.Series, matches: list[_Match], reading: Reading
) -> list[_Match]:
    words = spell_out(column.name)
    is_keyed = bool(re.search(rf". {KEY_ENDING}s?$", words))
    if column.name == plan.key:
        matches = [m for m in matches if _outranks(m, table, plan, reading)]
    else:
        # Two columns of the same facts, such as each table's country code, refer to nothing.
        matches = [m for m in matches if m.is_key or m.is_named or spell_out(m.column) != words]
    if named := [
        m for m in matches if m.is_named and (is_keyed or m.covered >= _MIN_COVERED_IF_NAMED)
    ]:
        return named
    matches = [match for match in matches if match.covered >= _MIN_COVERED]
    own_kind = [m for m in matches if m.table == table.name and _OWN_KIND.search(words)]
    if own_kind or not column.drop_nulls().str.contains(r"^[0-9\W]+$").all():
        if not own_kind:
            # A nickname that repeats the row's own name is no link.
            matches = [m for m in matches if not _repeats(table, column, m)]
        return own_kind or matches
    # Small numbers are among the keys of nearly every table.
    if not (is_keyed or column.name in plan.ends or words.endswith(" by")):
        return []
    matches = [match for match in matches if match.is_key and match.table != table.name]
    people = [m for m in matches if _PEOPLE.search(reading.plans[m.table].cls)]
    if (
        len(people) == 1
        and _A_PERSON.search(without_key_ending(column.name))
        and "ment" not in words
    ):
        return people
    numbers = column.cast(pl.Int64, strict=False).drop_nulls()
    is_telling = len(numbers) and numbers.ge(_SMALL_NUMBER).all()
    if re.search(r" (number|num|no|nr)$", words) and not is_telling:
        # A "mass number" or a "seat number" is far more often a value than another table's key.
        about = without_key_ending(column.name)
        matches = [m for m in matches if abbreviates(about, reading.plans[m.table].cls)]
    if len(matches) == 1 and (is_telling or not plan.owns_key):
        return matches
    if matches and column.name != plan.key:
        tables = " or ".join(sorted(match.table for match in matches))
        fix = f"say so with --link {table.name}.{column.name}=TABLE"
        reading.skip(table.where, f"a possible link from {column.name!r} to {tables}; {fix}")
    return []


def _repeats(table: Table, column: pl.Series, match: _Match) -> bool:
    if match.table != table.name or match.column not in table.rows.columns:
        return match.table == table.name and name_role(column.name, Options()) is not None
    same = table.rows[match.column].str.to_lowercase() == column.str.to_lowercase()
    return 2 * same.sum() > column.count()


def _outranks(match: _Match, table: Table, plan: Plan, reading: Reading) -> bool:
    """Of two tables about the same things, the one that is named for them or is wider has them."""
    other = reading.plans[match.table]
    refers_to_us = plan.key in other.columns and plan.key not in (other.key, match.column)
    if match.table == table.name or other.links.get(other.key or "") or refers_to_us:
        return False
    is_ours = plan.cls == without_key_ending(plan.key or "").removesuffix(" name")
    if other.owns_key or (match.is_named and not is_ours):
        return True
    return not is_ours and (len(other.columns), table.name) > (len(plan.columns), match.table)
