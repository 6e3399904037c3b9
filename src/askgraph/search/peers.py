"""What is usual in a graph, and which of its links state the same thing."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.backend import Backend, Ints, class_links

_LIST_RELATIONS = [f"http://www.w3.org/1999/02/22-rdf-syntax-ns#{w}" for w in ("first", "rest")]
_SAME_AS = "http://www.w3.org/2002/07/owl#sameAs"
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
        # Most such facts point out of the graph, to nodes of which nothing else is said.
        same = [2 * ids.index(_SAME_AS) + turn for turn in (0, 1)] if _SAME_AS in ids else []
        is_joining = all(
            (graph.schema.link_hops[self._outline.links(self.sample(n))] >= 0).any() for n in same
        )
        self.same_links = same if is_joining else []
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
