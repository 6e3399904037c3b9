"""Choosing a reader for each source file."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from askgraph.errors import AskGraphError
from askgraph.readers.files import format_suffix
from askgraph.readers.rdf import RDF_FORMATS, read_rdf
from askgraph.readers.triples import read_triples

_TABLE_SUFFIXES = (".tsv", ".csv", ".txt", ".psv", ".tab", "")


def read_facts(paths: Sequence[Path]) -> pl.DataFrame:
    """All the sources' facts: head and tail as terms, and the relation's id."""
    tables = []
    same_name: Counter[str] = Counter()
    for path in paths:
        suffix = format_suffix(path)
        if suffix in RDF_FORMATS:
            same_name[path.name] += 1
            table = read_rdf(path, scope=f"{path.name}/{same_name[path.name]}")
        elif suffix in _TABLE_SUFFIXES:
            table = read_triples(path)
        else:
            known = " ".join(filter(None, (*_TABLE_SUFFIXES, *RDF_FORMATS)))
            raise AskGraphError(
                f"{path}: cannot read {suffix} files as a graph; use one of {known}"
            )
        if table.is_empty():
            raise AskGraphError(f"{path}: the file holds no facts")
        tables.append(table)
    return pl.concat(tables)
