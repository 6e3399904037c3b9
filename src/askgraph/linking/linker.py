"""Finding what a question mentions. Several readings are kept for the query score to judge."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import compress, takewhile
from math import inf, log

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.backend import Backend
from askgraph.graph.name_keys import Form, NameEntry, join_key
from askgraph.linking.classes import ClassMention, ClassNames
from askgraph.linking.clues import MAX_RARITY, MIN_RARITY, ClueReader
from askgraph.linking.cues import Bound, find_cues
from askgraph.linking.derived import plural, unabridged
from askgraph.linking.matches import NAMESAKES_COMPARED, Match, guess, look_up
from askgraph.linking.readings import Reading, Span, overlap
from askgraph.linking.segmenting import Lattice, Segmented, segment
from askgraph.text import FUNCTION_WORDS, fold_words

_MAX_SPANS = 6
_READINGS_PER_SPAN = 5
_LIKELIEST_SPANS = 5
_MARGIN = 4.0
_LIKELY = -2.5
_WORTH_ADDING = -1.0
_UNLIKELY_CUE = -5.0
_SCHEMA_WORD_AS_NAME = -2.0
# The network is surer than it should be of names and wordings that it has not met.
_TRUST = 0.7


class Mentions:
    """The names, cues and classes in one question. `logits` are those of a `Lattice`."""

    def __init__(
        self, linker: "Linker", text: str, words: list[str], logits: NDArray[np.float32]
    ) -> None:
        self._graph, self._cased = linker.graph, words
        self.words = [word.lower() for word in words]
        self.classes: list[ClassMention] = linker.classes.find(self.words)
        self._is_known = [word in linker.schema_words for word in self.words]
        self.lattice = Lattice(self._adjusted(logits * _TRUST))
        cues = find_cues(text, self.words)
        self.cues = [cue for cue in cues if self.lattice.chance(cue.span) > _UNLIKELY_CUE]
        self.likeliest = self.lattice.likeliest(_LIKELIEST_SPANS)
        self._likely = [span for span in self.likeliest if self.lattice.chance(span) > _LIKELY]

        matches = look_up(self._graph, self.words, linker.aliases, self._likely or self.likeliest)
        # A number that is compared with is not the node that has the same value.
        for cue in self.cues:
            if isinstance(cue, Bound) and (cue.side or cue.first != cue.last):
                matches = [m for m in matches if m.span[0] < cue.span[0] or cue.span[1] < m.span[1]]
        self._matches = [*matches, *self._guesses(matches)]
        question = text, words, self._is_known
        self._clues = ClueReader(
            self._graph, linker.weights, linker.rarities, question, self.lattice, self._matches
        )

    def _adjusted(self, logits: NDArray[np.float32]) -> NDArray[np.float32]:
        # A name need not include the article before it, or the noun after it.
        for n, word in enumerate(self.words[:-1], 1):
            if word == "the":
                logits[n, n:] = np.maximum(logits[n, n:], logits[n - 1, n:] - 1)
            if self._is_known[n]:
                logits[:n, n - 1] = np.maximum(logits[:n, n - 1], logits[:n, n] - 1)
        for start, end in self._schema_spans():
            logits[start, end - 1] = min(logits.item(start, end - 1), _SCHEMA_WORD_AS_NAME)
        return logits

    def _schema_spans(self) -> Iterator[Span]:
        """Words that the schema uses, with no others but function words."""
        yield from (mention.span for mention in self.classes if not mention.is_guess)
        is_plain = [
            known or word in FUNCTION_WORDS for word, known in zip(self.words, self._is_known)
        ]
        for position in compress(range(len(is_plain)), self._is_known):
            start = position - (position > 0 and is_plain[position - 1])
            ends = takewhile(lambda end: is_plain[end - 1], range(position + 1, len(is_plain) + 1))
            yield from ((first, end) for end in ends for first in {start, position})

    def _guesses(self, matches: Sequence[Match]) -> Iterator[Match]:
        """For each span that looks like a name and is none, the names that it nearly is."""
        taken = [item.span for item in (*matches, *self.cues, *self.classes)]
        idle = {
            n for n, word in enumerate(self.words) if self._is_known[n] or word in FUNCTION_WORDS
        }
        for span in self._likely:
            rest = set(range(*span)) - idle
            if rest and not any(
                span[0] <= start and end <= span[1] and rest.issubset(range(start, end))
                for start, end in taken
            ):
                yield from filter(None, [guess(self._graph, self.words, span, matches, idle)])

    @property
    def likeliest_span(self) -> Span:
        """Where the topic seems to stand, whether or not the graph knows it."""
        cued = [cue.span for cue in self.cues]
        return next((span for span in self.likeliest if span not in cued), self.likeliest[0])

    def quote(self, span: Span) -> str:
        return " ".join(self._cased[span[0] : span[1]]).replace(" '", "'")

    def readings(self) -> list[Reading]:
        """The plausible readings, best first."""
        ranked = sorted((-self._clues.promise(match), n) for n, match in enumerate(self._matches))
        by_span: dict[Span, dict[int, Reading]] = {}
        floor = -inf
        for cost, number in ranked:
            match = self._matches[number]
            if -cost < floor or len(by_span.keys() | {match.span}) > _MAX_SPANS:
                break
            for reading in self._clues.read(match, match.entries[:NAMESAKES_COMPARED]):
                by_span.setdefault(match.span, {}).setdefault(reading.node, reading)
                floor = max(floor, min(reading.score - _MARGIN, _WORTH_ADDING))
        kept = []
        for readings in by_span.values():
            best = sorted(readings.values(), key=lambda reading: -reading.score)
            kept += [
                r
                for r in best[:_READINGS_PER_SPAN]
                if r.score >= max(floor, best[0].score - _MARGIN)
            ]
        return sorted(kept, key=lambda reading: -reading.score)

    def segment(self, readings: Sequence[Reading], are_given: bool, margin: float) -> Segmented:
        """Given topics stand beside whatever else the question names."""
        given = readings if are_given else ()
        if are_given:
            readings = [
                r for r in self.readings() if not any(overlap(r.span, g.span) for g in given)
            ]
        cued = [cue.span for cue in self.cues] + [r.span for r in readings if r.is_exact]
        likely = [span for span in self._likely if span not in cued]
        return segment(self.lattice, [*readings, *self.cues], likely, given, margin)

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


class Linker:
    """`aliases` maps a phrase learned in training to a node's id."""

    def __init__(
        self,
        graph: Backend,
        weights: Mapping[str, float],
        aliases: Mapping[str, str],
        meaning: Callable[[str], NDArray[np.float32]],
        common_words: Sequence[str],
    ) -> None:
        self.graph = graph
        self.weights = weights
        self.classes = ClassNames(graph, meaning)
        forms = [entries[0][1] for _, entries in graph.named(common_words)]
        shares = (sum(other <= form for other in forms) / len(common_words) for form in Form)
        self.rarities = [min(max(-log(s + 1e-9) - 0.5, MIN_RARITY), MAX_RARITY) for s in shares]
        relations = graph.schema.relations
        names = [name for r in relations for name in (r.name, *r.head.classes, *r.tail.classes)]
        known = {
            w for name in names for word in name.split() for w in (word, *unabridged(word))
        } - FUNCTION_WORDS
        self.schema_words = known | set(map(plural, known))
        self.aliases: dict[str, list[NameEntry]] = {}
        for phrase, identifier in aliases.items():
            words = fold_words(phrase)
            for node in graph.find(identifier)[:1]:
                degree = graph.degrees(np.array([node])).item()
                self.aliases[join_key(words)] = [(node, int(Form.ALIAS), len(words), degree)]
