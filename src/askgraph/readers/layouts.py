"""Whether a table holds triples, or a row for each thing. A close call is put to the user."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from askgraph.errors import AskGraphError
from askgraph.graph.facts import ROLES
from askgraph.graph.options import Options
from askgraph.graph.schema import spell_out
from askgraph.readers.cells import value_share
from askgraph.readers.dates import ANY_DATE
from askgraph.readers.delimited import header_name
from askgraph.readers.files import line_error
from askgraph.readers.sheets import Sheet
from askgraph.text import FUNCTION_WORDS

_END_NAMES = (
    ("head", "tail"),
    ("subject", "object"),
    ("subj", "obj"),
    ("source", "target"),
    ("source", "destination"),
    ("src", "dst"),
    ("from", "to"),
    ("start", "end"),
    ("node1", "node2"),
    ("entity1", "entity2"),
    ("entity", "value"),
    ("subject", "value"),
    ("xname", "yname"),
    ("s", "o"),
    ("h", "t"),
)
_END_ENDINGS = ("", "id", "name", "entity", "node", "label")
_ABOUT_AN_END = {"kind": "type", "class": "type", "type": "type", "name": "name", "id": "id"}
_SURE_RELATION = re.compile(r"(relation|relationship|predicate|pred|rel)(id|name|type|label)?")
_LIKELY_RELATION = re.compile(
    r"((meta)?edge|link|interaction|property|attribute)(id|name|type|label)?|type|label|p|r"
)
_NAMES_A_ROW = re.compile(r"(.+ )?(id|name|title|code|key)")
_SPELLED_AS_RELATION = re.compile(
    r"[a-z]+[A-Z_]\w*|[A-Z]+_[A-Z_]+|P[0-9]+|_\w+|/\S+|[a-z]+:\S+|<\S+>"
)
_VERB = re.compile(r"\w+ed|is|has|was|had|wrote|made|won|met|built|sold|bought")


@dataclass
class TripleColumns:
    """`header` is empty for a table that has none; the facts come after the line `after`."""

    positions: dict[str, int]
    header: list[str]
    after: int


def end_columns(header: Sequence[str]) -> tuple[int, int] | None:
    """The columns whose names say that they are the two ends of an edge."""
    names = list(map(header_name, header))
    for head, tail in _END_NAMES:
        for ending in _END_ENDINGS:
            if head + ending in names and tail + ending in names:
                return names.index(head + ending), names.index(tail + ending)
    return None


def about_ends(columns: TripleColumns) -> dict[str, tuple[int, int]]:
    """The pairs of columns, such as "head type" and "tail type", that are about the two ends."""
    names = list(map(header_name, columns.header))
    ends = [columns.positions[role] for role in ("head", "tail")] if names else []
    openings = [re.sub(f"(?<=.)({'|'.join(_END_ENDINGS)})$", "", names[end]) for end in ends]
    pairs = {}
    for word, relation in _ABOUT_AN_END.items():
        found = [names.index(opening + word) for opening in openings if opening + word in names]
        if len(found) == 2 and set(found).isdisjoint(columns.positions.values()):
            pairs[relation] = found[0], found[1]
    return pairs


def triple_columns(sheet: Sheet, options: Options) -> TripleColumns | None:
    """None for a table with a row for each thing."""
    if options.layout == "rows":
        return None
    for position, (line, cells) in enumerate(sheet.top[: sheet.first_row + 1]):
        if positions := _named_roles(sheet, position, is_told=bool(options.layout)):
            return TripleColumns(positions, cells, line)
    line, first = sheet.top[sheet.first_row]
    rows = [cells for _, cells in sheet.top[sheet.first_row :] if len(cells) == len(ROLES)]
    in_order = {role: column for column, role in enumerate(ROLES)}
    is_numbered = all(re.fullmatch(r"(column_)?[0-9]", cell) for cell in first)
    if sheet.has_header and len(first) == len(ROLES) and (is_numbered or options.layout):
        return TripleColumns(in_order, first, line)
    is_narrow = len(first) == len(ROLES) or 2 * len(rows) > len(sheet.top) - sheet.first_row
    is_narrow &= not _heads_sparse_columns(first, sheet.top[sheet.first_row + 1 :])
    if options.layout == "triples" or (
        is_narrow and not sheet.has_header and all(first) and _are_triples(sheet, first, rows)
    ):
        # Above the first whole fact, a row of two cells is a broken fact rather than a title.
        broken = [line for line, cells in sheet.top[: sheet.first_row] if len(cells) > 1]
        return TripleColumns(in_order, [], min([line, *broken]) - 1)
    if is_narrow and len(first) == len(ROLES) and _is_header_of_triples(rows):
        raise _unsure(sheet)
    return None


def _heads_sparse_columns(first: list[str], body: list[tuple[int, list[str]]]) -> bool:
    """Rows whose last cells are empty look like triples, and their header like a broken one."""
    if len(first) <= len(ROLES) or any(cells[1:2] == first[1:2] for _, cells in body):
        return False
    is_filled = any(len(cells) > len(ROLES) for _, cells in body)
    return is_filled or any(_NAMES_A_ROW.fullmatch(spell_out(cell)) for cell in first)


def _named_roles(sheet: Sheet, position: int, *, is_told: bool) -> dict[str, int] | None:
    line, header = sheet.top[position]
    named = [column for column, cell in enumerate(header) if cell]
    body = [cells + [""] * len(header) for _, cells in sheet.top[position + 1 :]]
    ends = end_columns(header)
    others = [column for column in named if column not in (ends or ())]
    relations = [n for n in others if _SURE_RELATION.fullmatch(header_name(header[n]))]
    if not ends:
        is_middle = len(named) == len(ROLES) and relations == named[1:2]
        # A list of contacts has a name, a relation and a phone.
        if is_middle and header_name(header[named[0]]) in ("name", "id") and not is_told:
            raise _unsure(sheet)
        return dict(zip(ROLES, named)) if is_middle else None
    if not relations:
        if _only_look_like_ends(header, ends, [cells[ends[0]] for cells in body]):
            return None
        relations = [
            n
            for n in others
            if _LIKELY_RELATION.fullmatch(header_name(header[n]))
            and not all(cells[n].lower() in ("", "directed", "undirected") for cells in body)
        ]
    if len(relations) > 1:
        names = " and ".join(repr(header[column]) for column in relations)
        raise line_error(
            sheet.where, line, f"{names} could each be the relation; rename all but one"
        )
    return dict(zip(ROLES, (ends[0], relations[0], ends[1]))) if relations else None


def _only_look_like_ends(header: list[str], ends: tuple[int, int], firsts: list[str]) -> bool:
    """Events have a start, an end and a type too, and marks a subject, a type and a value."""
    names, cells = list(map(header_name, header)), pl.Series(firsts, dtype=pl.String)
    return bool(
        {"name", "title"}.intersection(names)
        or cells.str.contains(f"{ANY_DATE}|^[0-9]+:[0-9]|^[0-9]{{4}}-[0-9]{{2}}").any()
        or (names[ends[0]] == "start" and value_share(cells))
        or (names[ends[1]] == "value" and "type" in names and len(names) > len(ROLES))
    )


def _share(cells: Sequence[str], test: Callable[[str], object]) -> float:
    return sum(bool(test(cell)) for cell in cells) / max(len(cells), 1)


def _reads_as_relation(cell: str) -> bool:
    """Spelled as a program's name, or worded as a verb."""
    words = spell_out(cell).split()
    if _SPELLED_AS_RELATION.fullmatch(cell) or not words:
        return bool(words)
    is_verb = _VERB.fullmatch(words[0]) or (cell.islower() and re.search(r"[^siu]s$", words[0]))
    return bool(is_verb) or words[-1] in FUNCTION_WORDS


