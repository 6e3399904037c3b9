"""Question files as people write them: answers in other spellings, and remarks between records."""

import json
from datetime import date

import polars as pl
import pytest
from source_facts import read_facts

import askgraph
from askgraph import AskGraphError, Question
from askgraph.readers.questions import read_questions

TURTLE = """@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
<Tern> <launched> "1990-03-04"^^xsd:date ; <length> 12.5 ; <weight> 1250.5 ; <motto> "1 May 2001" .
<Gull> <launched> "2001-12-25"^^xsd:date ; <length> 9.125 ; <weight> 800 ; <motto> "1/2/03" ."""
ASKED = [
    f"What is the {field} of {boat}?"
    for field in ("launched", "length", "weight", "motto")
    for boat in ("Tern", "Gull")
]
MOTTOS = ["1 May 2001", "1/2/03"]


@pytest.fixture
def boats(write):
    return askgraph.load(write("boats.ttl", TURTLE))


def as_table(answers):
    return "question;answers\n" + "\n".join(map(";".join, zip(ASKED, answers)))


@pytest.mark.parametrize(
    "answers",
    [
        ["1990-03-04", "2001-12-25", "12.5", "9.125", "1250.5", "800"],
        ["04/03/1990", "25/12/2001", "12,5", "9,125", "1.250,5", "800"],
        ["3/4/1990", "12/25/2001", "12.50", "9.125", "1,250.5", "800.0"],
        ["4 March 1990", "Dec 25, 2001", "12,5", "9,125", "1 250,5", "800,00"],
        ["1990-03-04 00:00:00", "2001-12-25 00:00:00", "12.5", "9.125", "1250.5", "800"],
    ],
)
def test_other_spellings_match_and_stored_text_stays(boats, write, answers):
    scores = boats.evaluate(write("q.csv", as_table(answers + MOTTOS)))["all"]
    assert (scores["n"], scores["hits@1"]) == (8, 100)


def test_compare_reads_them_too(boats, write, tmp_path):
    questions = write("q.csv", as_table(["4 March 1990", "25.12.2001", "12,5"]))
    boats.write_predictions(questions, out := tmp_path / "out.jsonl")
    assert askgraph.compare(questions, out, out)["hits@1"]["first"] == 100


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("04/03/1990", "day or month first"),
        ("9,125", "thousands or decimals"),
        ("4-Mar-90", "century"),
    ],
)
def test_an_ambiguous_answer_is_named(boats, tmp_path, answer, cause):
    questions = [Question(ASKED[0], "q7", [answer])]
    for use in (boats.evaluate, lambda listed: boats.train(listed, tmp_path / "model")):
        with pytest.raises(AskGraphError, match=f"question 'q7': the answer '{answer}' .*{cause}"):
            use(questions)


def test_a_missing_title_that_looks_like_a_date_is_only_missed(boats):
    assert boats.evaluate([Question(ASKED[0], answers=["11-11-11"])])["all"]["hits@1"] == 0


def test_parquet_answers_may_be_dates(boats, tmp_path):
    pl.DataFrame({"question": ASKED[:1], "answer": [date(1990, 3, 4)]}).write_parquet(
        path := tmp_path / "q.parquet"
    )
    assert boats.evaluate(path)["all"]["hits@1"] == 100


@pytest.mark.parametrize(
    "layout",
    ["```jsonl\n{}\n{}\n```\n", "// by hand\n{}\n # more\n{}", "Boats (2024): all\n\n{}\n{}"],
)
def test_remarks_in_json_lines_are_skipped(write, layout):
    def both(rows):
        lines = list(map(json.dumps, rows))
        return write("noisy.jsonl", layout.format(*lines)), write("clean.jsonl", "\n".join(lines))

    noisy, clean = both({"question": text} for text in ASKED[:2])
    assert read_questions(noisy) == read_questions(clean)
    noisy, clean = both({"head": boat, "relation": "is", "tail": "# 1"} for boat in "ab")
    assert sorted(read_facts([noisy]).rows()) == sorted(read_facts([clean]).rows())


def test_a_damaged_record_is_no_remark(write):
    text = '# note\n"question": "a"}\n{"question": "b"}\nstray words'
    first, good, last = read_questions(write("q.jsonl", text))
    assert ("line 2" in first.error, good.text, "line 4" in last.error) == (True, "b", True)
