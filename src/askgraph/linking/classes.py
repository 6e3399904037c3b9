"""The classes that a question names: "which moons", "the band Queen"."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.backend import Backend
from askgraph.graph.name_keys import join_key
from askgraph.graph.schema import CLASS_RELATIONS, SUBCLASS_RELATIONS, spell_out
from askgraph.inflection import singular_forms
from askgraph.linking.quantities import NUMBER_WORDS
from askgraph.linking.readings import Span
from askgraph.text import FUNCTION_WORDS

OPENERS = FUNCTION_WORDS | {"list", "show", "name", "give", "find", "tell", "every", "please"}
KINDS_OF = frozenset(("kind", "sort", "form", "type", "subtype", "subclass"))
_ASKING = ("which", "what", "many", "number", "count", "list", "show", "name")
_MAX_CLASSES = 20_000
_MAX_CLASS_WORDS = 4
_MAX_COMPARED = 300
_MIN_SIMILARITY = 0.6


class ClassMention(NamedTuple):
    """`is_asked` where it says what the answers are. A guess rests on a word of like meaning."""

    span: Span
    nodes: tuple[int, ...]
    is_asked: bool
    is_guess: bool = False


def asked_position(words: Sequence[str]) -> int | None:
    """Where the noun stands that says what the answers are, if the question has one.

    >>> asked_position("in which of the towns".split()), asked_position("who is she".split())
    (4, None)
    """
    is_asking = False
    for position, word in enumerate(words):
        if word in NUMBER_WORDS or word.isdigit():
            continue
        if word not in OPENERS and word not in _ASKING:
            return position if is_asking or not position else None
        is_asking = word in _ASKING or (is_asking and word in ("of", "the", "other", "all", "me"))
    return None


class ClassNames:
    def __init__(self, graph: Backend, meaning: Callable[[str], NDArray[np.float32]]) -> None:
        self._meaning = meaning
        self._by_key: dict[str, tuple[int, ...]] = {}
        names: dict[str, str] = {}
        for number, relation in enumerate(graph.schema.relations):
            if relation.name in CLASS_RELATIONS + SUBCLASS_RELATIONS:
                for node in graph.outline.sources_of(2 * number + 1)[:_MAX_CLASSES].tolist():
                    name = spell_out(graph.describe(node)[1])
                    key = join_key(name.split())
                    # A class may be named in the plural, as a table often is.
                    for form in (key, *singular_forms(key)) if key not in FUNCTION_WORDS else ():
                        self._by_key[form] = tuple({*self._by_key.get(form, ()), node})
                        names[key] = name
        self._keys = list(names) if len(names) <= _MAX_COMPARED else []
        self._meanings = np.array([meaning(names[key]) for key in self._keys])
        self._nearest = lru_cache(1 << 12)(self._find_nearest)

    def find(self, words: Sequence[str]) -> list[ClassMention]:
        found, start, is_asking = [], 0, False
        opening = next((n for n, word in enumerate(words) if word not in OPENERS), -1)
        while start < len(words) and self._by_key:
            mention = self._at(words, start, start == opening or is_asking)
            found += [mention] if mention else []
            start = mention.span[1] if mention else start + 1
            if words[start - 1] not in ("of", "the", "other", "all"):
                is_asking = words[start - 1] in _ASKING
        return found

    def _at(self, words: Sequence[str], start: int, is_asked: bool) -> ClassMention | None:
        if words[start] in FUNCTION_WORDS:
            return None
        for end in range(min(start + _MAX_CLASS_WORDS, len(words)), start, -1):
            for last in (words[end - 1], *singular_forms(words[end - 1])):
                if nodes := self._by_key.get("".join((*words[start : end - 1], last))):
                    return ClassMention(
                        (start, end), nodes, is_asked and "'s" not in words[end : end + 1]
                    )
        nodes = self._nearest(words[start]) if is_asked and self._keys else ()
        return ClassMention((start, start + 1), nodes, True, True) if nodes else None

    def _find_nearest(self, word: str) -> tuple[int, ...]:
        forms = np.array([self._meaning(form) for form in (word, *singular_forms(word)[-1:])])
        similarity = (forms @ self._meanings.T).max(0)
        best = int(similarity.argmax())
        return self._by_key[self._keys[best]] if similarity[best] >= _MIN_SIMILARITY else ()
