"""What a graph declares about its own relations, in RDFS and OWL."""

import re
from collections import Counter

import numpy as np

from askgraph.graph.adjacency import Adjacency
from askgraph.graph.backend import Ints
from askgraph.graph.nodes import Nodes
from askgraph.graph.options import Options, is_listed
from askgraph.graph.schema import describe_relation, spell_out
from askgraph.graph.terms import ENTITY, TAG, XSD, term_id
from askgraph.graph.wikibase import describing_id

# The "#" is optional because published files do leave it out of the prefix.
_VOCABULARY = re.compile(
    r"(?:http://www\.w3\.org/(?:2000/01/rdf-schema|2002/07/owl)#?|rdfs:|owl:"
    r"|http://wikiba\.se/ontology#)(\w+)"
)
_ASKABLE = ("label", "subClassOf", "member", "comment")
_COMMENTS = ("comment", "definition", "description")
_ALIASES = ("alt label", "alias")
_MAX_COMMENT_CHARACTERS = 400
_MAX_ALIASES = 6


def relation_names(ids: list[str], labels: dict[int, str], options: Options) -> list[str]:
    """Each relation's label, unless that repeats another's name while its own id is a word."""
    from_ids = [describe_relation(identifier)[0] for identifier in ids]
    names = [spell_out(labels.get(n, "")) or name for n, name in enumerate(from_ids)]
    # The ends of an edge with properties are named after its relation.
    named = dict(zip(ids, names))
    for number, (relation, _, end) in enumerate(id_.rpartition(" ") for id_ in ids):
        if end in ("from", "to") and relation in named:
            names[number] = f"{named[relation]} {end}"
    uses = Counter(names)
    return [
        "type"
        if is_listed(options.types, identifier)
        else own
        if uses[name] > 1 and re.fullmatch(r"[a-z ]{3,}", own)
        else name
        for identifier, own, name in zip(ids, from_ids, names)
    ]


class Vocabulary:
    def __init__(self, graph: Adjacency, nodes: Nodes, ids: list[str], language: str) -> None:
        self._graph, self._nodes, self._language = graph, nodes, language
        self._words = [match[1] if (match := _VOCABULARY.fullmatch(id_)) else "" for id_ in ids]
        found = (
            (relation, nodes.number(ENTITY + describing_id(id_)))
            for relation, id_ in enumerate(ids)
        )
        self.node_of = {relation: node for relation, node in found if node is not None}
        self._relation_of = {node: relation for relation, node in self.node_of.items()}
        self._relations: dict[str, list[int]] = {}
        for relation, (word, identifier) in enumerate(zip(self._words, ids)):
            name = describe_relation(identifier)[0]
            self._relations.setdefault(name if name in _COMMENTS + _ALIASES else word, []).append(
                relation
            )

    def is_schema(self, relation: int, classes: Ints) -> bool:
        """A comment is askable unless it is only ever on `classes` and relations."""
        word = self._words[relation]
        if word == "comment":
            described = np.append(classes, list(self._relation_of))
            return bool(np.isin(self._graph.sources_of(2 * relation), described).all())
        return bool(word) and word not in _ASKABLE

    def comment(self, relation: int) -> str:
        return "".join(self._texts(relation, _COMMENTS)[:1])[:_MAX_COMMENT_CHARACTERS]

    def aliases(self, relation: int) -> tuple[str, ...]:
        return tuple(sorted(self._texts(relation, _ALIASES), key=len)[:_MAX_ALIASES])

    def _texts(self, relation: int, words: tuple[str, ...]) -> list[str]:
        """In the first of the chosen language, English and no language that has any."""
        terms = [self._nodes.terms[node] for word in words for node in self._of(relation, word)]
        tagged = [
            (term.rpartition(TAG)[2].partition("-")[0], term) for term in terms if TAG in term
        ]
        for wanted in (f"@{self._language}", "@en", ""):
            if texts := [" ".join(term_id(term).split()) for tag, term in tagged if tag == wanted]:
                return texts
        return []

    def classes(self, relation: int, word: str) -> list[int]:
        """The named classes in a relation's "domain" or "range"."""
        return [
            node
            for node in self._of(relation, word)
            if not self._nodes.unnamed[node]
            and not self._nodes.terms[node][1:].startswith(
                (XSD, "xsd:", "http://www.w3.org/2002/07")
            )
            and not _VOCABULARY.fullmatch(self._nodes.terms[node][1:])
        ]

    def parents(self, relation: int) -> tuple[int, ...]:
        found = self._as_relations(self._of(relation, "subPropertyOf"))
        return tuple(parent for parent in found if parent != relation)

    def inverse(self, relation: int) -> int | None:
        either_way = self._of(relation, "inverseOf") + self._of(relation, "inverseOf", backward=1)
        return min(self._as_relations(either_way), default=None)

    def _as_relations(self, nodes: list[int]) -> list[int]:
        return [self._relation_of[node] for node in nodes if node in self._relation_of]

    def _of(self, relation: int, word: str, backward: int = 0) -> list[int]:
        if relation not in self.node_of:
            return []
        subject = np.array([self.node_of[relation]])
        links = (2 * stating + backward for stating in self._relations.get(word, []))
        return [node for link in links for node in self._graph.edges(subject, link)[1].tolist()]
