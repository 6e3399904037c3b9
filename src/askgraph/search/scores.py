"""What a ranker says about a question, with a row for each mention that a chain may start from."""

from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

MAX_HOPS = 3
SLOTS = MAX_HOPS * (MAX_HOPS + 1) // 2

Chain: TypeAlias = tuple[int, ...]
Floats: TypeAlias = NDArray[np.float32]


def slot(length: int, place: int) -> int:
    """The number of a place in a chain of a given length."""
    return length * (length - 1) // 2 + place


class Form(IntEnum):
    """What a question wants done with the nodes that it describes."""

    LIST = 0
    COUNT = 1
    CHECK = 2
    SUM = 3
    MEAN = 4
    RELATED = 5


class Trait(IntEnum):
    """What may be true of a mention."""

    NEGATED = 0
    ALTERNATIVE = 1  # to the mention before it
    RIVAL = 2  # compared with, as in "older than X"
    REPEATS = 3  # one of its hops is taken any number of times
    GROUPS_EARLY = 4  # things are counted after the first hop, not at the answer


class HopScores(NamedTuple):
    """All are log-odds, but for the last two, which say what leaving a word unexplained costs."""

    hops: Floats  # [rows, SLOTS, hops]
    reversal: Floats  # [rows, SLOTS], added where a hop reverses the one before it
    keep_anchor: Floats  # [rows, MAX_HOPS], positive where the anchor may be an answer
    stay: Floats  # [rows], the score of no hop at all
    traits: Floats  # [rows, Trait]
    forms: Floats  # [rows, Form]
    need: Floats  # [rows, words]
    unexplained: Floats  # [relations, words], from 0 to 1
