"""Drawing episodes from the domains."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from itertools import chain
from random import Random

from askgraph.readers.questions import read_questions
from askgraph.text import fold_words
from recipe.composing import Composer
from recipe.domain import read_written_domains
from recipe.episodes import Episode
from recipe.examples import episode_batches
from recipe.glossary import read_glossary
from recipe.grammar import enrich, roles
from recipe.lookalikes import Lookalikes
from recipe.public_sets import PERSON, PLACE, read_definitions, read_freebase, read_wikidata
from recipe.verbs import role_wording, verb_kinds, verb_wordings

HELD_OUT = ("insurance", "wildlife", "museums_art", "railways", "conferences")
_SOURCE_WEIGHTS = {
    "written": 0.49,
    "glossary": 0.11,
    "freebase": 0.28,
    "wikidata": 0.03,
    "verbs": 0.05,
    "roles": 0.04,
}
_ROLE_LENGTHS = (0.1, 0.45, 0.45)


class Corpus:
    def __init__(self, data):
        folder = data / "relation_learning"
        self._barred = read_benchmark_questions(data)
        written = [enrich(domain) for domain in read_written_domains()]
        self.written = [domain for domain in written if domain.name not in HELD_OUT]
        self.held_out = [domain for domain in written if domain.name in HELD_OUT]
        self.glossary = list(map(enrich, read_glossary()))
        self._lookalikes = cache(lambda vectoriser: Lookalikes(self.glossary, vectoriser.phrase))
        self.definitions = read_definitions(folder)
        self.freebase = enrich(read_freebase(folder))
        self.wikidata = read_wikidata(folder)
        self._verb_kinds = verb_kinds(self.freebase.kinds[PLACE].names)
        self._verbs = verb_wordings()
        self._roles = sorted(
            {
                role
                for domain in self.written
                for wording in domain.relations
                if not domain.kinds[wording.object].is_value
                for role in roles(wording.forward_phrases)
            }
        )
        self.spare_names = [name for kind in self.freebase.kinds.values() for name in kind.names]
        self.strangers = defaultdict(list)
        for domain in self.written:
            for wording in domain.relations:
                self.strangers[domain.kinds[wording.object].wh].append(wording)
        self._by_field = defaultdict(list)
        for wording in self.freebase.relations:
            for field in {_field(wording.subject), _field(wording.object)}:
                self._by_field[field].append(wording)

    def batches(self, vectorisers, number, seed, with_strangers):
        """The batches of one episode, which depend only on its number and the seed.

        `vectorisers` have not seen the even and the odd domains.
        """
        random = Random(f"{seed}/{number}")
        source = random.choices(*zip(*_SOURCE_WEIGHTS.items()))[0]
        strangers = self.strangers if with_strangers else None
        if domains := {"written": self.written, "glossary": self.glossary}.get(source):
            sizes = [len(domain.relations) for domain in domains]
            chosen = random.choices(range(len(sizes)), sizes)[0]
            domain, vectoriser = domains[chosen], vectorisers[chosen % 2]
            schema = self._lookalikes(vectoriser).added_to(domain.kinds, domain.relations, random)
            domain = replace(domain, kinds=schema[0], relations=schema[1])
            return self.written_batches(domain, vectoriser, random, strangers)
        if source == "roles":
            episode = self._roles_episode(random)
            composer = Composer(episode, random, [], strangers, lengths=_ROLE_LENGTHS)
        else:
            episode = self._public_episode(source, random)
            composer = Composer(episode, random, [], strangers)
        return episode_batches(episode, composer, random.choice(vectorisers), random, self._barred)

    def written_batches(self, domain, vectoriser, random, strangers=None, only_whole=False):
        episode = Episode(random, domain.kinds, domain.relations, self.spare_names)
        composer = Composer(episode, random, domain.questions, strangers, only_whole)
        return episode_batches(episode, composer, vectoriser, random, self._barred)

    def _roles_episode(self, random):
        """Every relation joins things of one kind, so only the grammar gives a chain's order."""
        nouns = random.sample(self._roles, random.randint(2, 7))
        wordings = [replace(role_wording(noun), backward_phrases=[]) for noun in nouns]
        return Episode(random, self._verb_kinds, wordings, self.spare_names)

    def _public_episode(self, source, random):
        if source == "verbs":
            wordings = {
                w.names[0]: w for w in chain(*random.sample(self._verbs, random.randint(2, 7)))
            }.values()
            return Episode(random, self._verb_kinds, list(wordings), self.spare_names)
        if source == "wikidata":
            wordings = _weighted_sample(random, self.wikidata.relations, 30)
            return Episode(random, self.wikidata.kinds, wordings, self.spare_names)
        relations = self.freebase.relations
        seed = _weighted_sample(random, relations, 1)[0]
        pool = [
            seed,
            *_weighted_sample(random, self._by_field[_field(seed.subject)], random.randint(8, 40)),
            *_weighted_sample(random, [w for w in relations if w.subject in (PERSON, PLACE)], 6),
            *_weighted_sample(random, relations, 8),
        ]
        wordings = list({id(wording): wording for wording in pool}.values())
        # An id such as /zoo/animal/kept_in gives the class of its head alone.
        style = "head typed" if random.random() < 0.4 else None
        return Episode(random, self.freebase.kinds, wordings, self.spare_names, style)


def _field(kind):
    return kind.rpartition(".")[0]


def _weighted_sample(random, wordings, count):
    return sorted(wordings, key=lambda w: -(random.random() ** (1 / w.weight)))[:count]


def read_benchmark_questions(folder):
    """The words of every question in the other data sets, which training must never meet."""
    paths = (path for path in folder.glob("*/**/*") if path.parent.name != "relation_learning")
    known = set()
    for path in paths:
        if re.search(r"(questions|train|dev|test)\.(jsonl|txt)(\.gz)?$", path.name):
            known.update(tuple(fold_words(question.text)) for question in read_questions(path))
    return known
