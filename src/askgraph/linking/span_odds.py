"""Correcting the network's odds that a span is a mention, by what it cannot see.

`logits[i, j]` is for the words from `i` to `j` inclusive. Each function changes it in place.
"""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import compress, takewhile

import numpy as np
from numpy.typing import NDArray

from askgraph.inflection import is_plural
from askgraph.linking.classes import OPENERS
from askgraph.linking.cues import Bound, Cue, Extreme
from askgraph.linking.numbered import Numbered
from askgraph.linking.readings import Span
from askgraph.text import FUNCTION_WORDS

_UNLIKELY = -2.0
_RULED_OUT = -20.0
_LIKELY = 2.0
_NUMBERED = 1.0
_FEW = range(2, 13)

Logits = NDArray[np.float32]


def trim_names(logits: Logits, words: Sequence[str], is_known: Sequence[bool]) -> None:
    """A name need not include the article or the schema's word before it, or one after it."""
    for n, word in enumerate(words[:-1], 1):
        if (word == "the" or is_known[n - 1]) and words[n] not in FUNCTION_WORDS:
            np.maximum(logits[n, n:], logits[n - 1, n:] - 1, out=logits[n, n:])
        if (is_known[n] or words[n] in ("which", "what", "who")) and word not in FUNCTION_WORDS:
            np.maximum(logits[:n, n - 1], logits[:n, n] - 1, out=logits[:n, n - 1])


def schema_spans(words: Sequence[str], is_known: Sequence[bool]) -> Iterator[Span]:
    """Words that the schema uses, with no others but function words."""
    is_plain = [known or word in FUNCTION_WORDS for word, known in zip(words, is_known)]
    for position in compress(range(len(is_plain)), is_known):
        start = position - (position > 0 and is_plain[position - 1])
        ends = takewhile(lambda end: is_plain[end - 1], range(position + 1, len(is_plain) + 1))
        yield from ((first, end) for end in ends for first in {start, position})


def doubt(logits: Logits, spans: Iterable[Span]) -> None:
    for start, end in spans:
        logits[start, end - 1] = min(logits.item(start, end - 1), _UNLIKELY)


def favour(logits: Logits, span: Span, odds: float = _LIKELY) -> None:
    logits[span[0], span[1] - 1] = max(logits.item(span[0], span[1] - 1), odds)


def weigh_numbered(logits: Logits, things: Iterable[Numbered], names: Container[Span]) -> None:
    """In "floor 3" the mention is the number, unless the two words are among the `names`."""
    for thing in things:
        number, both = (thing.place, thing.place + 1), (thing.noun, thing.place + 1)
        favour(logits, both if both in names else number, _NUMBERED)
        if both in names and not thing.is_amount:
            doubt(logits, [number])


def gather_cues(logits: Logits, cues: Iterable[Cue], words: Sequence[str]) -> None:
    """A number with its unit, a range, and a "top 3" are each one mention: their cue."""
    for cue in cues:
        start, end = cue.span
        if isinstance(cue, Extreme) and cue.top_span:
            first, last = min(start, cue.top_span[0]), max(end, cue.top_span[1])
            if last - first <= 2:
                favour(logits, cue.span)
                odds = logits.item(start, start)
                logits[first:last, first:last] = _RULED_OUT
                logits[start, start] = odds
        elif isinstance(cue, Bound) and _only_says_how_many(cue, words):
            logits[start:end, start:] = _RULED_OUT
        elif isinstance(cue, Bound) and cue.first != cue.last:
            parts = (logits.item(q.span[0], q.span[1] - 1) for q in (cue.first, cue.last))
            favour(logits, cue.span, sum(parts) + 2 * _LIKELY)
        elif isinstance(cue, Bound) and cue.side and words[end : end + 1] == [cue.first.unit]:
            favour(logits, cue.span, logits.item(start, end))
            logits[start, end] = _RULED_OUT


def _only_says_how_many(bound: Bound, words: Sequence[str]) -> bool:
    """As in "which four towns", where the number is no condition."""
    start, end = bound.span
    is_opening = OPENERS.issuperset(words[:start]) and not (bound.side or bound.first.unit)
    return is_opening and bound.first.number in _FEW and any(map(is_plural, words[end : end + 1]))
