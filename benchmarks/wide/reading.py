"""Indexing through each reader, beside Oxigraph's bulk load; then updating and exporting."""

import shutil

from askgraph.graph.index import Index
from benchmarks.indexing import BULK_LOAD, source_file
from benchmarks.setup import print_header, print_row
from benchmarks.timing import whole_process
from benchmarks.wide import calls, jobs
from benchmarks.wide.sources import Sources

ADDED_FACTS = 100


def report_reader(name, source, out):
    arguments = None if source.suffix == ".pickle" else ("index", source, "--out", out)
    cells = jobs.both_ways(calls.index, (source, out), arguments)
    print_row(name, f"{Index.open(out).counts['facts']:,}", *cells)


def report_bulk_load(work, facts):
    store = work / "oxigraph"
    shutil.rmtree(store, ignore_errors=True)
    measured = whole_process("-c", BULK_LOAD, source_file(work, facts, "nt"), store)
    print_row("N-Triples, pyoxigraph's bulk load", "the same", "", "", *jobs.cells(*measured))


def report_indexing(work, sizes):
    for facts in (*sizes.read_facts, sizes.large_facts):
        print_header(f"Indexing about {facts:,} facts", "source", "facts", *jobs.COLUMNS)
        if facts in sizes.read_facts:
            for name, source in Sources(work, facts):
                report_reader(name, source, work / "out")
        report_reader("N-Triples", source_file(work, facts, "nt"), work / "out")
        report_bulk_load(work, facts)


def report_changes(inputs):
    print_header("Updating and exporting", "graph", "job", *jobs.COLUMNS)
    added, copy, out = (inputs.work / name for name in ("added.tsv", "copy", "exported.nt"))
    added.write_text("".join(f"Heron {n}\tcaptain\tAda King\n" for n in range(ADDED_FACTS)))
    for name, index, _ in inputs.subjects:
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(index, copy)
        # The command takes out what the call put in, so each changes the index.
        cells = jobs.both_ways(calls.update, (copy, added), ("update", copy, "--remove", added))
        print_row(name, f"updating {ADDED_FACTS} facts", *cells)
        cells = jobs.both_ways(calls.export, (index, out), ("export", index, "--out", out))
        print_row(name, "exporting", *cells)


def run(inputs):
    report_indexing(inputs.work, inputs.sizes)
    report_changes(inputs)
