"""Answering many questions, on several processes where that pays."""

import gc
import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from askgraph.errors import AskGraphError
from askgraph.graph.backend import Backend
from askgraph.graph.index import Index
from askgraph.pipeline.engine import Engine
from askgraph.pipeline.model import Model
from askgraph.question import Question
from askgraph.results.result import Result

T = TypeVar("T")
_CHUNK, _SLOW_CHUNK = 256, 64
# About as many as one process answers while another starts.
_QUESTIONS_PER_WORKER = 500
_worker_engine: Engine


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def generation_of(graph: Backend | None) -> Path | None:
    """The files from which another process can open the graph."""
    generation = graph.generation if isinstance(graph, Index) else None
    return generation.absolute() if generation else None


def answer_all(
    engine: Engine,
    questions: Sequence[Question],
    task: Callable[[Engine, Question], T],
    workers: int,
) -> Iterator[T]:
    """Run `task` on each question, in order. What it returns travels between processes."""
    is_slow = engine.cross or engine.fusion
    size, per_worker = (_SLOW_CHUNK,) * 2 if is_slow else (_CHUNK, _QUESTIONS_PER_WORKER)
    workers = min(workers, len(questions) // per_worker)
    chunks = (questions[first : first + size] for first in range(0, len(questions), size))
    generation = generation_of(engine.graph)
    # Workers cannot open an index that is only in memory, or that has been replaced since.
    if workers < 2 or (engine.graph and not (generation and generation.exists())):
        yield from chain.from_iterable(map(partial(engine.run, task), chunks))
        return
    # Forking would copy the threads' locks of polars and ONNX Runtime in an unknown state.
    context = multiprocessing.get_context("spawn")
    start = (generation, engine.model, engine.device)
    with ProcessPoolExecutor(workers, context, _start_worker, start) as pool:
        try:
            yield from chain.from_iterable(pool.map(partial(_run, task), chunks))
        except BrokenExecutor:
            raise AskGraphError("a worker process stopped; try again with one worker") from None


def _start_worker(generation: Path | None, model: Model, device: str) -> None:
    global _worker_engine
    _worker_engine = Engine(Index.map(generation) if generation else None, model, device)
    gc.freeze()  # or every collection would look through the imported modules


def _run(task: Callable[[Engine, Question], T], questions: Sequence[Question]) -> list[T]:
    return _worker_engine.run(task, questions)


def answer_row(engine: Engine, question: Question) -> Result:
    """A bad question is reported in its own result."""
    try:
        return engine.answer(question)
    except AskGraphError as error:
        return Result(question.id, question.text, reason=str(error), error=str(error))


def answer_line(engine: Engine, question: Question) -> tuple[bytes, str | None]:
    """The result as a JSON line, and its error."""
    result = answer_row(engine, question)
    return f"{result.to_json()}\n".encode(), result.error
