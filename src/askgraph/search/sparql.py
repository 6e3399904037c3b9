"""Printing a query as SPARQL that gives the same answers."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from urllib.parse import quote

import numpy as np

from askgraph.graph.backend import Backend
from askgraph.graph.terms import BASE, BLANK, ENTITY, LITERAL, TAG, is_absolute_iri
from askgraph.search import query as steps
from askgraph.search.query import Anchor, Measure, Query, Request, Summary

_IRI_TEXT = r"(?:[\w.~!$&'()*+,;=:@/?\u00a0-\ud7ff-]|%[0-9A-Fa-f]{2})*"
_IRI = re.compile(f"{_IRI_TEXT}(?:#{_IRI_TEXT})?")
_CHANGED_BY_RESOLVING = re.compile(r"^[^/?#]*:|^//|^/base/|(?:^|/)\.\.?(?:[/?#]|$)")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")

_DOUBLE = "<http://www.w3.org/2001/XMLSchema#double>"
# A date counts as its year with decimals, as in the index.
_AS_DECIMAL = (
    r'"^(\\d{4})-(\\d\\d)-?(\\d\\d)?[T ]?(\\d\\d)?:?(\\d\\d)?:?(\\d\\d)?.*", "$1.$2$3$4$5$6"'
)
# The link by which a variable was reached, and the node before it.
_Arrival = tuple[int, str] | None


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


def to_sparql(graph: Backend, request: Request) -> str:
    printer = _Printer(graph)
    head = printer.select(request)
    body = "".join(f"  {line}\n" for line in printer.lines)
    base = f"BASE <{BASE}>\n" if printer.is_relative else ""
    return f"{base}{head} {{\n{body}}}"


class _Printer:
    def __init__(self, graph: Backend) -> None:
        self.graph = graph
        self.lines: list[str] = []
        self.is_relative = False
        self._variables = 0

    def select(self, request: Request) -> str:
        """Write the patterns, and return what stands before them."""
        match request:
            case steps.Between(first, second):
                one, other = self._operand(first)[0], self._operand(second)[0]
                self.lines.append(f"{{ {one} ?answer {other} }} UNION {{ {other} ?answer {one} }}")
            case Summary(source, "exists"):
                self._bind(source, "?item")
                return "ASK"
            case Summary(source, "count"):
                self._bind(source, "?item")
                return "SELECT (COUNT(DISTINCT ?item) AS ?answer) WHERE"
            case Summary(source, kind):
                with self._block("{ SELECT DISTINCT ?owner ?item WHERE {", "} }"):
                    if arrival := self._bind(source, "?item"):
                        self.lines.append(f"BIND ({arrival[1]} AS ?owner)")
                value = self._value("?item", source)
                return f"SELECT ({'SUM' if kind == 'sum' else 'AVG'}({value}) AS ?answer) WHERE"
            case _:
                self._bind(request, "?answer")
        return "SELECT DISTINCT ?answer WHERE"

    def _bind(self, query: Query, variable: str) -> _Arrival:
        match query:
            case Anchor(node):
                self._bind_node(node, variable)
            case steps.Every(link):
                self._fact(variable, link, "[]")
            case steps.Follow(source, link):
                start, before = self._operand(source)
                self._fact(start, link, variable)
                if before and before[0] == link ^ 1:
                    self.lines.append(f"FILTER (!sameTerm({variable}, {before[1]}))")
                return link, start
            case steps.Repeat(source, link):
                self._fact(self._operand(source)[0], link, variable, "+")
            case steps.Or(first, second):
                for opening, side in (("{", first), ("UNION {", second)):
                    with self._block(opening, "}"):
                        self._bind(side, variable)
            case steps.And(source, required):
                arrival = self._bind(source, variable)
                self._bind(required, variable)
                return arrival
            case steps.Without(source, excluded):
                arrival = self._bind(source, variable)
                self._exclude(excluded, variable)
                return arrival
            case steps.Filter(source, measure, comparisons):
                arrival, value = self._measured(source, measure, variable)
                for comparison in comparisons:
                    bound = comparison.bound
                    if isinstance(bound, Anchor):
                        written = self._measured(bound, measure, self._variable())[1]
                    else:
                        written = f"{bound:.15g}"
                    self.lines.append(f"FILTER ({value} {comparison.operator} {written})")
                return arrival
            case steps.Best():
                arrival, value = self._measured(query.source, query.measure, variable)
                cut = self._cut(query)
                self.lines.append(f"FILTER ({value} {'>=' if query.is_highest else '<='} {cut})")
                return arrival
        return None

    def _exclude(self, excluded: Query, variable: str) -> None:
        if isinstance(excluded, Anchor) and self.graph.term(excluded.node)[0] != BLANK:
            self.lines.append(f"FILTER (!sameTerm({variable}, {self._operand(excluded)[0]}))")
            return
        with self._block("MINUS {", "}"):
            self._bind(excluded, variable)

    def _measured(self, source: Query, measure: Measure, variable: str) -> tuple[_Arrival, str]:
        """Bind `variable` to the nodes of `source`; return also the variable of their measure."""
        arrival = self._bind(source, variable)
        if not measure.counts:
            return arrival, self._value(self._walk(variable, measure.path), source, measure.path)
        end, count = self._variable(), self._variable()
        opening = f"{{ SELECT {variable} (COUNT(DISTINCT {end}) AS {count}) WHERE {{"
        with self._block(opening, f"}} GROUP BY {variable} }}"):
            self._bind(source, variable)
            with self._block("OPTIONAL {", "}"):
                self._fact(self._walk(variable, measure.path[:-1]), measure.path[-1], end)
                if measure.among:
                    self._bind(measure.among, end)
        return arrival, count

    def _cut(self, best: steps.Best) -> str:
        """The measure of the last node that is kept."""
        node, merit, cut = self._variable(), self._variable(), self._variable()
        own, last, order = ("MAX", "MIN", "DESC") if best.is_highest else ("MIN", "MAX", "ASC")
        closing = f"}} GROUP BY {node} ORDER BY {order}({merit}) LIMIT {best.top}"
        with self._block(f"{{ SELECT ({last}({merit}) AS {cut}) WHERE {{", "} }"):
            with self._block("", closing):
                heading = len(self.lines)
                value = self._measured(best.source, best.measure, node)[1]
            self.lines[heading - 1] = f"SELECT ({own}({value}) AS {merit}) WHERE {{"
        return cut

    def _value(self, variable: str, source: Query, path: tuple[int, ...] = ()) -> str:
        last = path[-1] if path else getattr(source, "link", None)
        text, value = f"STR({variable})", self._variable()
        if last is None or self.graph.schema.relations[last >> 1].end(last).kind != "number":
            text = f"REPLACE({text}, {_AS_DECIMAL})"
        self.lines.append(f"BIND ({_DOUBLE}({text}) AS {value})")
        self.lines.append(f"FILTER (isLiteral({variable}) && {value} = {value})")
        return value

    def _walk(self, start: str, path: tuple[int, ...]) -> str:
        for link in path:
            self._fact(start, link, start := self._variable())
        return start

    @contextmanager
    def _block(self, opening: str, closing: str) -> Iterator[None]:
        self.lines.append(opening)
        first = len(self.lines)
        yield
        self.lines[first:] = [*(f"  {line}" for line in self.lines[first:]), closing]

    def _fact(self, source: str, link: int, target: str, times: str = "") -> None:
        head, tail = (target, source) if link & 1 else (source, target)
        self.lines.append(f"{head} {self._relation(link)}{times} {tail} .")

    def _variable(self) -> str:
        self._variables += 1
        return f"?x{self._variables}"

    def _operand(self, query: Query) -> tuple[str, _Arrival]:
        if isinstance(query, Anchor) and (term := self.graph.term(query.node))[0] != BLANK:
            return self._constant(term), None
        variable = self._variable()
        return variable, self._bind(query, variable)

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
            self._fact(variable, link, "[]" if other[0] == BLANK else self._constant(other))

    def _relation(self, link: int) -> str:
        return self._constant(ENTITY + self.graph.schema.relations[link >> 1].id)

    def _constant(self, term: str) -> str:
        written = write_term(term)
        if written[-1] == ">" and not _SCHEME.match(written, written.rindex("<") + 1):
            self.is_relative = True
        return written
