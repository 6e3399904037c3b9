"""TIGFORMER's table on TextGraphs-17, the speed of `fusion`, and checking with no training."""

import json
import time
from collections import Counter
from dataclasses import fields, replace
from functools import cache
from statistics import median

import numpy as np

import askgraph
from askgraph.evaluation.metrics import Outcome, row_counts, row_metrics
from askgraph.pipeline import engine
from askgraph.rankers.fusion.text import TextEncoder
from askgraph.training.presets import PRESETS
from benchmarks.setup import parse_options, print_header, print_row

FOLDS = 5
RESAMPLES = 2000
TIMED_QUESTIONS = 30
CELLS = [(said, right) for said in (True, False) for right in (True, False)]
METRICS = ("row_precision", "row_recall", "row_accuracy")
SENTENCES = ("webred_5.tfrecord", "fewrel_val_wiki.json.gz")

# Under a frozen encoder, the paper's rate would hardly move the layers above it.
PAPER = {
    "preset": "tigformer",
    "freeze_encoder": True,
    "learning_rate": 1e-3,
    "batch_size": 88,
    "epochs": 5,
}
DEFAULT = {"ranker": "fusion"}
PAPER_ROWS = {
    "graph only": PAPER | {"text": "none"},
    "text only": PAPER | {"text": "name", "graph_layers": 0},
    "text + graph (linearized, no Graphormer)": PAPER | {"graph_layers": 0},
    **{
        f"{label}, {pooling} pooling": PAPER | {"text": text, "pooling": pooling}
        for text, label in (("name", "candidate's name"), ("subgraph", "linearized"))
        for pooling in ("mean", "cls", "attention")
    },
    **{f"linearized, attention, {k}": PAPER | {"interaction": k} for k in ("average", "soft")},
}


def default_rows(data):
    sentences = [data / "relation_learning" / name for name in SENTENCES]
    return {
        "default": DEFAULT,
        "default without its Graphormer": DEFAULT | {"graph_layers": 0},
        "default without clues": DEFAULT | {"clues": False, "restraint": 0, "members": 1},
        "default, pre-trained": DEFAULT | {"pretrain": 600, "relation_data": sentences},
        "`match`, trained": {"ranker": "match", "rounds": 2},
        "`cross`, trained": {"ranker": "cross"},
    }


def cells(question, checked):
    counts = row_counts(question, Outcome(checked=checked))
    return [counts[cell] for cell in CELLS]


def cross_validate(bench, questions, name, settings):
    """Each question's counts, by the model of the fold that left it out. They are kept on disk."""
    record = bench.work / "tigformer" / f"{''.join(filter(str.isalnum, name))}.json"
    if not record.exists():
        counts = [None] * len(questions)
        for fold in range(FOLDS):
            seen = [question for n, question in enumerate(questions) if n % FOLDS != fold]
            graph = askgraph.load(None).train(
                seen, record.parent / "model", seed=bench.seed, **settings
            )
            counts[fold::FOLDS] = [cells(q, graph.ask(q).checked) for q in questions[fold::FOLDS]]
        record.write_text(json.dumps(counts))
    return np.array(json.loads(record.read_text()))


def fewest_nodes(questions):
    """Accepts the first of a question's candidates with the smallest subgraph."""
    counts = []
    for question in questions:
        sizes = [len(row.subgraph.nodes) for row in question.rows]
        chosen = sizes.index(min(sizes))
        seen = Counter((n == chosen, row.correct) for n, row in enumerate(question.rows))
        counts.append([seen[cell] for cell in CELLS])
    return np.array(counts)


def f1(counts):
    hits, false, missed, _ = np.moveaxis(counts.sum(-2), -1, 0)
    return 2 * hits / (2 * hits + false + missed)


