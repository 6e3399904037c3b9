"""Speed and memory, beside the bare encoder in the same run. Run it on an idle machine."""

import json
import multiprocessing
import statistics
import tempfile
from pathlib import Path
from random import Random

import numpy as np

import askgraph
from askgraph.pipeline.batch import available_cores
from askgraph.pipeline.model import Model
from askgraph.rankers.encoder_files import fetch_encoder
from benchmarks.accuracy import trained_models
from benchmarks.encoder import BareEncoder
from benchmarks.setup import GRAPHS, parse_options, print_header, print_row, unlinked
from benchmarks.timing import command, milliseconds

SAMPLE = 1500
PREDICTED = 40_000
BATCH_SIZES = (1, 8, 32)
WEBQSP_SPLITS = ("train", "dev", "test", "unanswerable_dev", "unanswerable_test")


def encoder_files():
    return fetch_encoder(Model.load().encoder)


def bare_pass(texts):
    """The median milliseconds for one text, already tokenized, on the best number of threads."""
    encoders = (BareEncoder(*encoder_files(), threads) for threads in {1, available_cores()})
    return min(statistics.median(milliseconds(e.run, e.inputs(texts, 1))) for e in encoders)


def _bare_rate(texts, batch_size, threads, barrier=None):
    encoder = BareEncoder(*encoder_files(), threads)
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


def time_asking(bench, sets):
    print_header("One `graph.ask`", "graph", "model", "bare pass, ms", "median, ms", "p99, ms")
    for name, questions in sets.items():
        texts = [q.text for q in Random(bench.seed).sample(questions, min(SAMPLE, len(questions)))]
        for label, model in (("shipped", None), ("trained", trained_models(bench)[name][0])):
            bare = bare_pass(texts)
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
        "distinct",
        "bare encoder, /s",
        "predict, /s",
    )
    for name, questions in sets.items():
        texts = [question.text for question in questions] * round(PREDICTED / len(questions))
        (scratch / "q.jsonl").write_text("".join(f"{json.dumps({'question': t})}\n" for t in texts))
        bare = best_bare_rate(Random(bench.seed).sample(texts, SAMPLE))
        files = "--questions", scratch / "q.jsonl", "--out", scratch / "out.jsonl"
        for label, model in (
            ("shipped", ()),
            ("trained", ("--model", trained_models(bench)[name][0])),
        ):
            rate = len(texts) / command("predict", "--graph", bench.index(name), *files, *model)[0]
            counts = len(texts), len(set(texts))
            print_row(name, label, *counts, f"{bare:.0f}", f"{rate:.0f} ({rate / bare:.2f}x)")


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
    every = {q.text: q for s in WEBQSP_SPLITS for q in bench.questions(f"webqsp237/{s}.jsonl")}
    with tempfile.TemporaryDirectory() as scratch:
        time_asking(bench, sets)
        time_predicting(bench, sets | {"webqsp237": list(every.values())}, Path(scratch))
        time_commands(bench, sets, Path(scratch))


if __name__ == "__main__":
    run(parse_options(__doc__)[0])
