"""What each column of an ordinary table is: the key, a link to other rows, a list or a value."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import polars as pl

from askgraph.graph.name_fields import Role, name_roles, whose_name
from askgraph.graph.options import Options, is_listed
from askgraph.graph.schema import spell_out
from askgraph.inflection import abbreviates, singular
from askgraph.readers.cells import value_share
from askgraph.readers.layouts import end_columns

KEY_ENDING = r"(?:id|key|code|no|nr|num|number|ref|uuid|guid|sku|isbn|uri|iri|fk)"
GENERAL_COLUMN = r"id|key|code|no|nr|num|number|ref|uuid|guid|uri|iri|name|label|title"
_MIN_DISTINCT_NAMES = 0.7
_HOUSEKEEPING = re.compile(
    r"^(tbl|stg|dim|fact) |( (raw|data|dataset|clean|cleaned|export|dump|tbl|v[0-9]+))+$"
)
_NO_CLASS = re.compile(
    r"(sheet|table|data|frame|export|node|vertice|vertex|untitled|tmp|book)? ?\d*"
)


@dataclass
class Plan:
    """`links` has a table and its column for each column that refers to rows.

    Rows are the things of the table `extends`, if any; or else edges between the columns `ends`,
    if any; or else things whose id is `prefix` and their key; or else blank nodes, which are about
    the thing in the column `subject`, if any. Where a key repeats, the columns `varying` are about
    a blank node for each row, and the others about the thing that has the key.
    """

    cls: str
    columns: list[str]
    key: str | None = None
    owns_key: bool = False
    name: str | None = None
    subject: str | None = None
    prefix: str = ""
    extends: str | None = None
    ends: list[str] = field(default_factory=list)
    varying: list[str] = field(default_factory=list)
    links: dict[str, list[str]] = field(default_factory=dict)
    marks: dict[str, str | None] = field(default_factory=dict)


@dataclass
class Table:
    where: str
    name: str
    rows: pl.DataFrame
    separator: str


def without_key_ending(column: str) -> str:
    """
    >>> without_key_ending("CustomerID"), without_key_ending("tag_ids"), without_key_ending("id")
    ('customer', 'tag', 'id')
    """
    return re.sub(rf"(?<=.) {KEY_ENDING}s?$|^(id|fk) ", "", spell_out(column))


def class_name(table: str) -> str:
    """
    >>> class_name("tblShips"), class_name("voyages_raw"), class_name("raw materials")
    ('ship', 'voyage', 'raw material')
    """
    name = singular(_HOUSEKEEPING.sub("", spell_out(re.sub(r" \([0-9]+\)$", "", table))))
    return "" if _NO_CLASS.fullmatch(name) else name


def is_unique(cells: pl.Series) -> bool:
    return not cells.null_count() and cells.n_unique() == len(cells)


def plan_keys(table: Table, options: Options) -> Plan:
    """Choose the class, the key and the column of names. Links come once all tables have keys."""
    rows = table.rows.unique()
    plan = Plan(class_name(table.name), rows.columns)
    words = {column: spell_out(re.sub(r"(?<=\w) ?#$", " no", column)) for column in rows.columns}
    own = rf"(({'|'.join(filter(None, (plan.cls, spell_out(table.name))))}) ?)?"
    chosen = [column for column in words if is_listed(options.keys, column, table.name)]
    ids = [column for column in words if re.fullmatch(rf"{own}(id|uuid|guid)", words[column])]
    codes = [c for c in words if re.fullmatch(own + KEY_ENDING, words[c]) and is_unique(rows[c])]
    # As in a table of rounds whose column "round" has 1, 2 and 3.
    numbers = [c for c in words if words[c] == plan.cls and _numbers_rows(rows[c])]
    plan.key = next(iter(chosen + ids + codes + numbers), None)
    plan.owns_key = plan.key is not None
    plan.name = next(_name_columns(table.name, rows, plan, options), None)
    ends = end_columns(rows.columns)
    if ends and not plan.name and not (chosen or codes) and _are_ends(rows, ends):
        plan.ends, plan.key, plan.owns_key = [rows.columns[end] for end in ends], None, False
    elif not plan.key:
        _borrow_key(rows, plan, options)
    telling = plan.key or plan.subject
    if (
        not plan.cls
        and telling
        and not re.fullmatch(f"{GENERAL_COLUMN}|{KEY_ENDING}", words[telling])
    ):
        plan.cls = without_key_ending(telling).removesuffix(" name")
    return plan


def _numbers_rows(cells: pl.Series) -> bool:
    return is_unique(cells) and cells.str.contains(r"^[0-9]+$").all()


def _borrow_key(rows: pl.DataFrame, plan: Plan, options: Options) -> None:
    """Without a key of its own, a table may have one in its first column or in its names."""
    first = rows.to_series()
    if is_unique(first) and re.fullmatch(rf"(.+ )?{KEY_ENDING}", spell_out(first.name)):
        plan.key = first.name
    elif plan.name:
        names = rows[plan.name].drop_nulls()
        repeated = names.filter(names.is_duplicated()).n_unique()
        # A few repeats are namesakes. Many mean that each thing has several rows.
        if repeated > 1 and names.n_unique() < _MIN_DISTINCT_NAMES * len(names):
            plan.subject, plan.name = plan.name, None
        plan.key = plan.name
    elif is_unique(first) and value_share(first) < 0.5 and full_names(rows, options) is None:
        plan.key = plan.name = first.name


def _are_ends(rows: pl.DataFrame, ends: Sequence[int]) -> bool:
    """A start and an end that are dates or amounts are no things."""
    cells = rows.to_series(ends[0])
    is_span = spell_out(cells.name) in ("start", "from", "entity", "subject")
    if rows.to_series(ends[0]).has_nulls() or rows.to_series(ends[1]).has_nulls():
        return False
    is_whole = cells.str.contains(r"^[0-9]+$").all()
    is_value = value_share(cells) > 0.5 or cells.str.contains(r"^[0-9]+:[0-9]").any()
    if spell_out(rows.columns[ends[1]]) == "value":
        return False
    return not is_value or (is_whole and (not is_span or ends[0] == 0))


def varying_columns(rows: pl.DataFrame, key: str) -> list[str]:
    """The columns that differ among rows with the same key; none if the rows only fill gaps."""
    keys = rows[key]
    # Columns are taken by position, because a name such as "*" would select others.
    numbered = pl.DataFrame(cells.rename(str(n)) for n, cells in enumerate(rows))
    repeats = keys.is_duplicated() & keys.is_not_null()
    groups = numbered.filter(repeats).group_by(keys.filter(repeats).rename("key"))
    conflicts = groups.agg(pl.all().drop_nulls().n_unique() > 1).drop("key")
    if not any(cells.any() for cells in conflicts):
        return []
    differs = groups.agg(pl.all().n_unique() > 1).drop("key")
    return [rows.columns[int(cells.name)] for cells in differs if cells.any()]


def _roles(rows: pl.DataFrame, options: Options) -> dict[str, Role | None]:
    return dict(zip(rows.columns, name_roles(rows.columns, rows.to_series, options)))


def full_names(rows: pl.DataFrame, options: Options) -> pl.Series | None:
    """Each row's first and family name, where the table has columns for them."""
    columns = {role: column for column, role in _roles(rows, options).items()}
    first, family = columns.get(Role.FIRST, columns.get(Role.GIVEN)), columns.get(Role.FAMILY)
    return rows[first] + " " + rows[family] if first and family else None


