"""The stated limits: what is within them is read, and what is past them is refused under a cap."""

import gzip
import json
import os
import subprocess
import sys

import pytest
import xlsxwriter
from source_facts import read_facts

from askgraph import AskGraphError
from askgraph.readers.nested import MAX_DEPTH, check_turtle

CAPPED_READER = """
import json, pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (768 << 20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from askgraph import AskGraphError
from askgraph.readers.questions import read_questions
from askgraph.readers.reading import Reading
from askgraph.readers.sources import read_sources
refusals = {}
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        if "question" in path.name:
            read_questions(path)[0].words()
        else:
            read_sources([path], Reading())
    except AskGraphError as error:
        refusals[path.name] = str(error)
print(json.dumps(refusals))
"""
RDF = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://e.org/">'
BOMB = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
NESTED = {
    "nodes.ttl": lambda n: "<a> <b> " + "[ <c> ')]' ; <d> " * n + "1" + " ]" * n + " .",
    "lists.ttl": lambda n: "<a> <b> " + "(" * n + "1" + ")" * n + " .",
    "lists.nt": lambda n: "<a> <b> " + "(" * n + "1" + ")" * n + " .",
    "nodes.trig": lambda n: "<g> { <a> <b> " + "[ <c> " * (n - 1) + "1" + " ]" * (n - 1) + " }",
    "nodes.jsonld": lambda n: '{"http://e.org/a":' * n + "1" + "}" * n,
}
PAST_LIMITS = {
    **{name: (lambda nest=nest: nest(10**6), "100 levels") for name, nest in NESTED.items()},
    "brackets.json": (lambda: "[" * 50_000_000, "100 levels"),
    "deep.rdf": (lambda: RDF + "<a>" * 10**6, "100 levels"),
    "star.ttl": (
        lambda: "<a> <b> " + "<<( <c> <d> " * 99_000 + "1" + " )>>" * 99_000,
        "about facts",
    ),
    "term.ttl": (lambda: '<a> <b> "' + "x" * 2**25, "a term may have"),
    "entity.rdf": (lambda: f'<!DOCTYPE r [<!ENTITY e0 "ha">{BOMB}]>{RDF}&e9;', "500 characters"),
    "bomb.json.gz": (lambda: gzip.compress(b" " * 2**20) * 2000, "200 times its size"),
    "bomb.ttl.gz": (lambda: gzip.compress(b" " * 2**20) * 2000, "200 times its size"),
    "cell.tsv": (lambda: "a\tknows\t" + "x" * (2**20 + 1), "line 1: a cell may have"),
    "line.tsv": (lambda: "x" * 2**25, "a line may have"),
    "wide.csv": (lambda: "a," * 6000, "columns at most"),
    "question.txt": (lambda: "why " * 10**6, "the limit is 1,000"),
}


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    for name, (make, _) in PAST_LIMITS.items():
        (folder / name).write_bytes(made if isinstance(made := make(), bytes) else made.encode())
    with xlsxwriter.Workbook(folder / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "name")
        sheet.write(1_000_000, 16_000, "stray")
    # Every thread's stack counts against the cap.
    threads = {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", CAPPED_READER, folder]
    run = subprocess.run(command, capture_output=True, text=True, env=os.environ | threads)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_a_file_past_a_limit_is_refused_within_the_cap(refusals, name):
    assert PAST_LIMITS[name][1] in refusals[name]


def test_a_sheet_with_a_stray_cell_is_refused_within_the_cap(refusals):
    assert "cells at most" in refusals["far.xlsx"]


@pytest.mark.parametrize("name", NESTED)
def test_nesting_is_read_up_to_the_limit(write, name):
    assert len(read_facts([write(name, NESTED[name](MAX_DEPTH))]).rows()) >= MAX_DEPTH
    with pytest.raises(AskGraphError, match="100 levels"):
        read_facts([write(name, NESTED[name](MAX_DEPTH + 1))])


@pytest.mark.parametrize("size", [1, 2, 3, 7, 10_000])
def test_brackets_in_text_do_not_count_wherever_a_block_ends(size):
    def check(text):
        check_turtle("g", (text[n : n + size].encode() for n in range(0, len(text), size)))

    quoted = """<a(#> :b\\( "", "(\\"(", '<<', \"""("\n""(\""", '''[''' . # ( "\n"""
    check("(" * MAX_DEPTH + quoted)
    with pytest.raises(AskGraphError, match="100 levels"):
        check("(" * MAX_DEPTH + quoted.replace("(", ")") + "[")
