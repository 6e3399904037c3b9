"""Reading the TextGraphs-17 table, and writing its submission."""

import json
from random import Random

import pytest
from candidate_tables import as_text, rows

import askgraph
from askgraph import AskGraphError
from askgraph.readers.questions import read_questions


@pytest.fixture(scope="module")
def shipped():
    return askgraph.load(None)


def submission(graph, path):
    errors = graph.write_predictions(path, out := path.with_name("out.tsv"))
    header, *lines = (line.split("\t") for line in out.read_text().splitlines())
    assert header == ["sample_id", "prediction"]
    return lines, errors


def test_other_ways_of_saving_read_the_same(write):
    plain = read_questions(write("a.tsv", as_text(rows())))
    assert (len(plain), plain[0].answers, plain[0].topics) == (8, ("H0",), ("S0",))
    assert "secret" not in repr([(q, q.facts, q.rows) for q in plain])
    as_json = [row | {"graph": json.dumps(row["graph"])} for row in rows()]
    header, body = as_text(as_json, delimiter=",").split("\n", 1)
    assert read_questions(write("b.csv", f"\ufeff{header.upper()}\n,,\n{body}")) == plain


def test_a_submission_keeps_the_order_of_scattered_rows(shipped, write):
    table = Random(0).sample(rows()[:12], 12)
    due = [str(int(row["correct"])) for row in table]
    table[0]["sample_id"] = "=1+1"
    lines, _ = submission(shipped, write("a.tsv", as_text(table, without=["correct"])))
    assert lines == list(map(list, zip(["'=1+1", *(row["sample_id"] for row in table[1:])], due)))
    lines, _ = submission(shipped, write("b.tsv", as_text(table, without=["sample_id"])))
    assert lines == [[str(number), flag] for number, flag in enumerate(due)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"graph": "__import__('os').getcwd()"}, "neither JSON nor a Python literal"),
        ({"graph": "[" * 5000}, "neither JSON nor a Python literal"),
        ({"graph": [1]}, 'must hold "nodes" and "links"'),
        ({"graph": {"links": []}}, "lacks 'nodes'"),
        ({"graph": {"nodes": [], "links": [{"source": 4, "target": 5}]}}, "no node's id"),
        ({"graph": {"nodes": [{"id": n} for n in range(201)]}}, "the limit is 200"),
        ({"correct": "maybe"}, "True, False or empty"),
        ({"question": ""}, 'no "question"'),
    ],
)
def test_a_malformed_row_is_named_and_the_rest_are_scored(shipped, write, change, cause):
    table = rows()[:4]
    table[2] |= change
    lines, [error] = submission(shipped, write("a.tsv", as_text(table)))
    assert "a.tsv, line 4: " in error and cause in error
    assert lines == [["r0", "1"], ["r1", "0"], ["r2", "0"], ["r3", "0"]]


def test_rows_with_parts_missing_are_still_scored(shipped, write):
    table = rows()[:12]
    table[1]["correct"] = None
    table[2]["graph"] = {"nodes": table[2]["graph"]["nodes"][1:], "links": []}
    for row in table[4:8]:
        row["graph"]["links"] = []
    for row in table[8:]:
        row["correct"] = ""
    lines, errors = submission(shipped, path := write("a.tsv", as_text(table)))
    assert ("".join(flag for _, flag in lines), errors) == ("100000001000", [])
    scores = shipped.evaluate(path)["all"]
    metrics = [scores[name] for name in ("rows", "row_precision", "row_recall", "row_f1")]
    assert (metrics, scores["row_accuracy"]) == ([7, 100, 50, 66.7], 85.7)


def test_scoring_needs_labels_and_a_table_needs_candidates(shipped, space, write, examples):
    path = write("a.tsv", as_text(rows(), without=["correct"]))
    with pytest.raises(AskGraphError, match='"correct" column'):
        shipped.evaluate(path)
    with pytest.raises(AskGraphError, match="no candidates"):
        space.write_predictions(examples / "questions.jsonl", path)
