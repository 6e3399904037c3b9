"""The ways to divide a question into mentions and other words."""

from collections.abc import Mapping, Sequence
from functools import cache
from math import exp, log
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askgraph.linking.cues import Absence, Cue, Extreme
from askgraph.linking.readings import Reading, Span

MAX_MENTIONS = 4
_MAX_GROUPS = 10
_MAX_SEGMENTATIONS = 3
_UNLIKELY = 5.0
_MAX_EXPONENT, _IMPOSSIBLE = 600.0, -1e4
_UNKNOWN_ODDS = -1.5
_CERTAIN = 30.0
_NAME, _CUE, _UNKNOWN = range(3)
_Key = tuple[Span, int]


@cache
def _outside_spans(words: int) -> NDArray[np.float64]:
    return np.tril(np.full((words, words), _IMPOSSIBLE), -1)


def _path_weights(steps: list[list[float]]) -> list[float]:
    """From each place to the end. `steps[i][j]` leads past word `j`; a word may be skipped."""
    weights = [0.0] * len(steps) + [1.0]
    for place in range(len(steps) - 1, -1, -1):
        weights[place] = weights[place + 1] + sum(map(mul, steps[place], weights[1:]))
    return weights


class Lattice:
    """`logits[i, j]` is the log-odds that the words from `i` to `j` inclusive are one mention.

    Mentions do not overlap, so a segmentation is a path from the first word to the last.
    """

    def __init__(self, logits: NDArray[np.float32]) -> None:
        size = len(logits)
        self.logits = np.minimum(np.maximum(logits, -60, dtype=np.float64), _MAX_EXPONENT / size)
        self.logits += _outside_spans(size)
        steps = np.exp(self.logits)
        after, before = (_path_weights(s.tolist()) for s in (steps, steps.T[::-1, ::-1]))
        self.log_total = log(after[0])
        around = np.log([before[:0:-1], after[1:]])
        # The log-probability that each span is a mention.
        self.chances = self.logits + (around[0, :, None] + (around[1] - self.log_total))

    def likeliest(self, count: int) -> list[Span]:
        positions = (-self.chances).argsort(None, kind="stable")[:count].tolist()
        pairs = (divmod(position, len(self.chances)) for position in positions)
        return [(first, last + 1) for first, last in pairs if first <= last]

    def join(self, first: Span, second: Span) -> Span:
        """Make one span of two, as likely as they are together."""
        self.logits[first[0], second[1] - 1] = self.logit(first) + self.logit(second)
        return first[0], second[1]

    def logit(self, span: Span) -> float:
        return self.logits.item(span[0], span[1] - 1)

    def chance(self, span: Span) -> float:
        return self.chances.item(span[0], span[1] - 1)


class Group(NamedTuple):
    """The meanings of one span, which the ranker reads alike."""

    span: Span
    is_hidden: bool
    options: Sequence[Reading | Cue]


class Segmentation(NamedTuple):
    """With the clues of its meanings, `prior` is a log-probability."""

    prior: float
    groups: Sequence[Group]


class Unknown(NamedTuple):
    """The likeliest mention that the graph lacks. `chance` is a log-probability."""

    span: Span
    chance: float
    has_company: bool  # of mentions that are known
    has_meanings: bool  # though none that is exact


class Segmented(NamedTuple):
    """`fallback` has a single name, where none of the others has."""

    segmentations: list[Segmentation]
    unknown: Unknown | None
    fallback: Segmentation | None = None


def clue_score(option: Reading | Cue | None) -> float:
    return option.score - option.span_score if isinstance(option, Reading) else 0.0


def segment(
    lattice: Lattice,
    options: Sequence[Reading | Cue],
    likely: Sequence[Span],
    given: Sequence[Reading],
    margin: float,
) -> Segmented:
    """Those within `margin` of the best. A `likely` span may name something unknown."""
    grouped: dict[_Key, list[Reading | Cue]] = {}
    for option in (*given, *options):
        kind = _CUE if isinstance(option, Extreme | Absence) else _NAME
        grouped.setdefault((option.span, kind), []).append(option)
    logits = {key: lattice.logit(key[0]) for key in grouped}
    logits |= {(reading.span, _NAME): _CERTAIN for reading in given}
    gains = {key: logits[key] + max(map(clue_score, grouped[key])) for key in grouped}
    gains |= {(span, _UNKNOWN): lattice.logit(span) + _UNKNOWN_ODDS for span in likely}
    sets = _compatible_sets(gains)
    total = sets[0][0] + log(sum([exp(gain - sets[0][0]) for gain, _ in sets]))

    known: list[tuple[float, tuple[_Key, ...]]] = []
    unknown = None
    for gain, keys in sets:
        missing = [span for span, kind in keys if kind == _UNKNOWN]
        if missing:
            if not unknown and gain > total - _UNLIKELY:
                span = missing[0]
                has_company = len(keys) > len(missing)
                unknown = Unknown(span, gain - total, has_company, (span, _NAME) in grouped)
        elif not known or (
            keys and len(known) < _MAX_SEGMENTATIONS and gain >= known[0][0] - margin
        ):
            known.append((gain, keys))
    kept = [keys for _, keys in known]
    names = [(o.span, _NAME) for o in given or options if isinstance(o, Reading)]
    needs_fallback = bool(names) and not any(len(keys) == 1 and keys[0] in names for keys in kept)
    kept += [(names[0],)] if needs_fallback else []
    segmentations = [
        Segmentation(
            sum([logits[key] for key in keys]) - total,
            [Group(span, kind == _NAME, grouped[span, kind]) for span, kind in sorted(keys)],
        )
        for keys in kept
    ]
    fallback = segmentations.pop() if needs_fallback else None
    return Segmented(segmentations, unknown, fallback)


def _compatible_sets(gains: Mapping[_Key, float]) -> list[tuple[float, tuple[_Key, ...]]]:
    """Best first."""
    sets: list[tuple[float, tuple[_Key, ...]]] = [(0.0, ())]
    for key in sorted(gains, key=lambda key: -gains[key])[:_MAX_GROUPS]:
        if gains[key] < -_UNLIKELY and len(sets) > 1:
            break
        start, end = key[0]
        sets += [
            (gain + gains[key], (*keys, key))
            for gain, keys in sets
            if len(keys) < MAX_MENTIONS
            and all(last <= start or end <= first for (first, last), _ in keys)
        ]
    return sorted(sets, key=lambda pair: -pair[0])
