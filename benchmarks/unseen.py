"""The shipped model on graphs and questions of every kind, and what adapting to a graph changes."""

from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean

import askgraph
from askgraph.readers.questions import read_questions
from benchmarks.setup import parse_options, print_header, print_row, unlinked

HERE = Path(__file__).parent
COLUMNS = ("correct", "f1", "wrong")
PUBLIC = {"air_routes": "air_routes", "nobel": "nobel/nobel.ttl.gz", "music": "music/music.ttl.gz"}


def public_suites(bench):
    return {
        name: (bench.data / source, bench.questions(f"{name}/questions.jsonl"))
        for name, source in PUBLIC.items()
    }


def written_suites():
    paths = sorted((HERE / "suites").glob("*.ttl"))
    return {path.stem: (path, read_questions(path.with_suffix(".jsonl"))) for path in paths}


def cells(graph, questions):
    row = graph.evaluate(questions)["all"]
    return " / ".join(f"{row[column]:.0f}" for column in COLUMNS)


def by_kind(title, suites):
    reports = [askgraph.load(source).evaluate(questions) for source, questions in suites]
    print_header(title, "kind", "questions", *COLUMNS)
    for kind in sorted({kind for report in reports for kind in report}):
        rows = [report[kind] for report in reports if kind in report]
        sizes = [row["n"] for row in rows]
        print_row(kind, sum(sizes), *(f"{fmean([r[c] for r in rows], sizes):.0f}" for c in COLUMNS))


def suites(bench):
    public, written = public_suites(bench), written_suites()
    schema = [public["music"][0], bench.data / "music/music_schema.ttl"], public["music"][1]
    print_header("correct / F1 / wrong", "graph", "all", "odd-numbered", "even-numbered")
    for name, (source, questions) in (public | {"music with its schema": schema}).items():
        graph = askgraph.load(source)
        print_row(name, *(cells(graph, q) for q in (questions, questions[::2], questions[1::2])))
    pitfalls = bench.data / "pitfalls/graph.ttl", bench.questions("pitfalls/questions.jsonl")
    for name, (source, questions) in ({"pitfalls": pitfalls} | written).items():
        print_row(name, cells(askgraph.load(source), questions), "", "")
    by_kind("The three public graphs", public.values())
    by_kind("The written suites", (s for n, s in written.items() if not n.startswith("traps")))

    print_header("PathQuestion test", "synonyms", "Hits@1")
    test = unlinked(bench.questions("pathquestion/test.jsonl"))
    for synonyms in (None, HERE / "pathquestion_synonyms.txt"):
        graph = askgraph.load(bench.index("pathquestion"), synonyms=synonyms)
        print_row(bool(synonyms), graph.evaluate(test)["all"]["hits@1"])


def adapting(bench):
    sets = public_suites(bench) | {n: s for n, s in written_suites().items() if "traps" not in n}
    metaqa = [replace(q, kind=None) for q in Random(bench.seed).sample(bench.metaqa("test"), 1500)]
    sets["metaqa"] = bench.index("metaqa"), metaqa
    for name in ("webqsp237", "pathquestion"):
        sets[name] = bench.index(name), unlinked(bench.questions(f"{name}/test.jsonl"))
    print_header("Adapting with no questions", "graph", "seconds", "correct before", "after")
    changes = []
    for name, (source, questions) in sets.items():
        folder, seconds = bench.model(f"adapted-{name}", source, None)
        before, after = (
            askgraph.load(source, model=model).evaluate(questions)["all"]["correct"]
            for model in (None, folder)
        )
        changes.append(after - before)
        print_row(name, f"{seconds:.0f}", before, after)
    print_row("mean change", "", "", f"{fmean(changes):+.1f}")


if __name__ == "__main__":
    bench, _ = parse_options(__doc__)
    suites(bench)
    adapting(bench)
