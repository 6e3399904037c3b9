"""Choosing a reader for each source file."""

import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from askgraph.errors import AskGraphError
from askgraph.graph.naming import name_rank
from askgraph.graph.terms import term_id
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


def thin_out(facts: pl.DataFrame, percent: int) -> pl.DataFrame:
    """An incomplete graph: every name, and the other facts whose checksum is under `percent`."""
    if not 0 < percent <= 100:
        raise AskGraphError(f"the percentage of facts to keep is 1 to 100, not {percent}")
    if percent == 100:
        return facts
    naming = {name for name in facts["relation"].unique() if name_rank(name) is not None}
    kept = facts.filter(
        [
            relation in naming
            or zlib.crc32(f"{term_id(head)}\t{relation}\t{term_id(tail)}".encode()) % 100 < percent
            for head, relation, tail in facts.iter_rows()
        ]
    )
    if kept.is_empty():
        raise AskGraphError(f"no facts are left at {percent}%")
    return kept
