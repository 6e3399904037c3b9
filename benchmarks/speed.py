"""Speed and memory, beside the bare encoder in the same run. Run it on an idle machine."""

import json
import multiprocessing
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

import askgraph
from askgraph.pipeline.batch import available_cores
from askgraph.pipeline.model import Model
from askgraph.rankers.encoder_files import fetch_encoder
from benchmarks.accuracy import trained_models
from benchmarks.setup import GRAPHS, parse_options, print_header, print_row, unlinked

SAMPLE = 1500
BATCH_SIZES = (1, 8, 32)
# A child's peak memory starts at its parent's, so a small process stands in between.
MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


class BareEncoder:
    """All six layers of int8 MiniLM, on questions that are already tokenized."""

    def __init__(self, threads=1):
        model, tokenizer = fetch_encoder(Model.load().encoder)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(model, options)
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.enable_padding()

    def inputs(self, texts, batch_size):
        texts = sorted(texts, key=lambda text: len(self._tokenizer.encode(text).ids))
        batches = (texts[first : first + batch_size] for first in range(0, len(texts), batch_size))
        arrays = (np.array([e.ids for e in self._tokenizer.encode_batch(b)]) for b in batches)
        return [
            {"input_ids": a, "attention_mask": np.sign(a), "token_type_ids": 0 * a} for a in arrays
        ]

    def run(self, inputs):
        self._session.run(None, inputs)


def milliseconds(function, arguments):
    times = []
    for argument in arguments:
        started = time.perf_counter()
        function(argument)
        times.append(1000 * (time.perf_counter() - started))
    return times


def _bare_rate(texts, batch_size, threads, barrier=None):
    encoder = BareEncoder(threads)
    batches = encoder.inputs(texts, batch_size)
    if barrier:
        barrier.wait()
    return 1000 * len(texts) / sum(milliseconds(encoder.run, batches))


def best_bare_rate(texts):
    """Over batch sizes, with the cores as threads of one process or as one process each."""
    cores, context = available_cores(), multiprocessing.get_context("spawn")
    rates = [_bare_rate(texts, size, cores) for size in BATCH_SIZES]
    with context.Manager() as manager, context.Pool(cores) as pool:
        for size in BATCH_SIZES:
            jobs = [(texts, size, 1, manager.Barrier(cores))] * cores
            rates.append(sum(pool.starmap(_bare_rate, jobs, 1)))
    return max(rates)


def command(*arguments):
    """Seconds and peak megabytes of one whole `askgraph` process."""
    program = [sys.executable, "-m", "askgraph", *map(str, arguments)]
    return tuple(
        map(float, subprocess.check_output([sys.executable, "-c", MEASURE, *program]).split())
    )


def time_asking(bench, sets):
    print_header("One `graph.ask`", "graph", "model", "bare pass, ms", "median, ms", "p99, ms")
    for name, questions in sets.items():
        texts = [q.text for q in Random(bench.seed).sample(questions, min(SAMPLE, len(questions)))]
        for label, model in (("shipped", None), ("trained", trained_models(bench)[name][0])):
            encoders = map(BareEncoder, {1, available_cores()})
            bare = min(statistics.median(milliseconds(e.run, e.inputs(texts, 1))) for e in encoders)
            graph = askgraph.load(bench.index(name), model=model)
            graph.ask("Warm up")
            figures = np.percentile(milliseconds(graph.ask, texts), [50, 99])
            print_row(name, label, f"{bare:.2f}", *(f"{t:.2f} ({t / bare:.1f}x)" for t in figures))


def time_predicting(bench, sets, scratch):
    print_header(
        "`askgraph predict`, whole process",
        "graph",
        "model",
        "questions",
        "bare encoder, /s",
        "predict, /s",
    )
    for name, questions in sets.items():
        texts = [question.text for question in questions] * max(1, 20_000 // len(questions))
        (scratch / "q.jsonl").write_text("".join(f"{json.dumps({'question': t})}\n" for t in texts))
        bare = best_bare_rate(Random(bench.seed).sample(texts, SAMPLE))
        files = "--questions", scratch / "q.jsonl", "--out", scratch / "out.jsonl"
        for label, model in (
            ("shipped", ()),
            ("trained", ("--model", trained_models(bench)[name][0])),
        ):
            rate = len(texts) / command("predict", "--graph", bench.index(name), *files, *model)[0]
            print_row(name, label, len(texts), f"{bare:.0f}", f"{rate:.0f} ({rate / bare:.2f}x)")


def time_commands(bench, sets, scratch):
    print_header("Other commands, whole process", "command", "seconds", "peak MB")
    runs = {}
    for name, questions in sets.items():
        runs[f"`index`, {name}"] = command(
            "index", bench.data / GRAPHS[name], "--out", scratch / name
        )
        asks = sorted(command("ask", scratch / name, question.text) for question in questions[:5])
        runs[f"`ask`, {name} (median of 5)"] = asks[2]
    train, dev = (bench.data / f"webqsp237/{split}.jsonl" for split in ("train", "dev"))
    files = "--questions", train, "--dev", dev, "--out", scratch / "model"
    runs["`train`, webqsp237's 735 questions"] = command(
        "train", "--graph", scratch / "webqsp237", *files
    )
    for label, (seconds, megabytes) in runs.items():
        print_row(label, f"{seconds:.2f}", f"{megabytes:.0f}")


def run(bench):
    sets = {
        "webqsp237": unlinked(bench.questions("webqsp237/test.jsonl")),
        "metaqa": bench.metaqa("test"),
    }
    with tempfile.TemporaryDirectory() as scratch:
        time_asking(bench, sets)
        time_predicting(bench, sets, Path(scratch))
        time_commands(bench, sets, Path(scratch))


if __name__ == "__main__":
    run(parse_options(__doc__)[0])
