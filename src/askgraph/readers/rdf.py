"""RDF files, parsed by pyoxigraph."""

import codecs
from pathlib import Path
from typing import Any

import polars as pl
from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from askgraph.errors import AskGraphError
from askgraph.graph.terms import BASE, BLANK, ENTITY, ORIGIN, literal
from askgraph.readers.blank_nodes import name_blank_nodes
from askgraph.readers.files import format_suffix, line_error, open_bytes

RDF_FORMATS = {
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
    ".n3": RdfFormat.N3,
    ".rdf": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
    ".xml": RdfFormat.RDF_XML,
    ".jsonld": RdfFormat.JSON_LD,
}
_STRING = "http://www.w3.org/2001/XMLSchema#string"


def read_rdf(path: Path, scope: str) -> pl.DataFrame:
    """The file's facts, with named graphs merged. `scope` keeps its blank nodes its own."""
    with open_bytes(path) as file:
        if file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
            file.seek(0)
        try:
            quads = parse(file, RDF_FORMATS[format_suffix(path)], base_iri=BASE)
            rows = [
                (_term(path, quad.subject), _iri(quad.predicate), _term(path, quad.object))
                for quad in quads
            ]
        except SyntaxError as error:
            cause = " ".join(error.msg.split())
            if error.lineno is None:
                raise AskGraphError(f"{path}: {cause}") from None
            raise line_error(path, error.lineno, cause.partition(": ")[2] or cause) from None
    columns = dict.fromkeys(("head", "relation", "tail"), pl.String)
    return name_blank_nodes(pl.DataFrame(rows, schema=columns, orient="row"), scope)


def _iri(node: NamedNode) -> str:
    return node.value.removeprefix(BASE).removeprefix(ORIGIN)


def _term(path: Path, node: Any) -> str:
    if isinstance(node, NamedNode):
        return ENTITY + _iri(node)
    if isinstance(node, Literal):
        if node.language:
            return literal(node.value, f"@{node.language}")
        datatype = _iri(node.datatype)
        return literal(node.value, "" if datatype == _STRING else datatype)
    if isinstance(node, BlankNode):
        return BLANK + node.value
    raise AskGraphError(f"{path}: facts about facts are not supported, as in {node}")
