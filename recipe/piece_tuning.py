"""Moving the word vectors so that a relation's name is near the words that ask for it."""

from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch.nn import functional

from askgraph.text import FUNCTION_WORDS, fold_words
from recipe.piece_meanings import main_axes, unit

WIDTH = 160
_STEPS = 1500
_MAP_RATE = 3e-4
_WORD_RATE = 3.0
_WORD_DRIFT_COST = 0.08
_SHARPNESS = 7.0
_NAME_WORDS, _QUESTION_WORDS = 3, 6


def tune_piece_meanings(base, corpus, vectoriser, seed):
    """Three int8 tables in one space: one to ship, then one without each half of the domains.

    The network trains on a domain with the table that has not seen it, and so learns how far to
    trust the vectors on a new graph.
    """
    tuner = _Tuner(base, corpus, vectoriser, Random(seed))
    tables = [tuner.fit(corpus.written, learns_map=True)]
    tables += [tuner.fit(corpus.written[1 - half :: 2], learns_map=False) for half in (0, 1)]
    return [(unit(table) * 256).round().clip(-127, 127).astype(np.int8) for table in tables]


def _read_thesaurus():
    """For each file, its lines as names and words."""
    paths = sorted(Path(__file__).with_name("thesaurus").glob("*.txt"))
    lines = (path.read_text(encoding="utf-8").splitlines() for path in paths)
    return [
        [[side.split(",") for side in line.split("|")] for line in listed if line.count("|") == 1]
        for listed in lines
    ]


def _senses(domain):
    """Each relation and type, as its names and the texts that mean it."""
    senses = [
        (w.names + w.inverse_names, w.forward + w.backward + w.forward_phrases + w.backward_phrases)
        for w in domain.relations
    ]
    return senses + [(k.nouns[:1], k.nouns[1:] + k.plurals[1:]) for k in domain.kinds.values()]


class _Tuner:
    def __init__(self, base, corpus, vectoriser, random):
        self._base, self._random = torch.tensor(base), random
        self._map = torch.nn.Parameter(torch.tensor(main_axes(base, WIDTH)))
        self._pieces = cache(lambda text: self._whole_words(vectoriser, text))
        freebase = [sense for sense in _senses(corpus.freebase) if len(sense[1]) > 5]
        self._public = [self._usable(freebase), self._usable(_senses(corpus.wikidata))]
        self._thesaurus = [
            self._usable([(names, names + words) for names, words in lines])
            for lines in _read_thesaurus()
        ]

    @staticmethod
    def _whole_words(vectoriser, text):
        words = (word for word in fold_words(text) if word not in FUNCTION_WORDS)
        return [pieces[0] for pieces in map(vectoriser.stem_pieces, words) if len(pieces) == 1]

    def _usable(self, senses):
        kept = ([list(filter(None, map(self._pieces, side))) for side in sense] for sense in senses)
        return [sense for sense in kept if all(sense)]

    def fit(self, domains, learns_map):
        random, written = self._random, [self._usable(_senses(domain)) for domain in domains]
        moves = torch.nn.Embedding(len(self._base), WIDTH, sparse=True)
        torch.nn.init.zeros_(moves.weight)
        optimisers = [torch.optim.SGD(moves.parameters(), _WORD_RATE)]
        optimisers += [torch.optim.Adam([self._map], _MAP_RATE)] * learns_map
        for _ in range(_STEPS):
            # Neighbours in a domain or a file are the rivals that matter.
            senses = [s for listed in random.sample(written, 3) for s in random.sample(listed, 16)]
            senses += [s for listed in self._public for s in random.sample(listed, 16)]
            for listed in self._thesaurus:
                first = random.randrange(-8, len(listed))
                senses += listed[max(first, 0) : first + 8] + random.sample(listed, 6)
            for optimiser in optimisers:
                optimiser.zero_grad()
            self._loss(senses, moves).backward()
            for optimiser in optimisers:
                optimiser.step()
        return (self._base @ self._map + moves.weight).detach().numpy()

    def _loss(self, senses, moves):
        names, texts = (
            torch.tensor(
                [(self._random.choice(sense[side]) + [0] * size)[:size] for sense in senses]
            )
            for side, size in enumerate((_NAME_WORDS, _QUESTION_WORDS))
        )
        shifts = moves(names), moves(texts)
        named, asked = (
            functional.normalize(self._base[pieces] @ self._map + shift, dim=2)
            for pieces, shift in zip((names, texts), shifts)
        )
        similarity = torch.einsum("qtd,rnd->qtrn", asked, named)
        said = similarity.masked_fill((texts == 0)[:, :, None, None], -1).amax(1)
        is_word = names > 0
        scores = said.masked_fill(~is_word, -1).amax(2) + (said * is_word).sum(2) / is_word.sum(1)
        loss = functional.cross_entropy(_SHARPNESS / 2 * scores, torch.arange(len(senses)))
        return loss + _WORD_DRIFT_COST * sum(s.square().sum() for s in shifts) / len(senses)
