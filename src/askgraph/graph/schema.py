"""What a graph's relations are, and the hops that a query can take along them.

A *link* is a relation with a direction: `2 * relation` runs from head to tail, and
`2 * relation + 1` back, so `link ^ 1` is its reverse. Hops are numbered in the same way.
"""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.terms import is_absolute_iri, name_from_id
from askgraph.text import fold_words

CLASS_RELATIONS = ("type", "instance of", "is a", "isa")
SUBCLASS_RELATIONS = ("sub class of", "subclass of")
# The last of several capitals opens the next word, unless only a plural's "s" follows.
_CAMEL_CASE = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])(?!.s(?![a-z]))")
_ACRONYM_BEFORE_WORD = re.compile(r"(?<![A-Z])((?:UU|GU)?ID|UR[IL]|ISBN)(?=[a-z]{2})")
_TRUTHS = ({"true", "false"}, {"yes", "no"}, {"y", "n"}, {"t", "f"})
_ANYTHING = ("object", "topic")
_PATH_JOIN = re.compile(r"\./|\.\.")


def spell_out(name: str) -> str:
    """
    >>> spell_out("hasISBNCode"), spell_out("shipIDold"), spell_out("tagIDs")
    ('has isbn code', 'ship id old', 'tag ids')
    """
    return " ".join(fold_words(_CAMEL_CASE.sub(" ", _ACRONYM_BEFORE_WORD.sub(r"\1 ", name))))


@lru_cache(maxsize=1 << 14)
def describe_relation(identifier: str) -> tuple[str, str]:
    """A relation's name, and the class of its heads where its id is a path that gives one.

    >>> describe_relation("http://example.org/ns#birthPlace")
    ('birth place', '')
    >>> describe_relation("/zoo/animal/kept_in")
    ('kept in', 'animal')
    """
    if is_absolute_iri(identifier):
        identifier = name_from_id(identifier).replace(" ", "_")
    elif re.fullmatch(r"\w+:\w+", identifier):
        identifier = identifier.partition(":")[2]
    paths = [re.split(r"[/.]", part) for part in _PATH_JOIN.split(identifier)]
    if " " in identifier or len(paths[0]) < 3:
        return spell_out(identifier), ""
    owner = spell_out(paths[0][-2])
    return " ".join(spell_out(path[-1]) for path in paths), "" if owner in _ANYTHING else owner


@dataclass(frozen=True)
class End:
    """What stands at one end of a relation: its usual classes, and a sample of names.

    `kind` is what most of its nodes are: "thing", "unnamed", "text", "number" or "date". Years
    are dates. `top_share` is the share of the relation's facts that its commonest node has.
    """

    classes: tuple[str, ...] = ()
    samples: tuple[str, ...] = ()
    kind: str = "thing"
    top_share: float = 0.0


@dataclass(frozen=True)
class Relation:
    """`parents` (broader relations) and `inverse` are numbers among the schema's relations.

    `is_schema` marks RDFS and OWL facts about classes and relations, such as a domain.
    """

    id: str
    name: str
    head: End = End()
    tail: End = End()
    facts: int = 0
    gives_names: bool = False
    comment: str = ""
    parents: tuple[int, ...] = ()
    inverse: int | None = None
    is_schema: bool = False
    aliases: tuple[str, ...] = ()

    @property
    def is_followed(self) -> bool:
        return not (self.gives_names or self.is_schema)

    @property
    def is_flag(self) -> bool:
        """Whether it says only true or false."""
        values = {sample.lower() for sample in self.tail.samples}
        return values == {"0", "1"} or (bool(values) and any(values <= pair for pair in _TRUTHS))

    def end(self, link: int) -> End:
        """The end at which `link` arrives."""
        return self.head if link & 1 else self.tail


@dataclass(frozen=True)
class Schema:
    """`bridges` are pairs of links that meet at unnamed nodes; each pair is a single hop."""

    relations: tuple[Relation, ...]
    bridges: tuple[tuple[int, int], ...] = ()

    @cached_property
    def hops(self) -> list[tuple[int, ...]]:
        """The links that each hop follows. Names and facts about the schema are not followed."""
        hops: list[tuple[int, ...]] = []
        for number, relation in enumerate(self.relations):
            if relation.is_followed:
                hops += [(2 * number,), (2 * number + 1,)]
        for first, second in self.bridges:
            hops += [(first, second), (second ^ 1, first ^ 1)]
        return hops

    @cached_property
    def first_links(self) -> NDArray[np.intp]:
        return np.array([links[0] for links in self.hops], np.intp)

    @cached_property
    def link_hops(self) -> NDArray[np.intp]:
        """The hop that follows each link alone, or -1 where the link is not followed."""
        hops = np.full(2 * len(self.relations), -1)
        for hop, links in enumerate(self.hops):
            if len(links) == 1:
                hops[links[0]] = hop
        return hops

    def hop_relations(self) -> list[Relation]:
        """Each pair of opposite hops, described as one relation."""
        described = []
        for links in self.hops[::2]:
            relations = [self.relations[link >> 1] for link in links]
            name = " ".join(dict.fromkeys(relation.name for relation in relations))
            head, tail = relations[0].end(links[0] ^ 1), relations[-1].end(links[-1])
            described.append(Relation(relations[-1].id, name, head, tail))
        return described

    def to_json(self) -> dict[str, Any]:
        relations = [vars(r) | {"head": vars(r.head), "tail": vars(r.tail)} for r in self.relations]
        return {"relations": relations, "bridges": self.bridges}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Schema":
        def end(fields: dict[str, Any]) -> End:
            listed = tuple(fields["classes"]), tuple(fields["samples"])
            return End(*listed, fields["kind"], fields["top_share"])

        def relation(fields: dict[str, Any]) -> Relation:
            fields = fields | {"head": end(fields["head"]), "tail": end(fields["tail"])}
            fields |= {name: tuple(fields[name]) for name in ("parents", "aliases")}
            return Relation(**fields)

        return cls(tuple(map(relation, data["relations"])), tuple(map(tuple, data["bridges"])))
