"""The chains that may lead from one mention to the answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from askgraph.graph.arrays import locate
from askgraph.graph.backend import Ints
from askgraph.graph.schema import Schema
from askgraph.interpreting.roles import Role
from askgraph.linking.cues import Absence, Bound, Cue, Extreme
from askgraph.linking.mentions import Mentions
from askgraph.linking.readings import Reading
from askgraph.linking.segmenting import Group, clue_score
from askgraph.search.beam import Beam, Start, chain_scores, search
from askgraph.search.scores import MAX_HOPS, Chain, HopScores, Trait, slot
from askgraph.search.walker import SchemaWalker, Walker

_INTO_CLASS = 3
_MEMBERS_SAMPLED = 200
_LAST_SLOTS = [slot(length, length - 1) for length in range(1, MAX_HOPS + 1)]
# SKOS has relations of these names, so they need not compare.
_SKOS = frozenset(("broader", "narrower"))
_VACANT_MARGIN = 2.0
# A number that the graph holds as a node is first taken as that node.
_PLAIN_NUMBER_COST = 0.5


@dataclass(slots=True)
class Branch:
    """With no `mention`, the chain starts from every node that has its first hop."""

    score: float
    mention: Reading | Cue | None
    row: int
    chain: Chain
    role: Role
    repeated: Chain = ()
    is_widened: bool = False
    anchor: int | None = field(init=False)
    clue: float = field(init=False)  # the linker's part of the score

    def __post_init__(self) -> None:
        name = self.mention if isinstance(self.mention, Reading) else None
        self.anchor = name.node if name and not self.role.side else None
        self.clue = clue_score(name)

    def links(self, schema: Schema) -> tuple[int, ...]:
        return tuple([link for hop in self.chain for link in schema.hops[hop]])


class HopKinds:
    """The hops that leave numbers, dates, and things that can be counted."""

    def __init__(self, schema: Schema) -> None:
        kinds = [source_kind(schema, links[0]) for links in schema.hops]

        def of(*wanted: str) -> list[int]:
            return [hop for hop, kind in enumerate(kinds) if kind in wanted]

        self.numbers, self.dates, self.values = of("number"), of("date"), of("number", "date")
        self.entities, self.things = of("thing"), of("thing", "unnamed", "text")
        self.all = range(len(kinds))

    def leaving(self, mention: Reading | Cue | None) -> Sequence[int]:
        match mention:
            case Extreme(may_count=False) | Reading():
                return self.values
            case Bound(_, first, last):
                are_numbers = first.number is not None and last.number is not None
                # A bare year is no count, but "more than 500" may be.
                may_count = are_numbers and not last.unit and bool(mention.side or not last.period)
                are_dates = bool(first.period and last.period)
                return self.numbers * are_numbers + self.things * may_count + self.dates * are_dates
            case None:
                return self.entities
        return self.all


def source_kind(schema: Schema, link: int) -> str:
    return schema.relations[link >> 1].end(link ^ 1).kind


def _starts(names: list[Reading], row: int) -> list[Start]:
    return [Start(name.node, clue_score(name), row, name.first_hop) for name in names]


class _WithinClass(NamedTuple):
    walker: Walker
    members: Ints

    def open_hops(self, node: int, chain: Chain) -> list[int]:
        return self.walker.open_hops(node, chain)

    def count(self, node: int, chain: Chain, keep_anchor: bool) -> int:  # type: ignore[override]
        return len(locate(self.members, self.walker.answers(node, chain, keep_anchor).nodes)[0])


class BranchFinder:
    def __init__(
        self, walker: Walker, kinds: HopKinds, mentions: Mentions, scores: HopScores, beam: Beam
    ) -> None:
        self._walker, self._kinds, self._words = walker, kinds, mentions.words
        self._scores, self._beam = scores, beam
        self._says_repeats = bool(mentions.repeating)

    def find(self, group: Group | None, row: int, role: Role, is_alone: bool) -> list[Branch]:
        """Best first. Beside other mentions, one may be the answer itself."""
        options = group.options if group else [None]
        names = [option for option in options if isinstance(option, Reading)]
        # "Looks after X" compares nothing, but "more than X" does.
        is_rival = bool(role.side) and "than" in self._words and _SKOS.isdisjoint(self._words)
        branches = (
            self._from_names(names, row, role._replace(side=None)) if names and not is_rival else []
        )
        for option in options:
            if option not in names or role.side:
                branches += self._from_schema(option, row, role, bool(names))
            may_stay = (
                not isinstance(option, Absence) and getattr(option, "first_hop", None) is None
            )
            if not is_alone and may_stay and not role.side:
                score = clue_score(option) + self._scores.stay.item(row)
                branches.append(Branch(score, option, row, (), role))
        return self._in_order(branches, row)

    def into(self, group: Group, row: int, role: Role, members: Ints) -> list[Branch]:
        """The best chains from a name that reach members of a class."""
        arrives = self._walker.peers.links_at(members[:: len(members) // _MEMBERS_SAMPLED + 1])
        hops = self._scores.hops.copy()
        is_barred = ~arrives[self._walker.graph.schema.first_links].reshape(-1, 2)[:, ::-1].ravel()
        hops[row, _LAST_SLOTS] += np.where(is_barred, -1e3, 0)
        names = [option for option in group.options if isinstance(option, Reading)]
        terrain = _WithinClass(self._walker, members)
        beam = replace(self._beam, width=2 * self._beam.width, queries=_INTO_CLASS, nodes=0)
        routes = search(terrain, _starts(names, row), self._scores._replace(hops=hops), beam)
        return self._in_order(
            [Branch(s, names[n], row, chain, role) for s, n, chain in routes], row
        )

    def _in_order(self, branches: list[Branch], row: int) -> list[Branch]:
        if self._scores.traits.item(row, Trait.REPEATS) > 0 or self._says_repeats:
            for branch in branches:
                branch.repeated = branch.chain
        return sorted(branches, key=lambda branch: -branch.score)

    def _from_names(self, names: list[Reading], row: int, role: Role) -> list[Branch]:
        routes = search(self._walker, _starts(names, row), self._scores, self._beam)
        branches = [Branch(score, names[n], row, chain, role) for score, n, chain in routes]
        best = branches[0] if branches else Branch(-np.inf, names[0], row, (), role)
        for prefix in {(), best.chain[:-1]} if names[0].first_hop is None else ():
            branches += self._vacant(best, prefix)
        return branches

    def _vacant(self, best: Branch, prefix: Chain) -> list[Branch]:
        """The best hop, if such nodes usually have it and these lack it: no near one stands in."""
        walker, node = self._walker, best.anchor or 0
        hop = self._scores.hops[best.row, slot(len(prefix) + 1, len(prefix))].argmax().item()
        chain = (*prefix, hop)
        if chain == best.chain:
            return []
        score = chain_scores(self._scores, best.row, np.array([chain])).item() + best.clue
        if score < best.score - _VACANT_MARGIN or hop in walker.open_hops(node, prefix):
            return []
        link = walker.graph.schema.hops[hop][0]
        is_usual = walker.peers.could_leave(walker.reach(node, prefix).nodes, link)
        return [replace(best, score=score, chain=chain)] * is_usual

    def _from_schema(
        self, mention: Reading | Cue | None, row: int, role: Role, is_also_a_name: bool
    ) -> list[Branch]:
        terrain = SchemaWalker(self._walker.peers, self._kinds.leaving(mention))
        is_plain = is_also_a_name and isinstance(mention, Bound)
        start = Start(0, clue_score(mention) - _PLAIN_NUMBER_COST * is_plain, row)
        beam = replace(
            self._beam, queries=self._beam.queries + 2, margin=2 * self._beam.margin, nodes=0
        )
        routes = search(terrain, [start], self._scores, beam)
        return [Branch(score, mention, row, chain, role) for score, _, chain in routes]
