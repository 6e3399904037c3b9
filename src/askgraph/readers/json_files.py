"""Telling what a JSON or JSON Lines file holds."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl
from pyoxigraph import RdfFormat

from askgraph.errors import AskGraphError
from askgraph.readers.files import (
    MAX_LINE_BYTES,
    NotAGraphError,
    format_suffix,
    open_bytes,
    read_text,
    text_blocks,
)
from askgraph.readers.frames import records_frame
from askgraph.readers.nested import parse_json
from askgraph.readers.node_link import as_node_link, from_cytoscape, is_element, read_node_link
from askgraph.readers.rdf import read_rdf_content
from askgraph.readers.reading import Reading
from askgraph.readers.remarks import without_remarks
from askgraph.readers.sheets import Sheet, frame_sheet, table_name
from askgraph.readers.table_plans import class_name
from askgraph.readers.wikidata import is_entity, read_wikidata

_DUMP_OPENING = re.compile(r'\[\n\{[^\n]*"type": ?"(item|property)"[^\n]*\},?\n')
_LINKED_DATA = {"@context", "@graph", "@id"}


def read_json(path: Path, scope: str, reading: Reading) -> Iterator[pl.DataFrame | Sheet]:
    if format_suffix(path) in (".jsonl", ".ndjson") or _is_in_lines(path):
        first = next(_lines(path), None)
        if is_entity(first):
            reading.note(path, "Wikidata")
            yield from read_wikidata(path, _lines(path), reading.options.language)
        elif is_element(first):
            reading.note(path, "a node-link graph")
            yield from read_node_link(path, as_node_link(path, _lines(path)), reading)
        else:
            yield from _sheets(path, table_name(path), list(_lines(path)))
        return
    text = read_text(path)
    data = parse_json(path, text)
    items = data if isinstance(data, list) else [data]
    if isinstance(data, dict) and isinstance(data.get("entities"), dict):
        items = list(data["entities"].values())
    first = items[0] if items and isinstance(items[0], dict) else {}
    if format_suffix(path) == ".jsonld" or first.keys() & _LINKED_DATA:
        reading.note(path, RdfFormat.JSON_LD.name)
        yield from read_rdf_content(str(path), text, RdfFormat.JSON_LD, scope)
    elif is_entity(first):
        reading.note(path, "Wikidata")
        yield from read_wikidata(path, items, reading.options.language)
    elif isinstance(data, list):
        yield from _sheets(path, table_name(path), data)
    elif isinstance(first.get("elements"), dict) and "nodes" in first["elements"]:
        reading.note(path, "a node-link graph")
        yield from read_node_link(path, from_cytoscape(first), reading)
    elif "nodes" in first and first.keys() & {"links", "edges"}:
        reading.note(path, "a node-link graph")
        yield from read_node_link(path, data, reading)
    else:
        tables = {
            name: rows for name, rows in first.items() if _are(rows, dict) or _are(rows, list)
        }
        if not tables:
            raise NotAGraphError(path, "the JSON holds no graph and no list of records")
        for name in first.keys() - tables.keys():
            reading.skip(path, f"the field {name!r} is no list of records")
        for name, rows in tables.items():
            yield from _sheets(path, name, rows)


def _is_in_lines(path: Path) -> bool:
    """Wikidata's dump is one array, too large to hold, with an entity on each line.

    APOC's export is JSON Lines, under the name of JSON.
    """
    with open_bytes(path) as file:
        opening = file.readline(4) + file.readline(MAX_LINE_BYTES)
    return opening.startswith(b'{"type":"node","id"') or bool(
        _DUMP_OPENING.match(opening.decode(errors="replace").replace("\r", ""))
    )


def _lines(path: Path) -> Iterator[Any]:
    for first, text in text_blocks(path):
        for number, line in enumerate(without_remarks(text, is_top=first == 1).split("\n"), first):
            if (line := line.strip().removesuffix(",")) not in ("", "[", "]"):
                yield parse_json(path, line, number)


def _are(rows: Any, kind: type) -> bool:
    return isinstance(rows, list) and bool(rows) and all(isinstance(row, kind) for row in rows)


def _sheets(path: Path, name: str, rows: list[Any], parent: str = "") -> Iterator[Sheet]:
    if _are(rows, list):
        frame = records_frame(dict(enumerate(row)) for row in rows)
        yield frame_sheet(str(path), name, [frame].copy, has_header=False)
        return
    if not _are(rows, dict):
        if any(isinstance(row, dict | list) for row in rows):
            raise AskGraphError(f"{path}: every record must be an object, or every one a list")
        raise NotAGraphError(path, "the file holds no facts")
    # Records inside records are a table of their own, linked by the outer record's id or name.
    inner: dict[str, list[Any]] = {}
    link = class_name(name) or "parent"
    for row in rows:
        handle = row.get("id", row.get("name"))
        for field in [field for field, value in row.items() if handle and _are(value, dict)]:
            column = f"{link} id" if "id" in row else link
            inner.setdefault(field, []).extend(item | {column: handle} for item in row.pop(field))
    where = f"{path}, {name}" if parent else str(path)
    yield frame_sheet(where, name, [records_frame(rows)].copy)
    for field, items in inner.items():
        yield from _sheets(path, field, items, name)
