"""Re-run the four tables of Yan et al. 2021 on webqsp237, at a size that fits two cores.

Finished rows are cached, and two runs at once share the rows between them.
"""

from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import torch
from filelock import FileLock, Timeout
from matplotlib.figure import Figure
from scipy import stats

import askgraph
from askgraph.training.presets import TASKS
from benchmarks.setup import parse_options, print_header, print_row

TINY = {
    "encoder": "google/bert_uncased_L-2_H-128_A-2",
    "learning_rate": 5e-4,
    "max_steps": 500,
    "batch_size": 32,
    "negatives": 20,
    "dev_questions": 30,
}
MINILM = {
    "encoder": "sentence-transformers/all-MiniLM-L6-v2",
    "learning_rate": 1e-4,
    "max_steps": 200,
    "dev_questions": 15,
}
SENTENCES = ("webred_5.tfrecord", "fewrel_val_wiki.json.gz", "fewrel80_subset.jsonl.gz")
ALL_JOINT = {"tasks": TASKS, "schedule": "joint"}


@dataclass
class Row:
    label: str
    changes: dict = field(default_factory=dict)
    percent: int = 100
    baseline: "Row | None" = None

    @property
    def key(self):
        values = ("+".join(v) if isinstance(v, tuple) else str(v) for v in self.changes.values())
        return "-".join(["yan", str(self.percent), *values]).replace("/", "_")


def tables():
    plain, minilm = Row("plain"), Row("MiniLM, plain", MINILM)
    task_rows = [
        Row(f"{'all three' if tasks == TASKS else tasks[0]}, {schedule}", changes, baseline=plain)
        for schedule in ("pre-train", "joint")
        for tasks in (*zip(TASKS), TASKS)
        for changes in [{"tasks": tasks, "schedule": schedule}]
    ]
    best = MINILM | {"tasks": ("matching",), "schedule": "joint"}
    thinned = {percent: Row(f"{percent}%, plain", percent=percent) for percent in (50, 30, 10)}
    return {
        "Tasks and schedule": [
            plain,
            *task_rows,
            minilm,
            Row("MiniLM, matching, joint", best, baseline=minilm),
        ],
        "Span markers": [
            Row(f"{markers}, {label}", changes | {"markers": markers}, baseline=Row("", changes))
            for label, changes in (("plain", {}), ("all three", ALL_JOINT))
            for markers in ("none", "all")
        ],
        "Negatives for each question": [
            *(Row(str(n), {"negatives": n}, baseline=plain) for n in (100, 500)),
            Row("20, mined", {"hard_negatives": 4}, baseline=plain),
        ],
        "Incomplete graph": [
            row
            for percent, base in thinned.items()
            for row in (base, Row(f"{percent}%, all three", ALL_JOINT, percent, base))
        ],
    }


def predictions(bench, row, questions, wait=True):
    path = bench.work / "predictions" / f"{row.key}-{len(questions)}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock"), blocking=wait):
        if not path.exists():
            files = [bench.data / "relation_learning" / name for name in SENTENCES]
            settings = TINY | row.changes | {"preset": "yan2021", "relation_data": files}
            model, _ = bench.webqsp237_model(row.key, row.percent, **settings)
            graph = askgraph.load(bench.index("webqsp237", row.percent), model=model)
            graph.write_predictions(questions, path)
    return path


def measure(bench, row, questions):
    """Hits@1 with its Wilson interval, F1, and the paired test against the row's baseline."""
    paths = (predictions(bench, side, questions) for side in (row.baseline or row, row))
    comparison = askgraph.compare(questions, *paths)
    hits = comparison["hits@1"]
    test = stats.binomtest(round(hits["second"] * len(questions) / 100), len(questions))
    low, high = (100 * end for end in test.proportion_ci(method="wilson"))
    change = "{difference:+.1f} ({low:+.1f} to {high:+.1f}), p = {p:.2g}".format(**hits)
    return hits["second"], low, high, comparison["f1"]["second"], change if row.baseline else ""


def main():
    def add_options(parser):
        parser.add_argument("--questions", type=int, default=150, help="test questions sampled")
        parser.add_argument("--plot", type=Path, default=Path("docs/yan_tables.png"))

    bench, options = parse_options(__doc__, add_options)
    torch.set_num_threads(1)
    questions = Random(bench.seed).sample(
        bench.questions("webqsp237/test.jsonl"), options.questions
    )
    for row in (row for rows in tables().values() for row in rows):
        try:
            predictions(bench, row, questions, wait=False)
        except Timeout:
            continue

    figure = Figure(figsize=(10, 6.5), layout="constrained")
    for axes, (title, rows) in zip(figure.subplots(2, 2).flat, tables().items()):
        print_header(title, "row", "Hits@1 (95% interval)", "F1", "change in Hits@1")
        for position, row in enumerate(rows):
            hits, low, high, f1, change = measure(bench, row, questions)
            print_row(row.label, f"{hits} ({low:.0f} to {high:.0f})", f1, change)
            axes.errorbar(hits, -position, xerr=[[hits - low], [high - hits]], fmt="o", color="C0")
        axes.set_yticks(range(0, -len(rows), -1), [row.label for row in rows])
        axes.set(title=title, xlabel="Hits@1", xlim=(0, 100))
    figure.savefig(options.plot, dpi=80)


if __name__ == "__main__":
    main()
