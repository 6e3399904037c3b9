import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from source_facts import read_facts

from askgraph import AskGraphError, Question
from askgraph.graph.terms import term_id
from askgraph.readers.questions import read_questions

FACTS = {("Ada", "wrote", "Notes, Part 1"), ("007", "is", "NA"), ("Zoë", "knows", "null")}
TSV = "Ada\twrote\tNotes, Part 1\n007\tis\tNA\nZoë\tknows\tnull\n"
CSV = 'Ada,wrote,"Notes, Part 1"\n007,is,NA\nZoë,knows,null\n'


def facts_in(*paths):
    return {(term_id(h), r, term_id(t)) for h, r, t in read_facts(paths).iter_rows()}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.tsv", TSV),
        ("g.csv", CSV),
        ("G.CSV", TSV.replace("\t", ";")),
        ("g.txt", TSV.replace("\t", "|")),
        ("g.txt", TSV.replace("\t", " | ")),
        ("g.tsv.gz", gzip.compress(TSV.encode(), mtime=0)),
        ("g.csv", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("g.csv", CSV.replace("\n", "\r")),
        ("g.csv", "\n,,\n" + CSV.replace("\n", "\n\n,,\n")),
        ("g.csv", CSV.replace("\n", ",,\n")),
        ("g.csv", CSV.replace(",w", ", w").replace(',"', ', "')),
        ("g.csv", "```csv\n" + CSV.replace(" ", "\xa0") + "```"),
        ("g.csv", "sep=,\n" + CSV),
        ("g.csv", "My graph,,\n\nSubject,PREDICATE,Object\n" + CSV),
        ("g.csv", "Person,Relation,Thing\n" + CSV),
        ("g.tsv", "# exported today\n" + TSV),
        (
            "g.tsv",
            "from_id\tto_id\tedge type\nAda\tNotes, Part 1\twrote\n007\tNA\tis\nZoë\tnull\tknows",
        ),
        (
            "g.csv",
            ",head,relation,tail\n"
            + "".join(f"{n},{row}\n" for n, row in enumerate(CSV.splitlines())),
        ),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(write, name, content):
    assert facts_in(write(name, content)) == FACTS


def test_quotation_marks_beside_tabs_are_text(write):
    path = write("g.tsv", 'a\tr\t"Heroes" (album)\nb\tr\t12" single\n')
    assert facts_in(path) == {("a", "r", '"Heroes" (album)'), ("b", "r", '12" single')}


def test_a_stray_quotation_mark_does_not_swallow_rows(write):
    path = write("g.tsv", 'a\tr\t"open\nb\tr\tc\nd\tr\tclose"\n')
    assert len(facts_in(path)) == 3


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.tsv", TSV + "\nonly\ttwo\n", r"g.tsv, line 5: .*found 2 values"),
        ("g.csv", CSV + "a,b,c,d\n", r"line 4: .*found 4 values"),
        ("g.csv", CSV + "a,,c\n", r"line 4: .*found 2 values"),
        ("g.csv", CSV + 'a,b,"c\n', r"line 4: a quoted cell"),
        ("g.csv", "head,relation,tail,note\na,b,c,d,e\n", r"line 2: .*found 5 values"),
        ("g.csv", "from,type,label,to\na,b,c,d\n", r"line 1: .*could each be the relation"),
        ("g.csv", "Ada,36,London\nAlan,41,Wilmslow\n", r"holds numbers"),
        ("g.tsv", TSV.encode("latin-1"), r"line 3: not UTF-8"),
        ("g.tsv", "\n\n", r"holds no facts"),
        ("g.tsv.gz", gzip.compress(TSV.encode(), mtime=0)[:-9], r"not a whole gzip file"),
        ("g.ttl", "<a> <b> <c> .\n<a> <b> .\n", r"g.ttl, line 2: "),
        ("g.ttl", "", r"holds no facts"),
        ("g.pdf", "x", r"cannot read .pdf"),
    ],
)
def test_a_malformed_graph_names_its_line_and_cause(write, name, content, message):
    with pytest.raises(AskGraphError, match=message):
        read_facts([write(name, content)])


def test_rdf_ids_stay_as_written(write):
    turtle = '\ufeff@prefix e: <http://e.org/> . <rel%C3%A9> e:p <#x>, </y>, "01"^^e:t, e:z .'
    tails = ("#x", "/y", "01", "http://e.org/z")
    due = {("rel%C3%A9", "http://e.org/p", tail) for tail in tails}
    assert facts_in(write("g.ttl.gz", gzip.compress(turtle.encode()))) == due


@given(
    st.permutations(
        ["<a> <p> [ <q> [ <r> 1 ] ] ."] * 2 + ["<a> <p> [ <q> [ <r> 2 ] ] .", "<b> <p> [] ."]
    )
)
def test_blank_nodes_get_the_same_distinct_ids_in_any_order(write, lines):
    facts = facts_in(write("g.ttl", "\n".join(lines)))
    assert len(facts) == 10
    assert facts == facts_in(write("g.ttl", "\n".join(sorted(lines))))


def test_blank_nodes_of_two_files_stay_apart(write):
    assert len(facts_in(write("a.ttl", "_:x <p> 1 ."), write("b.ttl", "_:x <p> 1 ."))) == 2


QUESTION = Question("Who made Notes, Part 1?", "1", ("Ada", "7"), ("Notes, Part 1",))
ROW = {"question": QUESTION.text, "answers": ["Ada", 7], "topics": "Notes, Part 1"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.jsonl", f"\ufeff\r\n{json.dumps(ROW)}\r\n"),
        ("q.csv", 'question,answers,topics\n"Who made Notes, Part 1?",Ada|7,"Notes, Part 1"\n'),
        (
            "q.csv",
            "Questions\n\nTopic;Question;ANSWER\nNotes, Part 1;Who made Notes, Part 1?;Ada | 7",
        ),
        (
            "q.tsv",
            'id\tquestion\tanswers\ttopics\n1\tWho made Notes, Part 1?\t["Ada", 7]\tNotes, Part 1',
        ),
        ("qa_dev.txt", "Who made [Notes, Part 1]?\tAda|7\n"),
    ],
)
def test_question_files(write, name, content):
    assert read_questions(write(name, content)) == [QUESTION]


@pytest.mark.parametrize(
    "bad",
    [
        "{oops",
        "[1]",
        '{"question": 5}',
        r'{"question": "\ud800"}',
        '{"question": "a", "answers": [[1]]}',
    ],
)
def test_a_bad_question_row_is_kept_with_its_line(write, bad):
    good, broken = read_questions(write("q.jsonl", f"{json.dumps(ROW)}\n\n{bad}"))
    assert good == QUESTION
    assert "q.jsonl, line 3: " in broken.error


@given(st.text('ab,;|\t"\n\r #[]{}:', max_size=40), st.sampled_from(["f.csv", "f.txt", "f.jsonl"]))
def test_any_text_is_read_or_refused_clearly(write, text, name):
    path = write(name, text)
    for read in (lambda: read_facts([path]), lambda: read_questions(path)):
        try:
            assert len(read())
        except AskGraphError as error:
            assert name in str(error)
