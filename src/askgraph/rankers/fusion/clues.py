"""Measures of candidates, nodes and facts against the question and against each other.

A few hundred questions cannot teach a network to compare embeddings, but they can weigh these.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from math import log, log1p
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from askgraph.question import Subgraph
from askgraph.rankers.fusion.structure import FAR, Structure
from askgraph.rankers.fusion.text import TextEncoder, unit
from askgraph.text import FUNCTION_WORDS, fold_words

PART_CLUES = 4
CANDIDATE_CLUES = 44
# A candidate that is a topic is not near itself in any way that counts.
_OWN_DISTANCE = 2


def _content_words(text: str) -> frozenset[str]:
    return frozenset(fold_words(text)) - FUNCTION_WORDS


class Clues:
    """For one question and the subgraphs of all its candidates."""

    def __init__(
        self,
        question: str,
        subgraphs: Sequence[Subgraph],
        structures: Sequence[Structure],
        encoder: TextEncoder,
    ) -> None:
        self._subgraphs, self._structures, self._vector = subgraphs, structures, encoder.vector
        self._words_of, self._likeness = cache(_content_words), cache(self._compare)
        self._words = _content_words(question)
        self._is_choice = "or" in fold_words(question)
        states = encoder.states(encoder.writer.tokens(question))
        self._question = unit(states.sum(0, np.float32))
        # The words that name no topic are the ones that ask for a relation or a kind of thing.
        named = {w for s in subgraphs for t in s.topics for w in self._words_of(s.labels[t])}
        words = encoder.writer.words(question)
        asking = [n for n, word in enumerate(words) if _content_words(word) - named]
        self._asking = unit(states[asking] if asking else states)
        self._uses = Counter(part for s in subgraphs for part in s.labels)
        self._names = [s.labels[s.candidate] for s in subgraphs]
        vectors = np.array(list(map(self._vector, self._names)))
        self._name_likeness = vectors @ vectors.T
        topics = sorted({topic for subgraph in subgraphs for topic in subgraph.topics})
        reach = [dict(zip(s.nodes, t.distances[0].tolist())) for s, t in zip(subgraphs, structures)]
        self._distances = np.array(
            [[r.get(t, FAR) or _OWN_DISTANCE for t in topics] or [FAR] for r in reach]
        )
        self._own_links = [
            {
                (r, h == s.candidate)
                for h, r, t in s.facts
                if (h == s.candidate) != (t == s.candidate)
            }
            for s in subgraphs
        ]

    def of_part(self, subgraph: Subgraph, part: str) -> tuple[float, ...]:
        """Of a node or a relation: `_compare`, and how many of the subgraphs hold it."""
        return *self._likeness(subgraph.labels[part]), self._uses[part] / len(self._subgraphs)

    def of_candidate(self, number: int) -> list[float]:
        subgraph = self._subgraphs[number]
        return [
            *self._shape(subgraph, self._structures[number]),
            *self._nearness(number),
            *self._relations(subgraph),
            *self._name(subgraph),
            *self._standing(number),
        ]

    def _compare(self, name: str) -> tuple[float, float, float]:
        """Likeness to the question and to its nearest asking word; the share of words it says."""
        vector, words = self._vector(name), self._words_of(name)
        said = len(words & self._words) / max(len(words), 1)
        return float(vector @ self._question), float((self._asking @ vector).max()), said

    def _closest(self, subgraph: Subgraph, nodes: Sequence[str]) -> float:
        """The greatest likeness of the candidate's name to one of these."""
        own, *others = (self._vector(subgraph.labels[n]) for n in (subgraph.candidate, *nodes))
        return max((float(own @ other) for other in others), default=0.0)

    def _shape(self, subgraph: Subgraph, structure: Structure) -> list[float]:
        others = [topic for topic in subgraph.topics if topic != subgraph.candidate]
        distances = structure.distances[0, 1 : 1 + len(others)].tolist() or [FAR]
        heads, tails = structure.ends[structure.ends[:, 0] != structure.ends[:, 1]].T
        inward, outward = heads[tails == 0], tails[heads == 0]
        direct_in, direct_out = (int((nodes <= len(others)).sum()) for nodes in (inward, outward))
        return [
            log(len(structure.roles)),
            log1p(len(heads)),
            log1p(len(structure.ends) - len(heads)),
            min(distances),
            fmean(distances),
            max(distances),
            log1p(len(inward)),
            log1p(len(outward)),
            log1p(direct_in + direct_out),
            direct_in > 0,
            direct_in + direct_out > 0,
        ]

    def _nearness(self, number: int) -> list[float]:
        """To be near a topic says more, the fewer of the other candidates are as near."""
        own = self._distances[number]
        surprise = -np.log((self._distances <= own).mean(0))
        return [surprise.sum(), surprise.max(), surprise.min(), (own <= self._distances).all()]

    def _relations(self, subgraph: Subgraph) -> list[float]:
        facts = [fact for fact in subgraph.facts if fact[0] != fact[2]]
        own = [fact for fact in facts if subgraph.candidate in fact[::2]]
        direct = [f for f in own if {*f[::2]} <= {subgraph.candidate, *subgraph.topics}]
        inner = subgraph.nodes[len({subgraph.candidate, *subgraph.topics}) :]

        def table(parts: Sequence[str]) -> NDArray[np.float64]:
            rows = [self.of_part(subgraph, part) for part in parts]
            return np.array(rows) if rows else np.zeros((1, PART_CLUES))

        every, own_ones, direct_ones = (table([f[1] for f in fs]) for fs in (facts, own, direct))
        return [
            *every.mean(0)[[0, 1, 3]],
            *own_ones.max(0)[:2],
            own_ones[:, 3].min(),
            *direct_ones.max(0)[:2],
            table(inner)[:, 0].max(),
            table(inner)[:, 3].mean(),
            self._closest(subgraph, inner),
        ]

    def _name(self, subgraph: Subgraph) -> list[float]:
        """What the question names is seldom its answer, unless it offers a choice."""
        name = subgraph.labels[subgraph.candidate]
        likeness = self._likeness(name)
        is_topic, is_said = subgraph.candidate in subgraph.topics, likeness[2] == 1
        return [
            *likeness,
            is_topic,
            is_said,
            is_topic and self._is_choice,
            is_said and self._is_choice,
            name[:1].islower(),
            self._closest(subgraph, subgraph.topics),
        ]

    def _standing(self, number: int) -> list[float]:
        """Wrong guesses tend to be variations on the right one."""
        others = [n for n in range(len(self._subgraphs)) if n != number]
        words = list(map(self._words_of, self._names))
        sizes = [len(subgraph.labels) for subgraph in self._subgraphs]
        namesakes = [sizes[n] for n in others if words[n] == words[number]]
        likeness = self._name_likeness[number, others].tolist() or [0.0]
        return [
            log(self._uses[self._subgraphs[number].candidate]),
            log1p(sum(self._own_links[n] == self._own_links[number] for n in others)),
            fmean(likeness),
            max(likeness),
            log1p(sum(words[number] < words[n] for n in others)),
            any(words[n] < words[number] for n in others),
            log1p(sum(not words[n].isdisjoint(words[number]) for n in others)),
            bool(namesakes),
            any(size < sizes[number] for size in namesakes),
        ]
