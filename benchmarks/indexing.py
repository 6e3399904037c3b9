"""Time, memory and disk of `askgraph index`, beside Oxigraph's bulk load. Use an idle machine."""

import argparse
import shutil
import time
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

from askgraph.graph.index import Index
from askgraph.graph.terms import XSD
from benchmarks.setup import print_header, print_row
from benchmarks.timing import whole_process

FACTS_PER_ENTITY = 5
RELATIONS = 60
CLASSES = 30
ENTITIES_AT_ONCE = 200_000
PREFIX = "http://example.org/graph/"
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
BULK_LOAD = """
import sys, pyoxigraph
store = pyoxigraph.Store(sys.argv[2])
store.bulk_load(path=sys.argv[1], format=pyoxigraph.RdfFormat.N_TRIPLES)
store.flush()
"""


def skewed(random, count, size):
    """Zipf's law: the n-th commonest is drawn about 1/n as often as the first."""
    return ((count + 1) ** random.random(size)).astype(np.int64) - 1


def generate(facts, seed=0):
    """Shuffled batches. Each entity has a name, a class or a value, and three links on average."""
    random, entities = np.random.default_rng(seed), facts // FACTS_PER_ENTITY
    syllables = ["".join(pair) for pair in product("bdfghklmnprstvz", "aeiou")]
    words = pl.Series(["".join(word).title() for word in product(syllables, repeat=3)])
    words = words.shuffle(seed)

    def rows(heads, relation, tails, kind):
        heads = "n" + pl.Series(heads).cast(pl.String)
        return pl.select(head=heads, relation=pl.lit(relation), tail=tails, kind=pl.lit(kind))

    def numbered(stem, count, size):
        return stem + pl.Series(skewed(random, count, size)).cast(pl.String)

    for first in range(0, entities, ENTITIES_AT_ONCE):
        nodes = np.arange(first, min(first + ENTITIES_AT_ONCE, entities))
        size = len(nodes)
        given, middle = (words[skewed(random, len(words), size)] for _ in range(2))
        middle = (middle + " ").set(pl.Series(random.random(size) < 0.6), "")
        names = given + " " + middle + words[random.integers(len(words), size=size)]
        typed, dated, measured = nodes[::2], nodes[1::4], nodes[3::4]
        days = pl.Series(random.integers(-20_000, 20_000, len(dated))).cast(pl.Date)
        amounts = pl.Series(random.integers(1, 100_000, len(measured)))
        links = 3 * size
        batch = [
            rows(nodes, "label", names, "text"),
            rows(typed, "type", numbered("Class", CLASSES, len(typed)), "thing"),
            rows(dated, "founded", days.cast(pl.String), "date"),
            rows(measured, "size", amounts.cast(pl.String), "integer"),
            rows(
                random.integers(entities, size=links),
                numbered("link_", RELATIONS, links),
                numbered("n", entities, links),
                "thing",
            ),
        ]
        yield pl.concat(batch).sample(fraction=1, shuffle=True, seed=seed)


def as_ntriples(batch):
    tail, kind = pl.col("tail"), pl.col("kind")
    relation = (PREFIX + pl.col("relation")).replace(f"{PREFIX}label", LABEL)
    written = (
        pl.when(kind == "thing")
        .then(f"<{PREFIX}" + tail + ">")
        .when(kind == "text")
        .then('"' + tail + '"@en')
        .otherwise('"' + tail + f'"^^<{XSD}' + kind + ">")
    )
    return batch.select(f"<{PREFIX}" + pl.col("head") + "> <" + relation + "> " + written + " .")


def source_file(work, facts, form):
    path = work / f"{facts}.{form}"
    if not path.exists():
        with (draft := work / "draft").open("wb") as file:
            for batch in generate(facts):
                table = as_ntriples(batch) if form == "nt" else batch.drop("kind")
                table.write_csv(file, include_header=False, separator="\t", quote_style="never")
        draft.replace(path)
    return path


def measure(name, facts, command, out):
    shutil.rmtree(out, ignore_errors=True)
    seconds, peak = whole_process(*command, out)
    disk = sum(path.stat().st_size for path in out.rglob("*") if path.is_file()) / 2**20
    rate = facts / seconds / 1e6
    return f"{facts:,}", name, f"{seconds:.1f}", f"{rate:.2f}", f"{peak:,.0f}", f"{disk:,.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("millions", type=float, nargs="*", default=[0.5, 1.5, 5])
    parser.add_argument("--runs", nargs="+", default=["tsv", "nt", "oxigraph"])
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks/indexing"))
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    out = options.work / "out"
    columns = ("seconds", "M facts/s", "peak MB", "disk MB", "open ms", "complete ms")
    print_header("Indexing", "facts", "run", *columns)
    for millions, run in product(options.millions, options.runs):
        facts = round(millions * 1e6)
        path = source_file(options.work, facts, "nt" if run == "oxigraph" else run)
        if run == "oxigraph":
            print_row(*measure(run, facts, ["-c", BULK_LOAD, path], out), "", "")
            continue
        cells = measure(run, facts, ["-m", "askgraph", "index", path, "--out"], out)
        started = time.perf_counter()
        index = Index.open(out)
        opened = time.perf_counter()
        index.complete("b", 10)
        times = (opened - started, time.perf_counter() - opened)
        print_row(*cells, *(f"{1000 * seconds:.0f}" for seconds in times))


if __name__ == "__main__":
    main()
