"""Favouring the candidates that are the kind of thing asked for: a school, and not its town."""

from collections.abc import Callable, Sequence

import numpy as np

from askgraph.graph.backend import Backend
from askgraph.pipeline.candidates import Candidate
from askgraph.pipeline.cascade import Scores
from askgraph.pipeline.result import Result
from askgraph.search.beam import Floats
from askgraph.text import FUNCTION_WORDS, fold_words

_WEIGHT = 8.0
_SUREST = 0.9999


def weigh_by_kind(
    graph: Backend,
    meaning: Callable[[str], Floats],
    searched: Result,
    candidates: Sequence[Candidate],
    scores: Scores,
) -> Scores:
    """Shift the odds between candidates. One that fits as well as the likely ones keeps its own."""
    named = fold_words(searched.topic.mention) if searched.topic else []
    words = sorted(set(fold_words(searched.question)) - FUNCTION_WORDS.union(named))
    if not words or not scores.any():
        return scores
    asked = np.array(list(map(meaning, words))).T
    fits = []
    for candidate in candidates:
        kinds = list(map(meaning, _kinds(graph, candidate.id)))
        fits.append((np.array(kinds) @ asked).max(0).mean() if kinds else 0.0)
    weights = np.exp(_WEIGHT * np.array(fits, np.float64))
    chances = scores.clip(max=_SUREST)
    lifted = chances * weights / np.average(weights, weights=chances)
    return lifted / (lifted + 1 - chances)


def _kinds(graph: Backend, identifier: str) -> set[str]:
    """What a node is: the classes at its end of its relations, and those that point to it."""
    kinds: set[str] = set()
    for node in graph.find(identifier)[:1]:
        for link in graph.links(np.array([node])).tolist():
            relation = graph.schema.relations[link >> 1]
            kinds.update(relation.end(link ^ 1).classes, [relation.name] * (link & 1))
    return kinds
