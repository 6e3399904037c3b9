"""Matching spans of a question to nodes. Several readings are kept for the query score to judge."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import accumulate
from math import log1p
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.arrays import locate
from askgraph.graph.backend import Backend
from askgraph.graph.name_keys import MAX_NAME_WORDS, Form, NameEntry, join_key
from askgraph.linking.derived import base_forms
from askgraph.linking.readings import Reading, Span
from askgraph.text import FUNCTION_WORDS, fold_words

MAX_SPANS = 4
_MAX_READINGS = 8
_MARGIN = 5.0
_NAMESAKES_COMPARED = 32
_DERIVED_SPANS = 3
_MAX_EXTRA_WORDS = 4
_MAX_CLASS_WORDS = 3
_OPENERS = FUNCTION_WORDS | {"list", "show", "name", "give", "find", "tell", "every", "please"}
_FORM_CLUES = (None, "alias", "shortened", "part", "initials")
_LAST_WHOLE_FORM = int(Form.SHORTENED)
_PART = int(Form.PART)


class _Match(NamedTuple):
    span: Span
    entries: list[NameEntry]
    route: str | None = None

    @property
    def is_whole(self) -> bool:
        _, form, words, _ = self.entries[0]
        return not self.route and form <= _LAST_WHOLE_FORM and words == self.span[1] - self.span[0]


@cache
def _all_spans(words: int) -> tuple[Span, ...]:
    ends = (range(start + 1, min(start + MAX_NAME_WORDS, words) + 1) for start in range(words))
    return tuple((start, end) for start, listed in enumerate(ends) for end in listed)


class Mentions:
    """The names in one question. `span_scores[i, j]` scores the words from `i` to `j` inclusive."""

    def __init__(
        self, linker: "Linker", text: str, words: list[str], span_scores: NDArray[np.float32]
    ) -> None:
        self._graph = linker.graph
        self._weights = linker.weights
        self._text = text
        self._cased = words
        self._words = [word.lower() for word in words]
        self._span_scores = span_scores
        likeliest = (-span_scores).argsort(None, kind="stable")[:_DERIVED_SPANS].tolist()
        pairs = (divmod(position, len(words)) for position in likeliest)
        self._likeliest = [(first, last + 1) for first, last in pairs if first <= last]
        self._matches = self._look_up(linker.aliases)
        self._wholes = [match for match in self._matches if match.is_whole]

    @property
    def likeliest_span(self) -> Span:
        """Where the topic seems to stand, whether or not the graph knows it."""
        return self._likeliest[0]

    def quote(self, span: Span) -> str:
        return " ".join(self._cased[span[0] : span[1]]).replace(" '", "'")

    def readings(self) -> list[Reading]:
        """The plausible readings, best first, on at most `MAX_SPANS` spans."""
        ranked = sorted((-self._promise(match), n) for n, match in enumerate(self._matches))
        readings: dict[tuple[int, Span], Reading] = {}
        spans: set[Span] = set()
        floor = -np.inf
        for cost, number in ranked:
            match = self._matches[number]
            if -cost < floor or len(spans | {match.span}) > MAX_SPANS:
                break
            spans.add(match.span)
            for reading in self._read(match, match.entries[:_NAMESAKES_COMPARED]):
                readings.setdefault((reading.node, reading.span), reading)
                floor = max(floor, reading.score - _MARGIN)
        kept = (reading for reading in readings.values() if reading.score >= floor)
        return sorted(kept, key=lambda reading: -reading.score)[:_MAX_READINGS]

    def reading_of(self, node: int) -> Reading | None:
        """The best reading that is about `node`, however unlikely."""
        readings = (
            reading
            for match in self._matches
            for entry in match.entries
            if entry[0] == node
            for reading in self._read(match, [entry])
        )
        return max(readings, key=lambda reading: reading.score, default=None)

    def opening_names(self) -> list[tuple[Span, int]]:
        """The nodes named, perhaps in the plural, by the first content words; longest first."""
        words = self._words
        start = next((n for n, word in enumerate(words) if word not in _OPENERS), len(words))
        ends = range(min(start + _MAX_CLASS_WORDS, len(words)), start, -1)
        options = [
            ((start, end), join_key([*words[start : end - 1], last]))
            for end in ends
            if words[end : end + 1] != ["'s"]
            for last in (words[end - 1], *base_forms(words[end - 1]))
        ]
        return [
            (options[position][0], node)
            for position, entries in self._graph.named([key for _, key in options])
            for node, form, _, _ in entries
            if form <= Form.ALIAS
        ]

    def given(self, node: int) -> Reading:
        """A topic that the caller named is certain; only its place in the question is guessed."""
        linked = self.reading_of(node)
        if linked and not (linked.is_doubtful and "function_words" in linked.clues):
            return Reading(node, linked.span, 0.0, {})
        return Reading(node, self.likeliest_span, 0.0, {})

    def _look_up(self, aliases: Mapping[str, list[NameEntry]]) -> list[_Match]:
        pieces = [join_key([word]) for word in self._words]
        keys: list[str] = []
        for start in range(len(pieces)):
            keys += accumulate(pieces[start : start + MAX_NAME_WORDS])
        spans, written = list(_all_spans(len(pieces))), len(keys)
        known = () if aliases.keys().isdisjoint(keys) else zip(keys, spans)
        matches = [_Match(span, aliases[key], "learned") for key, span in known if key in aliases]
        for start, end in self._likeliest:
            opening = "".join(pieces[start : end - 1])
            for base in base_forms(pieces[end - 1]):
                keys.append(opening + base)
                spans.append((start, end))
        for position, entries in self._graph.named(keys):
            if position < written:
                matches.append(_Match(spans[position], entries))
            elif wholes := [entry for entry in entries if entry[1] <= _LAST_WHOLE_FORM]:
                matches.append(_Match(spans[position], wholes, "derived"))
        return matches

    def _span_score(self, span: Span) -> float:
        return self._span_scores.item(span[0], span[1] - 1)

    def _promise(self, match: _Match) -> float:
        """A quick estimate of the match's best reading, to spare work on hopeless ones."""
        clue = _FORM_CLUES[match.entries[0][1]]
        extra = min(match.span[1] - match.span[0] - 1, _MAX_EXTRA_WORDS)
        bonus = self._weights[clue] if clue else self._weights["extra_words"] * extra
        return self._span_score(match.span) + bonus

    def _read(self, match: _Match, entries: Sequence[NameEntry]) -> list[Reading]:
        start, end = match.span
        shared = {match.route: 1.0} if match.route else {}
        if FUNCTION_WORDS.issuperset(self._words[start:end]):
            shared["function_words"] = 1.0
        for (first, last), _, _ in self._wholes:
            if first <= start and end <= last and last - first > end - start:
                shared["nested"] = 1.0
        rivals = match.entries[:_NAMESAKES_COMPARED]
        has_namesakes = len(match.entries) > 1 and match.entries[1][1] <= _LAST_WHOLE_FORM
        span_score = self._span_score(match.span)

        readings = []
        for node, form, word_count, degree in entries:
            clues = {**shared, "degree": log1p(degree)}
            if clue := _FORM_CLUES[form]:
                clues[clue] = 1.0
            # A whole name does not lose for being less known than a longer one that contains it.
            best_degree = max(
                (rival[3] for rival in rivals if min(rival[1], _PART) <= form), default=0
            )
            if degree < best_degree:
                clues["rivalry"] = log1p(best_degree) - log1p(degree)
            if word_count != end - start and not match.route:
                clues["respaced"] = 1.0
            if form <= _LAST_WHOLE_FORM:
                clues["extra_words"] = min(word_count - 1, _MAX_EXTRA_WORDS)
                clues["verbatim"] = self._graph.describe(node)[1] in self._text
                if has_namesakes:
                    clues["neighbour"] = self._touches_another_name(node, match.span)
            elif clue == "part":
                clues |= self._compare_rest(node, match.span)
            score = span_score + sum([self._weights[name] * clues[name] for name in clues])
            readings.append(Reading(node, match.span, span_score, clues, score))
        return readings

    def _compare_rest(self, node: int, span: Span) -> dict[str, float]:
        start, end = span
        rest = set(fold_words(self._graph.describe(node)[1]))
        rest -= FUNCTION_WORDS.union(self._words[start:end])
        explained, contradicted = 0, False
        for position in range(max(start - 2, 0), min(end + 2, len(self._words))):
            word = self._words[position]
            if start <= position < end or word in FUNCTION_WORDS:
                continue
            if any(other.startswith(word) for other in rest):
                explained += 1
            elif position and position in (start - 1, end):
                contradicted |= self._cased[position][0].isupper()
        return {
            "rest_of_name": explained / max(len(rest), explained, 1),
            "contradicted": contradicted,
        }

    def _touches_another_name(self, node: int, span: Span) -> bool:
        others = [
            match.entries[0][0]
            for match in self._wholes
            if (match.span[1] <= span[0] or match.span[0] >= span[1])
            and not FUNCTION_WORDS.issuperset(self._words[match.span[0] : match.span[1]])
        ]
        nodes = np.array([node])
        return bool(others) and any(
            len(locate(self._graph.edges(nodes, link)[1], np.array(others))[0])
            for link in self._graph.links(nodes).tolist()
        )


class Linker:
    """`aliases` maps a phrase learned in training to a node's id."""

    def __init__(
        self, graph: Backend, weights: Mapping[str, float], aliases: Mapping[str, str]
    ) -> None:
        self.graph = graph
        self.weights = weights
        self.aliases: dict[str, list[NameEntry]] = {}
        for phrase, identifier in aliases.items():
            words = fold_words(phrase)
            for node in graph.find(identifier)[:1]:
                degree = graph.degrees(np.array([node])).item()
                self.aliases[join_key(words)] = [(node, int(Form.ALIAS), len(words), degree)]
