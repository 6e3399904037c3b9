"""Which end of a relation a name stands at, where the question uses the relation's own words.

A name after them is the tail ("what orbits Mars"), and one before them is the head ("what does Mars
orbit"). A "by" or "of" that only one of question and relation has turns that round.
"""

import re
from collections.abc import Callable, Sequence

from askgraph.linking.readings import Span

_TURNING = ("by", "of")
_BEFORE_A_NOUN = ("the", "a", "an", "'s", "of", "in", "with")
_DO = frozenset(("do", "does", "did"))
_OPENING_A_CHECK = frozenset(("is", "are", "was", "were", "a", "an"))
_DOER = re.compile("...[eo]rs?$")


def stands_at_tail(
    words: Sequence[str], span: Span, relation: Sequence[str], spells: Callable[[str], bool]
) -> bool | None:
    """None where the grammar does not say. `spells` is true of the relation's telling words.

    >>> def ask(text, name):
    ...     at = text.split().index("X")
    ...     return stands_at_tail(text.split(), (at, at + 1), name.split(), "paid".__eq__)
    >>> ask("who paid X", "paid"), ask("who was X paid by", "paid"), ask("who paid X", "paid by")
    (True, True, False)
    >>> ask("when was X paid", "paid by") is None
    True
    """
    is_turned, has_doer = relation[-1] in _TURNING, any(map(_DOER.search, relation))

    def says(word: str) -> bool:
        """A doer and its verb, such as "owner" and "owns", point opposite ways."""
        return spells(word) and bool(_DOER.search(word)) == has_doer

    before, after = list(words[: span[0]]), list(words[span[1] :])
    if before[-1:] == ["the"]:
        before.pop()
    if len(before) > 1 and before[-1] in (*_TURNING, relation[-1]) and says(before[-2]):
        return (before[-1] in _TURNING) == is_turned
    # As a noun it would only describe the name: "the state Ohio".
    if len(before) > 1 and says(before[-1]) and before[-2] not in _BEFORE_A_NOUN:
        return not is_turned if is_turned or says(relation[-1]) else None
    is_check = bool(before) and _OPENING_A_CHECK.issuperset(before)
    match after[1:] if after[:1] in (["the"], ["a"], ["an"]) else after:
        case [word, "by" | "of", *rest] if says(word) and (is_check or not rest):
            return not is_turned
        case [word, *rest] if says(word) and rest in ([], relation[-1:]):
            return None if _DO.isdisjoint(before) else is_turned
    return None
