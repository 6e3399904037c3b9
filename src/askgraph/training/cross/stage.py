"""Adding a `cross` ranker to a model: over a PageRank subgraph, or as a cascade after `match`."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import ceil
from random import Random

import numpy as np

from askgraph.errors import AskGraphError
from askgraph.graph.backend import Backend
from askgraph.pipeline.cascade import Blend
from askgraph.pipeline.deciding import contender_paths
from askgraph.pipeline.engine import Engine
from askgraph.pipeline.evidence import name_walk
from askgraph.pipeline.linked import CANDIDATES
from askgraph.pipeline.model import Model
from askgraph.rankers.cross.inputs import NamedPath, PairWriter
from askgraph.rankers.cross.network import CrossNetwork
from askgraph.rankers.cross.ranker import CrossModel, CrossRanker
from askgraph.training.checkpoints import checkpoint_path
from askgraph.training.cross import relation_tasks
from askgraph.training.cross.fitting import fit_cross, schedule
from askgraph.training.cross.pairs import CandidateSet, Pair, QuestionPairs
from askgraph.training.exercises import NO_RIGHT_CANDIDATE, Exercise
from askgraph.training.lessons import Lesson, relation_sentences, starting_points
from askgraph.training.presets import Settings
from askgraph.training.processes import track

log = logging.getLogger("askgraph")
_BLENDS = [
    Blend(1.0, 0.0),
    *(Blend(m, c) for m in (0.3, 0.6, 1.0, 2.0) for c in (0.2, 0.4, 0.7, 1.0, 1.5)),
]


def add_cross(
    engine: Engine, lessons: Sequence[Lesson], dev: Sequence[Lesson], settings: Settings, seed: int
) -> Model:
    collect = _subgraph_candidates if engine.model.retrieval else _search_candidates
    sets = (collect(engine, lesson, settings) for lesson in track(lessons, "Collecting candidates"))
    cross = train_cross(sets, lessons, settings, seed)
    blend = None if engine.model.retrieval else _choose_blend(engine, CrossRanker(cross), dev)
    return replace(engine.model, cross=cross, blend=blend)


def candidate_set(exercise: Exercise) -> CandidateSet:
    labelled = list(zip(exercise.candidates, exercise.labels))
    sides = ([c.named_paths() for c, label in labelled if label == side] for side in (1, 0))
    return CandidateSet(exercise.question, *sides)


def train_cross(
    candidates: Iterable[CandidateSet], lessons: Sequence[Lesson], settings: Settings, seed: int
) -> CrossModel:
    network = CrossNetwork(
        settings.encoder,
        settings.dropout,
        settings.markers,
        settings.max_tokens,
        settings.max_paths,
    )
    tasks, sets = _task_streams(lessons, network.writer, settings, seed), list(candidates)
    if not any(candidates.right for candidates in sets):
        raise AskGraphError(NO_RIGHT_CANDIDATE)
    pairs = QuestionPairs(sets, network.writer, settings.negatives, settings.hard_negatives)
    steps = settings.epochs * ceil(len(pairs) / settings.batch_size)
    streams = schedule(
        pairs.draw(Random(seed)), tasks, min(steps, settings.max_steps or steps), settings
    )

    contents = ((s.question, list(s.right), len(s.wrong)) for s in sets)
    fit_cross(network, streams, settings, seed, checkpoint_path(settings, seed, contents))
    return network.export()


class _NamedWalks(Sequence[list[list[str]]]):
    """Candidates' walks, packed, and named only when drawn: a subgraph has thousands."""

    def __init__(self, graph: Backend, candidates: Sequence[list[list[int]]]) -> None:
        self._graph = graph
        self._packed = [
            np.array([n for w in walks for n in (len(w), *w)], np.int32) for walks in candidates
        ]

    def __len__(self) -> int:
        return len(self._packed)

    def __getitem__(self, number: int) -> list[list[str]]:  # type: ignore[override]
        packed, paths = self._packed[number].tolist(), []
        while packed:
            paths.append(name_walk(self._graph, packed[1 : packed[0] + 1]))
            del packed[: packed[0] + 1]
        return paths


def _subgraph_candidates(engine: Engine, lesson: Lesson, settings: Settings) -> CandidateSet:
    linked, text, retrieval = lesson.link(engine), lesson.question.text, engine.model.retrieval
    if not (linked.seeds and retrieval):
        return CandidateSet(text, [], [])
    walks = linked.context.subgraph_paths(text, linked.seeds, retrieval, settings.max_paths)
    due = set(lesson.answers.tolist())
    sides = ([walks[node] for node in walks if (node in due) == side] for side in (True, False))
    return CandidateSet(text, *(_NamedWalks(lesson.graph, side) for side in sides))


def _search_candidates(engine: Engine, lesson: Lesson, settings: Settings) -> CandidateSet:
    """What `match` would propose, so that the negatives are its own mistakes."""
    sides: tuple[list[Sequence[NamedPath]], ...] = [], []
    if ranking := lesson.link(engine).rank_queries():
        for answer in ranking.explain(ranking.nodes[:0], CANDIDATES)[1]:
            is_wrong = answer.id not in (lesson.question.answers or ())
            sides[is_wrong].append(ranking.evidence.named_paths(answer))
    return CandidateSet(lesson.question.text, *sides)


def _task_streams(
    lessons: Sequence[Lesson], writer: PairWriter, settings: Settings, seed: int
) -> list[Iterator[Pair]]:
    sentences, topics = relation_sentences(settings), starting_points(lessons)
    streams = {
        "extraction": relation_tasks.extraction(sentences, writer, Random(seed)),
        "matching": relation_tasks.matching(sentences, writer, Random(seed)),
        "reasoning": relation_tasks.reasoning(topics, writer, Random(seed)),
    }
    return [streams[task] for task in settings.tasks]


def _choose_blend(engine: Engine, cross: CrossRanker, dev: Sequence[Lesson]) -> Blend:
    """The one under which dev's right answers are likeliest; `match` is too sure on training."""
    cases = []
    for lesson in track(dev, "Dev"):
        ranking = lesson.link(engine).rank_queries()
        if ranking and (paths := contender_paths(ranking)):
            is_right = np.isin(ranking.nodes[: len(paths)], lesson.answers)
            if is_right.any():
                cases.append(
                    (
                        ranking.scores[: len(paths)],
                        cross.logits(lesson.question.text, paths),
                        is_right,
                    )
                )

    def likelihood(blend: Blend) -> float:
        rescored = ((blend.rescore(scores, logits), right) for scores, logits, right in cases)
        return sum(np.log(scores[right].sum() / scores.sum() + 0.01) for scores, right in rescored)

    blend = max(_BLENDS, key=likelihood)
    log.info("cascade weights: match %.1f, cross %.1f", blend.match, blend.cross)
    return blend
