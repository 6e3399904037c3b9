"""The part that each mention plays. The ranker proposes it, and the words must bear it out."""

from collections.abc import Sequence
from typing import NamedTuple

from askgraph.linking.cues import EXCLUSIONS, Absence, Side, denies, side_before
from askgraph.linking.readings import Reading
from askgraph.linking.segmenting import Group
from askgraph.search.scores import Floats, Trait

_JOINING = frozenset(("or", "and", "nor", "vs"))


class Role(NamedTuple):
    """`side` is set for a name that something is compared with."""

    is_negated: bool = False
    is_alternative: bool = False
    groups_early: bool = False
    side: Side | None = None


def read_roles(words: list[str], groups: Sequence[Group], traits: Floats) -> list[Role]:
    """`traits` has a row for each group, or one where there are none."""
    if not groups or (traits.max() <= 0 and "than" not in words and EXCLUSIONS.isdisjoint(words)):
        return [Role()] * len(traits)
    odds = traits.tolist()
    plain = [w for n, w in enumerate(words) if not any(g.span[0] <= n < g.span[1] for g in groups)]
    # "Not over 5" and "no more than 5" are bounds already, so only a name is denied on a guess.
    may_deny = not EXCLUSIONS.isdisjoint(plain)
    are_names = [isinstance(group.options[0], Reading) for group in groups]
    denied = [
        is_name and may_deny and (odd[Trait.NEGATED] > 0 or _follows_no(words, group))
        for group, odd, is_name in zip(groups, odds, are_names)
    ]
    must_deny = any(denies(plain, position) for position in range(len(plain)))
    if must_deny and not any(denied) and not any(isinstance(g.options[0], Absence) for g in groups):
        denied[int(traits[:, Trait.NEGATED].argmax())] = True
    return [
        Role(
            is_denied,
            odd[Trait.ALTERNATIVE] > 0 and not _JOINING.isdisjoint(plain),
            odd[Trait.GROUPS_EARLY] > 0,
            _rival_side(words, group, odd[Trait.RIVAL] > 0),
        )
        for group, odd, is_denied in zip(groups, odds, denied)
    ]


def _follows_no(words: list[str], group: Group) -> bool:
    return words[: group.span[0]][-1:] in (["no"], ["without"], ["non"])


def _rival_side(words: list[str], group: Group, is_likely: bool) -> Side | None:
    start = group.span[0]
    before = words[max(start - 2, 0) : start]
    follows_than = before[-1:] == ["than"] and before[0] not in ("other", "rather")
    is_name = isinstance(group.options[0], Reading)
    return side_before(words, start) if is_name and (is_likely or follows_than) else None
