"""The resumable training loop of the `cross` and `fusion` rankers."""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch
from torch import nn

from askgraph.training.checkpoints import resume, save_checkpoint
from askgraph.training.processes import accelerator, on_device, own_seed, sum_gradients, track

T = TypeVar("T")
log = logging.getLogger("askgraph")
CHECKPOINT_SECONDS = 120
_WARM_UP = 0.1


@dataclass(frozen=True)
class Run:
    title: str
    steps: int
    seed: int
    checkpoint: Path
    log_lines: int = 10


def descend(
    module: nn.Module,
    optimiser: torch.optim.Optimizer,
    batches: Iterable[T],
    backward: Callable[[T], float],
    run: Run,
) -> None:
    """`backward` adds the gradients of this process's share of a batch, and gives that loss.

    The rates warm up, then decay.
    """
    with on_device(module):
        rates = [group["lr"] for group in optimiser.param_groups]
        if done := resume(run.checkpoint, module, optimiser):
            log.info("resuming after step %d", done)
        saved, losses = time.monotonic(), []
        # Finished steps still draw their batches, to leave the random order where it was.
        for step, batch in enumerate(track(batches, run.title, run.steps), 1):
            if step <= done:
                continue
            torch.manual_seed(own_seed(run.seed * run.steps + step))
            for group, rate in zip(optimiser.param_groups, rates):
                group["lr"] = rate * min(step / run.steps / _WARM_UP, 1 - (step - 1) / run.steps)
            optimiser.zero_grad()
            losses.append(sum_gradients(module, backward(batch)))
            nn.utils.clip_grad_norm_(module.parameters(), 1.0)
            optimiser.step()
            if len(losses) > run.steps // run.log_lines or step == run.steps:
                log.info("step %d of %d: loss %.3f", step, run.steps, sum(losses) / len(losses))
                losses = []
            if accelerator().is_main_process and time.monotonic() - saved >= CHECKPOINT_SECONDS:
                save_checkpoint(run.checkpoint, module, optimiser, step)
                saved = time.monotonic()
    run.checkpoint.unlink(missing_ok=True)
