"""Joining the branches of a question into one query.

Each branch runs from its mention to the answer. One is the spine. Every other meets it where their
last links start to agree, and narrows or widens the spine's nodes there.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple

from askgraph.graph.arrays import holds, locate
from askgraph.graph.backend import Ints
from askgraph.interpreting.branches import Branch, source_kind
from askgraph.interpreting.conditions import apply_cue
from askgraph.interpreting.membership import Membership
from askgraph.linking.classes import ClassMention
from askgraph.linking.cues import Absence, Extreme
from askgraph.search.execution import execute
from askgraph.search.query import Every, Measure
from askgraph.search.reached import Reached, intersect, unite, without
from askgraph.search.walker import Walker

Links = tuple[int, ...]


class Assembled(NamedTuple):
    """`spine` is what the main branch reaches alone. `used` are the classes that played a part,
    and `missed` those that were asked for and are not what it reaches."""

    reached: Reached
    spine: Reached
    last_link: int | None
    used: Sequence[ClassMention]
    missed: Sequence[ClassMention]
    is_idle: bool = False  # some condition had nothing to choose between


@dataclass(slots=True)
class _Joint:
    """A branch meets the spine at `position`, after following `own` links."""

    branch: Branch
    position: int
    own: Links
    counts: bool = False
    counted_at: int | None = None
    class_counted: Reached | None = None
    alternatives: list["_Joint"] = field(default_factory=list)


def _overlap(first: Ints, second: Ints) -> int:
    few, many = (first, second) if len(first) <= len(second) else (second, first)
    return holds(many, few.item()) if len(few) == 1 else len(locate(many, few)[0])


class Assembly:
    """Of one choice of branches. `build` gives None where they cannot fit together."""

    def __init__(
        self,
        walker: Walker,
        membership: Membership,
        branches: Sequence[Branch],
        classes: Sequence[ClassMention],
    ) -> None:
        self._walker, self._peers, self._schema = walker, walker.peers, walker.graph.schema
        self._branches = branches
        self._members = {mention: membership.of(mention.nodes) for mention in classes}
        self._is_idle = False
        self._used: list[ClassMention] = []
        self._repeated = {
            self._schema.hops[hop][0] for branch in branches for hop in branch.repeated
        }

    def build(self, keeps_anchor: bool) -> Assembled | None:
        main, start, links = self._spine()
        if start is None:
            return None
        bare = self._walk(start, links)
        joints = self._joints(main, links, bare)
        narrowing, misses = self._place_classes(bare, joints)
        sets: list[Reached] = []
        reached: Reached | None = start
        for position in range(len(links) + 1):
            arrival = links[position - 1] if position else None
            if arrival is not None:
                reached = self._advance(sets[-1], arrival)
            if position == len(links) and main and links and not keeps_anchor:
                reached = self._without_anchor(reached, start)
            for members in narrowing.get(position, ()):
                reached = reached and intersect(reached, members, is_shown=False)
            here = [joint for joint in joints if joint.position == position]
            for joint in sorted(here, key=_turn):
                reached = reached and self._meet(reached, arrival, joint, sets)
            if reached is None:
                return None
            sets.append(reached)
        return Assembled(
            sets[-1], bare[-1], links[-1] if links else None, self._used, misses, self._is_idle
        )

    def _spine(self) -> tuple[Branch | None, Reached | None, Links]:
        """The branch that it is made of, if that is used up by it; its start, and its links."""
        schema, branches = self._schema, self._branches
        names = [b for b in branches if b.anchor is not None and not b.role.is_negated]
        if names:
            firsts = [b for b in names if not b.role.is_alternative or b is names[0]]
            main = max(firsts, key=lambda branch: len(branch.chain))
            return main, self._walker.reach(main.anchor or 0, ()), main.links(schema)
        main = min(branches, key=lambda b: (b.anchor is not None, self._is_count(b), -len(b.chain)))
        links = main.links(schema)
        if not links:
            return None, None, ()
        if main.mention is None:
            return main, execute(self._walker.graph, Every(links[0])), links
        own = len(links)
        if main.anchor is None and not self._is_count(main):
            own = 1
        elif main.role.groups_early:
            own = len(schema.hops[main.chain[0]])
        start = execute(self._walker.graph, Every(links[own - 1] ^ 1))
        if main.anchor is None and not self._is_count(main):
            return None, start, links[own:]
        # Those that have none of something are found only through their class.
        for mention, members in self._members.items():
            if 2 * _overlap(members.nodes, start.nodes) > min(len(start.nodes), len(members.nodes)):
                self._used.append(mention)
                return None, members, links[own:]
        return None, None if isinstance(main.mention, Absence) else start, links[own:]

    def _is_count(self, branch: Branch) -> bool:
        if isinstance(branch.mention, Absence):
            return True
        first = self._schema.hops[branch.chain[0]][0] if branch.chain else None
        return first is not None and source_kind(self._schema, first) not in ("number", "date")

    def _advance(self, origin: Reached, link: int) -> Reached:
        if link in self._repeated and self._peers.links_after(link)[link]:
            return self._walker.repeat(origin, link)
        return self._walker.follow(origin, link)

    def _walk(self, start: Reached, links: Links) -> list[Reached]:
        sets = [start]
        for link in links:
            sets.append(self._advance(sets[-1], link))
        return sets

    def _without_anchor(self, reached: Reached | None, start: Reached) -> Reached | None:
        if reached and len(start.nodes) == 1 and _overlap(start.nodes, reached.nodes):
            return without(reached, start)
        return reached

    def _joints(self, main: Branch | None, spine: Links, bare: list[Reached]) -> list[_Joint]:
        """An alternative widens the mention before it, which need not be the spine."""
        joints: list[_Joint] = []
        before = None
        for branch in self._branches:
            joint = None if branch is main else self._joint(branch, spine, bare)
            is_alternative = branch.role.is_alternative and branch.anchor is not None
            if joint and before and is_alternative and before.position == joint.position:
                before.alternatives.append(joint)
            else:
                joints += filter(None, [joint])
                before = joint if branch.anchor is not None else None
        return joints

    def _side(self, joint: _Joint) -> Reached:
        own = self._walk(self._walker.reach(joint.branch.anchor or 0, ()), joint.own)[-1]
        return reduce(unite, map(self._side, joint.alternatives), own)

    def _joint(self, branch: Branch, spine: Links, bare: list[Reached]) -> _Joint:
        links = branch.links(self._schema)
        shared = 0
        while shared < min(len(links), len(spine)) and links[-1 - shared] == spine[-1 - shared]:
            shared += 1
        if branch.anchor is not None:
            if links == spine and not branch.role.is_alternative:
                # As in "both X and Y": two nodes have nothing in common until a step is taken.
                sets = self._walk(self._walker.reach(branch.anchor, ()), links)
                common = (
                    n for n, (a, b) in enumerate(zip(sets, bare)) if _overlap(a.nodes, b.nodes)
                )
                shared = 0 if branch.role.is_negated else len(links) - next(common, len(links))
            return _Joint(branch, len(spine) - shared, links[: len(links) - shared])
        if not self._is_count(branch):
            shared = min(shared, max(len(links) - 1, 0))
        elif shared == len(links) and len(spine) > shared:
            # What is counted lies on the spine, so the spine says which of them count.
            own = len(self._schema.hops[branch.chain[0]]) if branch.role.groups_early else shared
            return _Joint(branch, len(spine) - shared + own, links[:own], True, len(spine) - shared)
        elif shared == len(links):
            shared = 0
        return _Joint(
            branch, len(spine) - shared, links[: len(links) - shared], self._is_count(branch)
        )

    def _place_classes(
        self, bare: list[Reached], joints: list[_Joint]
    ) -> tuple[dict[int, list[Reached]], list[ClassMention]]:
        """The members to keep at each position; and the asked classes that no answer is of."""
        narrowing: dict[int, list[Reached]] = {}
        taken, misses, last = set(), [], len(bare) - 1
        spans = [branch.mention.span for branch in self._branches if branch.mention]
        for mention, members in sorted(
            self._members.items(), key=lambda pair: not pair[0].is_asked
        ):
            start, end = mention.span
            if mention in self._used or any(s < end and start < e for s, e in spans):
                continue
            shares = [_overlap(reached.nodes, members.nodes) for reached in bare]
            misses += [mention] * (
                mention.is_asked and not shares[last] and bool(len(bare[last].nodes))
            )
            order = [last] if mention.is_asked else []
            if not mention.is_guess:
                beside = any(abs(start - e) <= 1 or end == s for s, e in spans)
                order += [0] * beside + [*range(last - 1, 0, -1), last, 0]
            hits = [position for position in order if shares[position]]
            position = next((p for p in hits if p not in taken), None)
            counted = [
                j
                for j in joints
                if j.counts and _overlap(self._peers.sample(j.own[0] ^ 1), members.nodes)
            ]
            if counted and position is None and not mention.is_guess:
                sample = self._peers.sample(counted[0].own[0] ^ 1)
                counted[0].class_counted = (
                    members if _overlap(sample, members.nodes) < len(sample) else None
                )
            elif position is not None:
                taken.add(position)
                if shares[position] < len(bare[position].nodes):
                    narrowing.setdefault(position, []).append(members)
            elif mention.is_guess or not (hits or self._is_on_a_side(members, joints)):
                continue
            self._used.append(mention)
        return narrowing, misses

    def _is_on_a_side(self, members: Reached, joints: list[_Joint]) -> bool:
        ends = (link ^ turn for joint in joints for link in joint.own for turn in (0, 1))
        return any(_overlap(self._peers.sample(link), members.nodes) for link in ends)

    def _meet(
        self, reached: Reached, arrival: int | None, joint: _Joint, earlier: list[Reached]
    ) -> Reached | None:
        branch, own = joint.branch, joint.own
        if branch.anchor is not None:
            side = self._side(joint)
            if not self._could_meet(reached, arrival, side, own[-1] if own else None):
                return None
            if branch.role.is_negated:
                return without(reached, side)
            return unite(reached, side) if branch.role.is_alternative else intersect(reached, side)

        if own and not self._could_leave(reached, arrival, own[-1] ^ 1):
            return None
        link = own[0] ^ 1 if own else arrival
        is_single = arrival is None and len(reached.nodes) == 1
        if link is None or (is_single and isinstance(branch.mention, Extreme)):
            return None
        if not own and source_kind(self._schema, link ^ 1) not in ("number", "date"):
            return None
        self._is_idle |= isinstance(branch.mention, Extreme) and len(reached.nodes) == 1
        among = joint.class_counted if joint.counted_at is None else earlier[joint.counted_at]
        path = tuple(link ^ 1 for link in reversed(own))
        measure = Measure(path, joint.counts, among.query if among else None)
        return apply_cue(self._peers, reached, branch, measure, link)

    def _could_leave(self, reached: Reached, arrival: int | None, link: int) -> bool:
        if arrival is not None and self._peers.links_after(arrival)[link]:
            return True
        return self._peers.could_leave(reached.nodes, link)

    def _could_meet(
        self, reached: Reached, arrival: int | None, side: Reached, side_arrival: int | None
    ) -> bool:
        """Whether the two sets are of one kind, so that sharing nothing means something."""
        if side_arrival not in (None, arrival) and self._peers.ends_in_value(arrival):
            return False
        if _overlap(reached.nodes, side.nodes) or (arrival is None and side_arrival is None):
            return True
        if side_arrival is not None and side_arrival ^ 1 in self._peers.class_links:
            # Everything has some class, so only these very members will do.
            return arrival is None or bool(_overlap(self._peers.sample(arrival), side.nodes))
        if side_arrival is None:
            return self._peers.could_leave(side.nodes, (arrival or 0) ^ 1)
        return self._could_leave(reached, arrival, side_arrival ^ 1)


def _turn(joint: _Joint) -> int:
    """Alternatives widen a set before anything narrows it, and the best are chosen last."""
    branch = joint.branch
    if branch.role.is_alternative and branch.anchor is not None:
        return 0
    return 2 if isinstance(branch.mention, Extreme) else 1
