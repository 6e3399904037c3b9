"""Choosing the shipped threshold on graphs made from the held-out domains."""

from random import Random

import polars as pl

from askgraph.evaluation.metrics import examine, report
from askgraph.graph.build import index_in_memory
from askgraph.graph.terms import ENTITY
from askgraph.pipeline.engine import Engine
from askgraph.question import Question
from askgraph.search.execution import execute
from askgraph.search.query import Anchor, Follow
from askgraph.training.threshold import choose_threshold
from recipe.episodes import CLASS

_GRAPHS_PER_DOMAIN = 4
_QUESTIONS_PER_GRAPH = 150


def calibrate(model, corpus):
    """The threshold, and the scores on these graphs with it."""
    random = Random(0)
    questions, outcomes = [], []
    for domain in corpus.held_out * _GRAPHS_PER_DOMAIN:
        episode = corpus.written_episode(random, domain)
        episode.strangers = corpus.strangers
        engine = Engine(index_in_memory(_random_facts(episode, random)), model)
        for _ in range(_QUESTIONS_PER_GRAPH):
            questions.append(_question(episode, engine.graph))
            outcomes.append(examine(engine, questions[-1]))
    threshold = choose_threshold(questions, outcomes)
    return threshold, report(questions, (outcome.above(threshold) for outcome in outcomes))["all"]


def _relation_id(episode, hop):
    return f"urn:{hop >> 1}:{episode.relations[hop >> 1].name.replace(' ', '_')}"


def _random_facts(episode, random):
    rows = []
    for wording, hops in zip(episode.wordings, episode.hops_of[::2]):
        if wording.object == CLASS:
            things = [kind for name, kind in episode.kinds.items() if name != CLASS]
            pairs = [(n, k.nouns[0]) for k in things if not k.is_value for n in k.names]
        else:
            targets = episode.kinds[wording.object].names
            names = episode.kinds[wording.subject].names
            pairs = [(name, target) for name in names for target in random.sample(targets, 1)]
        for pair in pairs:
            for hop in hops:
                head, tail = pair[:: -1 if hop & 1 else 1]
                rows.append((ENTITY + head, _relation_id(episode, hop), ENTITY + tail))
    return pl.DataFrame(rows, schema=["head", "relation", "tail"], orient="row")


def _question(episode, graph):
    """Its answers are empty where the name is unknown, the facts run out, or no chain is right."""
    while (composed := episode.compose()).kind == CLASS:
        pass
    numbers = {relation.id: n for n, relation in enumerate(graph.schema.relations)}
    answers = ()
    for node, chain in zip(graph.find(composed.name), episode.stored_chains(composed.steps)):
        query = Anchor(node)
        for hop in chain:
            query = Follow(query, 2 * numbers[_relation_id(episode, hop)] + (hop & 1))
        answers = tuple(graph.describe(end)[0] for end in execute(graph, query).nodes.tolist())
    return Question(" ".join(composed.words), answers=answers)
