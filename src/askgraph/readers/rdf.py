"""RDF. pyoxigraph parses it, and rewrites it as plain N-Triples lines that Polars can split.

Lines that are in that plain form already, as nearly all of a dump's are, go straight to Polars.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import IO

import polars as pl
from pyoxigraph import RdfFormat, parse, serialize

from askgraph.errors import AskGraphError
from askgraph.graph.blank_nodes import name_blank_nodes
from askgraph.graph.terms import BASE, BLANK, ENTITY, LITERAL, ORIGIN, TAG, XSD
from askgraph.readers.delimited import numbered_lines
from askgraph.readers.files import line_error, open_bytes, text_blocks
from askgraph.readers.nested import TERM_TOO_LONG, check_turtle

RDF_FORMATS = {
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
    ".n3": RdfFormat.N3,
    ".rdf": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
    ".jsonld": RdfFormat.JSON_LD,
}
_FACTS_AT_ONCE = 200_000
_CHECKED_BYTES = 1 << 22
_IRI_TEXT = r"(?:[A-Za-z0-9._~!$&'()*+,;=:@/?\u00a0-\ud7ff-]|%[0-9A-Fa-f]{2})*"
_IRI = rf"<https?://[A-Za-z0-9.-]+(?:/{_IRI_TEXT})?(?:#{_IRI_TEXT})?>"
_LITERAL = rf'"[^"\\\x00]*"(?:@[a-z]{{2,3}}|\^\^{_IRI})?'
_PLAIN_LINE = rf"^{_IRI} {_IRI} (?:{_IRI}|{_LITERAL}) \.$"


def read_rdf(path: Path, syntax: RdfFormat, scope: str) -> Iterator[pl.DataFrame]:
    """The file's facts, with named graphs merged. `scope` keeps its blank nodes its own."""
    if syntax == RdfFormat.N_TRIPLES:
        blocks = (numbered_lines(first, text) for first, text in text_blocks(path))
        yield from _with_named_blanks((f for b in blocks for f in _read_lines(path, b)), scope)
    else:
        if syntax != RdfFormat.RDF_XML:
            with open_bytes(path) as file:
                check_turtle(str(path), iter(lambda: file.read(_CHECKED_BYTES), b""))
        with open_bytes(path) as file:
            yield from read_rdf_content(str(path), file, syntax, scope)


def read_rdf_content(
    where: str, content: IO[bytes] | str, syntax: RdfFormat, scope: str
) -> Iterator[pl.DataFrame]:
    try:
        yield from _with_named_blanks(_parse(where, content, syntax), scope)
    except SyntaxError as error:
        raise _malformed(where, error, error.lineno) from None


def _read_lines(path: Path, lines: pl.DataFrame) -> Iterator[pl.DataFrame]:
    is_plain = lines.lazy().select(pl.col("row").str.contains(_PLAIN_LINE)).collect().to_series()
    yield _split(lines["row"].filter(is_plain), has_base=False)
    others = lines.filter(~is_plain, pl.col("row") != "")
    text = others["row"].str.join("\n").item()
    check_turtle(str(path), [text.encode()])
    try:
        yield from list(_parse(str(path), text, RdfFormat.N_TRIPLES))
    except SyntaxError as error:
        # Strictly, only Turtle may have relative IRIs, but files called .nt have them too.
        try:
            yield from list(_parse(str(path), text, RdfFormat.TURTLE))
        except SyntaxError:
            line = others["line"][min(error.lineno or 1, len(others)) - 1]
            raise _malformed(str(path), error, line) from None


def _parse(where: str, content: IO[bytes] | str, syntax: RdfFormat) -> Iterator[pl.DataFrame]:
    triples = map(attrgetter("triple"), parse(content, syntax, base_iri=BASE))
    try:
        while data := serialize(islice(triples, _FACTS_AT_ONCE), format=RdfFormat.N_TRIPLES):
            lines = numbered_lines(0, data.decode().rstrip("\n"))["row"]
            check_turtle(where, map(str.encode, lines.filter(lines.str.contains("<<"))))
            yield _split(lines, has_base=ORIGIN.encode() in data)
    except MemoryError:
        raise AskGraphError(f"{where}: {TERM_TOO_LONG}") from None
    except ValueError as error:
        raise AskGraphError(f"{where}: {error}") from None


def _malformed(where: str, error: SyntaxError, line: int | None) -> AskGraphError:
    cause = " ".join(error.msg.split())[:300]
    if "LoadDocumentCallback" in cause:
        cause = "its @context is another document, which is never fetched; put it in the file"
    if line is None:
        return AskGraphError(f"{where}: {cause}")
    return line_error(where, line, cause.partition(": ")[2] or cause)


def _split(lines: pl.Series, *, has_base: bool) -> pl.DataFrame:
    """Slices copy nothing, so each term is written only once."""

    def identifier(bracketed: pl.Expr) -> pl.Expr:
        inner = bracketed.str.slice(1).str.head(-1)
        return inner.str.strip_prefix(BASE).str.strip_prefix(ORIGIN) if has_base else inner

    def node(written: pl.Expr) -> pl.Expr:
        if not has_blanks:
            return ENTITY + identifier(written)
        is_blank = written.str.starts_with("_")
        return pl.when(is_blank).then(BLANK + written).otherwise(ENTITY + identifier(written))

    def facts(rows: pl.DataFrame, tails: pl.Expr) -> pl.LazyFrame:
        return rows.lazy().select(head=node(head), relation=identifier(relation), tail=tails)

    head, relation, tail = (pl.col(f"field_{n}") for n in range(3))
    parts = lines.str.head(-len(" .")).str.splitn(" ", 3).struct.unnest()
    has_blanks = any(column.str.starts_with("_").any() for column in parts)
    is_literal = parts["field_2"].str.starts_with('"')

    # No tag holds a quotation mark, so the last one closes the text.
    values = parts.filter(is_literal).with_columns(suffix=tail.str.split('"').list.last())
    suffix = pl.col("suffix")
    quoted = values.select(tail.str.strip_suffix(suffix)).to_series()
    texts = quoted.str.slice(1).str.head(-1)
    if len(escaped := texts.str.contains("\\", literal=True).arg_true()):
        texts = texts.scatter(escaped, quoted[escaped].str.json_decode(pl.String))
    datatype = identifier(suffix.str.slice(len("^^"))).replace(f"{XSD}string", "")
    tag = pl.when(suffix.str.starts_with("^")).then(datatype).otherwise(suffix)
    literals = facts(values, pl.concat_str(pl.lit(LITERAL), texts, pl.lit(TAG), tag))
    return pl.concat([facts(parts.filter(~is_literal), node(tail)), literals]).collect()


def _with_named_blanks(batches: Iterable[pl.DataFrame], scope: str) -> Iterator[pl.DataFrame]:
    """A blank node's id derives from all of its facts, so those wait until the end."""
    waiting = []
    for facts in batches:
        has_blank = facts["head"].str.starts_with(BLANK) | facts["tail"].str.starts_with(BLANK)
        if has_blank.any():
            waiting.append(facts.filter(has_blank))
            facts = facts.filter(~has_blank)
        yield facts
    if waiting:
        yield name_blank_nodes(pl.concat(waiting), scope)
