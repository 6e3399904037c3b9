"""The keys of many names at once: each whole name, and the shorter ways of referring to it.

All the names' words lie end to end in one text, so that nearly every key is a slice of it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from anyascii import anyascii
from xxhash import xxh3_64_intdigest

from askgraph.graph.arrays import expand_ranges
from askgraph.graph.backend import Ints
from askgraph.graph.name_keys import MAX_NAME_WORDS, OPENING_BYTES, Form
from askgraph.graph.string_blocks import joined_bytes, slices
from askgraph.text import FUNCTION_WORDS, WORD

_MAX_PART_WORDS = 4
_ARTICLES = ("the", "a", "an")
# Capitalised words, but for a particle such as "von" among them.
_PROPER_NAME = r"^(\p{Lu}[\p{L}'-]*(\. ?| )(\p{Ll}{2,3} )?){1,4}\p{Lu}\p{Ll}[\p{L}'-]+$"


class Keys(NamedTuple):
    """`names` are positions among the names; `words` is the number of words in each key."""

    names: Ints
    hashes: Ints
    form: Form
    words: Ints


class NameWords:
    def __init__(self, names: pl.Series) -> None:
        self._names = names
        listed = _fold(names).str.extract_all(WORD.pattern)
        self._counts = listed.list.len().to_numpy().astype(np.int64)
        self._firsts = self._counts.cumsum() - self._counts
        self._words = listed.filter(self._counts > 0).explode()
        self._pieces = self._words.str.strip_chars_start("'")
        self._offsets = np.append(0, self._pieces.str.len_bytes().to_numpy().cumsum(dtype=np.int64))
        self._text = joined_bytes(self._pieces)
        self._is_content = ~self._words.is_in(FUNCTION_WORDS).to_numpy()
        self._usable = (self._counts > 0) & (self._counts <= MAX_NAME_WORDS)

    def keys(self, has_short_forms: Ints) -> Iterator[Keys]:
        """Whole names come as `Form.NAME`, whether they are labels or aliases."""
        names = self._usable.nonzero()[0]
        yield self._spans(names, self._firsts[names], self._counts[names], Form.NAME)
        yield from self._endings((self._usable & ~has_short_forms).nonzero()[0])

        names = (self._usable & (self._counts > 1) & has_short_forms).nonzero()[0]
        texts, firsts, counts = self._names[names], self._firsts[names], self._counts[names]
        cores = counts.copy()
        qualified = texts.str.contains(r"[(\[,:]").to_numpy()
        opening = _fold(texts.filter(qualified).str.replace(r"(?s)[(\[,:].*", ""))
        cores[qualified] = opening.str.count_matches(WORD.pattern).to_numpy()
        cores = np.where(cores > 0, cores, counts)
        shorter = cores < counts
        yield self._spans(names[shorter], firsts[shorter], cores[shorter], Form.SHORTENED)
        article = (cores > 1) & self._words[firsts].is_in(_ARTICLES).to_numpy()
        starts, cores = firsts + article, cores - article
        yield self._spans(names[article], starts[article], cores[article], Form.SHORTENED)
        # A bracketed qualifier is no part of the name, but a subtitle is.
        bracketed = texts.str.contains("(", literal=True).to_numpy()
        yield from self._parts(
            names, np.where(bracketed, starts, firsts), np.where(bracketed, cores, counts)
        )
        yield self._initials(names, starts, cores)
        # One capitalised word in brackets is often what people call it: "... Institute (Tech)".
        called = texts.str.contains(r"\(\p{Lu}\w+\)").to_numpy() & shorter
        positions = (starts + cores)[called]
        yield self._spans(names[called], positions, np.ones(len(positions), np.int64), Form.PART)

    def openings(self, wanted: Ints) -> tuple[Ints, Ints]:
        """For each word of the wanted names: its name, and the first letters from that word on."""
        names = (self._usable & wanted).nonzero()[0]
        owners, words = expand_ranges(self._firsts[names], self._counts[names])
        starts = self._offsets[words]
        left = self._offsets[(self._firsts + self._counts)[names]][owners] - starts
        padded = self._text + bytes(OPENING_BYTES)
        from_each_byte = np.ndarray(len(self._text) + 1, ">u8", padded, strides=(1,))
        beyond = (8 * (OPENING_BYTES - left).clip(0)).astype(np.uint64)
        return names[owners], from_each_byte[starts] >> beyond << beyond

    def _spans(self, names: Ints, firsts: Ints, sizes: Ints, form: Form) -> Keys:
        keys = slices(self._text, self._offsets[firsts], self._offsets[firsts + sizes])
        return Keys(names, _hash(keys), form, sizes)

    def _endings(self, names: Ints) -> Iterator[Keys]:
        """A value such as "Sir John Ross" is also "John Ross" and "Ross".

        A graph can have far more values than things, so they get no other short forms.
        """
        names = names[self._names[names].str.contains(_PROPER_NAME).to_numpy()]
        for size in (1, 2):
            names = names[self._counts[names] > size]
            starts = self._firsts[names] + self._counts[names] - size
            kept = self._is_content[starts]
            yield self._spans(names[kept], starts[kept], np.full(kept.sum(), size), Form.PART)

    def _parts(self, names: Ints, firsts: Ints, counts: Ints) -> Iterator[Keys]:
        content = self._is_content
        lasts = firsts + counts - 1
        ends = (counts > 2) & (counts <= _MAX_PART_WORDS) & content[firsts] & content[lasts]
        keys = self._pieces[firsts[ends]] + self._pieces[lasts[ends]]
        yield Keys(names[ends], _hash(keys), Form.PART, np.full(len(keys), 2))
        found = []
        for size in range(1, counts.max(initial=0)):
            longer = counts > size
            names, firsts, counts = names[longer], firsts[longer], counts[longer]
            if size <= _MAX_PART_WORDS:
                owners, starts = expand_ranges(firsts, counts - size + 1)
            else:
                owners = np.tile(np.arange(len(names)), 2)
                starts = np.append(firsts, firsts + counts - size)
            kept = content[starts] & content[starts + size - 1]
            found.append(np.stack([names[owners[kept]], starts[kept], np.full(kept.sum(), size)]))
        if found:
            names, starts, sizes = np.concatenate(found, 1)
            yield self._spans(names, starts, sizes, Form.PART)

    def _initials(self, names: Ints, firsts: Ints, counts: Ints) -> Keys:
        """Of the whole name, and of its opening words, as in "<United Kingdom> of ..."."""
        content = self._is_content
        letters = np.frombuffer(self._text, np.uint8)[self._offsets[:-1][content]].tobytes()
        letters_before = np.append(0, content.cumsum())
        owners, words = expand_ranges(firsts, counts)
        starts, ends = letters_before[firsts][owners], letters_before[words + 1]
        closes = ~content[words] | (words == (firsts + counts - 1)[owners])
        kept = closes & (ends - starts > 1)
        hashes = _hash(slices(letters, starts[kept], ends[kept]))
        return Keys(names[owners[kept]], hashes, Form.INITIALS, np.ones(len(hashes), np.int64))


def _fold(names: pl.Series) -> pl.Series:
    accented = names.filter(names.str.len_bytes() != names.str.len_chars())
    if len(accented):
        characters = list(set(accented.str.join("").item()) - set(map(chr, range(128))))
        names = names.str.replace_many(characters, list(map(anyascii, characters)))
    return names.str.to_lowercase()


def _hash(keys: pl.Series) -> Ints:
    return np.fromiter(map(xxh3_64_intdigest, keys.cast(pl.Binary).to_list()), np.uint64, len(keys))
