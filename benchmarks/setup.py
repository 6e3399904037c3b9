"""What the benchmarks share: their options, the data sets, and cached indexes and models."""

import argparse
import json
import time
from dataclasses import dataclass, replace
from pathlib import Path

import askgraph
from askgraph.pipeline.model import MODEL_FORMAT
from askgraph.readers.questions import read_questions

GRAPHS = {
    "webqsp237": "webqsp237/graph.tsv.gz",
    "metaqa": "metaqa/kb.txt.gz",
    "pathquestion": "pathquestion/kb.tsv",
}


@dataclass
class Bench:
    data: Path
    work: Path
    seed: int

    def index(self, name, percent=100):
        folder = self.work / "indexes" / f"{name}-{percent}"
        if not folder.exists():
            askgraph.index(self.data / GRAPHS[name], folder, keep_percent=percent)
        return folder

    def questions(self, path):
        return read_questions(self.data / path)

    def metaqa(self, split):
        """All three hop counts, with the brackets removed."""
        return [
            replace(question, topics=(), kind=f"{hops}-hop")
            for hops in (1, 2, 3)
            for question in self.questions(f"metaqa/{hops}-hop/qa_{split}.txt.gz")
        ]

    def model(self, name, index, questions, dev=None, start=None, **settings):
        """The model's folder, and the seconds that it took to train."""
        folder, record = self.work / "models" / name, self.work / "models" / f"{name}.json"
        if not (MODEL_FORMAT.pointer(folder).exists() and record.exists()):
            started = time.perf_counter()
            graph = askgraph.load(index, model=start)
            graph.train(questions, folder, dev=dev, seed=self.seed, **settings)
            record.write_text(json.dumps(time.perf_counter() - started))
        return folder, json.loads(record.read_text())

    def webqsp237_model(self, name, percent=100, **settings):
        train, dev = (self.questions(f"webqsp237/{split}.jsonl") for split in ("train", "dev"))
        return self.model(name, self.index("webqsp237", percent), train, dev, **settings)


def parse_options(description, add_options=lambda parser: None):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument(
        "--work", type=Path, default=Path("build/benchmarks"), help="delete it to start afresh"
    )
    parser.add_argument("--seed", type=int, default=0)
    add_options(parser)
    options = parser.parse_args()
    return Bench(options.data, options.work / f"seed-{options.seed}", options.seed), options


def unlinked(questions):
    return [replace(question, topics=()) for question in questions]


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(title, *columns):
    print(f"\n### {title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))
