"""The forms of a name under which a node can be looked up."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import TypeAlias

from xxhash import xxh3_64_intdigest

from askgraph.text import FUNCTION_WORDS, fold_words

MAX_NAME_WORDS = 24
_MAX_PART_WORDS = 4
_QUALIFIER = re.compile(r"\s*[(\[,:].*")


class Form(IntEnum):
    """How a key derives from a name, most reliable first."""

    NAME = 0
    ALIAS = 1
    SHORTENED = 2
    PART = 3
    INITIALS = 4


# The node, its Form, the number of words in the key, and the node's degree.
NameEntry: TypeAlias = Sequence[int]


def join_key(words: Sequence[str]) -> str:
    """Keys ignore spacing, so that "jrr" finds "J. R. R." and "spiderman" finds "Spider-Man"."""
    return "".join(words).replace("'", "")


def hash_keys(keys: Iterable[str]) -> Iterator[int]:
    return map(xxh3_64_intdigest, map(str.encode, keys))


def name_forms(name: str, form: Form) -> Iterator[tuple[Sequence[str], Form]]:
    """The whole name, then the shorter ways in which people refer to it.

    >>> [join_key(words) for words, _ in name_forms("Ada King (writer)", Form.NAME)]
    ['adakingwriter', 'adaking', 'ada', 'king', 'ak']
    """
    words = fold_words(name)
    if not 0 < len(words) <= MAX_NAME_WORDS:
        return
    yield words, form
    if len(words) == 1:
        return
    core = fold_words(_QUALIFIER.sub("", name)) or words
    if len(core) < len(words):
        yield core, Form.SHORTENED
    if len(core) > 1 and core[0] in ("the", "a", "an"):
        core = core[1:]
        yield core, Form.SHORTENED
    # A bracketed qualifier is no part of the name, but a subtitle is.
    whole = core if "(" in name else words
    for part in _parts(whole):
        if part[0] not in FUNCTION_WORDS and part[-1] not in FUNCTION_WORDS:
            yield part, Form.PART
    yield from ((initials, Form.INITIALS) for initials in _initials(core))


def _parts(words: list[str]) -> Iterator[list[str]]:
    for size in range(1, len(words)):
        last = len(words) - size
        for start in range(last + 1) if size <= _MAX_PART_WORDS else (0, last):
            yield words[start : start + size]
    if 2 < len(words) <= _MAX_PART_WORDS:
        yield [words[0], words[-1]]


def _initials(words: list[str]) -> Iterator[list[str]]:
    """Of the whole name, and of its opening words, as in "<United Kingdom> of ..."."""
    letters = ""
    for word in words:
        if word not in FUNCTION_WORDS:
            letters += word[0]
        elif len(letters) > 1:
            yield [letters]
    if len(letters) > 1:
        yield [letters]
