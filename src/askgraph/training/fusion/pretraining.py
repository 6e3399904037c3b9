"""Candidate sets that need no labelled question: made from a graph, or from relation sentences."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from askgraph.graph.backend import Backend
from askgraph.pipeline.checking.candidates import Candidate
from askgraph.pipeline.evidence import Evidence
from askgraph.question import Fact, Subgraph
from askgraph.readers.relation_sentences import RelationSentence
from askgraph.search.shortest import ShortestWalks
from askgraph.training.exercises import Exercise

_CANDIDATES = 10
_WALKS = 4
_NO_ANSWER_SHARE = 0.1
_FAILURES = 200


def from_graphs(topics: Sequence[tuple[Backend, int]], random: Random) -> Iterator[Exercise]:
    """A question spells out a short walk. The ends of other walks are its rivals."""
    failures = 0
    while topics and failures < _FAILURES:
        graph, topic = random.choice(topics)
        start = _wander(graph, topic, random.randrange(2), random)[-1]
        asked = _wander(graph, start, random.choice((1, 1, 2)), random)
        rivals = [_wander(graph, start, random.randint(1, 3), random) for _ in range(_CANDIDATES)]
        ends = sorted({walk[-1] for walk in (asked, *rivals)} - {start})
        failures = failures + 1 if asked[-1] == start or len(ends) < 2 else 0
        if not failures:
            yield _ask_walk(graph, asked, ends, random)


def _wander(graph: Backend, node: int, steps: int, random: Random) -> list[int]:
    walk = [node]
    for _ in range(steps):
        here = np.array(walk[-1:])
        links = graph.links(here)
        if options := links[graph.schema.link_hops[links] >= 0].tolist():
            targets = graph.edges(here, link := random.choice(options))[1]
            walk += [link, targets.item(random.randrange(len(targets)))]
    return walk


def _ask_walk(graph: Backend, walk: list[int], ends: list[int], random: Random) -> Exercise:
    (topic, phrase), reached = graph.describe(walk[0]), np.array(walk[:1])
    for link in walk[1::2]:
        name = graph.schema.relations[link >> 1].name
        phrase = f"the one whose {name} is {phrase}" if link & 1 else f"the {name} of {phrase}"
        reached = np.unique(graph.edges(reached, link)[1])
    if random.random() < _NO_ANSWER_SHARE:
        ends = np.setdiff1d(ends, reached).tolist() or ends
    evidence, finder, candidates = Evidence(graph), ShortestWalks(graph, walk[0]), []
    for position, end in enumerate(ends):
        paths = list(map(evidence.path, finder.to(end, _WALKS)))
        subgraph = Subgraph.of_paths(graph.describe(end)[0], [topic], paths, evidence.labels)
        candidates.append(Candidate(position, subgraph, paths))
    return Exercise(f"What is {phrase}?", candidates, np.isin(ends, reached).astype(np.float32))


def from_sentences(sentences: Sequence[RelationSentence], random: Random) -> Iterator[Exercise]:
    """A sentence with its tail blanked is the question. Rivals borrow other sentences' facts."""
    usable = [s for s in sentences if s.holds and s.mentions[1] and s.mentions[1] in s.text]
    while usable:
        asked, *others = (random.choice(usable) for _ in range(_CANDIDATES))
        paths: list[list[Fact]] = [[(asked.head, asked.relation, asked.tail)]]
        for other in others:
            if other.relation != asked.relation:
                via = [(asked.head, random.choice(others).relation, other.head)]
                near = [(asked.head, other.relation, other.tail)]
                far = [*via, (other.head, other.relation, other.tail)]
                paths.append(random.choice((near, far)))
        candidates = [
            Candidate(n, Subgraph.of_paths(path[-1][2], [asked.head], [path], {}), [path])
            for n, path in enumerate(paths)
        ]
        labels = np.array([candidate.id == asked.tail for candidate in candidates], np.float32)
        yield Exercise(asked.text.replace(asked.mentions[1], "what", 1), candidates, labels)
