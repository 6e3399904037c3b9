"""Node and edge tables in the bulk-load forms of Neo4j and Neptune."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from askgraph.errors import AskGraphError
from askgraph.graph.terms import ENTITY
from askgraph.readers.cells import ValueReader
from askgraph.readers.files import format_suffix, plain_name
from askgraph.readers.list_cells import split_cells
from askgraph.readers.properties import edge_facts, held_classes, held_values, with_heads
from askgraph.readers.reading import Reading
from askgraph.readers.sheets import Sheet, text_sheet

_COLUMN = re.compile(r"(.*?)(?<!\\):(\w+)(?:\((.*?)\))?(\[\])?(?:\{.*\})?")
_SYSTEM = {
    "id": ("~id", ":id", "_id"),
    "labels": ("~label", ":label", "_labels"),
    "head": ("~from", ":start_id", "_start"),
    "tail": ("~to", ":end_id", "_end"),
    "relation": (":type", "_type"),
    "ignored": (":ignore",),
}
_ROLE_OF = {spelling: role for role, spellings in _SYSTEM.items() for spelling in spellings}


def _role(column: str) -> str | None:
    typed = _COLUMN.fullmatch(column)
    return _ROLE_OF.get(f":{typed[2]}".lower() if typed else column.lower())


def is_property_header(header: Sequence[str]) -> bool:
    # A lone "_id" is a document store's key.
    roles = {_role(column) for column in header if column.lower() != "_id"}
    return "id" in roles or {"head", "tail"} <= roles or "_labels" in header


def separate_headers(paths: Iterable[Path]) -> dict[Path, Sheet]:
    """Neo4j lets a header stand in a file of its own: `roles_header.csv` for `roles*.csv`."""
    tables = [path for path in paths if format_suffix(path) in (".csv", ".tsv")]
    stems = {path: re.fullmatch(r"(.+)[-_.]headers?", plain_name(path).stem) for path in tables}
    headers: dict[Path, Sheet] = {}
    # The longest stem comes last, and wins.
    for stem, path in sorted((stem[1], path) for path, stem in stems.items() if stem):
        sheet = text_sheet(path)
        if len(sheet.top) == 1 and is_property_header(sheet.top[0][1]):
            parts = (p for p in tables if p.parent == path.parent and p.name.startswith(stem))
            headers |= {part: replace(sheet, name=stem) for part in parts}
    return headers


def under_header(sheet: Sheet, header: Sheet) -> Sheet:
    def read() -> Iterator[pl.DataFrame]:
        yield from (row.with_columns(line=pl.lit(0, pl.UInt32)) for row in header.read())
        yield from sheet.read()

    if is_property_header(sheet.top[sheet.first_row][1]):
        return sheet
    return replace(sheet, name=header.name, read=read, has_header=True)


@dataclass
class _File:
    sheet: Sheet
    system: dict[str, pl.Series] = field(default_factory=dict)
    spaces: dict[str, str] = field(default_factory=dict)
    properties: list[pl.Series] = field(default_factory=list)
    marks: dict[str, str | None] = field(default_factory=dict)


def read_property_tables(sheets: Sequence[Sheet], reading: Reading) -> Iterator[pl.DataFrame]:
    files = [_split_columns(sheet, sheet.body(reading.skip)) for sheet in sheets]
    reading.shared_spaces |= _clashing_spaces(files)
    for file in files:
        yield from _facts(file, reading)


def _split_columns(sheet: Sheet, rows: pl.DataFrame) -> _File:
    file = _File(sheet)
    for column in rows:
        typed, role = _COLUMN.fullmatch(column.name), _role(column.name)
        name = (typed[1] if typed else column.name).replace("\\:", ":")
        if role in file.system and role == "labels":
            both = pl.concat_str(file.system[role], column, separator=";", ignore_nulls=True)
            column = pl.select(both).to_series()
        elif role in file.system and role != "ignored":
            raise AskGraphError(f"{sheet.where}: two columns are the {role}; keep one")
        if role:
            file.system[role] = column
            file.spaces[role] = (typed and typed[3]) or ""
        if name and (not role or (role == "id" and typed)):
            file.properties.append(column.rename(name))
            file.marks[name] = ";" if typed and typed[4] else None
    return file


def _clashing_spaces(files: list[_File]) -> set[str]:
    """Neo4j's ids are unique only within a named space. They stay as written unless they clash."""
    ids = [
        file.system["id"].to_frame("id").with_columns(space=pl.lit(file.spaces["id"]))
        for file in files
        if "id" in file.system and "head" not in file.system
    ]
    if not ids:
        return set()
    return set(pl.concat(ids).unique().filter(pl.col("id").is_duplicated())["space"]) - {""}


def _facts(file: _File, reading: Reading) -> Iterator[pl.DataFrame]:
    sheet, system = file.sheet, file.system

    def terms(role: str) -> pl.Series:
        if role not in system:
            raise AskGraphError(f"{sheet.where}: no row has {' or '.join(_SYSTEM[role])}")
        space = file.spaces[role]
        return (f"{ENTITY}{space}/" if space in reading.shared_spaces else ENTITY) + system[role]

    reader = ValueReader(sheet.where, file.properties.copy, reading, sheet.separator)
    holdings = held_values(file.properties, reader, reading, file.marks)
    count = len(next(iter(system.values()), ()))
    is_edge = pl.repeat(False, count, eager=True)
    if "head" in system or "tail" in system:
        relations = system.get("relation", system.get("labels", pl.lit(sheet.name)))
        edges = pl.select(head=terms("head"), relation=relations, tail=terms("tail"))
        is_edge = edges["head"].is_not_null() & edges["tail"].is_not_null()
        edges = edges.with_columns(pl.col("relation").fill_null(sheet.name))
        on_edges = holdings.filter(is_edge[holdings["row"]])
        yield from (facts.drop_nulls() for facts in edge_facts(edges, on_edges, reading))
    # One file holds both nodes and edges only where "_id" is not an edge's own id.
    has_nodes = "id" in system and ("head" not in system or system["id"].name == "_id")
    is_node = ~is_edge & system["id"].is_not_null() if has_nodes else is_edge & False
    if not count or not (is_edge | is_node).all():
        row = (is_edge | is_node).arg_min() or 0
        raise AskGraphError(f"{sheet.where}: row {row + 1} under the header lacks an id or an end")
    if has_nodes:
        if "labels" in system:
            labels = system["labels"]
            mark = ":" if labels.name == "_labels" else ";"
            holdings = pl.concat([holdings, held_classes(split_cells(labels, mark))])
        yield with_heads(holdings.filter(is_node[holdings["row"]]), terms("id"))
    kinds = [kind for kind, rows in (("nodes", is_node), ("edges", is_edge)) if rows.any()]
    reading.note(sheet.where, f"{' and '.join(kinds)} of a property graph")
