"""Guessing the name behind a plural or an adjective. The graph's names decide which guess holds."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files

_PLURALS = (("ies", "y"), ("es", ""), ("s", ""))
_ADJECTIVE_SUFFIXES = ("ian", "ean", "an", "ese", "ish", "ic", "i")
_NOUN_ENDINGS = ("", "a", "e", "o", "y", "ia", "en", "on", "ey", "and", "land")
_ENDINGS = ("s", "ies", "es", "iest", "est", "ied", "ed", "ing", "ier", "ers", "er", "most")
_MIN_STEM = 3
_IRREGULAR_PLURALS = dict(
    pair.split(":")
    for pair in """people:person men:man women:woman children:child feet:foot teeth:tooth mice:mouse
    geese:goose criteria:criterion phenomena:phenomenon fungi:fungus wives:wife knives:knife
    wolves:wolf shelves:shelf leaves:leaf""".split()  # noqa: SIM905
)
_IRREGULAR_ADJECTIVES = {
    adjective: tuple(nouns)
    for adjective, *nouns in (
        entry.split(":")
        for entry in """french:france dutch:netherlands swiss:switzerland greek:greece welsh:wales
        british:unitedkingdom:uk:britain american:unitedstates:usa:unitedstatesofamerica
        thai:thailand danish:denmark spanish:spain norwegian:norway portuguese:portugal
        belgian:belgium finnish:finland scottish:scotland filipino:philippines peruvian:peru
        czech:czechia:czechrepublic lebanese:lebanon argentine:argentina woman:female women:female
        man:male men:male""".split()  # noqa: SIM905
    )
}


@lru_cache(maxsize=4096)
def singular_forms(word: str) -> tuple[str, ...]:
    if word in _IRREGULAR_PLURALS:
        return (_IRREGULAR_PLURALS[word],)
    return tuple(
        word.removesuffix(plural) + singular
        for plural, singular in _PLURALS
        if word.endswith(plural) and (len(word) - len(plural) >= _MIN_STEM or not word.isalpha())
    )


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
        if adjective.endswith(suffix) and len(adjective) - len(suffix) >= _MIN_STEM
        for ending in _NOUN_ENDINGS
    ]
    forms = [*singular_forms(word), *nouns, *_IRREGULAR_ADJECTIVES.get(word, ()), f"{word}s"]
    return tuple(form for form in dict.fromkeys(forms) if form != word)


def stems_of(word: str) -> Iterator[str]:
    """
    >>> {"price", "log"} <= {*stems_of("priciest"), *stems_of("loggers")}
    True
    """
    for ending in _ENDINGS:
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) >= _MIN_STEM:
            yield from (
                (stem, f"{stem}e", f"{stem}y")
                if ending[0] != "i"
                else (f"{stem}y", stem, f"{stem}e")
            )
            if stem[-1] == stem[-2]:
                yield stem[:-1]


@lru_cache(maxsize=1 << 14)
def word_family(word: str) -> frozenset[str]:
    """Two forms of one word have a member in common.

    >>> "recommend" in word_family("recommended") & word_family("recommends")
    True
    """
    return frozenset((word, *singular_forms(word), *stems_of(word)))


def is_plural(noun: str) -> bool:
    return noun in _IRREGULAR_PLURALS or bool(re.search("[^sui']s$", noun))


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


def plural(noun: str) -> str:
    """
    >>> plural("city"), plural("box"), plural("people"), plural("person")
    ('cities', 'boxes', 'people', 'people')
    """
    if is_plural(noun):
        return noun
    regular = re.sub(r"([^aeiou])y$", r"\1ie", re.sub(r"(s|x|ch|sh)$", r"\1e", noun)) + "s"
    return next((many for many, one in _IRREGULAR_PLURALS.items() if one == noun), regular)
