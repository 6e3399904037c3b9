"""Writing a graph as N-Triples, with the terms that its SPARQL queries use."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from askgraph.errors import AskGraphError
from askgraph.graph.index import Index
from askgraph.graph.remote.index import RemoteIndex
from askgraph.graph.string_blocks import joined_bytes
from askgraph.graph.terms import BASE, BLANK, ENTITY, ORIGIN
from askgraph.indexing.changes import terms_of
from askgraph.progress import track
from askgraph.search.sparql import write_term
from askgraph.storage import replacing

_FACTS_AT_ONCE = 1 << 18
_RELATIVE = re.compile(r"<(?![A-Za-z][A-Za-z0-9+.-]*:)(/?)([^<>]*)>$")


def export(index: Index, path: Path) -> None:
    if isinstance(index, RemoteIndex):
        raise AskGraphError(f"the facts are at {index.endpoint.url}; export them from that server")
    if not path.name.lower().removesuffix(".gz").endswith((".nt", ".ttl")):
        raise AskGraphError(
            f"{path}: a graph is exported as N-Triples; end the name in .nt or .nt.gz"
        )
    with replacing(path) as file:
        for block in _blocks(index):
            file.write(gzip.compress(block, 6, mtime=0) if path.suffix.lower() == ".gz" else block)


def _blocks(index: Index) -> Iterator[bytes]:
    written = pl.Series(list(map(_absolute, terms_of(index))))
    for number, relation in enumerate(track(index.schema.relations, "Exporting")):
        heads, tails = index.pairs(2 * number)
        between = f" {_absolute(ENTITY + relation.id)} "
        for first in range(0, len(heads), _FACTS_AT_ONCE):
            batch = slice(first, first + _FACTS_AT_ONCE)
            lines = written[heads[batch]] + between + written[tails[batch]] + " .\n"
            yield joined_bytes(lines)


def _absolute(term: str) -> str:
    if term[0] == BLANK:
        return term[1:]
    return _RELATIVE.sub(lambda m: f"<{ORIGIN + '/' if m[1] else BASE}{m[2]}>", write_term(term))
