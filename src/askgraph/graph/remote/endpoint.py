"""Every solution of a graph pattern, or an error. A server may cut a result without saying so."""

import json
import re
from collections.abc import Iterator, Mapping

import orjson

from askgraph.errors import AskGraphError
from askgraph.graph.remote.transport import Transport
from askgraph.graph.terms import BLANK, ENTITY, LITERAL, TAG, XSD, literal

# A term for each variable, or "" where it is unbound.
Row = tuple[str, ...]
_IRI = re.compile(r'[^\x00-\x20<>"{}|^`\\]*')
_SHORT_TERM = 300
_LANGUAGE = re.compile(r"@[A-Za-z0-9-]+")


class Endpoint(Transport):
    """`variables` are written as in a query: "?s ?o"."""

    def select(self, variables: str, pattern: str, *, in_one_reply: bool = False) -> list[Row]:
        """The distinct rows. A blank node's label holds for one reply only.

        The server counts the rows in the same query, which shows whether they all came.
        """
        rows = f"SELECT DISTINCT {variables} {{ {pattern} }}"
        count = f"SELECT (COUNT(*) AS ?total) {{ {rows} }}"
        reply = self._rows(f"{variables} ?total", f"{{ {count} }} UNION {{ {rows} }}")
        found = list(dict.fromkeys(row[:-1] for row in reply if not row[-1]))
        counted = [row[-1] for row in reply if row[-1]]
        total = self._number(counted or [row[0] for row in self._rows("?total", count)])
        if len(found) == total:
            return found
        if in_one_reply or not reply:
            raise self.failure(f"sent {len(found):,} of {total:,} rows that must come in one reply")
        return self._paged(variables, rows, total, len(reply))

    def _paged(self, variables: str, rows: str, total: int, size: int) -> list[Row]:
        found: dict[Row, None] = {}
        # Reading on to an empty page shows rows that were added meanwhile.
        while len(found) <= total:
            offset = len(found)
            ordered = f"{rows} ORDER BY {variables} LIMIT {size} OFFSET {offset}"
            page = self._rows(variables, ordered, offset)
            found.update(dict.fromkeys(page))
            if not page or len(found) < offset + len(page):
                break
        if page or len(found) != total:
            raise self.failure(
                f"counts {total:,} rows, but its pages do not add up to them; "
                "it cuts its results, or was changed while being read"
            )
        return list(found)

    def _rows(self, variables: str, pattern: str, page: int = 0) -> list[Row]:
        names = variables.replace("?", "").split()
        body = self.send(f"SELECT {variables} {{ {pattern} }}")
        try:
            return [
                tuple([_read_term(row[name], page) if name in row else "" for name in names])
                for row in orjson.loads(body)["results"]["bindings"]
            ]
        except (ValueError, KeyError, TypeError):
            raise self.failure(
                "sent something other than complete SPARQL results in JSON"
            ) from None

    def _number(self, terms: list[str]) -> int:
        if len(terms) != 1 or not (digits := terms[0][1:].partition(TAG)[0]).isdecimal():
            raise self.failure("did not count its results, so they may be incomplete")
        return int(digits)

    def blank_facts(self) -> Iterator[tuple[str, str, str]]:
        """Every fact with a blank node, named by content: no query can ask about one of them."""
        pattern = "?s ?p ?o FILTER (isBlank(?s) || isBlank(?o))"
        if rows := self.select("?s ?p ?o", pattern, in_one_reply=True):
            import polars as pl

            from askgraph.graph.blank_nodes import name_blank_nodes
            from askgraph.graph.facts import ROLES

            facts = pl.DataFrame([(s, p[1:], o) for s, p, o in rows], ROLES, orient="row")
            yield from name_blank_nodes(facts, "endpoint").iter_rows()


def _read_term(cell: Mapping[str, str], page: int) -> str:
    kind, text = cell["type"], cell["value"]
    if kind == "uri":
        return ENTITY + text
    if kind == "bnode":
        return f"{BLANK}{page}/{text}"
    if kind == "triple":
        raise AskGraphError(
            "the endpoint holds facts about facts (RDF-star), which are not supported"
        )
    if language := cell.get("xml:lang"):
        return literal(text, f"@{language}")
    datatype = cell.get("datatype", "")
    return literal(text, "" if datatype == f"{XSD}string" else datatype)


def is_safe_to_send(term: str) -> bool:
    """Whether no server should mind it in a query: a valid IRI or a literal, and short."""
    from pyoxigraph import NamedNode

    iri = term.rpartition(TAG)[2] if term[0] == LITERAL else term[1:]
    try:
        if iri and not _LANGUAGE.fullmatch(iri):
            NamedNode(iri)
    except ValueError:
        return False
    return term[0] != BLANK and len(term) <= _SHORT_TERM


def write_term(term: str) -> str:
    r"""Exactly as the server holds it, and never as anything but one term.

    >>> print(write_term(literal('"} #', "@en")), write_term("eurn:a"))
    "\"} #"@en <urn:a>
    """
    if term[0] != LITERAL:
        if not _IRI.fullmatch(term, 1):
            raise AskGraphError(f"the endpoint holds {term[1:]!r}, which SPARQL cannot name")
        return f"<{term[1:]}>"
    text, _, tag = term[1:].rpartition(TAG)
    suffix = tag if not tag or _LANGUAGE.fullmatch(tag) else f"^^{write_term(ENTITY + tag)}"
    return json.dumps(text, ensure_ascii=False) + suffix
