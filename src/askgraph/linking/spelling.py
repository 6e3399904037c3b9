"""Finding a name that was typed with a slip, or with some of its words left out."""

from collections.abc import Container, Sequence

from askgraph.text import FUNCTION_WORDS

_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_MIN_LETTERS = 4
_MAX_LETTERS = 40


def one_slip_away(key: str) -> list[str]:
    """Looking these up needs no fuzzy index, and takes as long on a graph of any size.

    A digit is never changed: "route 67" is not "route 66".

    >>> {"heron", "herons"} <= {*one_slip_away("herno"), *one_slip_away("herins")}
    True
    """
    if not _MIN_LETTERS <= len(key) <= _MAX_LETTERS:
        return []
    edits = []
    for at in range(len(key) + 1):
        before, letter, after = key[:at], key[at : at + 1], key[at + 1 :]
        endings = [letter + after]
        if letter.isalpha():
            endings.append(after)
            edits += [before + after, before + after[:1] + letter + after[1:]]
        # People seldom mistype the first letter, and a short name is then another name.
        if at or len(key) > 2 * _MIN_LETTERS:
            edits += [before + new + ending for ending in endings for new in _LETTERS]
    return edits


def respelled(word: str, vocabulary: Container[str]) -> str:
    """The one word of the vocabulary that it is a slip for, or else itself.

    >>> respelled("wieght", {"weight", "height"}), respelled("spoke", {"spore", "stoke"})
    ('weight', 'spoke')
    """
    near = {edit for edit in one_slip_away(word) if edit in vocabulary}
    return near.pop() if len(near) == 1 else word


def is_within(words: Sequence[str], name: Sequence[str]) -> bool:
    """Whether each word that matters is one of the name's, its start, or a slip away from it.

    >>> is_within(["j", "tolkein"], ["john", "ronald", "tolkien"]), is_within(["ann"], ["bob"])
    (True, False)
    """
    from rapidfuzz.distance import OSA

    def fits(word: str, other: str) -> bool:
        if not word.isalpha():
            return word == other
        slips = (len(word) >= _MIN_LETTERS) + (len(word) >= 2 * _MIN_LETTERS - 1)
        return other.startswith(word) or other == word[0] or OSA.distance(word, other) <= slips

    return all(word in FUNCTION_WORDS or any(fits(word, other) for other in name) for word in words)
