"""Guessing the word behind an adjective, an abbreviation or a compound."""

from collections.abc import Callable
from functools import lru_cache
from itertools import combinations

from askgraph.inflection import MIN_STEM, singular_forms
from askgraph.text import read_listing

_COMPOUND_LETTERS = range(6, 31)
_RAREST_SHORT_PART = 6000
_ADJECTIVE_SUFFIXES = ("ian", "ean", "an", "ese", "ish", "ic", "i")
_NOUN_ENDINGS = ("", "a", "e", "o", "y", "ia", "en", "on", "ey", "and", "land")
_IRREGULAR_ADJECTIVES = {
    adjective: tuple(nouns)
    for adjective, *nouns in (
        entry.split(":")
        for entry in """french:france dutch:netherlands swiss:switzerland greek:greece welsh:wales
        british:unitedkingdom:uk:britain american:unitedstates:usa:unitedstatesofamerica
        thai:thailand danish:denmark spanish:spain norwegian:norway portuguese:portugal
        belgian:belgium finnish:finland scottish:scotland filipino:philippines peruvian:peru
        czech:czechia:czechrepublic lebanese:lebanon argentine:argentina female:f male:m
        woman:female:f women:female:f man:male:m men:male:m""".split()  # noqa: SIM905
    )
}


@lru_cache(maxsize=4096)
def base_forms(word: str) -> tuple[str, ...]:
    """
    >>> {"australia", "australian"} <= set(base_forms("australians"))
    True
    """
    adjective = word.removesuffix("s")
    nouns = [
        adjective.removesuffix(suffix) + ending
        for suffix in _ADJECTIVE_SUFFIXES
        if adjective.endswith(suffix) and len(adjective) - len(suffix) >= MIN_STEM
        for ending in _NOUN_ENDINGS
    ]
    forms = [*singular_forms(word), *nouns, *_IRREGULAR_ADJECTIVES.get(word, ()), f"{word}s"]
    return tuple(form for form in dict.fromkeys(forms) if form != word)


def unabridged(word: str) -> list[str]:
    """
    >>> unabridged("dob")
    ['date', 'of', 'birth']
    """
    return read_listing(__package__, "abbreviations.txt").get(word, word).split()


def split_compound(word: str, rank: Callable[[str], int | None]) -> tuple[str, ...]:
    """Into the fewest words, and then the commonest. `rank` is low for a common word.

    >>> split_compound("seatprice", {"seat": 1, "price": 2, "rice": 3}.get)
    ('seat', 'price')
    """
    best: dict[int, tuple[int, int, tuple[str, ...]]] = {0: (0, 0, ())}
    if len(word) in _COMPOUND_LETTERS and word.isalpha():
        for start, end in combinations(range(len(word) + 1), 2):
            part = word[start:end]
            if start not in best or not (place := rank(unabridged(part)[0])):
                continue
            is_short = len(part) == MIN_STEM and place < _RAREST_SHORT_PART
            if len(part) > MIN_STEM or is_short or word[start:] == "id":
                count, rarest, parts = best[start]
                longer = count + 1, max(rarest, place), (*parts, part)
                best[end] = min(best.get(end, longer), longer)
    return best[len(word)][2] if word and len(word) in best else (word,)
