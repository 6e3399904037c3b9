"""The relations that say only true or false, and the words that set one as a condition."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.backend import Backend
from askgraph.inflection import word_family
from askgraph.linking.readings import Span
from askgraph.text import FUNCTION_WORDS

_OPPOSITES = ("un", "non", "in")
_MIN_SIMILARITY = 0.62
_MAX_GAP = 2


class FlagMention(NamedTuple):
    """`hop` leads from `node`, which is true or false, to the things that have that value."""

    span: Span
    node: int
    hop: int
    is_exact: bool


class _Likeness(NamedTuple):
    is_spelled: bool
    is_opposite: bool


class _Flag(NamedTuple):
    hop: int
    words: list[str]
    true: int | None
    false: int | None


class Flags:
    def __init__(self, graph: Backend, meaning: Callable[[str], NDArray[np.float32]]) -> None:
        schema, self._meaning = graph.schema, meaning
        self._flags: list[_Flag] = []
        self.true_nodes: dict[int, int | None] = {}  # by the link that arrives at them
        for number, relation in enumerate(schema.relations):
            if relation.is_flag and relation.is_followed:
                values = graph.outline.sources_of(2 * number + 1).tolist()
                nodes = {graph.describe(node)[1].lower()[0] in "ty1": node for node in values}
                words = [w for w in relation.name.split() if w not in FUNCTION_WORDS | {"flag"}]
                self.true_nodes[2 * number] = nodes.get(True)
                hop = schema.link_hops.item(2 * number + 1)
                self._flags.append(_Flag(hop, words, nodes.get(True), nodes.get(False)))
        self._words = sorted({word for flag in self._flags for word in flag.words})
        self._meanings = np.array(list(map(meaning, self._words)))
        names = (" ".join((r.name, *r.head.classes)) for r in schema.relations if self._words)
        self._uses = Counter(word for name in names for word in set(name.split()))
        self._meant = lru_cache(1 << 12)(self._find_meant)

    def find(self, words: Sequence[str], is_check: bool) -> list[FlagMention]:
        """In a check, a "not" is part of the mention; elsewhere it denies a condition."""
        meant = list(map(self._meant, words)) if self._words else []
        found = []
        for flag in self._flags if any(meant) else ():
            places = {w: n for n, listed in enumerate(meant) for w in flag.words if w in listed}
            likenesses = [meant[n][word] for word, n in places.items()]
            is_whole = len(places) == len(flag.words)
            is_spelled = all(likeness.is_spelled for likeness in likenesses)
            # Half of a name will do, if nothing else in the graph is called so.
            is_telling = 2 * len(places) >= len(flag.words) and 1 in map(self._uses.get, places)
            if not (places and (is_whole or (is_telling and is_spelled))):
                continue
            start, end = min(places.values()), max(places.values()) + 1
            is_false = any(likeness.is_opposite for likeness in likenesses)
            if is_check and words[start - 1] == "not":
                start, is_false = start - 1, not is_false
            node = flag.false if is_false else flag.true
            if node is not None and end - start <= len(places) + _MAX_GAP:
                found.append(FlagMention((start, end), node, flag.hop, is_whole and is_spelled))
        return found

    def _find_meant(self, word: str) -> dict[str, _Likeness]:
        """The flags' words that this one means, or means the opposite of."""
        if word in FUNCTION_WORDS:
            return {}
        if opposed := [w for w in self._words if any(word == p + w for p in _OPPOSITES)]:
            return dict.fromkeys(opposed, _Likeness(True, True))
        similar = (self._meanings @ self._meaning(word) >= _MIN_SIMILARITY).tolist()
        spelled = [not word_family(word).isdisjoint(word_family(other)) for other in self._words]
        return {
            other: _Likeness(is_spelled, other == f"un{word}")
            for other, is_similar, is_spelled in zip(self._words, similar, spelled)
            if is_similar or is_spelled
        }
