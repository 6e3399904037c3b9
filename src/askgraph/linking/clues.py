"""Weighing the evidence that a span names a node."""

from collections.abc import Mapping, Sequence
from math import log1p

import numpy as np

from askgraph.graph.arrays import locate
from askgraph.graph.backend import Backend
from askgraph.graph.name_keys import Form, NameEntry
from askgraph.linking.matches import LAST_WHOLE_FORM, NAMESAKES_COMPARED, PART, Match
from askgraph.linking.numbered import is_numeral, read_number
from askgraph.linking.readings import Reading, Span
from askgraph.linking.segmenting import Lattice
from askgraph.text import FUNCTION_WORDS, fold_words

MIN_RARITY, MAX_RARITY = 1.0, 4.0
_MAX_EXTRA_WORDS = 7
_MANY_NAMES = 4
_CODE_LETTERS = 4
_FORM_CLUES = (None, "alias", "shortened", "part", "initials")


class ClueReader:
    """`question` is its text, its words, and whether the schema uses each of them."""

    def __init__(
        self,
        graph: Backend,
        weights: Mapping[str, float],
        rarities: Sequence[float],
        question: tuple[str, list[str], list[bool]],
        lattice: Lattice,
        matches: Sequence[Match],
    ) -> None:
        self._graph, self._weights, self._rarities = graph, weights, rarities
        self._text, self._cased, self._is_known = question
        self._words = [word.lower() for word in self._cased]
        self._lattice = lattice
        self._wholes = [match for match in matches if match.is_whole]

    def promise(self, match: Match) -> float:
        """A quick estimate of the match's best reading, to spare work on hopeless ones."""
        clue = _FORM_CLUES[match.entries[0][1]]
        extra = min(match.span[1] - match.span[0] - 1, _MAX_EXTRA_WORDS)
        bonus = self._weights[clue] if clue else self._weights["extra_words"] * extra
        return self._lattice.chance(match.span) + bonus + self._rarities[match.entries[0][1]]

    def read(self, match: Match, entries: Sequence[NameEntry]) -> list[Reading]:
        start, end = match.span
        shared = {match.route: 1.0} if match.route else {}
        if FUNCTION_WORDS.issuperset(self._words[start:end]):
            shared["function_words"] = 1.0
        is_short = end - start == 1 and len(self._cased[start]) <= _CODE_LETTERS
        for (first, last), _, _ in self._wholes:
            if first <= start and end <= last and last - first > end - start:
                shared["nested"] = 1.0
        rivals = match.entries[:NAMESAKES_COMPARED]
        has_namesakes = len(match.entries) > 1 and match.entries[1][1] <= LAST_WHOLE_FORM
        span_score = self._lattice.chance(match.span)

        readings = []
        for node, form, word_count, degree in entries:
            clues = {**shared, "degree": log1p(degree)}
            if clue := _FORM_CLUES[form]:
                clues[clue] = 1.0
            if (
                clue == "part"
                and not match.route
                and (
                    all(self._is_known[start:end])
                    or (
                        len(match.entries) >= _MANY_NAMES
                        and self._cased[start].islower()
                        and self._rarities[Form.NAME] == MAX_RARITY
                    )
                )
            ):
                clues["generic"] = 1.0
            if is_short and clue in ("alias", "initials") and self._cased[start].islower():
                clues["miscased"] = 1.0
            if clues.keys().isdisjoint(("function_words", "miscased", "generic")):
                clues["rarity"] = self._rarities[form]
            # A whole name does not lose for being less known than a longer one that contains it.
            best_degree = max(
                (rival[3] for rival in rivals if min(rival[1], PART) <= form), default=0
            )
            if degree < best_degree:
                # People shorten the names that are well known.
                clues["rivalry"] = (log1p(best_degree) - log1p(degree)) * (1 + (form >= PART))
            if word_count != end - start and not match.route:
                clues["respaced"] = 1.0
            if form <= LAST_WHOLE_FORM:
                clues["extra_words"] = min(word_count - 1, _MAX_EXTRA_WORDS)
                clues["verbatim"] = self._graph.describe(node)[1] in self._text
                if has_namesakes:
                    clues["neighbour"] = self._touches_another_name(node, match.span)
            elif clue == "part" and match.route != "loose":
                clues |= self._compare_rest(node, match.span)
            score = span_score + sum([self._weights[name] * clues[name] for name in clues])
            readings.append(Reading(node, match.span, span_score, clues, score))
        return readings

    def _compare_rest(self, node: int, span: Span) -> dict[str, float]:
        start, end = span
        rest = set(fold_words(self._graph.describe(node)[1]))
        rest -= FUNCTION_WORDS.union(self._words[start:end])
        explained = contradicted = 0
        for position in range(max(start - 2, 0), min(end + 2, len(self._words))):
            word = self._words[position]
            if start <= position < end or word in FUNCTION_WORDS:
                continue
            is_number = word.isdigit() or bool(read_number(word))
            if word in rest or (not is_number and any(other.startswith(word) for other in rest)):
                explained += 1
            elif position in (start - 1, end):
                contradicted += bool(position) and self._cased[position][0].isupper()
                # "Pier 9" is never "Pier 4".
                contradicted += 2 * (is_number and any(map(is_numeral, rest)))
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
