"""Choosing a reader for each source."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl
from pyoxigraph import RdfFormat

from askgraph.errors import AskGraphError
from askgraph.graph.facts import FactTable
from askgraph.readers.delimited import header_name
from askgraph.readers.files import NotAGraphError, format_suffix, open_bytes, plain_name
from askgraph.readers.folders import TEXT_SUFFIXES, check_suffix, files_in
from askgraph.readers.frames import parquet_sheet, workbook_sheets
from askgraph.readers.json_files import read_json
from askgraph.readers.layouts import triple_columns
from askgraph.readers.nested import check_xml
from askgraph.readers.node_link import read_graphml
from askgraph.readers.objects import read_object
from askgraph.readers.property_csv import (
    is_property_header,
    read_property_tables,
    separate_headers,
    under_header,
)
from askgraph.readers.rdf import RDF_FORMATS, read_rdf
from askgraph.readers.reading import Reading
from askgraph.readers.sheets import Sheet, text_sheet
from askgraph.readers.table_plans import class_name
from askgraph.readers.tables import join_triples_to_rows, read_tables
from askgraph.readers.triples import read_triples, settle_tails

_QUESTION_COLUMNS = {"question", "rawquestion"}
_XML_OPENING = re.compile(rb"\s*<(\?xml|!|[\w:]+\s+xmlns)")


def read_sources(sources: Sequence[Any], reading: Reading) -> FactTable:
    """A source is the path of a file or a folder, or something that `read_object` takes."""
    table = FactTable.encode(_Gatherer(reading).facts(sources))
    if not len(table):
        names = ", ".join(str(source) for source in sources if isinstance(source, Path))
        skipped = [note for note in reading.skipped if "earlier" not in note]
        reasons = [f"{note['source']}: {note['reason']}" for note in skipped[:3]]
        found = f" ({'; '.join(reasons)})" if reasons else ""
        raise AskGraphError(f"{names or 'the source'} holds no facts{found}")
    if not reading.is_update:
        reading.check_options(table.pairs)
    settle_tails(table, reading)
    if reading.lookups and reading.untyped:
        join_triples_to_rows(table, reading)
    return table


class _Gatherer:
    """Triples stream through. Other tables wait, because they refer to each other."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._same_name: Counter[str] = Counter()
        self._property_tables: list[Sheet] = []
        self._tables: list[Sheet] = []
        self._headers: dict[Path, Sheet] = {}

    def facts(self, sources: Sequence[Any]) -> Iterator[pl.DataFrame]:
        given = [source for source in sources if isinstance(source, Path)]
        self._headers = separate_headers(f for path in given for f in files_in(path) or [path])
        for source in sources:
            if not isinstance(source, Path):
                found = read_object(source, "", self._scope(""), self._reading)
                yield from self._sort(source, found, is_chosen=True)
            elif source.is_dir():
                for path in files_in(source):
                    with self._skipping(path):
                        check_suffix(path, is_chosen=False)
                        yield from self._sort(path, self._open(path), is_chosen=False)
            else:
                check_suffix(source, is_chosen=True)
                yield from self._sort(source, self._open(source), is_chosen=True)
        yield from read_property_tables(self._property_tables, self._reading)
        yield from read_tables(self._tables, self._reading)

    @contextmanager
    def _skipping(self, source: object) -> Iterator[None]:
        try:
            yield
        except NotAGraphError as error:
            self._reading.skip(source, error.reason)

    def _scope(self, name: str) -> str:
        self._same_name[name] += 1
        return f"{name}/{self._same_name[name]}"

    def _open(self, path: Path) -> Iterator[pl.DataFrame | Sheet]:
        suffix, reading = format_suffix(path), self._reading
        scope = self._scope(plain_name(path).stem)
        if path in self._headers:
            yield under_header(text_sheet(path), self._headers[path])
        elif suffix in TEXT_SUFFIXES:
            yield text_sheet(path)
        elif suffix == ".parquet":
            yield parquet_sheet(path)
        elif suffix in (".xlsx", ".xlsm"):
            yield from workbook_sheets(path)
        elif "json" in suffix:
            yield from read_json(path, scope, reading)
        elif (syntax := _rdf_syntax(path)) is None:
            reading.note(path, "GraphML")
            yield from read_graphml(path, reading)
        else:
            reading.note(path, syntax.name)
            yield from read_rdf(path, syntax, scope)

    def _sort(
        self, source: object, parts: Iterator[pl.DataFrame | Sheet], *, is_chosen: bool
    ) -> Iterator[pl.DataFrame]:
        holds_facts = False
        for part in parts:
            if isinstance(part, pl.DataFrame):
                holds_facts |= len(part) > 0
                yield part
            else:
                holds_facts = True
                with self._skipping(part.where):
                    yield from self._sort_sheet(part, is_chosen=is_chosen)
        if not holds_facts:
            raise NotAGraphError(
                source if isinstance(source, Path) else "the source", "it holds no facts"
            )

    def _sort_sheet(self, sheet: Sheet, *, is_chosen: bool) -> Iterator[pl.DataFrame]:
        header = sheet.top[sheet.first_row][1]
        if not is_chosen:
            _check_is_graph(sheet, header)
        if len(header) == 1 and not (self._reading.options.layout or _is_list(sheet, header[0])):
            reason = "it has one column; a table needs several, with commas between their cells"
            raise NotAGraphError(sheet.where, reason)
        if is_property_header(header):
            waiting = self._property_tables
        elif columns := triple_columns(sheet, self._reading.options):
            yield from read_triples(sheet, columns, self._reading)
            return
        else:
            waiting = self._tables
        if len(sheet.top) == sheet.first_row + 1:
            raise NotAGraphError(sheet.where, "it has a header and no rows")
        waiting.append(sheet)


def _is_list(sheet: Sheet, header: str) -> bool:
    """Whether a lone column lists things, rather than being notes or rows that did not split."""
    is_named_for_them = class_name(header) == class_name(sheet.name) != "note"
    is_key = re.fullmatch("name|title|label|id", header_name(header))
    return bool(sheet.has_header or is_named_for_them or is_key)


def _check_is_graph(sheet: Sheet, header: list[str]) -> None:
    rows = [cells for _, cells in sheet.top[sheet.first_row :]]
    asking = sum(cells[0].endswith("?") or "[" in cells[0][1:] for cells in rows)
    are_questions = len(header) < 3 and 2 * asking > len(rows)
    if are_questions or _QUESTION_COLUMNS & set(map(header_name, header)):
        raise NotAGraphError(sheet.where, "it holds questions")
    whole = sum(len(cells) == len(header) for cells in rows)
    is_even = len(header) > 1 and whole >= 0.8 * len(sheet.top)
    if format_suffix(Path(sheet.where)) == ".txt" and not is_even:
        raise NotAGraphError(sheet.where, "it is text, not a table")


def _rdf_syntax(path: Path) -> RdfFormat | None:
    """None for GraphML."""
    suffix = format_suffix(path)
    if suffix == ".owl":
        with open_bytes(path) as file:
            if not _XML_OPENING.match(file.read(1000)):
                return RdfFormat.TURTLE
    if RDF_FORMATS.get(suffix, RdfFormat.RDF_XML) != RdfFormat.RDF_XML:
        return RDF_FORMATS[suffix]
    root = check_xml(path)
    if root == "graphml":
        return None
    if root != "RDF" and suffix != ".rdf":
        raise NotAGraphError(path, f"the XML is <{root}>, not RDF/XML or GraphML")
    return RdfFormat.RDF_XML
