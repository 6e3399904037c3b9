"""Answering many questions on a Ray cluster."""

import logging
import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any, TypeVar

import ray
import ray.data
from ray.exceptions import RayError

from askgraph.errors import AskGraphError
from askgraph.graph.backend import Backend
from askgraph.graph.index import Index
from askgraph.pipeline.batch import generation_of
from askgraph.pipeline.engine import Engine
from askgraph.pipeline.model import Model
from askgraph.question import Question

T = TypeVar("T")
_CHUNK = 256
# Enough for machines that come and go; a question that kills its worker must not run for ever.
_RETRIES = 5


def answer_on_ray(
    address: str,
    graph: Backend | None,
    model: Model,
    device: str,
    questions: Sequence[Question],
    task: Callable[[Engine, Question], T],
) -> Iterator[T]:
    """Run `task` on each question, in order.

    Chunks are tasks, not calls to actors, so that any machine can take over those of a lost one.
    """
    generation = generation_of(graph)
    if graph and not generation:
        raise AskGraphError("Ray's workers need an index folder; use `askgraph index` on files")
    if device not in ("cpu", "cuda"):
        raise AskGraphError(f"on Ray the device must be cpu or cuda, not {device!r}")
    # A worker sees only the GPU that Ray gives it. `max_calls` keeps it, and its engine, alive.
    on_gpu: dict[str, Any] = {"num_gpus": 1, "max_calls": 0} if device == "cuda" else {}
    chunks = [
        {"questions": pickle.dumps(questions[first : first + _CHUNK])}
        for first in range(0, len(questions), _CHUNK)
    ]
    if not chunks:
        return
    with _connected(address):
        work = partial(_answer_chunk, ray.put((generation, model, device)), task)
        dataset = ray.data.from_items(chunks, override_num_blocks=len(chunks))
        dataset.context.execution_options.preserve_order = True
        dataset.context.enable_progress_bars = False
        # Ray deprecates `max_retries` here, and has no other limit on them.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            answered = dataset.map(work, num_cpus=1, max_retries=_RETRIES, **on_gpu)
        # Read to the end even after a failure: an abandoned run would connect to Ray again.
        failure = ""
        for row in answered.iter_rows():
            if not (failure := failure or row["error"]):
                yield from pickle.loads(row["results"])
    if failure:
        raise AskGraphError(failure)


@contextmanager
def _connected(address: str) -> Iterator[None]:
    """A connection that the caller already has is used, and left open."""
    if address in ("", "local"):  # Ray would start a cluster
        raise AskGraphError("give the address of a running Ray cluster: HOST:PORT, or auto")
    was_connected = ray.is_initialized()
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    try:
        ray.init(
            address, ignore_reinit_error=True, logging_level=logging.ERROR, log_to_driver=False
        )
        yield
    except (ConnectionError, RayError, RuntimeError, ValueError) as error:
        cause = str(getattr(error, "cause", error)).strip().partition("\n")[0]
        raise AskGraphError(f"Ray at {address} failed: {cause}") from None
    finally:
        if not was_connected:
            ray.shutdown()


def _answer_chunk(
    start: "ray.ObjectRef[Any]", task: Callable[[Engine, Question], T], row: dict[str, Any]
) -> dict[str, Any]:
    try:
        engine = _open_engine(start)
    except AskGraphError as error:
        return {"results": b"", "error": f"on a Ray worker, {error}"}
    results = engine.run(task, pickle.loads(row["questions"]))
    return {"results": pickle.dumps(results), "error": ""}


@lru_cache(maxsize=1)
def _open_engine(start: "ray.ObjectRef[Any]") -> Engine:
    generation, model, device = ray.get(start)
    if generation and not generation.exists():
        raise AskGraphError(
            f"there is no {generation}; put the index where every machine has it at one path"
        )
    return Engine(Index.map(generation) if generation else None, model, device)
