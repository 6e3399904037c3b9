"""Finding what a question mentions. Several readings are kept for the query score to judge."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from math import inf, log

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.terms import LITERAL
from askgraph.linking import span_odds
from askgraph.linking.classes import KINDS_OF, OPENERS, ClassMention, asked_position
from askgraph.linking.clues import ClueReader
from askgraph.linking.cues import NEGATIONS, Absence, Bound, Cue, denies, find_cues, find_repeating
from askgraph.linking.linker import Linker
from askgraph.linking.matches import (
    LAST_WHOLE_FORM,
    NAMESAKES_COMPARED,
    Match,
    guess,
    look_up,
    misspelled,
    renamed,
)
from askgraph.linking.readings import Reading, Span, overlap
from askgraph.linking.segmenting import Lattice, Segmented, clue_score, segment
from askgraph.text import FUNCTION_WORDS, TITLES

_MAX_SPANS = 6
_READINGS_PER_SPAN = 5
_LIKELIEST_SPANS = 5
_MARGIN = 3.0
_LIKELY = -2.5
_WORTH_GUESSING = -1.6
_SURE = -0.5
_WORTH_ADDING = -1.0
_UNLIKELY_CUE = -5.0
_FLAG_ODDS = (-1.0, 2.0)  # of words like its name, and of the name itself
_FLAG_RARITY = 2.0
_ONE_FACT = log(2.5)
_CATEGORY_ODDS = -1.0
_CATEGORY_MEMBERS = 3
_CHECKING = ("is", "are", "was", "were", "does", "do", "did", "has", "have", "can")
# The network is surer than it should be of names and wordings that it has not met.
_TRUST = 0.7


class Mentions:
    """The names, cues and classes in one question. `logits` are those of a `Lattice`."""

    def __init__(
        self, linker: Linker, text: str, words: list[str], logits: NDArray[np.float32]
    ) -> None:
        self._graph, self._cased, self._weights = linker.graph, words, linker.weights
        self.words = [word.lower() for word in words]
        self.classes: list[ClassMention] = linker.classes.find(self.words)
        self.repeating = find_repeating(self.words)
        self.asked = asked_position(self.words)
        # "Is it organic" asks for the flag, where "which are organic" starts from it.
        self._asks_flags = self.words[0] in _CHECKING and "there" not in self.words[1:2]
        self.flags = [
            flag
            for flag in linker.flags.find(self.words, self._asks_flags)
            if flag.is_exact or not any(overlap(flag.span, c.span) for c in self.classes)
        ]
        self._is_known = [word in linker.schema_words for word in self.words]
        numbered = list(linker.numbering.find(self.words))
        for thing in numbered:
            self._is_known[thing.noun] |= thing.is_known
        labelled = [thing for thing in numbered if thing.is_known and thing.noun < thing.place]
        cues = find_cues(text, self.words, [thing.place for thing in labelled if thing.is_amount])
        logits = self._adjusted(logits * _TRUST, cues)
        others = renamed(self._graph, [key for thing in numbered for key in thing.keys])
        span_odds.weigh_numbered(logits, labelled, {match.span for match in others})
        self.lattice = Lattice(logits)
        self.cues = [cue for cue in cues if self.lattice.chance(cue.span) > _UNLIKELY_CUE]
        self.likeliest = self.lattice.likeliest(_LIKELIEST_SPANS)
        self._likely = [span for span in self.likeliest if self.lattice.chance(span) > _LIKELY]

        matches = look_up(self._graph, self.words, linker.aliases, self._likely or self.likeliest)
        matches += others
        # A number that is compared with, or a decade, is not the node that has the same value.
        for cue in self.cues:
            if isinstance(cue, Bound) and (
                cue.side or cue.first != cue.last or self.words[cue.span[1] - 1].endswith("s")
            ):
                matches = [m for m in matches if m.span[0] < cue.span[0] or cue.span[1] < m.span[1]]
        # "No sugar" denies a name, where "no owner" says that there is none.
        starts = {m.span[0] for m in matches if m.span in self._likely and m.is_whole}
        self.cues = [c for c in self.cues if not (isinstance(c, Absence) and c.span[1] in starts)]
        self._matches = [*matches, *self._guesses(matches)]
        if self._asks_for_a_category(matches):
            span_odds.favour(logits, (self.asked or 0, (self.asked or 0) + 1), _CATEGORY_ODDS)
            self.lattice = Lattice(logits)
        if denial := self._bare_denial(cues):
            self.cues += [denial] * (denial not in self.cues)
            span_odds.favour(logits, denial.span)
            self.lattice = Lattice(logits)
        question = text, words, self._is_known
        self._clues = ClueReader(
            self._graph, linker.weights, linker.rarities, question, self.lattice, self._matches
        )

    def _adjusted(self, logits: NDArray[np.float32], cues: list[Cue]) -> NDArray[np.float32]:
        span_odds.trim_names(logits, self.words, self._is_known)
        for flag in self.flags:
            odds = logits[slice(*flag.span), slice(*flag.span)].max()
            span_odds.favour(logits, flag.span, max(odds, _FLAG_ODDS[flag.is_exact]))
        conditions = [] if self._asks_flags else [flag.span for flag in self.flags]
        classes = [mention.span for mention in self.classes if not mention.is_guess]
        plain = span_odds.schema_spans(self.words, self._is_known)
        inside = (part for start, end in classes for part in combinations(range(start, end + 1), 2))
        doubted = {*inside, *plain, *(flag.span for flag in self.flags)}
        span_odds.doubt(logits, doubted.difference(conditions))
        # In "is a ketch a kind of boat", the class is the answer on offer.
        for start, end in classes if self._asks_flags else ():
            if start > 1 and self.words[start - 1] == "of" and self.words[start - 2] in KINDS_OF:
                span_odds.favour(logits, (start, end))
        span_odds.gather_cues(logits, cues, self.words)
        return logits

    def _asks_for_a_category(self, matches: Sequence[Match]) -> bool:
        """As in "which cats", where cat is one of the values of a relation, and no class."""
        if self.asked is None or self._is_known[self.asked]:
            return False
        return any(
            span == (self.asked, self.asked + 1)
            and route == "derived"
            and entries[0][3] >= _CATEGORY_MEMBERS
            for span, entries, route in matches
        )

    def _bare_denial(self, cues: Sequence[Cue]) -> Cue | None:
        """In "which red vans were never sold", nothing is left to deny but the relation."""
        for cue in cues:
            start, end = cue.span
            if isinstance(cue, Absence) and denies(self.words, start):
                likely = (s for s in self._likely if self.lattice.chance(s) > _WORTH_GUESSING)
                spans = (*likely, *(item.span for item in (*self.cues, *self.flags)))
                is_last = all(span[1] <= end for span in spans)
                return cue if is_last and any(self._is_known[end:]) else None
        return None

    def _guesses(self, matches: Sequence[Match]) -> Iterator[Match]:
        """For each span that looks like a name and is none, the names that it nearly is."""
        taken = [item.span for item in (*matches, *self.cues, *self.classes, *self.flags)]
        idle = {
            n
            for n, word in enumerate(self.words)
            if self._is_known[n] or word in FUNCTION_WORDS or word in TITLES
        }
        for span in self._likely:
            rest = set(range(*span)) - idle
            is_likely = self.lattice.chance(span) > _WORTH_GUESSING or span == self.likeliest[0]
            if (
                is_likely
                and rest
                and not any(
                    span[0] <= start and end <= span[1] and rest.issubset(range(start, end))
                    for start, end in taken
                )
            ):
                yield from filter(None, [guess(self._graph, self.words, span, matches, idle)])
            elif is_likely and any(m.span == span and m.is_rare_part for m in matches):
                yield from filter(
                    None, [misspelled(self._graph, self.words, span, LAST_WHOLE_FORM)]
                )

    @property
    def likeliest_span(self) -> Span:
        """Where the topic seems to stand, whether or not the graph knows it."""
        cued = [cue.span for cue in self.cues]
        return next((span for span in self.likeliest if span not in cued), self.likeliest[0])

    @property
    def words_for_roles(self) -> list[str]:
        """A flag that is asked for takes its own "not"."""
        own = {flag.span[0] for flag in self.flags if self._asks_flags}
        return [("" if n in own else word) for n, word in enumerate(self.words)]

    def quote(self, span: Span) -> str:
        return " ".join(self._cased[span[0] : span[1]]).replace(" '", "'")

    def readings(self) -> list[Reading]:
        """The plausible readings, best first."""
        ranked = sorted((-self._clues.promise(match), n) for n, match in enumerate(self._matches))
        by_span: dict[Span, dict[int, Reading]] = {}
        floor, sure = -inf, [span for span in self._likely if self.lattice.chance(span) > _SURE]
        for cost, number in ranked:
            match = self._matches[number]
            if len(by_span.keys() | {match.span}) > _MAX_SPANS:
                break
            if -cost < floor and match.span not in sure:
                continue
            for reading in self._clues.read(match, match.entries[:NAMESAKES_COMPARED]):
                by_span.setdefault(match.span, {}).setdefault(reading.node, reading)
                floor = max(floor, min(reading.score - _MARGIN, _WORTH_ADDING))
        kept = []
        for span, readings in by_span.items():
            best = sorted(readings.values(), key=lambda reading: -reading.score)
            least = max(-inf if span in sure else floor, best[0].score - _MARGIN)
            kept += [reading for reading in best[:_READINGS_PER_SPAN] if reading.score >= least]
        kept += [*filter(None, map(self._holder, kept)), *self._placed(kept), *self._conditions()]
        return sorted(kept, key=lambda reading: -reading.score)

    def _holder(self, value: Reading) -> Reading | None:
        """A text that only one node has, such as its town or its address, can stand for it."""
        graph, nodes = self._graph, np.array([value.node])
        if value.clues["degree"] > _ONE_FACT or graph.term(value.node)[0] != LITERAL:
            return None
        for link in graph.outline.links(nodes).tolist():
            relation = graph.schema.relations[link >> 1]
            if relation.tail.kind == "text" and relation.is_followed:
                for holder in graph.edges(nodes, link)[1][:1].tolist():
                    clues, score = value.clues | {"holder": 1.0}, self._weights["holder"]
                    return replace(value, node=holder, clues=clues, score=value.score + score)
        return None

    def _placed(self, readings: Sequence[Reading]) -> Iterator[Reading]:
        """In "Paris in Texas", the second name may only say which of the first is meant."""
        for first in (reading for reading in readings if reading.clues.get("neighbour")):
            for place in readings:
                between = self.words[first.span[1] : place.span[0]]
                if place.span[0] >= first.span[1] and between in ([], ["in"], ["of"], ["from"]):
                    span = self.lattice.join(first.span, place.span)
                    yield replace(first, span=span, score=first.score + clue_score(place))
                    break

    def _conditions(self) -> Iterator[Reading]:
        for span, node, hop, _ in () if self._asks_flags else self.flags:
            chance = self.lattice.chance(span)
            score = chance + _FLAG_RARITY * self._weights["rarity"]
            yield Reading(node, span, chance, {"rarity": _FLAG_RARITY}, score, hop)

    def segment(self, readings: Sequence[Reading], are_given: bool, margin: float) -> Segmented:
        """Given topics stand beside whatever else the question names."""
        given = readings if are_given else ()
        if are_given:
            readings = [
                r for r in self.readings() if not any(overlap(r.span, g.span) for g in given)
            ]
        cued = [cue.span for cue in self.cues] + [r.span for r in readings if r.is_exact]
        likely = [
            span
            for span in self._likely
            if span not in cued and not self._is_accounted_for(span, cued)
        ]
        return segment(self.lattice, [*readings, *self.cues], likely, given, margin)

    def _is_accounted_for(self, span: Span, found: Sequence[Span]) -> bool:
        """Whether it holds nothing but smaller mentions and words that could name no stranger."""
        inside = [part for part in found if span[0] <= part[0] and part[1] <= span[1]]
        parts = [flag.span for flag in self.flags] + self.repeating + inside[:1]
        return all(
            self.words[n] in OPENERS
            or self.words[n] in NEGATIONS
            or (inside and self._is_known[n])
            or any(start <= n < end for start, end in parts)
            for n in range(*span)
        )

    def reading_of(self, node: int) -> Reading | None:
        """The best reading that is about `node`, however unlikely."""
        readings = (
            reading
            for match in self._matches
            for entry in match.entries
            if entry[0] == node
            for reading in self._clues.read(match, [entry])
        )
        return max(readings, key=lambda reading: reading.score, default=None)

    def given(self, node: int) -> Reading:
        """A topic that the caller named is certain; only its place in the question is guessed."""
        linked = self.reading_of(node)
        if linked and not (linked.is_doubtful and "function_words" in linked.clues):
            return Reading(node, linked.span, 0.0, {})
        return Reading(node, self.likeliest_span, 0.0, {})
