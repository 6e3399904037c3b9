"""Guessing the name behind a plural or an adjective. The graph's names decide which guess holds."""

from functools import lru_cache

_PLURALS = (("ies", "y"), ("es", ""), ("s", ""))
_ADJECTIVE_SUFFIXES = ("ian", "ean", "an", "ese", "ish", "ic", "i")
_NOUN_ENDINGS = ("", "a", "e", "o", "y", "ia", "en", "on", "ey", "and", "land")
_MIN_STEM = 3


@lru_cache(maxsize=4096)
def base_forms(word: str) -> tuple[str, ...]:
    """
    >>> {"australia", "australian"} <= set(base_forms("australians"))
    True
    """
    singulars = [
        word.removesuffix(plural) + singular
        for plural, singular in _PLURALS
        if word.endswith(plural) and len(word) - len(plural) >= _MIN_STEM
    ]
    adjective = word.removesuffix("s")
    nouns = [
        adjective.removesuffix(suffix) + ending
        for suffix in _ADJECTIVE_SUFFIXES
        if adjective.endswith(suffix) and len(adjective) - len(suffix) >= _MIN_STEM
        for ending in _NOUN_ENDINGS
    ]
    return tuple(form for form in dict.fromkeys(singulars + nouns) if form != word)
