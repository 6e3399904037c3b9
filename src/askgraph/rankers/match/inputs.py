"""Turning questions and relations into the arrays that the network reads."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cached_property, lru_cache
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.schema import Relation
from askgraph.inflection import stems_of
from askgraph.linking.cues import is_cue_word
from askgraph.linking.derived import split_compound, unabridged
from askgraph.linking.readings import Span
from askgraph.rankers.encoder import Encoder
from askgraph.search.scores import Floats
from askgraph.text import FUNCTION_WORDS, fold_words

KINDS = ("thing", "unnamed", "text", "number", "date")
SHAPES = 3
_MAX_NAME_WORDS = 8
_MAX_CLASS_WORDS = 4
_COMMON_PIECES = range(2000, 3200, 3)
_CACHED_WORDS = 1 << 15


class QuestionInputs(NamedTuple):
    context: Floats  # [words, encoder width]
    meanings: Floats  # [words, meaning width]
    shapes: Floats  # [words, SHAPES]: has a capital, has a digit, may be a cue


class RelationInputs(NamedTuple):
    vocabulary: Floats  # [distinct words, meaning width]; row 0 is padding
    name_words: NDArray[np.int64]  # [longest name, relations], rows of `vocabulary`
    class_words: NDArray[np.int64]  # [most class words, 2, relations], for head and tail
    edges: Floats  # [relations, 2, encoder width]: the name's first and last word, for grammar
    ends: Floats  # [4, relations, meaning width]: head class, tail class, head names, tail names
    kinds: Floats  # [2, relations, KINDS], one-hot


class Mark(IntEnum):
    """What a word is to one row. Names and numbers are hidden from the network; cues are not."""

    PLAIN = 0
    OWN_NAME = 1
    OTHER_NAME = 2
    OWN_CUE = 3
    OTHER_CUE = 4


def _unit(vector: Floats) -> Floats:
    return vector / (sqrt(vector.dot(vector)) + 1e-9)


def mark_row(words: int, mentions: Iterable[tuple[Span, bool]], own: int) -> list[int]:
    """`mentions` are spans, each with whether it is hidden.

    >>> mark_row(4, [((0, 1), False), ((2, 4), True)], own=1)
    [4, 0, 1, 1]
    """
    marks = [0] * words
    for number, ((start, end), is_hidden) in enumerate(mentions):
        mark = (Mark.OWN_NAME if is_hidden else Mark.OWN_CUE) + (number != own)
        marks[start:end] = [mark] * (end - start)
    return marks


class Vectoriser:
    """`piece_meanings` holds a context-free vector for each of the tokenizer's pieces.

    Relations are described by these alone, so opening a graph needs no encoder pass.
    """

    def __init__(self, encoder: Encoder, piece_meanings: NDArray[np.int8]) -> None:
        self._encoder = encoder
        self._piece_meanings = piece_meanings
        self._nothing = np.zeros(piece_meanings.shape[1], np.float32)
        self._meaning = lru_cache(_CACHED_WORDS)(self._word_meaning)
        self._form = lru_cache(_CACHED_WORDS)(lambda word: _unit(encoder.encode_words([word])[0]))
        self.parts = lru_cache(_CACHED_WORDS)(self._parts)
        self.phrase = lru_cache(_CACHED_WORDS)(self._phrase_meaning)

    def _together(self, units: Iterable[Floats]) -> Floats:
        listed = list(units)
        return listed[0] if len(listed) == 1 else _unit(sum(listed, self._nothing))

    def _word_meaning(self, word: str) -> Floats:
        return self._together(map(self._piece_meaning, unabridged(word)))

    def stem_pieces(self, word: str) -> list[int]:
        """A word's pieces, or its stem's one: "priciest" means more as "price"."""
        if len(pieces := self._encoder.pieces(word)) == 1:
            return pieces
        wholes = map(self._encoder.tokenizer.token_to_id, stems_of(word))
        return next(([piece] for piece in wholes if piece is not None), pieces)

    def weighted_pieces(self, word: str) -> tuple[list[int], list[int]]:
        """By length, so that a stem outweighs its ending."""
        pieces = self.stem_pieces(word)
        spelled = (self._encoder.tokenizer.id_to_token(piece) or "" for piece in pieces)
        return pieces, [len(text.lstrip("#")) or 1 for text in spelled]

    def _piece_meaning(self, word: str) -> Floats:
        pieces, weights = self.weighted_pieces(word)
        return _unit(np.array(weights, np.float32) @ self._piece_meanings.take(pieces, 0))

    def _parts(self, word: str) -> tuple[str, ...]:
        is_known = len(self.stem_pieces(word)) == 1
        return (word,) if is_known else split_compound(word, self._encoder.tokenizer.token_to_id)

    def _phrase_meaning(self, phrase: str) -> Floats:
        return self._together(map(self._meaning, fold_words(phrase)))

    def _shared_meaning(self, phrases: Iterable[str]) -> Floats:
        return self._together(map(self.phrase, phrases))

    @cached_property
    def common_words(self) -> list[str]:
        """Some everyday words: a tokenizer numbers its pieces by how common they are."""
        pieces = (self._encoder.tokenizer.id_to_token(n) or "" for n in _COMMON_PIECES)
        return [piece for piece in pieces if piece.isalpha() and piece not in FUNCTION_WORDS]

    def question(self, words: Sequence[str]) -> QuestionInputs:
        folded = [word.lower() for word in words]
        # Capitals say nothing at the start, or where every word has one.
        is_cased = folded[1:] != words[1:] and any(word[0].islower() for word in words)
        shapes = [
            (
                is_cased and n > 0 and word[0].isupper() and word != "I",
                word[0].isdigit(),
                is_cue_word(folded[n]),
            )
            for n, word in enumerate(words)
        ]
        return QuestionInputs(
            self._encoder.encode_words(folded),
            np.array([self._meaning(word) for word in folded]),
            np.array(shapes, np.float32),
        )

    def relations(self, relations: Sequence[Relation]) -> RelationInputs:
        rows: dict[str, int] = {}

        def table(columns: list[list[str]]) -> NDArray[np.int64]:
            numbered = np.zeros((max(1, *map(len, columns)), len(columns)), np.int64)
            for column, words in enumerate(columns):
                numbered[: len(words), column] = [rows.setdefault(w, len(rows) + 1) for w in words]
            return numbered

        names = [relation.name.split()[-_MAX_NAME_WORDS:] or ["has"] for relation in relations]
        sides = [r.head for r in relations] + [r.tail for r in relations]
        name_words = table(names)
        class_words = table([" ".join(end.classes).split()[:_MAX_CLASS_WORDS] for end in sides])
        vocabulary = np.array([self._nothing, *map(self._meaning, rows)])
        phrases = [end.classes for end in sides] + [end.samples for end in sides]
        kinds = np.eye(len(KINDS), dtype=np.float32)[[KINDS.index(end.kind) for end in sides]]
        return RelationInputs(
            vocabulary,
            name_words,
            class_words.reshape(-1, 2, len(relations)),
            np.array([[self._form(name[0]), self._form(name[-1])] for name in names]),
            np.array(list(map(self._shared_meaning, phrases))).reshape(4, len(relations), -1),
            kinds.reshape(2, len(relations), -1),
        )
