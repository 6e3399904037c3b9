"""The same sampled questions for each system, and their accuracy against their time."""

import json
import subprocess
import sys
from pathlib import Path
from random import Random
from statistics import fmean, geometric_mean, median
from typing import NamedTuple

from askgraph.evaluation.metrics import Outcome, measure
from benchmarks.setup import GRAPHS, print_header, print_row
from benchmarks.speed import encoder_files
from benchmarks.unseen import public_suites
from benchmarks.wide.peers.graphs import prepare
from benchmarks.wide.peers.plot import draw

ROOT = Path(__file__).parents[3]
WARMING = 20
HEATS = 5
QUICK_GRAPHS = ("nobel", "pathquestion")


class Score(NamedTuple):
    hits: float
    milliseconds: float
    megabytes: float


def question_sets(bench):
    """Each graph's source, and its dev and test questions that have an answer."""
    sets = {
        name: (source, questions[::2], questions[1::2])
        for name, (source, questions) in public_suites(bench).items()
    }
    for name, source in GRAPHS.items():
        splits = (
            bench.metaqa(split) if name == "metaqa" else bench.questions(f"{name}/{split}.jsonl")
            for split in ("dev", "test")
        )
        sets[name] = bench.data / source, *splits
    return {
        name: (source, *([q for q in split if q.answers] for split in splits))
        for name, (source, *splits) in sets.items()
    }


def enter(module, python, folder, warming, questions):
    """One system's answers and score, from a process of its own."""
    program = python, "-m", f"benchmarks.wide.peers.{module}", folder.resolve(), *encoder_files()
    texts = [[question.text for question in listed] for listed in (warming, questions)]
    report = json.loads(
        subprocess.check_output(program, input=json.dumps(texts).encode(), cwd=ROOT)
    )
    hits = [
        measure(question.answers, Outcome(top=answer))["hits@1"]
        for question, answer in zip(questions, report["answers"])
    ]
    return report["answers"], Score(100 * fmean(hits), median(report["times"]), report["megabytes"])


def race(folder, warming, questions, slow_questions, graphwalk_python):
    fast = {"askgraph": sys.executable}
    if graphwalk_python:
        fast["graphwalk"] = graphwalk_python.absolute()
    # A pass takes well under a second, and other load on the machine only ever slows it.
    heats = [
        {name: enter(f"with_{name}", fast[name], folder, warming, questions)[1] for name in fast}
        for _ in range(HEATS)
    ]
    scores = {
        name: min((heat[name] for heat in heats), key=lambda score: score.milliseconds)
        for name in fast
    }
    answers, indexed = enter("with_indexed_stores", sys.executable, folder, warming, questions)
    own, slow = enter("with_llamaindex", sys.executable, folder, [], questions[:slow_questions])
    if own != answers[:slow_questions]:
        raise RuntimeError(f"the indexed stores changed LlamaIndex's answers on {folder.name}")
    return scores | {
        "LlamaIndex": slow._replace(hits=indexed.hits),
        "LlamaIndex, indexed stores": indexed,
    }


def average(scores):
    hits, milliseconds, megabytes = zip(*scores)
    return Score(fmean(hits), geometric_mean(milliseconds), fmean(megabytes))


def cells(scores):
    return (f"{s.hits:.1f} / {s.milliseconds:,.1f} / {s.megabytes:,.0f}" for s in scores.values())


def report_target(averages):
    ours, *peers = averages.values()
    print_header("Against the best of the peers", "askgraph's", "measured", "target")
    speed = min(peer.milliseconds for peer in peers) / ours.milliseconds
    print_row("speed", f"{speed:.1f}x", "at least 2x")
    ours, theirs = 100 - ours.hits, 100 - max(peer.hits for peer in peers)
    print_row("misses", f"{ours / theirs:.2f}x ({ours:.1f}% to {theirs:.1f}%)", "at most 0.5x")


def run(inputs):
    bench, sizes, options = inputs.bench, inputs.sizes, inputs.options
    rows = []
    for name, (source, dev, test) in question_sets(bench).items():
        if options.quick and name not in QUICK_GRAPHS:
            continue
        prepare(source, folder := bench.work / "peers" / name)
        warming = Random(bench.seed).sample(dev, WARMING)
        questions = Random(bench.seed).sample(test, min(sizes.peer_questions, len(test)))
        scores = race(folder, warming, questions, sizes.slow_questions, options.graphwalk_python)
        if not rows:
            print_header("Peers: Hits@1 / median ms / peak MB", "graph", "questions", *scores)
        print_row(name, len(questions), *cells(scores))
        rows.append(scores)
    averages = {system: average(row[system] for row in rows) for system in rows[0]}
    print_row("average", "", *cells(averages))
    if not options.graphwalk_python:
        print("\ngraphwalk was not run: give --graphwalk-python.")
        return
    report_target(averages)
    if options.plot:
        draw(averages, len(rows), options.plot)
