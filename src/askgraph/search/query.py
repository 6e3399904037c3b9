"""A query is a tree of steps, each of which stands for a set of nodes, and perhaps a summary."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias


@dataclass(frozen=True, slots=True)
class Anchor:
    node: int


@dataclass(frozen=True, slots=True)
class Every:
    """Every node that `link` leaves."""

    link: int


@dataclass(frozen=True, slots=True)
class Follow:
    """The nodes one link on from `source`, never going back along the fact just used."""

    source: "Query"
    link: int


@dataclass(frozen=True, slots=True)
class Repeat:
    """The nodes one or more times along `link` from `source`."""

    source: "Query"
    link: int


@dataclass(frozen=True, slots=True)
class And:
    source: "Query"
    required: "Query"


@dataclass(frozen=True, slots=True)
class Or:
    first: "Query"
    second: "Query"


@dataclass(frozen=True, slots=True)
class Without:
    source: "Query"
    excluded: "Query"


@dataclass(frozen=True, slots=True)
class Measure:
    """The numbers or dates at the end of `path`; if `counts`, how many nodes are there instead.

    Only the nodes `among` those of another query are counted.
    """

    path: tuple[int, ...]
    counts: bool = False
    among: "Query | None" = None


Operator: TypeAlias = Literal["<", "<=", "=", ">=", ">"]


@dataclass(frozen=True, slots=True)
class Comparison:
    """With a number, or with the same measure of another node."""

    operator: Operator
    bound: float | Anchor


@dataclass(frozen=True, slots=True)
class Filter:
    """The nodes with a measure that passes every comparison."""

    source: "Query"
    measure: Measure
    comparisons: tuple[Comparison, ...]


@dataclass(frozen=True, slots=True)
class Best:
    """The `top` nodes by a measure, and those that tie with the last of them."""

    source: "Query"
    measure: Measure
    is_highest: bool
    top: int = 1


Query: TypeAlias = Anchor | Every | Follow | Repeat | And | Or | Without | Filter | Best


@dataclass(frozen=True, slots=True)
class Summary:
    """One value in place of a list. A sum or mean takes a value once for each node that has it."""

    source: Query
    kind: Literal["count", "exists", "sum", "mean"]


@dataclass(frozen=True, slots=True)
class Between:
    """The relations that join two nodes directly, in either direction."""

    first: Anchor
    second: Anchor


Request: TypeAlias = Query | Summary | Between


def follow_all(source: Query, links: Iterable[int]) -> Query:
    for link in links:
        source = Follow(source, link)
    return source
