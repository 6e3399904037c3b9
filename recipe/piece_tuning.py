"""Moving the word vectors so that a relation's name is near the words that ask for it."""

from pathlib import Path
from random import Random

import numpy as np
import torch
from torch.nn import functional

from askgraph.linking.derived import unabridged
from askgraph.text import FUNCTION_WORDS, fold_words
from recipe.piece_meanings import main_axes, unit

WIDTH = 160
_STEPS = 4000
_MAP_RATE = 3e-4
_WORD_RATE = 3.0
_WORD_DRIFT_COST = 0.16
_SHARPNESS = 10.0
_NAME_WORDS, _QUESTION_WORDS, _PIECES = 3, 6, 4


def tune_piece_meanings(base, corpus, vectoriser, seed):
    """Three int8 tables in one space: one to ship, then one without each half of the domains.

    The network trains on a domain with the table that has not seen it, and so learns how far to
    trust the vectors on a new graph.
    """
    tuner = _Tuner(base, corpus, vectoriser, Random(seed))
    shares = (slice(None), slice(1, None, 2), slice(0, None, 2))
    tables = [tuner.fit(share, learns_map=share == shares[0]) for share in shares]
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


def _padded(numbers, size):
    return (numbers + [0] * size)[:size]


class _Tuner:
    def __init__(self, base, corpus, vectoriser, random):
        self._base, self._random = torch.tensor(base), random
        self._map = torch.nn.Parameter(torch.tensor(main_axes(base, WIDTH)))
        self._numbers = {"": 0}  # of every word; 0 is padding
        freebase = [sense for sense in _senses(corpus.freebase) if len(sense[1]) > 5]
        public = list(map(self._usable, (freebase, _senses(corpus.wikidata), corpus.definitions)))
        # Freebase counts twice, as the only one whose questions people wrote.
        self._public = [public[0], *public]
        self._thesaurus = [
            self._usable([(names, names + words) for names, words in lines])
            for lines in _read_thesaurus()
        ]
        self._written, self._glossary = (
            [self._usable(_senses(domain)) for domain in domains]
            for domains in (corpus.written, corpus.glossary)
        )
        spelled = zip(*(vectoriser.weighted_pieces(word or "the") for word in self._numbers))
        self._pieces, self._weights = (
            torch.tensor([_padded(row, _PIECES) for row in rows]) for rows in spelled
        )

    def _words(self, text):
        words = (w for word in fold_words(text) for w in unabridged(word) if w.isalpha())
        numbers = self._numbers
        return [numbers.setdefault(w, len(numbers)) for w in words if w not in FUNCTION_WORDS]

    def _usable(self, senses):
        kept = ([list(filter(None, map(self._words, side))) for side in sense] for sense in senses)
        return [sense for sense in kept if all(sense)]

    def fit(self, share, learns_map):
        random, written, glossary = self._random, self._written[share], self._glossary[share]
        moves = torch.nn.Embedding(len(self._base), WIDTH, sparse=True)
        torch.nn.init.zeros_(moves.weight)
        optimisers = [torch.optim.SGD(moves.parameters(), _WORD_RATE)]
        optimisers += [torch.optim.Adam([self._map], _MAP_RATE)] * learns_map
        for step in range(_STEPS):
            # Neighbours in a domain or a file are the rivals that matter.
            senses = [s for listed in random.sample(written, 3) for s in random.sample(listed, 16)]
            senses += [s for listed in random.sample(glossary, 4) for s in listed]
            senses += [s for listed in self._public for s in random.sample(listed, 16)]
            for listed in self._thesaurus:
                first = random.randrange(-8, len(listed))
                senses += listed[max(first, 0) : first + 8] + random.sample(listed, 6)
            self._loss(senses, moves).backward()
            for optimiser in optimisers:
                pace = min(1, 2 * (1 - step / _STEPS))
                optimiser.param_groups[0]["lr"] = pace * optimiser.defaults["lr"]
                optimiser.step()
                optimiser.zero_grad()
        return (self._base @ self._map + moves.weight).detach().numpy()

    def _meanings(self, words, moves):
        """As the vectoriser makes them from their pieces, and how far those have moved."""
        pieces, places = self._pieces[words].unique(return_inverse=True)
        shifts, weights = moves(pieces), self._weights[words].float()
        moved = functional.normalize(self._base[pieces] @ self._map + shifts, dim=1)
        summed = functional.embedding_bag(places, moved, mode="sum", per_sample_weights=weights)
        drifts = (shifts.square().sum(1)[places] * weights).sum(1) / weights.sum(1)
        return functional.normalize(summed, dim=1), drifts

    def _loss(self, senses, moves):
        choose = self._random.choice
        drawn = [
            _padded(choose(names), _NAME_WORDS) + _padded(choose(texts), _QUESTION_WORDS)
            for names, texts in senses
        ]
        words, places = torch.tensor(drawn).unique(return_inverse=True)
        names, texts = places.split([_NAME_WORDS, _QUESTION_WORDS], 1)
        vectors, drifts = self._meanings(words, moves)
        similarity = (vectors @ vectors[names.flatten()].T).masked_fill((words == 0)[:, None], -1)
        said = functional.embedding_bag(texts, similarity, mode="max").view(-1, *names.shape)
        is_word = words[names] > 0
        scores = said.masked_fill(~is_word, -1).amax(2) + (said * is_word).sum(2) / is_word.sum(1)
        loss = functional.cross_entropy(_SHARPNESS / 2 * scores, torch.arange(len(senses)))
        return loss + _WORD_DRIFT_COST * (drifts * (words > 0))[places].sum() / len(senses)
