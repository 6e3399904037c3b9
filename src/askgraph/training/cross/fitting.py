"""Fitting the `cross` ranker: binary cross-entropy (equation 2)."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import torch
from torch.nn import functional

from askgraph.rankers.cross.inputs import Tokens
from askgraph.rankers.cross.network import CrossNetwork
from askgraph.training.cross.pairs import Pair
from askgraph.training.descent import Run, descend, mixed_precision
from askgraph.training.presets import Settings

_CHUNK = 16


def schedule(
    questions: Iterator[Pair], tasks: Sequence[Iterator[Pair]], steps: int, settings: Settings
) -> list[Iterator[Pair]]:
    """The stream for each step. The tasks take turns at one step for every two on questions."""
    extra = list(islice(cycle(tasks), (steps + 1) // 2))
    if settings.schedule == "pre-train" or not extra:
        return extra + [questions] * steps
    return [stream for task in extra for stream in (task, questions, questions)][
        : steps + len(extra)
    ]


def fit_cross(
    network: CrossNetwork,
    streams: Sequence[Iterator[Pair]],
    settings: Settings,
    seed: int,
    checkpoint: Path,
) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), settings.learning_rate, fused=True)
    batches = (list(islice(stream, settings.batch_size)) for stream in streams)
    run = Run("Fitting the cross ranker", len(streams), seed, checkpoint)
    descend(network, optimiser, batches, partial(_backward, network), run)


def _backward(network: CrossNetwork, pairs: list[Pair]) -> float:
    chosen = sorted(
        zip(hardest(network, pairs), (p.is_true for p in pairs)), key=lambda p: len(p[0].ids)
    )
    network.train()
    total = 0.0
    # Chunks of like length waste little on padding, and keep a large batch within memory.
    for first in range(0, len(chosen), _CHUNK):
        batch, labels = zip(*chosen[first : first + _CHUNK])
        with mixed_precision():
            logits = network.logits(list(batch))
        targets = torch.tensor(labels, dtype=torch.float32)
        loss = functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum") / len(
            pairs
        )
        loss.backward()
        total += loss.item()
    return total


def hardest(network: CrossNetwork, pairs: Sequence[Pair]) -> list[Tokens]:
    """Of each pair's options, the one that the network now scores highest."""
    contested = [tokens for pair in pairs if len(pair.options) > 1 for tokens in pair.options]
    logits: dict[Tokens, float] = {}
    network.eval()
    with torch.no_grad(), mixed_precision():
        for first in range(0, len(contested), _CHUNK):
            batch = contested[first : first + _CHUNK]
            logits.update(zip(batch, network.logits(batch).tolist()))
    return [max(pair.options, key=lambda tokens: logits.get(tokens, 0.0)) for pair in pairs]
