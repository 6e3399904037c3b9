"""Things known by a number: "the fourth floor" may be stored as "Floor 4", "Level IV" or just 4."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.schema import Schema
from askgraph.linking.quantities import NUMBER_WORDS
from askgraph.linking.readings import Span
from askgraph.text import FUNCTION_WORDS

ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth
    twentieth""".split()  # noqa: SIM905
_PLACES = {word: n for n, word in enumerate(ORDINALS, 1)}
_IN_DIGITS = re.compile(r"(\d{1,3})(st|nd|rd|th)?")
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_MIN_SIMILARITY = 0.5


class Numbered(NamedTuple):
    """`keys` are what the graph may call it. `place` and `noun` are positions of words."""

    keys: list[tuple[Span, str]]
    place: int
    noun: int
    is_known: bool  # the schema has the noun, or one like it
    is_amount: bool  # and stores a number under it


class Numbering:
    def __init__(self, schema: Schema, meaning: Callable[[str], NDArray[np.float32]]) -> None:
        self._meaning = meaning
        self._counters = {
            word
            for relation in schema.relations
            if relation.tail.kind == "number"
            for word in [re.sub(" (number|num|no|nr)$", "", relation.name)]
            if word.isalpha()
        }
        classes = (name for r in schema.relations for name in r.head.classes + r.tail.classes)
        self._nouns = sorted(self._counters.union(filter(str.isalpha, classes)))
        self._meanings = np.array(list(map(meaning, self._nouns)))
        self._nearest = lru_cache(1 << 12)(self._find_nearest)

    def _find_nearest(self, word: str) -> str | None:
        if not self._nouns:
            return None
        similarity = self._meanings @ self._meaning(word)
        best = int(similarity.argmax())
        return self._nouns[best] if similarity[best] >= _MIN_SIMILARITY else None

    def find(self, words: Sequence[str]) -> Iterator[Numbered]:
        for place, word in enumerate(words):
            if not (read := read_number(word)):
                continue
            number, is_ordinal = read
            at = place + 1 if is_ordinal else place - 1
            if not (0 <= at < len(words) and words[at].isalpha()) or words[at] in FUNCTION_WORDS:
                continue
            nearest, both = self._nearest(words[at]), (min(at, place), max(at, place) + 1)
            nouns = dict.fromkeys(filter(None, (words[at], nearest)))
            keys = [(both, name) for noun in nouns for name in _spellings(noun, number)]
            # "The first" is far more often the earliest than the one with that number.
            if nearest and is_ordinal and (number > 1 or words[at] in self._counters):
                keys.append(((place, place + 1), str(number)))
            yield Numbered(keys, place, at, bool(nearest), nearest in self._counters)


@lru_cache(1 << 14)
def read_number(word: str) -> tuple[int, bool] | None:
    """Its value, and whether it is an ordinal."""
    if match := _IN_DIGITS.fullmatch(word):
        return int(match[1]), bool(match[2])
    number = _PLACES.get(word) or NUMBER_WORDS.get(word)
    return (number, word in _PLACES) if number else None


def is_numeral(word: str) -> bool:
    """Of a word in a name, where "iv" is a number too."""
    return word[0].isdigit() or word in _PLACES or word.lstrip("x") in _ROMAN_UNITS


def _spellings(noun: str, number: int) -> list[str]:
    """
    >>> _spellings("ward", 14)
    ['ward14', '14thward', 'wardxiv', 'fourteenthward']
    """
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10)
    spelled = [f"{noun}{number}", f"{number}{ending or 'th'}{noun}"]
    if 0 < number <= len(ORDINALS):
        roman = "x" * (number // 10) + _ROMAN_UNITS[number % 10]
        spelled += [noun + roman, ORDINALS[number - 1] + noun]
    return spelled
