"""The three relation-learning tasks of Yan et al., section 2.2, as endless streams of pairs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from askgraph.errors import AskGraphError
from askgraph.graph.backend import Backend
from askgraph.pipeline.evidence import name_walk
from askgraph.rankers.cross.inputs import PairWriter
from askgraph.readers.relation_sentences import RelationSentence
from askgraph.search.pagerank import retrieve
from askgraph.search.paths import paths_within
from askgraph.training.cross.pairs import Pair

_MATCHING_NEGATIVES = 9
_TWO_HOP_SHARE = 0.3
_REASONING_ENTITIES = 200
_FACTS_PER_NEIGHBOURHOOD = 12
_EMPTY_NEIGHBOURHOODS = 500


def extraction(
    sentences: Sequence[RelationSentence], writer: PairWriter, random: Random
) -> Iterator[Pair]:
    """Does the text state the path? Two sentences that share an entity make a two-hop case."""
    by_head = defaultdict(list)
    for sentence in sentences:
        by_head[sentence.head.lower()].append(sentence)
    chained = [sentence for sentence in sentences if sentence.tail.lower() in by_head]
    # The paper's negatives are WebRED's own. Sets without enough get a wrong relation put in.
    true_share = sum(sentence.holds for sentence in sentences) / len(sentences)
    corrupted_share = max(0.0, 1 - 0.5 / max(true_share, 0.5))
    while True:
        if chained and random.random() < _TWO_HOP_SHARE:
            first = random.choice(chained)
            parts = [first, random.choice(by_head[first.tail.lower()])]
        else:
            parts = [random.choice(sentences)]
        relations = [part.relation for part in parts]
        if random.random() < corrupted_share:
            relations[random.randrange(len(parts))] = random.choice(sentences).relation
        path = [
            parts[0].head,
            *(name for r, part in zip(relations, parts) for name in (r, part.tail)),
        ]
        text = [token for part in parts for token in writer.sentence(part.text, *part.mentions)]
        holds = all(part.holds and part.relation == r for r, part in zip(relations, parts))
        yield Pair([writer.pair(text, [writer.path(path)])], holds)


def matching(
    sentences: Sequence[RelationSentence], writer: PairWriter, random: Random
) -> Iterator[Pair]:
    """Do two sentences state the same relation? One that does, to nine that do not."""
    true = [sentence for sentence in dict.fromkeys(sentences) if sentence.holds]
    by_relation = defaultdict(list)
    for sentence in true:
        by_relation[sentence.relation].append(sentence)
    anchors = [sentence for sentence in true if len(by_relation[sentence.relation]) > 1]
    if not anchors or len(by_relation) < 2:
        raise AskGraphError("relation matching needs two relations, and two sentences for one")
    while True:
        anchor = random.choice(anchors)
        others = [next(s for s in random.sample(by_relation[anchor.relation], 2) if s != anchor)]
        while len(others) <= _MATCHING_NEGATIVES:
            if (other := random.choice(true)).relation != anchor.relation:
                others.append(other)
        first = writer.sentence(anchor.text, *anchor.mentions)[: writer.layout.max_tokens // 2]
        for other in others:
            second = writer.sentence(other.text, *other.mentions)
            yield Pair([writer.pair(first, [second])], other.relation == anchor.relation)


def reasoning(
    topics: Sequence[tuple[Backend, int]], writer: PairWriter, random: Random
) -> Iterator[Pair]:
    """Do the other paths between two nodes imply a fact? Drawn from around the training topics."""
    empty = 0
    while empty < _EMPTY_NEIGHBOURHOODS:
        empty += 1
        graph, topic = random.choice(topics)
        node = random.choice([topic, *graph.all_edges(np.array([topic]))[2].tolist()])
        for fact, walks, is_true in reasoning_cases(graph, node, writer.layout.max_paths, random):
            empty = 0
            paths = (writer.path(name_walk(graph, walk)) for walk in walks)
            yield Pair([writer.pair(writer.path(name_walk(graph, fact)), paths)], is_true)
    raise AskGraphError("relation reasoning needs facts whose ends are also joined by other paths")


def reasoning_cases(
    graph: Backend, node: int, most: int, random: Random
) -> Iterator[tuple[list[int], list[list[int]], bool]]:
    """Facts at `node` as walks, each with its other paths, and each followed by a false one."""
    seeds = np.array([node])
    is_followed = graph.schema.link_hops >= 0
    nodes = retrieve(graph, seeds, is_followed.astype(float), _REASONING_ENTITIES)
    paths = paths_within(graph, nodes, seeds, most + 2)
    facts = [walk for walks in paths.values() for walk in walks if len(walk) == 3]

    def others(link: int, end: int) -> list[list[int]]:
        # The stored inverse may have any name, so no fact that points the other way is shown.
        shown = (w for w in paths[end] if len(w) > 3 or (w[1] != link and not (w[1] ^ link) & 1))
        return list(shown)[:most]

    for _, link, end in random.sample(facts, min(len(facts), _FACTS_PER_NEIGHBOURHOOD)):
        true_ends = set(graph.edges(seeds, link)[1].tolist())
        false_ends = np.array(sorted(n for n in paths if n not in true_ends), np.int64)
        # A node of the right kind is the harder negative.
        alike = false_ends[np.unique(graph.edges(false_ends, link ^ 1)[0])]
        options = (alike if len(alike) else false_ends).tolist()
        if others(link, end) and options and others(link, false_end := random.choice(options)):
            yield [node, link, end], others(link, end), True
            yield [node, link, false_end], others(link, false_end), False
