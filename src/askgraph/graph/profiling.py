"""Working out a graph's schema from its facts."""

import re
from collections import Counter
from functools import cache
from itertools import combinations, pairwise

import numpy as np

from askgraph.graph.adjacency import Adjacency
from askgraph.graph.arrays import run_bounds, spaced
from askgraph.graph.backend import Ints
from askgraph.graph.nodes import Nodes
from askgraph.graph.schema import (
    CLASS_RELATIONS,
    End,
    Relation,
    Schema,
    describe_relation,
    spell_out,
)
from askgraph.graph.terms import TAG, XSD
from askgraph.graph.values import DATE, IDENTIFIER, are_years
from askgraph.graph.vocabulary import Vocabulary

_SAMPLES = 12
_SAMPLE_CHARACTERS = 60
_NODES_JUDGED = 2000
_UNNAMED_JUDGED = 200_000
_CLASSES = 2
_FEW_FACTS = 20
_MIN_CLASS_SHARE = 0.2
_MIN_RARE_CLASS_SHARE = 0.02
_MAX_BRIDGES = 500
# Questions mostly start from a thing or a date, and seldom from an amount.
_LATE_KINDS = {"text": 1, "number": 2}


class Profiler:
    """`names` are the relations' names, and `naming` says which ones hold only names."""

    def __init__(
        self, graph: Adjacency, nodes: Nodes, names: list[str], naming: list[bool]
    ) -> None:
        self._graph, self._nodes, self._names, self._naming = graph, nodes, names, naming
        self._label = cache(nodes.label)
        self._classing = [n for n, name in enumerate(names) if name in CLASS_RELATIONS]

    def schema(self, ids: list[str], declared: Vocabulary) -> Schema:
        classes = self._classes()
        relations = tuple(
            Relation(
                identifier,
                self._names[n],
                self._end(
                    2 * n + 1, declared.classes(n, "domain"), describe_relation(identifier)[1]
                ),
                self._end(2 * n, declared.classes(n, "range")),
                self._graph.count(2 * n),
                self._naming[n],
                declared.comment(n),
                declared.parents(n),
                declared.inverse(n),
                declared.is_schema(n, classes),
                declared.aliases(n),
            )
            for n, identifier in enumerate(ids)
        )
        crossed = np.array([relation.is_followed for relation in relations])
        crossed[self._classing] = False
        return Schema(relations, self._bridges(relations, crossed))

    def class_sizes(self) -> list[tuple[int, int]]:
        """Each class and its number of members, largest first."""
        sizes: Counter[int] = Counter()
        for link in (2 * relation + 1 for relation in self._classing):
            classes = self._graph.sources_of(link).tolist()
            sizes.update(dict(zip(classes, self._graph.sizes(link).tolist())))
        return sizes.most_common()

    def _classes(self) -> Ints:
        """The nodes that have members, and those that are declared a class or a property."""
        found: list[Ints] = [np.empty(0, np.int32)]
        for link in (2 * relation + 1 for relation in self._classing):
            classes = self._graph.sources_of(link)
            labels = map(self._nodes.label, classes.tolist())
            is_meta = [label.endswith(("Class", "Property")) for label in labels]
            found += [classes, self._graph.edges(classes[is_meta], link)[1]]
        return np.concatenate(found)

    def _end(self, link: int, declared: list[int], implied_class: str = "") -> End:
        arrivals = self._graph.sources_of(link ^ 1)
        judged = spaced(arrivals, _NODES_JUDGED) if len(arrivals) > 2 * _NODES_JUDGED else arrivals
        label = self._label
        classes = [spell_out(label(node)) for node in (*declared, *self._usual_classes(judged))]
        samples = spaced(judged[~self._nodes.unnamed[judged]], _SAMPLES).tolist()
        facts = self._graph.count(link)
        return End(
            tuple(filter(None, dict.fromkeys([*classes, implied_class]))),
            tuple(label(node)[:_SAMPLE_CHARACTERS] for node in samples),
            self._kind(judged, self._names[link >> 1]),
            round(self._graph.sizes(link ^ 1).max().item() / facts, 2) if facts > _FEW_FACTS else 0,
        )

    def _usual_classes(self, nodes: Ints) -> list[int]:
        """The commonest, and then the commonest among the nodes that those leave out."""
        if not self._classing:
            return []
        edges = (self._graph.edges(nodes, 2 * relation) for relation in self._classing)
        members, classes = map(np.concatenate, zip(*edges))
        usual: list[int] = []
        for most, share in ((_CLASSES, _MIN_CLASS_SHARE), (_CLASSES, _MIN_RARE_CLASS_SHARE)):
            is_left = ~np.isin(members, members[np.isin(classes, usual)])
            commonest = Counter(np.sort(classes[is_left]).tolist()).most_common(most)
            usual += [cls for cls, count in commonest if count >= share * len(nodes)]
        return usual

    def _kind(self, nodes: Ints, name: str) -> str:
        literals = nodes[nodes >= self._nodes.first_literal]
        if 2 * len(literals) <= len(nodes):
            unnamed = np.count_nonzero(self._nodes.unnamed[nodes])
            return "unnamed" if 2 * unnamed > len(nodes) - len(literals) else "thing"
        values = self._nodes.values(literals)
        has_value = ~np.isnan(values)
        if 2 * np.count_nonzero(has_value) < len(literals):
            return "text"
        terms = [self._nodes.terms[n] for n in spaced(literals[has_value], _SAMPLES).tolist()]
        dates = sum(bool(re.match(f"{DATE}{TAG}|.*{TAG}{XSD}(gYear|date)", t[1:])) for t in terms)
        if 2 * dates >= len(terms) or are_years(values[has_value], name):
            return "date"
        # Digits that open with a zero are a code.
        is_code = IDENTIFIER.search(name) or any(re.match(r"0[0-9]", term[1:]) for term in terms)
        return "text" if is_code else "number"

    def _restates_an_edge(self, link: int, other: int) -> bool:
        """An edge with properties is stored directly, and also as "X from" and "X to"."""
        first, second = sorted(self._names[n >> 1].rpartition(" ")[::2] for n in (link, other))
        return (first[1], second) == ("from", (first[0], "to")) and first[0] in self._names

    def _bridges(
        self, relations: tuple[Relation, ...], crossed: Ints
    ) -> tuple[tuple[int, int], ...]:
        """The commonest ways to arrive at an unnamed node by one link and leave by another."""
        unnamed = self._nodes.unnamed.nonzero()[0]
        if len(unnamed) > 2 * _UNNAMED_JUDGED:
            # Every link keeps some of its nodes in the sample, however rare it is.
            sources = map(self._graph.sources_of, range(2 * len(crossed)))
            samples = [spaced(nodes[self._nodes.unnamed[nodes]], _SAMPLES) for nodes in sources]
            unnamed = np.unique(np.concatenate([spaced(unnamed, _UNNAMED_JUDGED), *samples]))
        owners, exits = self._graph.exits(unnamed)
        kept = crossed[exits >> 1]
        bounds, arrivals = run_bounds(owners[kept]).tolist(), (exits[kept] ^ 1).tolist()
        shapes = Counter(tuple(arrivals[first:last]) for first, last in pairwise(bounds))
        pairs: Counter[tuple[int, int]] = Counter()
        for links, count in shapes.items():
            pairs.update(dict.fromkeys(combinations(sorted(links), 2), count))
        useful = [pair for pair in pairs if not self._restates_an_edge(*pair)]
        useful.sort(key=lambda pair: (-pairs[pair], pair))

        def lateness(pair: tuple[int, int]) -> int:
            return min(_LATE_KINDS.get(relations[n >> 1].end(n ^ 1).kind, 0) for n in pair)

        # The pairs of amounts in one wide table would otherwise crowd out all the rest.
        chosen = set(sorted(useful, key=lateness)[:_MAX_BRIDGES])
        commonest = filter(chosen.__contains__, useful)
        # Of a bridge's two directions, the one that ends along a stored fact reads more naturally.
        return tuple(
            (other, link ^ 1) if link & 1 and not other & 1 else (link, other ^ 1)
            for link, other in commonest
        )
