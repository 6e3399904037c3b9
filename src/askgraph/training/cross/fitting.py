"""The training loop of the `cross` ranker: binary cross-entropy (equation 2), resumable."""

import logging
import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

import torch
from torch.nn import functional

from askgraph.progress import track
from askgraph.rankers.cross.inputs import Tokens
from askgraph.rankers.cross.network import CrossNetwork
from askgraph.training.checkpoints import resume, save_checkpoint
from askgraph.training.cross.pairs import Pair
from askgraph.training.presets import Settings

log = logging.getLogger("askgraph")
CHECKPOINT_SECONDS = 120
_WARM_UP = 0.1
_CHUNK = 16
_LOG_LINES = 10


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
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    done = resume(checkpoint, network, optimiser)
    if done:
        log.info("resuming after step %d", done)
    saved, losses = time.monotonic(), []
    for step, stream in enumerate(track(streams, "Fitting the cross ranker"), 1):
        # Finished steps still draw their pairs, to leave the streams where they were.
        pairs = list(islice(stream, settings.batch_size))
        if step <= done:
            continue
        torch.manual_seed(seed * len(streams) + step)
        left = 1 - (step - 1) / len(streams)
        optimiser.param_groups[0]["lr"] = settings.learning_rate * min(
            step / len(streams) / _WARM_UP, left
        )
        losses.append(_descend(network, optimiser, pairs))
        if len(losses) > len(streams) // _LOG_LINES or step == len(streams):
            log.info("step %d of %d: loss %.3f", step, len(streams), sum(losses) / len(losses))
            losses = []
        if time.monotonic() - saved >= CHECKPOINT_SECONDS:
            save_checkpoint(checkpoint, network, optimiser, step)
            saved = time.monotonic()


def _descend(network: CrossNetwork, optimiser: torch.optim.Optimizer, pairs: list[Pair]) -> float:
    chosen = sorted(
        zip(hardest(network, pairs), (p.is_true for p in pairs)), key=lambda p: len(p[0].ids)
    )
    network.train()
    optimiser.zero_grad()
    total = 0.0
    # Chunks of like length waste little on padding, and keep a large batch within memory.
    for first in range(0, len(chosen), _CHUNK):
        batch, labels = zip(*chosen[first : first + _CHUNK])
        with _mixed_precision():
            logits = network.logits(list(batch))
        targets = torch.tensor(labels, dtype=torch.float32)
        loss = functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum") / len(
            pairs
        )
        loss.backward()
        total += loss.item()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
    optimiser.step()
    return total


def hardest(network: CrossNetwork, pairs: Sequence[Pair]) -> list[Tokens]:
    """Of each pair's options, the one that the network now scores highest."""
    contested = [tokens for pair in pairs if len(pair.options) > 1 for tokens in pair.options]
    logits: dict[Tokens, float] = {}
    network.eval()
    with torch.no_grad(), _mixed_precision():
        for first in range(0, len(contested), _CHUNK):
            batch = contested[first : first + _CHUNK]
            logits.update(zip(batch, network.logits(batch).tolist()))
    return [max(pair.options, key=lambda tokens: logits.get(tokens, 0.0)) for pair in pairs]


def _mixed_precision() -> torch.autocast:
    return torch.autocast("cpu", enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16")))
