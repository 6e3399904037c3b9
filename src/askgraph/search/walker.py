"""Where chains of hops lead: from a node, or from any node of a kind."""

from collections.abc import Sequence
from functools import lru_cache, reduce

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.arrays import holds
from askgraph.graph.backend import Backend, Ints, class_links
from askgraph.search.beam import CROWD
from askgraph.search.execution import execute
from askgraph.search.query import Anchor
from askgraph.search.reached import Reached, follow, repeat, unite, without
from askgraph.search.scores import Chain

_LIST_RELATIONS = [f"http://www.w3.org/1999/02/22-rdf-syntax-ns#{w}" for w in ("first", "rest")]
_SAMPLE = 1000
_FEW_LINKS = 40
_LIKENESS = 0.6


class Peers:
    """What the nodes at the end of each link are usually like, judged from a sample when needed."""

    def __init__(self, graph: Backend) -> None:
        self.graph, self._outline = graph, graph.outline
        relations = graph.schema.relations
        self.class_links = class_links(graph.schema)
        self.to_truths = {2 * n for n, relation in enumerate(relations) if relation.is_flag}
        # "Yes" and "yes" are two nodes, and one value.
        spellings: dict[str, set[int]] = {}
        for link in self.to_truths:
            for node in self._outline.sources_of(link ^ 1).tolist():
                spellings.setdefault(graph.describe(node)[1].lower(), set()).add(node)
        self.alike = {node: sorted(nodes) for nodes in spellings.values() for node in nodes}
        # The schema may say that other links state the same fact as one that is asked for.
        self.equivalents: dict[int, list[int]] = {}
        for number, relation in enumerate(relations):
            inverse = [] if relation.inverse is None else [2 * relation.inverse + 1]
            for link in (*(2 * parent for parent in relation.parents), *inverse):
                self.equivalents.setdefault(link, []).append(2 * number)
                self.equivalents.setdefault(link ^ 1, []).append(2 * number + 1)
        self._hops_from: list[list[int]] = [[] for _ in range(2 * len(relations))]
        for hop, (link, *_) in enumerate(graph.schema.hops):
            for stored in (link, *self.equivalents.get(link, ())):
                self._hops_from[stored].append(hop)
        ids = [relation.id for relation in relations]
        self.list_links = [2 * ids.index(id_) for id_ in _LIST_RELATIONS if id_ in ids]
        self.sample = lru_cache(None)(self._sample)
        self.links_after = lru_cache(None)(self._links_after)
        self.hops_after = lru_cache(None)(self._hops_after)
        self._classes_after = lru_cache(None)(lambda link: self._classes(self.sample(link)))

    def _sample(self, link: int) -> Ints:
        nodes = self._outline.sources_of(link ^ 1)
        return nodes[:: len(nodes) // _SAMPLE + 1]

    def _links_after(self, link: int) -> NDArray[np.bool_]:
        return self.links_at(self.sample(link))

    def _hops_after(self, link: int) -> list[int]:
        return self.hops_along(self._outline.links(self.sample(link)), link)

    def ends_in_value(self, link: int | None) -> bool:
        relations = self.graph.schema.relations
        return link is not None and relations[link >> 1].end(link).kind in ("number", "date")

    def hops_along(self, links: Ints, arrival: int | None) -> list[int]:
        """Two relations share a number or a date only by chance, so from one the way leads back.

        From true or false it leads nowhere.
        """
        if arrival in self.to_truths:
            return []
        present = (links if len(links) < _FEW_LINKS else np.bincount(links).nonzero()[0]).tolist()
        hops = sorted({hop for link in present for hop in self._hops_from[link]})
        if arrival is not None and self.ends_in_value(arrival):
            return [hop for hop in hops if self.graph.schema.hops[hop][0] == arrival ^ 1]
        return hops

    def links_at(self, nodes: Ints) -> NDArray[np.bool_]:
        """As at indexing, which is enough for a sample."""
        present = np.zeros(2 * len(self.graph.schema.relations), bool)
        present[self._outline.links(nodes)] = True
        for link, others in self.equivalents.items():
            present[link] |= present[others].any()
        return present

    def could_leave(self, nodes: Ints, link: int) -> bool:
        """Whether these nodes are like those that have `link`, though they may lack it."""
        own = self.graph.links(nodes[:_SAMPLE])
        if np.count_nonzero(own == link):
            return True
        if not 0 < _LIKENESS * len(own) <= np.count_nonzero(self.links_after(link ^ 1).take(own)):
            return False
        classes, usual = self._classes(nodes[:_SAMPLE]), self._classes_after(link ^ 1)
        return not (classes and usual and classes.isdisjoint(usual))

    def _classes(self, nodes: Ints) -> set[int]:
        return {c for link in self.class_links for c in self._outline.classes(nodes, link).tolist()}


class SchemaWalker:
    """The chains that some node could follow, whose first hop is among `first_hops`."""

    def __init__(self, peers: Peers, first_hops: Sequence[int]) -> None:
        self._peers, self._first_hops = peers, first_hops

    def open_hops(self, node: int, chain: Chain) -> Sequence[int]:
        hops = self._peers.graph.schema.hops
        return self._peers.hops_after(hops[chain[-1]][-1]) if chain else self._first_hops

    def count(self, node: int, chain: Chain, keep_anchor: bool) -> int:
        return 1


class Walker:
    """Runs chains on a graph, sharing the work of their prefixes. Make one for each question.

    The step to the first item of an RDF list reaches all its items, unless `wants_first`.
    """

    def __init__(self, peers: Peers, wants_first: bool = False) -> None:
        self.peers, self.graph = peers, peers.graph
        has_lists = len(peers.list_links) == 2 and not wants_first
        self._first, self._rest = peers.list_links if has_lists else (-2, -2)
        self._reached: dict[tuple[int, Chain], Reached] = {}
        self._followed: dict[tuple[Reached, int], Reached] = {}
        self._repeated: dict[tuple[Reached, int], Reached] = {}
        self._others: dict[tuple[int, Chain], Reached] = {}
        self._open: dict[tuple[int, Chain], list[int]] = {}

    def follow(self, origin: Reached, link: int) -> Reached:
        reached = self._followed.get((origin, link))
        if reached is None:
            cells = self._with_repeats(origin, self._rest) if link == self._first else origin
            reached = follow(self.graph, cells, link)
            if link == self._first ^ 1:
                reached = self._with_repeats(reached, self._rest ^ 1)
            for other in self.peers.equivalents.get(link, ()):
                more = follow(self.graph, origin, other)
                if len(without(more, reached).nodes):
                    reached = unite(reached, more) if len(reached.nodes) else more
            self._followed[origin, link] = reached
        return reached

    def _with_repeats(self, origin: Reached, link: int) -> Reached:
        return unite(origin, self.repeat(origin, link))

    def repeat(self, origin: Reached, link: int) -> Reached:
        if (origin, link) not in self._repeated:
            self._repeated[origin, link] = repeat(self.graph, origin, link)
        return self._repeated[origin, link]

    def reach(self, node: int, chain: Chain) -> Reached:
        reached = self._reached.get((node, chain))
        if reached is None:
            if chain:
                reached = self.reach(node, chain[:-1])
                for link in self.graph.schema.hops[chain[-1]]:
                    reached = self.follow(reached, link)
            else:
                anchors = map(Anchor, self.peers.alike.get(node, [node]))
                reached = reduce(unite, [execute(self.graph, anchor) for anchor in anchors])
            self._reached[node, chain] = reached
        return reached

    def open_hops(self, node: int, chain: Chain) -> list[int]:
        """The hops whose first link leaves the chain's nodes."""
        hops = self._open.get((node, chain))
        if hops is None:
            nodes, every = self.reach(node, chain).nodes, 2 * len(self.graph.schema.relations)
            # From a crowd, trying the best hops costs less than listing every link that it has.
            links = np.arange(every) if len(nodes) > CROWD else self.graph.links(nodes)
            arrival = self.graph.schema.hops[chain[-1]][-1] if chain else None
            hops = self._open[node, chain] = self.peers.hops_along(links, arrival)
        return hops

    def answers(self, node: int, chain: Chain, keep_anchor: bool) -> Reached:
        if keep_anchor:
            return self.reach(node, chain)
        others = self._others.get((node, chain))
        if others is None:
            others = self.reach(node, chain)
            if holds(others.nodes, node):
                others = without(others, self.reach(node, ()))
            self._others[node, chain] = others
        return others

    def count(self, node: int, chain: Chain, keep_anchor: bool) -> int:
        return len(self.answers(node, chain, keep_anchor).nodes)