def _is_header_of_triples(rows: list[list[str]]) -> bool:
    """Under a header that names no roles, relations recur and so do their heads."""
    heads, relations, _ = zip(*rows[1:]) if rows[1:] else ((), (), ())
    recur = len(set(heads)) < len(heads) and len(set(relations)) < len(relations)
    is_named = _NAMES_A_ROW.fullmatch(spell_out(rows[0][1]))
    return recur and not is_named and _share(relations, _reads_as_relation) > 0.5


def _are_triples(sheet: Sheet, first: list[str], rows: list[list[str]]) -> bool:
    if len(rows) < 2:
        return True
    heads, relations, tails = zip(*rows)
    has_values = [value_share(pl.Series(column[1:])) > 0.5 for column in (heads, relations, tails)]
    is_data = (
        value_share(pl.Series(first)) > 0
        or any(column[0] in column[1:] for column in (heads, relations, tails))
        or any(re.search(r"^/|://", cell) for cell in first)
    )
    if all(re.fullmatch("(19|20)[0-9]{2}", cell) for cell in first[1:]):
        return False
    if not is_data and (
        has_values[1] or any(_NAMES_A_ROW.fullmatch(spell_out(c)) for c in first[::2])
    ):
        return False
    is_linked = not set(heads).isdisjoint(tails) or len(set(heads)) < len(heads)
    worded = _share(relations, _reads_as_relation)
    if is_data:
        is_cased = max(_share(relations, str.islower), _share(relations, str.isupper)) > 0.5
        if has_values[1] or is_linked or worded or is_cased:
            return True
        raise _unsure(sheet)
    # The cells of a header share their case.
    if first[0][0].isupper() and (
        first[1][0].islower() or ("_" in first[1] and first[1].isupper())
    ):
        if is_linked or worded >= 0.5:
            return True
        raise _unsure(sheet)
    stands_out = first[0].islower() and _share(heads[1:], str.islower) < 0.5
    if worded > 0.5 and not stands_out and (_reads_as_relation(first[1]) or is_linked):
        return True
    if (
        stands_out
        or has_values[2]
        or _share(relations[1:], str.islower) < 0.5
        or first[1][0].isupper()
    ):
        return False
    if not set(heads).isdisjoint(tails):
        return True
    raise _unsure(sheet)


def _unsure(sheet: Sheet) -> AskGraphError:
    return AskGraphError(
        f"{sheet.where}: its three columns could be triples or a row for each thing; give triples "
        "the header head, relation, tail, or say which with --layout triples or --layout rows"
    )
