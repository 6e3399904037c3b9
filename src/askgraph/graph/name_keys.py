"""The forms of a name under which a node can be looked up."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import TypeAlias

from xxhash import xxh3_64_intdigest

MAX_NAME_WORDS = 24
WORD_BITS = MAX_NAME_WORDS.bit_length()
OPENING_BYTES = 8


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
