"""The facts read for one question, in few requests.

A request costs more than a few hundred rows do. So a small frontier is read with all of its edges,
and spare room in a request goes to the nodes that search is likely to ask about next.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from askgraph.graph.remote.endpoint import Endpoint, Row, is_safe_to_send, write_term
from askgraph.graph.remote.numbering import Numbering
from askgraph.graph.schema import Schema
from askgraph.graph.terms import BLANK, ENTITY, term_id

_EDGES_AT_ONCE = 2000
_EDGES_AHEAD = 1000
_NODES_AT_ONCE = 2000
# A relation is read whole once the frontier's nodes are this share of its facts.
_WHOLE_SHARE = 0.25
# Stands for any blank node, since a reply's labels say nothing.
_SOME_BLANK = -1

# The targets, by link and by source.
Edges = defaultdict[int, dict[int, list[int]]]


class LiveFacts:
    def __init__(self, endpoint: Endpoint, numbering: Numbering, schema: Schema) -> None:
        self._endpoint, self._numbering, self._schema = endpoint, numbering, schema
        self._edges: Edges = defaultdict(dict)
        # The links of each node whose edges have all been read.
        self._whole_nodes: dict[int, set[int]] = {}
        self._whole_relations: set[int] = set()
        self._frontier_links: dict[tuple[int, ...], set[int]] = {}
        self._expected: dict[int, None] = {}

    def expect(self, nodes: Iterable[int]) -> None:
        """Read these with a later request, if it has room."""
        self._expected.update(dict.fromkeys(nodes))

    def links(self, nodes: Sequence[int]) -> set[int]:
        named, blanks = self._split(nodes)
        of_blanks = self._blank_edges(blanks).items() if blanks else ()
        found = {link for link, edges in of_blanks if edges.keys() & blanks}
        unread = tuple(node for node in named if node not in self._whole_nodes)
        if self._are_few(unread):
            self.read_whole(unread)
        elif unread:
            if unread not in self._frontier_links:
                self._frontier_links[unread] = self._read_links(unread)
            found |= self._frontier_links[unread]
        return found.union(*(self._whole_nodes.get(node, ()) for node in named))

    def targets(self, nodes: Sequence[int], link: int) -> list[list[int]]:
        """Of each node, sorted."""
        edges = self._edges[link]
        named, blanks = self._split(nodes)
        unread = [node for node in named if node not in edges and node not in self._whole_nodes]
        if unread and link >> 1 not in self._whole_relations:
            if self._are_few(unread):
                self.read_whole(unread)
            elif len(unread) >= _WHOLE_SHARE * self._schema.relations[link >> 1].facts:
                self._read_relation(link >> 1)
            else:
                self._read_edges(unread, link)
        found = [edges.get(node, []) for node in nodes]
        if blanks or any(_SOME_BLANK in targets[:1] for targets in found):
            more = self._blank_edges(blanks)[link]
            found = [
                sorted({*targets, *more.get(node, ())} - {_SOME_BLANK})
                for node, targets in zip(nodes, found)
            ]
        return found

    def sources(self, link: int) -> list[int]:
        if link >> 1 not in self._whole_relations:
            self._read_relation(link >> 1)
        found = {node for node, targets in self._edges[link].items() if targets}
        if _SOME_BLANK in found:
            found = found - {_SOME_BLANK} | self._blanks[link].keys()
        return sorted(found)

    def read_whole(self, nodes: Sequence[int]) -> None:
        """Every edge of these nodes."""
        unread = [node for node in self._split(nodes)[0] if node not in self._whole_nodes]
        if not unread:
            return
        for batch in _batches([*unread, *self._take_expected(set(unread))]):
            found: Edges = defaultdict(dict)
            links: dict[int, set[int]] = {node: set() for node in batch}
            for number, relation, head, tail in self._around(batch, "?i ?p ?s ?o"):
                if (link := self._numbering.link(relation[1:])) is not None:
                    node, link = batch[int(term_id(number))], link + bool(head)
                    found[link].setdefault(node, []).append(self._node(head or tail))
                    links[node].add(link)
            self._keep(found)
            self._whole_nodes |= links

    def _take_expected(self, taken: set[int]) -> list[int]:
        """The least connected first, and none that could make the request fail."""
        waiting = (n for n in self._expected if n not in self._whole_nodes and n not in taken)
        nodes = np.array(list(islice(waiting, _EDGES_AHEAD)), np.intp)
        self._expected = {}
        degrees = self._numbering.degrees(nodes)
        order = degrees.argsort(kind="stable")
        fitting = nodes[order[degrees[order].cumsum() <= _EDGES_AHEAD]].tolist()
        return [node for node in fitting if is_safe_to_send(self._numbering.term(node))]

    def _read_links(self, nodes: Sequence[int]) -> set[int]:
        found = set()
        for batch in _batches(nodes):
            for relation, inward in self._around(batch, "?p ?in", "BIND (true AS ?in)"):
                if (link := self._numbering.link(relation[1:])) is not None:
                    found.add(link + bool(inward))
        return found

    def _read_edges(self, nodes: Sequence[int], link: int) -> None:
        relation = self._relation(link >> 1)
        fact = f"?end {relation} ?n" if link & 1 else f"?n {relation} ?end"
        for batch in _batches(nodes):
            found: dict[int, list[int]] = {node: [] for node in batch}
            for number, end in self._endpoint.select("?i ?end", f"{self._values(batch)} {fact}"):
                found[batch[int(term_id(number))]].append(self._node(end))
            self._keep({link: found})

    def _read_relation(self, relation: int) -> None:
        found: Edges = defaultdict(dict)
        for row in self._endpoint.select("?s ?o", f"?s {self._relation(relation)} ?o"):
            _add_fact(found, self._node(row[0]), 2 * relation, self._node(row[1]))
        self._keep(found)
        self._whole_relations.add(relation)

    def _around(self, nodes: Sequence[int], variables: str, inward: str = "") -> list[Row]:
        values = self._values(nodes)
        pattern = f"{{ {values} ?n ?p ?o }} UNION {{ {values} ?s ?p ?n {inward} }}"
        return self._endpoint.select(variables, pattern)

    def _values(self, nodes: Sequence[int]) -> str:
        """Rows refer to a node by position, since a server may respell the literal it was sent."""
        terms = map(write_term, map(self._numbering.term, nodes))
        return f"VALUES (?i ?n) {{ {' '.join(f'({n} {term})' for n, term in enumerate(terms))} }}"

    def _relation(self, relation: int) -> str:
        return write_term(ENTITY + self._schema.relations[relation].id)

    def _node(self, term: str) -> int:
        return _SOME_BLANK if term[0] == BLANK else self._numbering.node(term)

    def _keep(self, found: Mapping[int, dict[int, list[int]]]) -> None:
        """What was read first stands, so that a question sees each edge in one state."""
        for link, edges in found.items():
            kept = self._edges[link]
            for node, targets in edges.items():
                if node not in self._whole_nodes:
                    kept.setdefault(node, sorted(set(targets)))

    def _are_few(self, nodes: Sequence[int]) -> bool:
        return int(self._numbering.degrees(np.array(nodes, np.intp)).sum()) <= _EDGES_AT_ONCE

    def _split(self, nodes: Sequence[int]) -> tuple[list[int], set[int]]:
        """Those that a query can name, and the blank nodes."""
        blanks = set(filter(self._numbering.is_blank, nodes))
        return [node for node in nodes if node not in blanks], blanks

    def _blank_edges(self, blanks: set[int]) -> Edges:
        """A blank node's id derives from its facts, so a changed one is no longer found."""
        if blanks.difference(*self._blanks.values()):
            raise self._endpoint.failure("has changed a blank node's facts; run `askgraph update`")
        return self._blanks

    @cached_property
    def _blanks(self) -> Edges:
        found: Edges = defaultdict(dict)
        for head, relation, tail in self._endpoint.blank_facts():
            if (link := self._numbering.link(relation)) is not None:
                _add_fact(found, self._numbering.node(head), link, self._numbering.node(tail))
        return found


def _add_fact(edges: Edges, head: int, link: int, tail: int) -> None:
    edges[link].setdefault(head, []).append(tail)
    edges[link + 1].setdefault(tail, []).append(head)


def _batches(nodes: Sequence[int]) -> list[Sequence[int]]:
    return [nodes[first : first + _NODES_AT_ONCE] for first in range(0, len(nodes), _NODES_AT_ONCE)]