def _name_columns(table: str, rows: pl.DataFrame, plan: Plan, options: Options) -> Iterator[str]:
    """Best first."""
    roles = _roles(rows, options)
    usable = [column for column in roles if not is_listed(options.not_names, column, table)]
    yield from (c for c in usable if is_listed(options.names, c, table))
    yield from (c for c in usable if roles[c] == Role.NAME)
    full = (f"{plan.cls} full", f"{plan.cls} full name")
    own = (f"{plan.cls} name", f"{plan.cls} title", f"{plan.cls}name", plan.cls)
    for names in (full, own):
        yield from (c for c in usable if spell_out(c) in names and value_share(rows[c]) < 0.5)
    yield from (c for c in usable if roles[c] == Role.FULL_NAME)
    if full_names(rows, options) is not None:
        return
    first = rows.columns[0]
    telling = [c for c in usable if c == first or 2 * rows[c].n_unique() > len(rows)]
    for role in (Role.PREFERRED, Role.TITLE, Role.LABEL):
        yield from (column for column in telling if roles[column] == role)
    owners = {c: whose_name(spell_out(c)) for c in telling if roles[c] == Role.CLASS_NAME}
    for column, owner in owners.items():
        if abbreviates(singular(owner), plan.cls) and value_share(rows[column]) < 0.5:
            yield column
    # As in a table of customers that opens with an id and a company name.
    opening = [column for column in rows.columns if column != plan.key][:1]
    yield from (
        c for c in opening if c in usable and spell_out(c).endswith("name") and is_unique(rows[c])
    )
