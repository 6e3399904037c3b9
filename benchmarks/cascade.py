"""`--preset best` on whole and incomplete graphs, relation detection, and the cascade's speed."""

import logging
import statistics
import sys
from dataclasses import replace
from random import Random

import askgraph
from askgraph.graph.index import Index
from askgraph.pipeline.engine import Engine
from askgraph.pipeline.model import Model
from askgraph.search.pagerank import Retrieval
from benchmarks.setup import parse_options, print_header, print_row
from benchmarks.speed import milliseconds

PERCENTS = (100, 50, 30)


def missing_facts(bench):
    columns = ("graph", "model", "training, s", "Hits@1", "F1", "inferred", "wrong")
    print_header("webqsp237 test, topics given", *columns)
    test = bench.questions("webqsp237/test.jsonl")
    for percent in PERCENTS:
        index = bench.index("webqsp237", percent)
        folder, seconds = bench.webqsp237_model(f"best-{percent}", percent, preset="best")
        whole = Model.load(folder)
        ablated = replace(whole, cross=None, blend=None)
        for label, model in (
            ("`best`", whole),
            ("without `cross`", ablated),
            ("without `cross` or rules", replace(ablated, rules={})),
        ):
            model.save(scratch := bench.work / "models" / f"ablation-{percent}")
            row = askgraph.load(index, model=scratch).evaluate(test)["all"]
            took = f"{seconds:.0f}" if model is whole else ""
            print_row(
                f"{percent}%", label, took, *(row[c] for c in ("hits@1", "f1", "inferred", "wrong"))
            )


def chains(bench):
    print_header("webqsp_chains test", "model", "training, s", "accuracy")
    train, test = (
        bench.questions(f"webqsp_chains/{split}.jsonl.gz") for split in ("train", "test")
    )
    folder, seconds = bench.model(
        "chains", None, train, preset="best", rounds=6, epochs=1, max_steps=400
    )
    replace(Model.load(folder), cross=None, blend=None).save(
        scratch := folder.with_name("chains-match")
    )
    for label, model, took in (
        ("`best`", folder, f"{seconds:.0f}"),
        ("without `cross`", scratch, ""),
    ):
        print_row(label, took, askgraph.load(None, model=model).evaluate(test)["all"]["hits@1"])


def coverage(bench):
    print_header("PageRank subgraphs of 500 entities", "edges", "hold an answer", "median, ms")
    engine = Engine(Index.open(bench.index("webqsp237")), Model.load())
    test = list(map(engine.link, bench.questions("webqsp237/test.jsonl")))
    for label, retrieval in (("unweighted", Retrieval()), ("weighted", Retrieval(weighted=True))):
        covered = []

        def check(linked, retrieval=retrieval, covered=covered):
            nodes = linked.context.subgraph_paths(linked.question.text, linked.seeds, retrieval, 1)
            covered.append(any(engine.graph.find(a)[0] in nodes for a in linked.question.answers))

        median = statistics.median(milliseconds(check, test))
        print_row(label, f"{statistics.fmean(covered):.1%}", f"{median:.0f}")


def paper_model(bench):
    """The preset as it is, stopped after two steps: enough to run and to time."""
    train, dev = (bench.questions(f"webqsp237/{split}.jsonl") for split in ("train", "dev"))
    settings = {"preset": "yan2021", "max_steps": 2, "dev_questions": 1}
    return bench.model("yan2021", bench.index("webqsp237"), train[:20], dev, **settings)[0]


def speed(bench):
    print_header(
        "One question, both through int8 ONNX on one core",
        "model",
        "questions",
        "median, ms",
        "mean, ms",
    )
    test = Random(bench.seed).sample(bench.questions("webqsp237/test.jsonl"), 300)
    for label, folder, questions in (
        ("`best`", bench.webqsp237_model("best-100", preset="best")[0], test),
        ("`yan2021`", paper_model(bench), test[:2]),
    ):
        graph = askgraph.load(bench.index("webqsp237"), model=folder)
        graph.predict([""])
        times = milliseconds(graph.ask, questions)
        print_row(
            label, len(times), f"{statistics.median(times):.1f}", f"{statistics.fmean(times):.1f}"
        )


def main():
    parts = {part.__name__: part for part in (missing_facts, chains, coverage, speed)}
    bench, options = parse_options(
        __doc__, lambda parser: parser.add_argument("--only", choices=parts)
    )
    logging.basicConfig(stream=sys.stderr, format="%(message)s")
    logging.getLogger("askgraph").setLevel(logging.INFO)
    for name in [options.only] if options.only else parts:
        parts[name](bench)


if __name__ == "__main__":
    main()
