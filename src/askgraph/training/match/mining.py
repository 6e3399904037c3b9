"""Turning a question and its answers into an example, with the current model's own mistakes."""

import numpy as np

from askgraph.evaluation.metrics import f1_score
from askgraph.graph.arrays import locate
from askgraph.graph.backend import Ints
from askgraph.linking.readings import CLUE_WEIGHTS, Reading
from askgraph.pipeline.context import Context
from askgraph.pipeline.engine import Engine
from askgraph.rankers.match.inputs import RelationInputs
from askgraph.search.beam import MAX_HOPS, Beam, Chain, HopScores, Walker, slot
from askgraph.search.inference import Inference
from askgraph.training.lessons import Lesson
from askgraph.training.match.examples import Example
from askgraph.training.match.supervision import ChainFinder

_BEAM = Beam(width=5, margin=9.0, queries=12, nodes=10**9)
_RUN_PER_LENGTH = (40, 8, 8)
_LINKED_TOPICS = 2
_NEAR_BEST = 0.9
# Long chains reach the answers by accident, so each further hop earns less credit.
_CREDIT_PER_HOP = 0.2
_NEAR_F1 = 0.3
_MISSING_HOPS_TRIED = 4


class Miner:
    """Remembers, across rounds, how well each (anchor, chain) answers one lesson."""

    def __init__(self, lesson: Lesson) -> None:
        self._lesson = lesson
        self._f1: dict[tuple[int, Chain], float] = {}
        self._anchor_due: dict[tuple[int, Chain], int] = {}
        self._proposals: dict[int, list[Ints]] = {}
        self._missing: set[tuple[int, Chain]] = set()

    def mine(self, engine: Engine) -> tuple[Example, RelationInputs] | None:
        """None where the question has no topic, or no chain reaches its answers."""
        lesson = self._lesson
        _, context, read, mentions, readings = lesson.link(engine, with_topics=False)
        for node in lesson.topics:
            if all(reading.node != node for reading in readings):
                given, linked = mentions.given(node), mentions.reading_of(node)
                readings.append(linked if linked and linked.span == given.span else given)
        if not readings:
            return None
        starts, scores = context.score(read, readings)
        walker = Walker(lesson.graph)
        for found in context.queries(walker, starts, scores, _BEAM):
            if found.inference:
                self._judge_guess(starts[found.start].node, found.chain, found.inference)
            else:
                self._run(walker, starts[found.start].node, found.chain)

        anchors = lesson.topics or [reading.node for reading in readings[:_LINKED_TOPICS]]
        for node in anchors if len(lesson.answers) else ():
            if node not in self._proposals:
                self._proposals[node] = list(ChainFinder(lesson.graph).chains(node, lesson.answers))
            row = next(start.row for start in starts if start.node == node)
            for chains, most in zip(self._proposals[node], _RUN_PER_LENGTH):
                for chain in _likeliest(chains, scores, row, most):
                    self._run(walker, node, chain)
            self._try_missing_hops(context, walker, node, scores, row)
        example = self._example(readings, [start.row for start in starts], walker)
        return (example, context.schema.inputs) if example else None

    def _run(self, walker: Walker, node: int, chain: Chain) -> None:
        if (node, chain) in self._f1:
            return
        nodes, answers = walker.reach(node, chain).nodes, self._lesson.answers
        size, overlap = len(nodes), len(locate(nodes, answers)[0])
        if node in nodes:
            self._anchor_due[node, chain] = 1 if node in answers else -1
            size -= node not in answers
        self._f1[node, chain] = overlap and f1_score(overlap, size, len(answers))

    def _try_missing_hops(
        self, context: Context, walker: Walker, node: int, scores: HopScores, row: int
    ) -> None:
        """Hops that the anchor lacks, but by which other nodes arrive at these answers."""
        if not context.reasoner:
            return
        schema = context.graph.schema
        arriving = set((context.graph.links(self._lesson.answers) ^ 1).tolist())
        hops = schema.link_hops[sorted(arriving & context.reasoner.rules.keys())]
        missing = np.setdiff1d(hops, walker.open_hops(node, ()))[:, None]
        for chain in _likeliest(missing, scores, row, _MISSING_HOPS_TRIED):
            if (node, chain) not in self._f1:
                self._judge_guess(
                    node, chain, context.reasoner.infer(node, schema.hops[chain[0]][0])
                )

    def _judge_guess(self, node: int, chain: Chain, inference: Inference | None) -> None:
        """The hop is plausible as long as an answer is among its better guesses."""
        self._missing.add((node, chain))
        self._f1[node, chain] = 0.0
        if inference:
            ranked = inference.nodes[(-inference.chances).argsort(kind="stable")]
            for rank in locate(self._lesson.answers, ranked)[0][:1].tolist():
                self._f1[node, chain] = 0.8 / (1 + rank) ** 0.15

    def _example(self, readings: list[Reading], rows: list[int], walker: Walker) -> Example | None:
        lesson = self._lesson
        # Every single hop is a rival. Those that reach any answer have been run already.
        listed = [
            (number, chain)
            for number, reading in enumerate(readings)
            for chain in dict.fromkeys(
                [chain for node, chain in self._f1 if node == reading.node]
                + [(hop,) for hop in walker.open_hops(reading.node, ()).tolist()]
            )
        ]
        if not listed:
            return None
        numbers = np.array([number for number, _ in listed])
        keys = [(readings[number].node, chain) for number, chain in listed]
        chains = np.array([chain + (-1,) * (MAX_HOPS - len(chain)) for _, chain in listed])
        f1 = np.array([self._f1.get(key, 0) for key in keys], np.float32)
        lengths = (chains >= 0).sum(1)
        if self._missing:
            # An incomplete graph holds only some of the answers, so recall says less.
            is_stored_hop = (lengths == 1) & [key not in self._missing for key in keys]
            f1 = np.where(is_stored_hop, f1**0.3, f1)

        is_topic = np.array([not lesson.topics or node in lesson.topics for node, _ in keys])
        merit = f1 * is_topic * _NEAR_BEST ** (lengths - 1)
        is_right = (merit > 0) & (merit >= merit.max() * _NEAR_BEST**MAX_HOPS)
        if lesson.question.answers and not is_right.any():
            return None
        credit = is_right * _CREDIT_PER_HOP ** (lengths - 1.0) * f1**4
        named = [
            r for r in readings if r.node in lesson.topics and (r.clues or lesson.question.facts)
        ]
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
            np.array([self._anchor_due.get(key, 0) for key in keys], np.float32),
        )


def _likeliest(chains: Ints, scores: HopScores, row: int, most: int) -> list[Chain]:
    slots = slot(chains.shape[1], 0) + np.arange(chains.shape[1])
    totals = scores.hops[row, slots, chains].sum(1)
    totals += (chains[:, 1:] == chains[:, :-1] ^ 1) @ scores.reversal[row, slots[1:]]
    return list(map(tuple, chains[(-totals).argsort(kind="stable")[:most]].tolist()))
