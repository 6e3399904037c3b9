"""Rounds of mining examples and fitting them, until dev stops improving."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import ceil
from operator import methodcaller
from random import Random
from typing import Any, NamedTuple, TypeVar, cast

import torch
from torch.optim.swa_utils import AveragedModel, get_ema_avg_fn

from askgraph.errors import AskGraphError
from askgraph.evaluation.metrics import report
from askgraph.interpreting.sign_weights import for_training
from askgraph.pipeline.engine import Engine
from askgraph.pipeline.model import Model
from askgraph.rankers.match.export import export_network, import_network
from askgraph.rankers.match.inputs import RelationInputs
from askgraph.rankers.match.network import MatchNetwork
from askgraph.training.lessons import Lesson, sit
from askgraph.training.match.examples import Batch, Example, collate
from askgraph.training.match.loss import descend
from askgraph.training.match.mining import Miner
from askgraph.training.presets import Settings
from askgraph.training.processes import accelerator, map_shared, one_thread, own_share, track

T = TypeVar("T")
log = logging.getLogger("askgraph")
QUESTIONS_PER_ROUND = 4000
_MIN_STEPS_PER_ROUND = 100
# Fewer questions than this take fewer and smaller steps, or the model would forget all else.
_ENOUGH_QUESTIONS = 600
_LEAST_RATE_SHARE = 0.07
_LEAST_STEPS_SHARE = 0.3
_BATCH_SIZE = 16
_LEARNING_RATE = 1.5e-3
# Where facts are missing, the right chains are less certain, so the steps are smaller.
_LEARNING_RATE_WITH_RULES = 5e-4
_CLUE_LEARNING_RATE = 2e-2
_AVERAGING = 0.97


class _Mined(NamedTuple):
    example: Example
    relations: RelationInputs
    schema: int | None  # the same for examples on the same graph


@one_thread()
def fit_match(
    engine: Engine,
    lessons: Sequence[Lesson],
    dev: Sequence[Lesson],
    settings: Settings,
    random: Random,
) -> tuple[Model, float]:
    """The model of the best round and its dev score."""
    share = min(max(len(lessons) / _ENOUGH_QUESTIONS, _LEAST_RATE_SHARE), 1)
    best, best_score, best_round = engine.model, _dev_score(engine, dev), 0
    signs = for_training(engine.model.sign_weights, share)
    engine = Engine(engine.graph, replace(engine.model, sign_weights=signs))
    # Fresh from the model's files, it is the same in every process.
    network = import_network(engine.model.parts, engine.model.clue_weights)
    average = AveragedModel(network, avg_fn=get_ema_avg_fn(_AVERAGING))  # stays on the CPU
    network.to(accelerator().device)
    weights = [weight for weight in network.parameters() if weight is not network.clue_weights]
    groups: list[dict[str, Any]] = [
        {"params": weights},
        {"params": [network.clue_weights], "lr": _CLUE_LEARNING_RATE * share},
    ]
    rate = _LEARNING_RATE_WITH_RULES if engine.model.rules else _LEARNING_RATE
    optimiser = torch.optim.Adam(groups, rate * share, fused=True)

    miners, order = list(map(Miner, lessons)), _shuffled_forever(range(len(lessons)), random)
    for number in range(1, settings.rounds + 1):
        drawn = list(islice(order, min(len(lessons), QUESTIONS_PER_ROUND)))
        # A miner remembers earlier rounds, so it stays with one process.
        work = methodcaller("mine", engine)
        found = map_shared(work, [miners[n] for n in drawn], f"Round {number}: search", drawn)
        mined = [
            _Mined(pair[0], pair[1], None if lessons[n].question.facts is None else place)
            for place, (n, pair) in enumerate(zip(drawn, found))
            if pair
        ]
        if not mined:
            raise AskGraphError(
                "no query of up to three hops leads from any question's topic to its answers; "
                "check that the questions are about this graph"
            )
        examples = _shuffled_forever(mined, random)
        fewest = min(
            max(len(mined), _LEAST_STEPS_SHARE * _MIN_STEPS_PER_ROUND), _MIN_STEPS_PER_ROUND
        )
        steps = max(ceil(fewest), len(mined) // _BATCH_SIZE)
        for _ in track(range(steps), f"Round {number}: fit"):
            batch = list(islice(examples, min(_BATCH_SIZE, len(mined))))
            descend(network, optimiser, *_own_batches(batch))
            average.update_parameters(network)

        parts, clue_weights = export_network(cast(MatchNetwork, average.module))
        engine = Engine(engine.graph, replace(engine.model, parts=parts, clue_weights=clue_weights))
        score = _dev_score(engine, dev)
        log.info(
            "round %d: %d of %d questions usable, dev score %.1f",
            number,
            len(mined),
            len(drawn),
            score,
        )
        best_round = number if score > best_score else best_round
        # Where dev is the training set, going on past a tie only fits it more closely.
        if score > best_score or (score == best_score and dev is not lessons):
            best, best_score = engine.model, score
        if number - best_round >= settings.patience:
            break
    return best, best_score


def _dev_score(engine: Engine, dev: Sequence[Lesson]) -> float:
    """The mean of Hits@1 and F1. Topics are linked, as they will be for the user."""
    outcomes = (outcome.above(0.1) for outcome in sit(engine, dev, with_topics=False))
    metrics = report((lesson.question for lesson in dev), outcomes)["all"]
    return (metrics.get("hits@1", metrics["f1"]) + metrics["f1"]) / 2


def _own_batches(mined: Sequence[_Mined]) -> tuple[list[Batch], list[float]]:
    """This process's batch for each schema, and its share of the loss. Schemas weigh alike."""
    sizes = Counter(one.schema for one in mined)
    groups: dict[int | None, tuple[list[Example], RelationInputs]] = {}
    for example, relations, schema in own_share(mined):
        groups.setdefault(schema, ([], relations))[0].append(example)
    shares = [len(group[0]) / sizes[schema] / len(sizes) for schema, group in groups.items()]
    return [collate(*group) for group in groups.values()], shares


def _shuffled_forever(items: Sequence[T], random: Random) -> Iterator[T]:
    while True:
        yield from random.sample(items, len(items))
