"""Accuracy of the shipped model and of the default training, on the test splits."""

import askgraph
from askgraph.pipeline.batch import available_cores
from benchmarks.setup import parse_options, print_header, print_row, unlinked

COLUMNS = ("n", "hits@1", "f1", "correct", "wrong")


def score(label, index, model, questions, by_kind=False):
    report = askgraph.load(index, model=model).evaluate(questions, workers=available_cores())
    for kind, row in report.items():
        if (kind != "all") == by_kind:
            print_row(f"{label}, {kind}" if by_kind else label, *(row.get(c, "") for c in COLUMNS))


def trained_models(bench):
    """For each graph, its model folder and training seconds."""
    paths = [bench.questions(f"pathquestion/{split}.jsonl") for split in ("train", "dev")]
    return {
        "webqsp237": bench.webqsp237_model("webqsp237"),
        "metaqa": bench.model("metaqa", bench.index("metaqa"), bench.metaqa("dev")),
        "pathquestion": bench.model("pathquestion", bench.index("pathquestion"), *paths),
    }


def run(bench):
    webqsp, metaqa = bench.questions("webqsp237/test.jsonl"), bench.metaqa("test")
    unanswerable = unlinked(bench.questions("webqsp237/unanswerable_test.jsonl"))
    paths = unlinked(bench.questions("pathquestion/test.jsonl"))
    trained = {name: folder for name, (folder, _) in trained_models(bench).items()}
    for title, models in (("Shipped model, no training", {}), ("Trained", trained)):
        print_header(title, "test set", "questions", "Hits@1", "F1", "correct", "wrong")
        for label, name, questions in (
            ("webqsp237, topics given", "webqsp237", webqsp),
            ("webqsp237", "webqsp237", unlinked(webqsp)),
            ("webqsp237, unanswerable", "webqsp237", unanswerable),
            ("MetaQA", "metaqa", metaqa),
            ("PathQuestion", "pathquestion", paths),
        ):
            score(label, bench.index(name), models.get(name), questions, name == "metaqa")
        if not models:
            score("the example", "examples/solar_system.ttl", None, "examples/questions.jsonl")


if __name__ == "__main__":
    run(parse_options(__doc__)[0])
