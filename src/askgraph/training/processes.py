"""Training on the device and the processes that Accelerate gives.

Every process runs the whole trainer from the same seed, and so draws the same batches. Each takes
a share of a batch and the gradients are summed, so a step does not depend on how many there are.
"""

import atexit
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import torch
from accelerate import Accelerator, utils  # type: ignore[import-untyped]
from torch import nn

from askgraph import progress

T = TypeVar("T")
R = TypeVar("R")


@cache
def accelerator() -> Accelerator:
    # Only CUDA: the `match` loss needs double precision, which Apple's GPUs lack.
    started = Accelerator(cpu=not torch.cuda.is_available())
    if started.num_processes > 1:
        atexit.register(started.end_training)
    if not started.is_main_process:
        logging.getLogger("askgraph").setLevel(logging.WARNING)
    return started


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    return progress.track(items, description, total) if accelerator().is_main_process else items


def own_share(items: Sequence[T]) -> Sequence[T]:
    return items[accelerator().process_index :: accelerator().num_processes]


def own_seed(seed: int) -> int:
    return seed * accelerator().num_processes + accelerator().process_index


def map_shared(
    work: Callable[[T], R], items: Sequence[T], description: str, owners: Sequence[int] = ()
) -> list[R]:
    """Each process works on a share, and all get every result, in order.

    Items with the same number in `owners` always go to the same process.
    """
    count, index = accelerator().num_processes, accelerator().process_index
    own = [n for n, owner in enumerate(owners or range(len(items))) if owner % count == index]
    results = dict(utils.gather_object([(n, work(items[n])) for n in track(own, description)]))
    return [results[n] for n in range(len(items))]


def on_main(work: Callable[[], R]) -> R:
    """Only the first process does it. The others wait for its result."""
    return utils.gather_object([work()] if accelerator().is_main_process else [])[0]


@contextmanager
def on_device(module: nn.Module) -> Iterator[None]:
    """Start from the first process's weights, and end on the CPU, where exports are traced."""
    module.to(accelerator().device)
    utils.broadcast(list(module.state_dict().values()))
    yield
    module.cpu()


@contextmanager
def one_thread() -> Iterator[None]:
    """For a small network: threads gain little, and spin for many times as long on busy cores."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def sum_gradients(module: nn.Module, loss: float) -> float:
    """Give every process the sum of all their gradients, and return that of their losses."""
    if accelerator().num_processes == 1:
        return loss
    weights = list(module.parameters())
    tally = torch.tensor([loss, *(w.grad is not None for w in weights)], device=weights[0].device)
    total, *uses = accelerator().reduce(tally, "sum").tolist()
    # A weight that no process used keeps no gradient, or the optimiser would decay it.
    used = [weight for weight, count in zip(weights, uses) if count]
    own = torch.cat([(torch.zeros_like(w) if w.grad is None else w.grad).flatten() for w in used])
    summed = accelerator().reduce(own, "sum").split([weight.numel() for weight in used])
    for weight, gradient in zip(used, summed):
        weight.grad = gradient.view_as(weight)
    return total


def mixed_precision(device: torch.device) -> torch.autocast:
    """Bfloat16 where the hardware has it. It has the range of float32, so no loss is scaled."""
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=is_native)
