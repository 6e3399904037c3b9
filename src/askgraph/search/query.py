"""A query is a tree of steps, each of which stands for a set of nodes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True, slots=True)
class Anchor:
    node: int


@dataclass(frozen=True, slots=True)
class Follow:
    """The nodes one link on from `source`, never going back along the fact just used."""

    source: "Query"
    link: int


@dataclass(frozen=True, slots=True)
class Without:
    source: "Query"
    excluded: "Query"


@dataclass(frozen=True, slots=True)
class And:
    """The nodes of `source` that are also `required`. The evidence is that of `source`."""

    source: "Query"
    required: "Query"


Query: TypeAlias = Anchor | Follow | Without | And


def follow_all(source: Query, links: Iterable[int]) -> Query:
    for link in links:
        source = Follow(source, link)
    return source
