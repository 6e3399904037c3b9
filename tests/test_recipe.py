from random import Random

import pytest

from askgraph.pipeline.model import Model
from askgraph.rankers.match.export import import_network
from recipe.corpus import HELD_OUT, episode_batches
from recipe.domain import read_written_domains
from recipe.episodes import Episode
from recipe.grammar import as_phrase, enrich
from recipe.pretraining import held_out_accuracy

DOMAINS = [enrich(domain) for domain in read_written_domains()]


@pytest.mark.parametrize("domain", DOMAINS, ids=lambda domain: domain.name)
def test_composed_questions_follow_the_schema(domain):
    episode = Episode(Random(0), domain.kinds, domain.relations, ["Spare Name"])
    for question in (episode.compose() for _ in range(100)):
        assert "{" not in "".join(question.words)
        assert question.words[slice(*question.span)]
        kind = question.kind
        for step in question.steps or ():
            assert step in episode.steps_from[kind]
            kind = episode.target(step)


def test_a_question_becomes_a_phrase():
    assert as_phrase("which hives does {} tend") == "the hives {} tend"
    assert as_phrase("tell me about {}") is None


def test_the_shipped_model_reads_domains_that_it_never_saw():
    model, random = Model.load(), Random(0)
    batches = [
        batch
        for domain in DOMAINS
        if domain.name in HELD_OUT
        for episode in [Episode(random, domain.kinds, domain.relations, ["Spare Name"])]
        for batch in episode_batches(episode, model.vectoriser(), random)
    ]
    assert held_out_accuracy(import_network(model.parts, model.clue_weights), batches) > 0.55
