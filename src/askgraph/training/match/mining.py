"""Turning a question and its answers into an example, with the current model's own mistakes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from askgraph.evaluation.metrics import Outcome, f1_score, measure
from askgraph.graph.arrays import locate
from askgraph.graph.backend import Ints
from askgraph.interpreting.interpretation import Interpretation
from askgraph.interpreting.interpreter import Search
from askgraph.linking.readings import CLUE_WEIGHTS, Reading
from askgraph.linking.segmenting import Group, Lattice, Segmentation, Segmented
from askgraph.pipeline.context import Context
from askgraph.pipeline.engine import Engine
from askgraph.pipeline.linked import Linked
from askgraph.rankers.match.inputs import RelationInputs
from askgraph.search.beam import Beam, chain_scores
from askgraph.search.inference import Inference
from askgraph.search.scores import MAX_HOPS, Chain, Floats, Form, HopScores
from askgraph.search.walker import Walker
from askgraph.training.lessons import Lesson
from askgraph.training.match.examples import UNKNOWN, Example
from askgraph.training.match.supervision import ChainFinder

_BEAM = Beam(width=5, margin=9.0, queries=10, nodes=10**9)
_SEGMENTATION_MARGIN = 5.0
_RUN_PER_LENGTH = (40, 8, 8)
_LINKED_TOPICS = 2
_NEAR_BEST = 0.9
# Long chains reach the answers by accident, so each further hop earns less credit.
_CREDIT_PER_HOP = 0.2
_NEAR_F1 = 0.3
_MISSING_HOPS_TRIED = 4


class _Rival(NamedTuple):
    """A query, seen from its first branch. `company` are the hops of the others."""

    row: int
    name: Reading | None
    chain: Chain
    company: Chain
    f1: float
    offset: float = 0.0
    is_computed: bool = False
    other_names: Sequence[Reading] = ()

    @property
    def names(self) -> list[Reading]:
        return [*filter(None, [self.name]), *self.other_names]

    @property
    def key(self) -> tuple[int, Chain]:
        return self.name.node if self.name else -1, self.chain


class Miner:
    """Remembers, across rounds, how well each (anchor, chain) answers one lesson."""

    def __init__(self, lesson: Lesson) -> None:
        self._lesson = lesson
        self._f1: dict[tuple[int, Chain], float] = {}
        self._anchor_due: dict[tuple[int, Chain], int] = {}
        self._proposals: dict[int, list[Ints]] = {}
        self._missing: set[tuple[int, Chain]] = set()

    def mine(self, engine: Engine) -> tuple[Example, RelationInputs] | None:
        """None where no query that was found gives the question's answers."""
        linked = self._lesson.link(engine, with_topics=False)
        context = linked.context
        scored = context.score_rows(linked.read, self._segmentations(linked))
        search = Search(context.interpreter, linked.mentions, *scored, _BEAM)
        found = [read for read in context.interpret(search, _BEAM.margin) if read.branches]
        rivals = [self._judge(search.walker, read) for read in found]
        lone = [
            (row, name, prior)
            for (prior, groups), row in zip(search.rows.segmentations, search.rows.firsts)
            for name in (groups[0].options if len(groups) == 1 else ())
            if isinstance(name, Reading)
        ]
        anchors = self._lesson.topics or [name.node for name in linked.readings[:_LINKED_TOPICS]]
        for row, name, _ in lone if len(self._lesson.answers) else ():
            if name.node in anchors:
                self._propose(context, search, name.node, row)

        # Every single hop is a rival. Those that reach any answer have been run already.
        judged = {(rival.row, *rival.key) for rival in rivals if not rival.company}
        for row, name, prior in lone:
            chains = [chain for node, chain in self._f1 if node == name.node]
            chains += [(hop,) for hop in search.walker.open_hops(name.node, ())]
            rivals += [
                _Rival(
                    row,
                    name,
                    chain,
                    (),
                    self._f1.get((name.node, chain), 0.0),
                    prior + search.worded(row, chain),
                )
                for chain in dict.fromkeys(chains)
                if (row, name.node, chain) not in judged
            ]
        example = self._example(rivals, search, linked.read.span_logits) if rivals else None
        return (example, context.schema.inputs) if example else None

    def _segmentations(self, linked: Linked) -> Segmented:
        """Those that answering would try, and one with each topic as the only mention."""
        mentions, readings = linked.mentions, list(linked.readings)
        for node in self._lesson.topics:
            if all(reading.node != node for reading in readings):
                given, named = mentions.given(node), mentions.reading_of(node)
                readings.append(named if named and named.span == given.span else given)
        are_given = self._lesson.question.facts is not None
        listed, unknown, fallback = mentions.segment(readings, are_given, _SEGMENTATION_MARGIN)
        listed += filter(None, [fallback])
        alone = {groups[0].span for _, groups in listed if len(groups) == 1 and groups[0].is_hidden}
        for span in dict.fromkeys(r.span for r in readings if r.node in self._lesson.topics):
            if span not in alone:
                group = Group(span, True, [reading for reading in readings if reading.span == span])
                best = sum(mentions.lattice.logit(other.span) for other in listed[0].groups)
                prior = listed[0].prior - best + mentions.lattice.logit(span)
                listed.append(Segmentation(prior, [group]))
        return Segmented(listed, unknown)

    def _judge(self, walker: Walker, read: Interpretation) -> _Rival:
        first, *others = read.branches
        company = tuple(hop for branch in others for hop in branch.chain)
        name = first.mention if isinstance(first.mention, Reading) else None
        rest = [other for other in read.names if other is not name]
        rival = _Rival(first.row, name, first.chain, company, 0.0, read.offset, other_names=rest)
        answers, nodes = self._lesson.answers, read.reached.nodes
        if read.inference:
            self._judge_guess(rival.key, read.inference)
            return rival._replace(f1=self._f1[rival.key])
        f1 = (overlap := len(locate(nodes, answers)[0])) and f1_score(
            overlap, len(nodes), len(answers)
        )
        if read.computed and (due := self._lesson.question.answers):
            f1 = measure(due, Outcome([value.id for value in read.computed]))["f1"]
            rival = rival._replace(is_computed=bool(f1))
        if first.anchor is not None and not others and not read.is_vacant:
            self._run(walker, *rival.key)
            f1 = max(f1, self._f1[rival.key])
        return rival._replace(f1=f1)

    def _propose(self, context: Context, search: Search, node: int, row: int) -> None:
        lesson = self._lesson
        if node not in self._proposals:
            self._proposals[node] = list(ChainFinder(lesson.graph).chains(node, lesson.answers))
        for chains, most in zip(self._proposals[node], _RUN_PER_LENGTH):
            for chain in _likeliest(chains, search.scores, row, most):
                self._run(search.walker, node, chain)
        if not context.reasoner:
            return
        # Hops that the anchor lacks, but by which other nodes arrive at these answers.
        schema = context.graph.schema
        arriving = set((context.graph.links(lesson.answers) ^ 1).tolist())
        hops = schema.link_hops[sorted(arriving & context.reasoner.rules.keys())]
        missing = np.setdiff1d(hops, search.walker.open_hops(node, ()))[:, None]
        for chain in _likeliest(missing, search.scores, row, _MISSING_HOPS_TRIED):
            if (node, chain) not in self._f1:
                inference = context.reasoner.infer(node, schema.hops[chain[0]][0])
                self._judge_guess((node, chain), inference)

    def _run(self, walker: Walker, node: int, chain: Chain) -> None:
        if (node, chain) in self._f1:
            return
        nodes, answers = walker.reach(node, chain).nodes, self._lesson.answers
        size, overlap = len(nodes), len(locate(nodes, answers)[0])
        if node in nodes:
            self._anchor_due[node, chain] = 1 if node in answers else -1
            size -= node not in answers
        self._f1[node, chain] = overlap and f1_score(overlap, size, len(answers))

    def _judge_guess(self, key: tuple[int, Chain], inference: Inference | None) -> None:
        """The hop is plausible as long as an answer is among its better guesses."""
        self._missing.add(key)
        self._f1[key] = 0.0
        if inference:
            ranked = inference.nodes[(-inference.chances).argsort(kind="stable")]
            for rank in locate(self._lesson.answers, ranked)[0][:1].tolist():
                self._f1[key] = 0.8 / (1 + rank) ** 0.15

    def _example(self, rivals: list[_Rival], search: Search, logits: Floats) -> Example | None:
        lesson, rows = self._lesson, search.rows
        chains = np.array([(*rival.chain, -1, -1, -1)[:MAX_HOPS] for rival in rivals])
        f1 = np.array([rival.f1 for rival in rivals], np.float32)
        lengths = np.array(
            [max(len(r.chain), *map(len, [r.company[:MAX_HOPS], [0]])) for r in rivals]
        )
        if self._missing:
            # An incomplete graph holds only some of the answers, so recall says less.
            is_stored_hop = (lengths == 1) & [rival.key not in self._missing for rival in rivals]
            f1 = np.where(is_stored_hop, f1**0.3, f1)

        topics = set(lesson.topics)
        is_on_topic = [not topics or any(n.node in topics for n in r.names) for r in rivals]
        merit = f1 * is_on_topic * _NEAR_BEST ** (lengths - 1)
        is_right = (merit > 0) & (merit >= merit.max() * _NEAR_BEST**MAX_HOPS)
        if lesson.question.answers and not is_right.any():
            return None
        credit = is_right * _CREDIT_PER_HOP ** (lengths - 1.0) * f1**4
        segments = [
            [group.span for group in groups]
            for _, groups in rows.segmentations
            for _ in range(len(groups) or 1)
        ]
        # The network scores the spans again as it learns, so its present view is taken out.
        lattice = Lattice(logits)
        priors = [sum(map(lattice.logit, spans)) - lattice.log_total for spans in segments]
        best = rivals[int(credit.argmax())]
        is_named = any(n.node in topics and (n.clues or lesson.question.facts) for n in best.names)
        # A stored number answers "how many" too, so only other answers show that a list is wanted.
        is_list = is_right.any() and np.isnan(lesson.graph.values(lesson.answers)).all()
        named = {id(rival.name): rival.name.clues if rival.name else {} for rival in rivals}
        clues = {key: [named[key].get(clue, 0) for clue in CLUE_WEIGHTS] for key in named}
        return Example(
            lesson.inputs,
            rows.marks,
            list(segments),
            segments[best.row] if is_named and is_right.any() else None,
            np.array([rival.row for rival in rivals]),
            chains,
            np.array([(*rival.company, -1, -1, -1)[:MAX_HOPS] for rival in rivals]),
            (credit / (credit.max() or 1)).astype(np.float32),
            ~is_right & (f1 >= _NEAR_F1),
            np.array([self._anchor_due.get(rival.key, 0) for rival in rivals], np.float32),
            np.array([clues[id(rival.name)] for rival in rivals], np.float32),
            np.array([rival.offset - priors[rival.row] for rival in rivals], np.float32),
            Form.LIST if is_list and not best.is_computed else UNKNOWN,
        )


def _likeliest(chains: Ints, scores: HopScores, row: int, most: int) -> list[Chain]:
    best = (-chain_scores(scores, row, chains)).argsort(kind="stable")[:most]
    return list(map(tuple, chains[best].tolist()))