def table(bench, questions, only):
    # The rows share their questions and two frozen encoders, so each is read once.
    engine.index_facts = cache(engine.index_facts)
    TextEncoder.states = cache(TextEncoder.states)
    samples = np.random.default_rng(0).integers(len(questions), size=(RESAMPLES, len(questions)))
    later = np.arange(len(questions)) % FOLDS >= 3
    columns = ("F1", "95% interval", "less the default", "F1, folds 3 and 4")
    print_header("TextGraphs-17, 5 folds", "", *columns, "precision", "recall", "accuracy")
    rows = default_rows(bench.data) | PAPER_ROWS
    default = cross_validate(bench, questions, "default", DEFAULT)

    def show(name, counts):
        low, high = np.percentile(f1(counts[samples]), [2.5, 97.5])
        less, more = np.percentile(f1(counts[samples]) - f1(default[samples]), [2.5, 97.5])
        metrics = row_metrics(Counter(dict(zip(CELLS, counts.sum(0).tolist()))))
        print_row(
            name,
            f"{f1(counts):.3f}",
            f"{low:.2f} to {high:.2f}",
            "" if counts is default else f"{less:+.3f} to {more:+.3f}",
            f"{f1(counts[later]):.3f}",
            *(f"{metrics[metric] / 100:.3f}" for metric in METRICS),
        )

    show("default", default)
    show("fewest nodes", fewest_nodes(questions))
    show("shipped model", np.array([cells(q, r.checked) for q, r in answered(None, questions)]))
    for name, settings in rows.items():
        if name != "default" and only in name:
            show(name, cross_validate(bench, questions, name, settings))


def answered(index, questions):
    return zip(questions, askgraph.load(index).predict(questions))


def speed(bench, questions):
    """One thread. Each question is timed once, so no name has been encoded for it before."""
    import torch

    from askgraph.rankers.fusion.inputs import Reads, write_inputs
    from askgraph.rankers.fusion.network import Design, FusionNetwork
    from askgraph.rankers.fusion.text import TextWriter, open_text_encoder
    from askgraph.rankers.pretrained import PretrainedEncoder
    from askgraph.training.fusion.fitting import Example, Learner

    torch.set_num_threads(1)
    folder, started = bench.work / "tigformer" / "timed", time.perf_counter()
    seen = [question for n, question in enumerate(questions) if n % FOLDS]
    askgraph.load(None).train(seen, folder, seed=bench.seed, **DEFAULT)
    training = time.perf_counter() - started
    open_text_encoder.cache_clear()
    graph = askgraph.load(None, model=folder)

    paper = PRESETS["tigformer"]
    encoder = PretrainedEncoder(paper.encoder, paper.dropout)
    reads = Reads(paper.text, paper.clues, paper.max_tokens)
    design = Design(**{field.name: getattr(paper, field.name) for field in fields(Design)})
    learner = Learner(FusionNetwork(design, reads, encoder.width), encoder)
    writer = TextWriter(encoder.tokenizer_json, paper.max_tokens)

    def in_torch(question):
        subgraphs = [row.subgraph for row in question.rows]
        learner.logits(Example(write_inputs(question.text, subgraphs, reads, writer, None), None))

    def milliseconds(score, question):
        started = time.perf_counter()
        score(question)
        return 1000 * (time.perf_counter() - started)

    timed = [q for q in questions[::FOLDS] if len(q.rows) == 11][: TIMED_QUESTIONS + 1]
    pairs = [(milliseconds(graph.ask, q), milliseconds(in_torch, q)) for q in timed][1:]
    ours, theirs = map(median, zip(*pairs))
    print_header("Speed", "", "measured")
    print_row("training on one fold", f"{training:.0f} s")
    print_row("11 candidates, default", f"{ours:.1f} ms")
    print_row("11 candidates, `tigformer` in torch", f"{theirs:.0f} ms ({theirs / ours:.1f}x)")


def checking(bench):
    graph = askgraph.load(bench.index("webqsp237"))
    graph.ask("Is the model loaded?", candidates=["yes", "no"])
    print_header("Checking, shipped model", "", "Hits@1", "precision", "recall", "accuracy", "ms")
    for split in ("dev", "test"):
        questions = bench.questions(f"webqsp237/candidates_{split}.jsonl")
        for name, listed in (
            ("topics given", questions),
            ("topics linked", [replace(question, topics=()) for question in questions]),
        ):
            started = time.perf_counter()
            scores = graph.evaluate(listed)["all"]
            taken = f"{1000 * (time.perf_counter() - started) / len(listed):.1f}"
            print_row(f"{split}, {name}", scores["hits@1"], *(scores[m] for m in METRICS), taken)


def add_options(parser):
    parser.add_argument("--part", choices=("speed", "checking", "table"), help="by default, all")
    parser.add_argument("--rows", default="", help="only the trained rows whose name has this text")


if __name__ == "__main__":
    bench, options = parse_options(__doc__, add_options)
    questions = bench.questions("textgraphs/human_annotated_test.tsv")
    if options.part in (None, "speed"):
        speed(bench, questions)
    if options.part in (None, "checking"):
        checking(bench)
    if options.part in (None, "table"):
        table(bench, questions, options.rows)
