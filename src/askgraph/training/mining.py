"""Turning a question and its answers into an example, with the current model's own mistakes."""

from dataclasses import dataclass, field

import numpy as np

from askgraph.evaluation.metrics import f1_score
from askgraph.graph.arrays import locate
from askgraph.graph.backend import Ints
from askgraph.linking.readings import CLUE_WEIGHTS, Reading
from askgraph.pipeline.engine import Engine, given_reading
from askgraph.question import Question
from askgraph.rankers.match.inputs import QuestionInputs
from askgraph.search.beam import MAX_HOPS, Beam, Chain, HopScores, Walker, search, slot
from askgraph.training.examples import Example
from askgraph.training.supervision import ChainFinder, as_chains

_BEAM = Beam(width=5, margin=9.0, queries=12, nodes=10**9)
_RUN_PER_LENGTH = (40, 8, 8)
_LINKED_TOPICS = 2
_NEAR_BEST = 0.9
# Long chains reach the answers by accident, so each further hop earns less credit.
_CREDIT_PER_HOP = 0.2
_NEAR_F1 = 0.3


@dataclass
class Lesson:
    """A training question, and what is known so far about each (anchor, chain)."""

    question: Question
    inputs: QuestionInputs
    topics: list[int]
    answers: Ints
    f1: dict[tuple[int, Chain], float] = field(default_factory=dict)
    anchor_due: dict[tuple[int, Chain], int] = field(default_factory=dict)
    proposals: dict[int, list[Ints]] = field(default_factory=dict)

    def run(self, walker: Walker, node: int, chain: Chain) -> None:
        if (node, chain) in self.f1:
            return
        nodes = walker.reach(node, chain).nodes
        size, overlap = len(nodes), len(locate(nodes, self.answers)[0])
        if node in nodes:
            is_due = node in self.answers
            self.anchor_due[node, chain] = 1 if is_due else -1
            size -= not is_due
        self.f1[node, chain] = overlap and f1_score(overlap, size, len(self.answers))


def mine(engine: Engine, finder: ChainFinder, lesson: Lesson) -> Example | None:
    """None where the question has no topic, or no chain reaches its answers."""
    read, mentions = engine.read(lesson.question, lesson.inputs)
    readings = mentions.readings()
    for node in lesson.topics:
        if all(reading.node != node for reading in readings):
            given = given_reading(mentions, node)
            linked = mentions.reading_of(node)
            readings.append(linked if linked and linked.span == given.span else given)
    if not readings:
        return None
    starts, scores = engine.score(read, readings)
    walker = Walker(engine.graph)
    for found in search(walker, starts, scores, _BEAM):
        lesson.run(walker, starts[found.start].node, found.chain)

    anchors = lesson.topics or [reading.node for reading in readings[:_LINKED_TOPICS]]
    for node in anchors if len(lesson.answers) else ():
        if node not in lesson.proposals:
            lesson.proposals[node] = list(finder.chains(node, lesson.answers))
        row = next(start.row for start in starts if start.node == node)
        for chains, most in zip(lesson.proposals[node], _RUN_PER_LENGTH):
            for chain in _likeliest(chains, scores, row, most):
                lesson.run(walker, node, chain)
    return _example(lesson, readings, [start.row for start in starts], walker)


def _likeliest(chains: Ints, scores: HopScores, row: int, most: int) -> list[Chain]:
    slots = slot(chains.shape[1], 0) + np.arange(chains.shape[1])
    totals = scores.hops[row, slots, chains].sum(1)
    totals += (chains[:, 1:] == chains[:, :-1] ^ 1) @ scores.reversal[row, slots[1:]]
    return as_chains(chains[(-totals).argsort(kind="stable")[:most]])


def _example(
    lesson: Lesson, readings: list[Reading], rows: list[int], walker: Walker
) -> Example | None:
    # Every single hop is a rival. Those that reach any answer have been run already.
    listed = [
        (number, chain)
        for number, reading in enumerate(readings)
        for chain in dict.fromkeys(
            [chain for node, chain in lesson.f1 if node == reading.node]
            + [(hop,) for hop in walker.open_hops(reading.node, ()).tolist()]
        )
    ]
    if not listed:
        return None
    numbers = np.array([number for number, _ in listed])
    keys = [(readings[number].node, chain) for number, chain in listed]
    chains = np.array([chain + (-1,) * (MAX_HOPS - len(chain)) for _, chain in listed])
    f1 = np.array([lesson.f1.get(key, 0) for key in keys], np.float32)
    is_topic = np.array([not lesson.topics or node in lesson.topics for node, _ in keys])

    lengths = (chains >= 0).sum(1)
    merit = f1 * is_topic * _NEAR_BEST ** (lengths - 1)
    is_right = (merit > 0) & (merit >= merit.max() * _NEAR_BEST**MAX_HOPS)
    if lesson.question.answers and not is_right.any():
        return None
    credit = is_right * _CREDIT_PER_HOP ** (lengths - 1.0) * f1**4
    named = [reading for reading in readings if reading.node in lesson.topics and reading.clues]
    clues = [[reading.clues.get(clue, 0) for clue in CLUE_WEIGHTS] for reading in readings]
    return Example(
        lesson.inputs,
        list(dict.fromkeys(reading.span for reading in readings)),
        named[0].span if named else None,
        np.array(rows)[numbers],
        chains,
        (credit / (credit.max() or 1)).astype(np.float32),
        ~is_right & (f1 >= _NEAR_F1),
        np.array(clues, np.float32)[numbers],
        np.array([lesson.anchor_due.get(key, 0) for key in keys], np.float32),
    )
