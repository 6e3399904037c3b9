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
from askgraph.training.descent import Run, descend
from askgraph.training.presets import Settings
from askgraph.training.processes import mixed_precision, own_share

_CHUNK = {"cpu": 16, "cuda": 64}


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
    own, size = own_share(pairs), _CHUNK[network.device.type]
    chosen = sorted(
        zip(hardest(network, own), (p.is_true for p in own)), key=lambda p: len(p[0].ids)
    )
    network.train()
    total = 0.0
    # Chunks of like length waste little on padding, and keep a large batch within memory.
    for first in range(0, len(chosen), size):
        batch, labels = zip(*chosen[first : first + size])
        with mixed_precision(network.device):
            logits = network.logits(list(batch))
        targets = logits.new_tensor(labels)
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
    size = _CHUNK[network.device.type]
    network.eval()
    with torch.no_grad(), mixed_precision(network.device):
        for first in range(0, len(contested), size):
            batch = contested[first : first + size]
            logits.update(zip(batch, network.logits(batch).tolist()))
    return [max(pair.options, key=lambda tokens: logits.get(tokens, 0.0)) for pair in pairs]
