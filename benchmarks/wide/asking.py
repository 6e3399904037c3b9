"""Linking, each kind of question and checking, with the shipped model."""

from collections import defaultdict
from random import Random
from statistics import median

import askgraph
from askgraph.graph.index import Index
from askgraph.pipeline.batch import available_cores
from benchmarks.setup import print_header, print_row
from benchmarks.speed import bare_pass
from benchmarks.timing import isolated
from benchmarks.wide import calls, jobs
from benchmarks.wide.interfaces import INTERFACES, medians, through_each

CANDIDATES = 10
CHECKED = 30
PREDICTED_TIMES = 10


def checks(subject, seed):
    """Requests with one right candidate, and others drawn from the graph."""
    random, index = Random(seed), Index.open(subject.index)
    answerable = [q for q in subject.questions if q.answers and index.find(q.answers[0])]

    def candidates(question):
        drawn = random.sample(range(index.nodes.first_literal), CANDIDATES - 1)
        return [question.answers[0], *(index.describe(node)[1] for node in drawn)]

    sample = random.sample(answerable, min(CHECKED, len(answerable)))
    return [{"question": q.text, "candidates": candidates(q)} for q in sample]


def report_requests(subject, seed):
    kinds = defaultdict(list)
    for question in subject.questions:
        kinds[question.kind].append({"question": question.text})
    checked = checks(subject, seed)
    others = {
        f"checking {CANDIDATES} candidates": checked,
        "finding entities": [{"name": request["candidates"][-1][:4]} for request in checked],
    }
    sessions = through_each(subject.index, None, kinds | others)
    graph, texts = askgraph.load(subject.index), [q.text for q in subject.questions]
    title = f"Asking the {subject.name} graph ({graph.info()['counts']['facts']:,} facts), ms"
    print_header(title, "median of", *INTERFACES, "slowest in Python", "answered")
    python, blank = sessions[0], [""] * (len(INTERFACES) - 1)
    print_row("the bare encoder pass", f"{bare_pass(texts):.2f}", *blank, "", "")
    linking = isolated(calls.link, subject.index, texts)[0][1:]
    print_row("linking", f"{median(linking):.2f}", *blank, f"{max(linking):.1f}", "")
    for group in python.times:
        answered = [bool(graph.ask(**request).answers) for request in kinds.get(group, ())]
        share = f"{sum(answered)} of {len(answered)}" if answered else ""
        print_row(group, *medians(sessions, group), f"{max(python.times[group]):.1f}", share)
    print_row("from start to first answer", *(f"{s.start:,.0f}" for s in sessions), "", "")
    print_row("peak MB", *(f"{s.megabytes:,.0f}" for s in sessions), "", "")


def report_files(inputs):
    print_header("Answering a file", "graph", "questions", *jobs.COLUMNS)
    out = inputs.work / "predictions.jsonl"
    for name, index, questions in inputs.subjects:
        repeated = questions * PREDICTED_TIMES
        path = jobs.write_question_file(inputs.work / "questions.jsonl", repeated)
        arguments = "predict", "--graph", index, "--questions", path, "--out", out
        cells = jobs.both_ways(calls.predict, (index, path, out, available_cores()), arguments)
        print_row(name, f"{len(repeated):,}", *cells)


def run(inputs):
    for subject in inputs.subjects:
        report_requests(subject, inputs.bench.seed)
    report_files(inputs)
