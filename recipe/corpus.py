"""Drawing episodes from the domains, and turning them into training batches."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain
from random import Random

import numpy as np

from askgraph.search.beam import MAX_HOPS
from askgraph.text import FUNCTION_WORDS
from askgraph.training.match.examples import Example, collate
from recipe.domain import read_written_domains
from recipe.episodes import Episode
from recipe.grammar import enrich
from recipe.public_sets import PERSON, PLACE, read_freebase, read_wikidata
from recipe.verbs import WORDINGS_PER_VERB, verb_domain

HELD_OUT = ("insurance", "wildlife", "museums_art", "railways", "conferences")
BATCH_SIZE = 40
BATCHES_PER_EPISODE = 2
_RANDOM_CHAINS = 160
_SOURCE_WEIGHTS = {"written": 0.4, "freebase": 0.4, "wikidata": 0.1, "verbs": 0.1}


class Corpus:
    def __init__(self, folder):
        written = [enrich(domain) for domain in read_written_domains()]
        self.written = [domain for domain in written if domain.name not in HELD_OUT]
        self.held_out = [domain for domain in written if domain.name in HELD_OUT]
        self.freebase = enrich(read_freebase(folder))
        self.wikidata = read_wikidata(folder)
        self.verbs = verb_domain(self.freebase.kinds[PLACE].names)
        self.spare_names = [name for kind in self.freebase.kinds.values() for name in kind.names]
        self.strangers = defaultdict(list)
        for domain in self.written:
            for wording in domain.relations:
                self.strangers[domain.kinds[wording.object].wh].append(wording)
        self._by_field = defaultdict(list)
        for wording in self.freebase.relations:
            for field in {_field(wording.subject), _field(wording.object)}:
                self._by_field[field].append(wording)

    def episode(self, random):
        source = random.choices(*zip(*_SOURCE_WEIGHTS.items()))[0]
        if source == "written":
            domain = random.choice(self.written)
            return self.written_episode(random, domain)
        if source == "verbs":
            verbs = list(zip(*[iter(self.verbs.relations)] * WORDINGS_PER_VERB))
            wordings = chain(*random.sample(verbs, random.randint(1, 5)))
            return Episode(random, self.verbs.kinds, list(wordings), self.spare_names)
        if source == "wikidata":
            wordings = _weighted_sample(random, self.wikidata.relations, 30)
            return Episode(random, self.wikidata.kinds, wordings, self.spare_names)
        relations = self.freebase.relations
        seed = _weighted_sample(random, relations, 1)[0]
        pool = [
            seed,
            *_weighted_sample(random, self._by_field[_field(seed.subject)], random.randint(8, 30)),
            *_weighted_sample(random, [w for w in relations if w.subject in (PERSON, PLACE)], 6),
            *_weighted_sample(random, relations, 4),
        ]
        wordings = list({id(wording): wording for wording in pool}.values())
        return Episode(random, self.freebase.kinds, wordings, self.spare_names)

    def written_episode(self, random, domain):
        return Episode(random, domain.kinds, domain.relations, self.spare_names)

    def batches(self, vectoriser, number, seed, with_strangers):
        """The batches of one episode, which depend only on its number and the seed."""
        random = Random(f"{seed}/{number}")
        episode = self.episode(random)
        episode.strangers = self.strangers if with_strangers else None
        return episode_batches(episode, vectoriser, random)


def _field(kind):
    return kind.rpartition(".")[0]


def _weighted_sample(random, wordings, count):
    return sorted(wordings, key=lambda w: -(random.random() ** (1 / w.weight)))[:count]


def episode_batches(episode, vectoriser, random):
    composed = [episode.compose() for _ in range(BATCH_SIZE * BATCHES_PER_EPISODE)]
    composed.sort(key=lambda question: len(question.words))
    rivals = _Rivals(episode, np.random.default_rng(random.getrandbits(32)))
    relations = vectoriser.relations(episode.relations)
    batches = []
    for first in range(0, len(composed), BATCH_SIZE):
        # A second span doubles the cost of a batch, so only some have one.
        has_decoy = random.random() < 0.25
        examples = [
            _example(
                question,
                episode,
                rivals,
                vectoriser,
                _decoy(question, random) if has_decoy else None,
            )
            for question in composed[first : first + BATCH_SIZE]
        ]
        batches.append(collate(examples, relations))
    return batches


def _decoy(question, random):
    """A span that a linker might offer instead of the name: part of it, more, or another word."""
    start, end = question.span
    words = question.words
    others = [(n, n + 1) for n, word in enumerate(words) if word.lower() not in FUNCTION_WORDS]
    nearby = [(start + 1, end), (start, end - 1), (start - 1, end), (start, end + 1)]
    spans = [s for s in others + nearby if 0 <= s[0] < s[1] <= len(words) and s != question.span]
    return random.choice(spans) if spans else None


def _example(question, episode, rivals, vectoriser, decoy):
    right = episode.stored_chains(question.steps)
    chains, is_right = rivals.around(question.kind, right)
    example = Example(
        vectoriser.question(question.words),
        [question.span],
        question.span,
        np.zeros(len(chains), np.int64),
        chains,
        is_right.astype(np.float32),
        np.zeros(len(chains), bool),
        anchor_due=is_right * np.float32(1 if question.keeps_anchor else -1),
    )
    if not decoy:
        return example
    nothing = np.zeros_like(example.credit)
    return replace(
        example,
        spans=[question.span, decoy],
        rows=np.repeat([0, 1], len(chains)),
        chains=np.concatenate([chains, chains]),
        credit=np.concatenate([example.credit, nothing]),
        is_near=np.zeros(2 * len(chains), bool),
        anchor_due=np.concatenate([example.anchor_due, nothing]),
    )


class _Rivals:
    """Random chains through an episode's schema, many of them one edit from the right chain."""

    def __init__(self, episode, generator):
        self._generator = generator
        number = {kind: n for n, kind in enumerate(episode.steps_from)}
        self._number = number
        self._hop_count = 2 * len(episode.relations)
        self._arrives = np.zeros(self._hop_count, np.int64)
        self._leaves = np.zeros((len(number), self._hop_count), bool)
        for step, hops in enumerate(episode.hops_of):
            self._arrives[hops] = number[episode.target(step)]
        for kind, steps in episode.steps_from.items():
            self._leaves[number[kind], [h for s in steps for h in episode.hops_of[s]]] = True
        self._options = np.argsort(~self._leaves, axis=1, kind="stable")
        self._option_counts = self._leaves.sum(1)

    def around(self, kind, right):
        """Distinct chains [C, MAX_HOPS], and which of them are right."""
        draws = self._generator.random((MAX_HOPS + 1, 3, _RANDOM_CHAINS))
        at = np.full(_RANDOM_CHAINS, self._number[kind])
        drawn = np.empty((_RANDOM_CHAINS, MAX_HOPS), np.int64)
        for place, (pick, copy, stray) in enumerate(draws[:-1]):
            hops = self._options[at, (pick * self._option_counts[at]).astype(int)]
            # Real graphs are untidy: some of their nodes have relations of another type.
            hops = np.where(stray < 0.12, (pick * self._hop_count).astype(int), hops)
            if right:
                # Mostly the right hop for this place, and sometimes one from another place.
                places = np.where(copy < 0.55, place, (pick * MAX_HOPS).astype(int))
                wanted = np.take(right[0], places, mode="wrap")
                hops = np.where(self._leaves[at, wanted] & (copy < 0.7), wanted, hops)
            drawn[:, place], at = hops, self._arrives[hops]
        drawn[draws[-1, 0] < 0.55, 2] = -1
        single = [(hop,) for hop in np.flatnonzero(self._leaves[self._number[kind]])]
        listed = [(*chain, -1, -1)[:MAX_HOPS] for chain in (*right, *single)]
        chains = np.concatenate([np.array(listed, np.int64).reshape(-1, MAX_HOPS), drawn])
        firsts = np.unique((chains + 1) @ (self._hop_count + 1) ** np.arange(MAX_HOPS), True)[1]
        return chains[firsts], firsts < len(right)
