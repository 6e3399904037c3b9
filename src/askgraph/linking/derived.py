"""Guessing the word behind an adjective or an abbreviation."""

from functools import cache, lru_cache
from importlib.resources import files

from askgraph.inflection import MIN_STEM, singular_forms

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


@cache
def _abbreviations() -> dict[str, str]:
    listing = files(__package__).joinpath("abbreviations.txt").read_text().splitlines()
    return dict(line.split(" ", 1) for line in listing)


def unabridged(word: str) -> list[str]:
    """
    >>> unabridged("dob")
    ['date', 'of', 'birth']
    """
    return _abbreviations().get(word, word).split()
