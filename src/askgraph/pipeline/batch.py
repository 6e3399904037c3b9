"""Answering many questions, on several processes where that pays."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

from askgraph.graph.index import Index
from askgraph.pipeline.engine import Engine
from askgraph.pipeline.model import Model
from askgraph.pipeline.result import Result
from askgraph.question import Question

T = TypeVar("T")
_CHUNK = 64
# About as many as one process answers while another starts.
_QUESTIONS_PER_WORKER = 500
_worker_engine: Engine


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def answer_all(
    engine: Engine, questions: Sequence[Question], convert: Callable[[Result], T], workers: int
) -> Iterator[T]:
    """Each result in order, passed through `convert` where it was made, to keep transfers small."""
    workers = min(workers, len(questions) // _QUESTIONS_PER_WORKER)
    if workers < 2 or not isinstance(engine.graph, Index):
        yield from (convert(engine.answer_row(question)) for question in questions)
        return
    # Forking would copy the threads' locks of polars and ONNX Runtime in an unknown state.
    context = multiprocessing.get_context("spawn")
    start = (engine.graph.generation, engine.model)
    with ProcessPoolExecutor(workers, context, _start_worker, start) as pool:
        yield from pool.map(partial(_answer, convert), questions, chunksize=_CHUNK)


def _start_worker(generation: Path, model: Model) -> None:
    global _worker_engine
    _worker_engine = Engine(Index(generation), model)


def _answer(convert: Callable[[Result], T], question: Question) -> T:
    return convert(_worker_engine.answer_row(question))
