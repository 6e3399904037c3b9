"""The same questions through a local index and through an Oxigraph server on loopback."""

import gzip
import socket
import subprocess
import sysconfig
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx2
import numpy as np

import askgraph
from askgraph.graph.index import Index
from askgraph.pipeline.batch import answer_row
from askgraph.pipeline.engine import Engine
from askgraph.pipeline.model import Model
from askgraph.question import by_value
from benchmarks.setup import parse_options, print_header, print_row

BASE = "http://example.org/base/"


@contextmanager
def oxigraph():
    """The address of an empty server that keeps its data in memory."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    program = Path(sysconfig.get_path("scripts")) / "oxigraph"
    command = [program, "serve", "--bind", f"127.0.0.1:{port}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            if "Listening" not in (line := server.stderr.readline()):
                raise RuntimeError(f"oxigraph did not start: {line}")
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def upload(server, turtle, graph=None):
    httpx2.post(
        f"{server}/store",
        params={"graph": graph} if graph else "default",
        content=f"@base <{BASE}> .\n{turtle}",
        headers={"Content-Type": "text/turtle"},
        timeout=60,
    ).raise_for_status()


def answer_each(index, questions):
    """For each question: its set of answers, its requests and its milliseconds."""
    engine, endpoint = Engine(index, Model.load()), getattr(index, "endpoint", None)
    for question in questions:
        before, started = endpoint.requests if endpoint else 0, time.perf_counter()
        result = answer_row(engine, question)
        spent = 1000 * (time.perf_counter() - started)
        answers = result.error or {by_value(a.id.removeprefix(BASE)) for a in result.answers}
        yield answers, endpoint.requests - before if endpoint else 0, spent


def measure(files, questions, work):
    askgraph.index(files, work / "local")
    due, _, local_times = zip(*answer_each(Index.open(work / "local"), questions))
    with oxigraph() as server:
        for file in files:
            with (gzip.open if file.suffix == ".gz" else open)(
                file, "rt", encoding="utf-8"
            ) as text:
                upload(server, text.read())
        started = time.perf_counter()
        askgraph.index(f"{server}/query", work / "remote")
        indexing = time.perf_counter() - started
        index = Index.open(work / "remote")
        found, requests, times = zip(*answer_each(index, questions))
    return (
        f"{index.counts['facts']:,}",
        f"{indexing:.1f}",
        f"{sum(a == b for a, b in zip(due, found))} of {len(questions)}",
        *(_spread(values) for values in (requests, times, local_times)),
    )


def _spread(values):
    return " / ".join(f"{value:.0f}" for value in np.percentile(values, (50, 95, 100)))


if __name__ == "__main__":
    bench, _ = parse_options(__doc__)
    columns = ("graph", "facts", "indexing, s", "same answers", "requests", "ms", "local ms")
    print_header("Through an endpoint (median / 95th percentile / most)", *columns)
    for name in ("music", "nobel"):
        with tempfile.TemporaryDirectory() as work:
            files = sorted((bench.data / name).glob("*.ttl*"))
            print_row(name, *measure(files, bench.questions(f"{name}/questions.jsonl"), Path(work)))
