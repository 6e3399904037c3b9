"""Writing `[CLS] q [SEP] p1 [SEP] ... pn [SEP]` as token ids."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

Markers: TypeAlias = Literal["none", "all", "head-tail"]
# Names in turn: entity, relation, entity, ..., from the topic to the candidate.
NamedPath: TypeAlias = Sequence[str]

MARKER_TOKENS = ("<E>", "</E>", "<E1>", "</E1>", "<E2>", "</E2>")
_CACHED_TEXTS = 1 << 16


@dataclass(frozen=True)
class Layout:
    """`opening` and `separator` are the encoder's own [CLS] (if it has one) and [SEP] ids."""

    opening: Sequence[int]
    separator: int
    markers: Markers
    max_tokens: int
    max_paths: int


class Tokens(NamedTuple):
    ids: tuple[int, ...]
    first_length: int


class PairWriter:
    """Each name is tokenized once, however many paths it stands in."""

    def __init__(self, tokenizer_json: str, layout: Layout) -> None:
        self.layout = layout
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # so that "[SEP]" in a name stays text
        plain, first, last = np.reshape(
            list(map(self._tokenizer.token_to_id, MARKER_TOKENS)), (3, 2, 1)
        ).tolist()
        bare: list[list[int]] = [[], []]
        self._head, self._middle, self._tail = {
            "none": (bare, bare, bare),
            "all": (plain, plain, plain),
            "head-tail": (first, bare, last),
        }[layout.markers]
        self.text = lru_cache(_CACHED_TEXTS)(self._text)

    def _text(self, text: str) -> list[int]:
        return self._tokenizer.encode(f" {text}", add_special_tokens=False).ids

    def path(self, names: NamedPath) -> list[int]:
        ids = [*self._head[0], *self.text(names[0]), *self._head[1]]
        for position in range(1, len(names), 2):
            before, after = self._tail if position + 2 == len(names) else self._middle
            ids += [*self.text(names[position]), *before, *self.text(names[position + 1]), *after]
        return ids

    def sentence(self, text: str, head: str, tail: str) -> list[int]:
        """A sentence with its two entities marked."""
        found = [(text.find(head), head, self._head), (text.find(tail), tail, self._tail)]
        ids, done = [], 0
        for start, name, (before, after) in sorted(found):
            if name and start >= done:
                ids += [*self.text(text[done:start].strip()), *before, *self.text(name), *after]
                done = start + len(name)
        return ids + self.text(text[done:].strip())

    def pair(self, first: Sequence[int], rest: Iterable[Sequence[int]]) -> Tokens:
        """The first part takes at most two thirds of the room, so that something is compared."""
        layout = self.layout
        ids = [*layout.opening, *first[: 2 * layout.max_tokens // 3], layout.separator]
        first_length = len(ids)
        for part in rest:
            ids += [*part, layout.separator]
            if len(ids) >= layout.max_tokens:
                ids[layout.max_tokens - 1 :] = [layout.separator]
                break
        return Tokens(tuple(ids), first_length)

    def candidate(self, question: str, paths: Sequence[NamedPath]) -> Tokens:
        return self.pair(self.text(question), map(self.path, paths[: self.layout.max_paths]))


def pad(batch: Sequence[Tokens]) -> dict[str, NDArray[np.int64]]:
    lengths = np.array([[len(tokens.ids), tokens.first_length] for tokens in batch])
    positions = np.arange(lengths.max())
    mask = positions < lengths[:, :1]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = [token for tokens in batch for token in tokens.ids]
    segments = mask & (positions >= lengths[:, 1:])
    return {"ids": ids, "mask": mask.astype(np.int64), "segments": segments.astype(np.int64)}
