"""Printing a query as SPARQL that gives the same answers."""

import json
import re
from functools import lru_cache
from urllib.parse import quote

import numpy as np

from askgraph.graph.backend import Backend
from askgraph.graph.terms import BASE, BLANK, ENTITY, LITERAL, TAG, is_absolute_iri
from askgraph.search.query import Anchor, And, Follow, Query, Without

_IRI_TEXT = r"(?:[\w.~!$&'()*+,;=:@/?\u00a0-\ud7ff-]|%[0-9A-Fa-f]{2})*"
_IRI = re.compile(f"{_IRI_TEXT}(?:#{_IRI_TEXT})?")
_CHANGED_BY_RESOLVING = re.compile(r"^[^/?#]*:|^//|^/base/|(?:^|/)\.\.?(?:[/?#]|$)")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")


@lru_cache(maxsize=4096)
def iri(identifier: str) -> str:
    """An id as an IRI, relative to `BASE` unless it has a scheme.

    >>> iri("Titan"), iri("http://example.org/a"), iri("Io > Europa")
    ('<Titan>', '<http://example.org/a>', '<urn:askgraph:Io%20%3E%20Europa>')
    """
    keeps_meaning = is_absolute_iri(identifier) or not _CHANGED_BY_RESOLVING.search(identifier)
    if _IRI.fullmatch(identifier) and (keeps_meaning or _SCHEME.match(identifier)):
        return f"<{identifier}>"
    return f"<urn:askgraph:{quote(identifier)}>"


def write_term(term: str) -> str:
    """An entity or a literal, as SPARQL and Turtle write it."""
    if term[0] != LITERAL:
        return iri(term[1:])
    text, _, tag = term[1:].rpartition(TAG)
    suffix = tag if tag[:1] in ("", "@") else f"^^{iri(tag)}"
    return json.dumps(text, ensure_ascii=False) + suffix


def to_sparql(graph: Backend, query: Query) -> str:
    printer = _Printer(graph)
    printer.bind(query, "?answer")
    body = "".join(f"  {line}\n" for line in printer.lines)
    base = f"BASE <{BASE}>\n" if printer.is_relative else ""
    return f"{base}SELECT DISTINCT ?answer WHERE {{\n{body}}}"


class _Printer:
    def __init__(self, graph: Backend) -> None:
        self.graph = graph
        self.lines: list[str] = []
        self.is_relative = False
        self._variables = 0

    def bind(self, query: Query, variable: str) -> tuple[int, str] | None:
        """Write patterns that bind `variable`; return the link and node that lead to it."""
        match query:
            case Anchor(node):
                self._bind_node(node, variable)
                return None
            case Follow(source, link):
                start, before = self._operand(source)
                head, tail = (variable, start) if link & 1 else (start, variable)
                self.lines.append(f"{head} {self._relation(link)} {tail} .")
                if before and before[0] == link ^ 1:
                    self.lines.append(f"FILTER (!sameTerm({variable}, {before[1]}))")
                return link, start
            case And(source, required):
                self.bind(required, variable)
                return self.bind(source, variable)
            case Without(source, excluded):
                arrival = self.bind(source, variable)
                kept, self.lines = self.lines, []
                other = self._operand(excluded)[0]
                test = f"sameTerm({variable}, {other})"
                unless = f"NOT EXISTS {{ {' '.join(self.lines)} FILTER ({test}) }}"
                self.lines = [*kept, f"FILTER {unless if self.lines else f'(!{test})'}"]
                return arrival

    def _operand(self, query: Query) -> tuple[str, tuple[int, str] | None]:
        if isinstance(query, Anchor) and (term := self.graph.term(query.node))[0] != BLANK:
            return self._constant(term), None
        self._variables += 1
        variable = f"?x{self._variables}"
        return variable, self.bind(query, variable)

    def _bind_node(self, node: int, variable: str) -> None:
        term = self.graph.term(node)
        if term[0] != BLANK:
            self.lines.append(f"VALUES {variable} {{ {self._constant(term)} }}")
            return
        # SPARQL cannot name a blank node, so it is described by its facts.
        self.lines.append(f"FILTER isBlank({variable})")
        nodes = np.array([node])
        for link in self.graph.links(nodes).tolist():
            other = self.graph.term(int(self.graph.edges(nodes, link)[1][-1]))
            end = "[]" if other[0] == BLANK else self._constant(other)
            head, tail = (end, variable) if link & 1 else (variable, end)
            self.lines.append(f"{head} {self._relation(link)} {tail} .")

    def _relation(self, link: int) -> str:
        return self._constant(ENTITY + self.graph.schema.relations[link >> 1].id)

    def _constant(self, term: str) -> str:
        written = write_term(term)
        if written[-1] == ">" and not _SCHEME.match(written, written.rindex("<") + 1):
            self.is_relative = True
        return written
