"""A second opinion on a few candidates, from what they are: a school, and not its town.

A search cannot afford to read names with the whole encoder. A short list can.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from askgraph.graph.backend import Backend
from askgraph.graph.schema import Relation
from askgraph.pipeline.cascade import Scores
from askgraph.pipeline.checking.candidates import Candidate
from askgraph.rankers.encoder import load_encoder
from askgraph.rankers.encoder_files import EncoderSpec
from askgraph.results.paths import walk_order
from askgraph.results.result import Result
from askgraph.search.scores import Floats
from askgraph.text import FUNCTION_WORDS, fold_words

_WEIGHT = 8.0
_TOPIC_SHARE, _BARE_SHARE, _KIND_SHARE = 0.27, 0.4, 0.8
_DETOUR = 0.5
# An answer is more often the value of a fact than its subject.
_BACKWARD = 0.13
_SUREST = 0.9999
# One that is further behind the best cannot win, and is not read.
_CONTENDER_SHARE = 0.001
_ALL_LAYERS = 6
_MAX_WORDS = 40
_PATHS_READ = 4
_CACHED_TEXTS = 1 << 14


class Plausibility:
    """`meaning` gives a phrase's context-free vector."""

    def __init__(self, encoder: EncoderSpec, meaning: Callable[[str], Floats]) -> None:
        self._encoder = load_encoder(replace(encoder, layers=_ALL_LAYERS))
        self._meaning = meaning
        self._sentence = lru_cache(_CACHED_TEXTS)(self._encode)

    def reweigh(
        self, graph: Backend, searched: Result, candidates: Sequence[Candidate], scores: Scores
    ) -> Scores:
        """Shift the odds between candidates. One as plausible as the likely ones keeps its own."""
        close = np.flatnonzero(scores > _CONTENDER_SHARE * scores.max(initial=0))
        if len(close) < 2:
            return scores
        named = fold_words(searched.topic.mention) if searched.topic else []
        words = [word for word in fold_words(searched.question) if word not in named]
        asking = [self._meaning(word) for word in words if word not in FUNCTION_WORDS]
        question, bare = self._sentence(searched.question), self._sentence(" ".join(words))
        # A name is like the question in part just because it is like the topic.
        question = question - _TOPIC_SHARE * self._sentence(" ".join(named)) + _BARE_SHARE * bare
        relations = {relation.id: relation for relation in graph.schema.relations}
        fits = []
        for candidate in map(candidates.__getitem__, close.tolist()):
            fit = self._sentence(candidate.subgraph.labels[candidate.id]) @ question
            fit += max(
                (self._sentence(t) @ bare for t in _path_texts(relations, candidate)), default=0
            )
            if asking and (kinds := list(map(self._meaning, _kinds(graph, candidate.id)))):
                fit += _KIND_SHARE * (np.array(kinds) @ np.array(asking).T).max()
            fit -= _BACKWARD * any(p and p[-1][2] != candidate.id for p in candidate.paths[:1])
            fits.append(fit - _DETOUR * all(len(path) > 1 for path in candidate.paths))
        weights = np.exp(_WEIGHT * np.array(fits, np.float64))
        chances = scores[close].clip(max=_SUREST)
        lifted = chances * weights / np.average(weights, weights=chances)
        reweighed = scores.copy()
        reweighed[close] = lifted / (lifted + 1 - chances)
        return reweighed

    def _encode(self, text: str) -> Floats:
        words = fold_words(text)[:_MAX_WORDS]
        pieces = [piece for word in words for piece in self._encoder.pieces(word)]
        vector = self._encoder.encode_pieces(pieces).mean(0)
        return vector / np.linalg.norm(vector)


def _path_texts(relations: Mapping[str, Relation], candidate: Candidate) -> set[str]:
    """Its best paths, as each relation's name and the class that it leads to."""
    texts = set()
    for path in candidate.paths[:_PATHS_READ]:
        words = []
        for identifier, is_forward, _ in walk_order(path, candidate.id)[1]:
            relation = relations[identifier]
            words += [relation.name, *relation.end(not is_forward).classes[:1]]
        texts.add(" ".join(words))
    return texts


def _kinds(graph: Backend, identifier: str) -> set[str]:
    """What a node is: the classes at its end of its relations, and those that point to it."""
    kinds: set[str] = set()
    for node in graph.find(identifier)[:1]:
        for link in graph.links(np.array([node])).tolist():
            relation = graph.schema.relations[link >> 1]
            kinds.update(relation.end(link ^ 1).classes, [relation.name] * (link & 1))
    return kinds
