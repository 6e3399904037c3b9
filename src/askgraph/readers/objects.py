"""Graphs and tables that are already in memory. Their libraries are never imported here."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import polars as pl
from pyoxigraph import RdfFormat

from askgraph.errors import AskGraphError
from askgraph.graph.facts import ROLES
from askgraph.readers.frames import as_text, pandas_as_text, records_frame
from askgraph.readers.node_link import read_networkx
from askgraph.readers.rdf import read_rdf_content
from askgraph.readers.reading import Reading
from askgraph.readers.sheets import Sheet, frame_sheet


def _is_from(source: object, library: str, name: str) -> bool:
    kinds = type(source).__mro__
    return any(k.__name__ == name and k.__module__.partition(".")[0] == library for k in kinds)


def read_object(
    source: Any, name: str, scope: str, reading: Reading
) -> Iterator[pl.DataFrame | Sheet]:
    """`name` is the class of a table's rows, or empty."""
    where = name or f"the {type(source).__name__}"
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        yield frame_sheet(where, name, [as_text(source.lazy().collect())].copy)
    elif _is_from(source, "pandas", "DataFrame"):
        yield frame_sheet(where, name, [pandas_as_text(source)].copy)
    elif _is_from(source, "networkx", "Graph"):
        reading.note(where, "a NetworkX graph")
        yield from read_networkx(source, reading)
    elif _is_from(source, "rdflib", "Graph"):
        reading.note(where, "an rdflib graph")
        yield from read_rdf_content(where, _as_turtle(source), RdfFormat.TURTLE, scope)
    elif isinstance(source, Mapping):
        for table, rows in source.items():
            yield from read_object(rows, str(table), f"{scope}/{table}", reading)
    elif isinstance(source, Iterable) and not isinstance(source, str | bytes):
        yield frame_sheet(where, name, [records_frame(map(_record, source))].copy)
    else:
        raise AskGraphError(
            "expected a path, a data frame, a NetworkX or rdflib graph, or triples, "
            f"not {type(source).__name__}"
        )


def _record(row: Any) -> Mapping[Any, Any]:
    if isinstance(row, Mapping):
        return row
    cells = list(row) if isinstance(row, Iterable) and not isinstance(row, str | bytes) else []
    if len(cells) != len(ROLES):
        raise AskGraphError(f"a triple is a head, a relation and a tail, not {row!r:.100}")
    return dict(zip(ROLES, cells))


def _as_turtle(graph: Any) -> str:
    # A data set's own triples are only those of its default graph.
    rows = graph.quads() if hasattr(graph, "quads") else graph
    try:
        return "".join(f"{row[0].n3()} {row[1].n3()} {row[2].n3()} .\n" for row in rows)
    except Exception as error:  # rdflib raises nothing narrower for a malformed IRI.
        raise AskGraphError(f"the rdflib graph is not valid RDF: {error}") from None
