"""Turning questions and relations into the arrays that the network reads."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.schema import Relation
from askgraph.linking.readings import Span
from askgraph.rankers.encoder import Encoder
from askgraph.search.beam import Floats
from askgraph.text import fold_words

_MAX_NAME_WORDS = 8
_CACHED_WORDS = 1 << 15


class QuestionInputs(NamedTuple):
    context: Floats  # [words, encoder width]
    meanings: Floats  # [words, meaning width]
    capitals: Floats  # [words, 1]


class RelationInputs(NamedTuple):
    vocabulary: Floats  # [distinct words, meaning width]; row 0 is padding
    name_words: NDArray[np.int64]  # [longest name, relations], rows of `vocabulary`
    edges: Floats  # [relations, 2, meaning width]: the name's first and last word
    ends: Floats  # [4, relations, meaning width]: head class, tail class, head names, tail names


def _unit(vector: Floats) -> Floats:
    return vector / (np.sqrt(vector @ vector) + 1e-9)


def span_masks(spans: Sequence[Span], word_count: int) -> Floats:
    """[spans, words], 1 inside the span."""
    masks = np.zeros((len(spans), word_count), np.float32)
    for row, (start, end) in enumerate(spans):
        masks[row, start:end] = 1
    return masks


class Vectoriser:
    """`piece_meanings` holds a context-free vector for each of the tokenizer's pieces.

    Relations are described by these alone, so opening a graph needs no encoder pass.
    """

    def __init__(self, encoder: Encoder, piece_meanings: NDArray[np.int8]) -> None:
        self._encoder = encoder
        self._piece_meanings = piece_meanings
        self._nothing = np.zeros(piece_meanings.shape[1], np.float32)
        self._meaning = lru_cache(_CACHED_WORDS)(self._word_meaning)
        self.phrase = lru_cache(_CACHED_WORDS)(self._phrase_meaning)

    def _word_meaning(self, word: str) -> Floats:
        pieces = self._encoder.pieces(word)
        # By length, so that a stem outweighs its ending.
        spelled = (self._encoder.tokenizer.id_to_token(piece) or "" for piece in pieces)
        weights = [len(text.lstrip("#")) or 1 for text in spelled]
        return _unit(np.array(weights, np.float32) @ self._piece_meanings.take(pieces, 0))

    def _phrase_meaning(self, phrase: str) -> Floats:
        return _unit(sum(map(self._meaning, fold_words(phrase)), self._nothing))

    def _shared_meaning(self, phrases: Iterable[str]) -> Floats:
        return _unit(sum(map(self.phrase, phrases), self._nothing))

    def question(self, words: Sequence[str]) -> QuestionInputs:
        folded = [word.lower() for word in words]
        # Capitals say nothing at the start, or where every word has one.
        capitals = np.zeros((len(words), 1), np.float32)
        if folded[1:] != words[1:] and any(word[0].islower() for word in words):
            capitals[1:, 0] = [word[0].isupper() for word in words[1:]]
        return QuestionInputs(
            self._encoder.encode_words(folded),
            np.array([self._meaning(word) for word in folded]),
            capitals,
        )

    def relations(self, relations: Sequence[Relation]) -> RelationInputs:
        names = [relation.name.split()[-_MAX_NAME_WORDS:] or ["has"] for relation in relations]
        rows: dict[str, int] = {}
        name_words = np.zeros((max(map(len, names)), len(names)), np.int64)
        for column, name in enumerate(names):
            name_words[: len(name), column] = [rows.setdefault(w, len(rows) + 1) for w in name]
        vocabulary = np.array([self._nothing, *map(self._meaning, rows)])
        ends = [(r.head.classes, r.tail.classes, r.head.samples, r.tail.samples) for r in relations]
        return RelationInputs(
            vocabulary,
            name_words,
            vocabulary[[[rows[name[0]], rows[name[-1]]] for name in names]],
            np.array([[self._shared_meaning(phrases) for phrases in end] for end in zip(*ends)]),
        )
