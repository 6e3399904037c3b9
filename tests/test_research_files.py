"""The field's file formats, in small made-up samples, and its way of comparing systems."""

import json
import struct
import zlib

import polars as pl
import pytest

import askgraph
from askgraph import AskGraphError, Question
from askgraph.readers.questions import read_questions
from askgraph.readers.relation_sentences import RelationSentence, read_relation_sentences

TEXT = "who built the heron"
FACTS = [["heron", "sea.ship.builder", "tern"], ["heron", "sea.ship.home_port", "oslo"]]
OWN = Question(TEXT, "q", ("tern",), ("heron",), facts=tuple(map(tuple, FACTS)))


def wrapped(identifier, key="kb_id"):
    return {key: f"<fb:{identifier}>", "text": f"<fb:{identifier}>"}


NSM = {
    "entities": ["heron"],
    "answers": [{"kb_id": "tern", "text": "Tern"}],
    "subgraph": {"tuples": FACTS},
}
NUMBERED = NSM | {"entities": [0], "subgraph": {"tuples": [[0, 0, 1], [0, 1, 2]]}}
GRAFTNET = {
    "entities": [wrapped("heron")],
    "answers": [wrapped("tern")],
    "subgraph": {"tuples": [[wrapped(h), wrapped(r, "rel_id"), wrapped(t)] for h, r, t in FACTS]},
}
ROG = {
    "answer": ["tern"],
    "q_entity": ["heron"],
    "a_entity": ["tern"],
    "graph": FACTS,
    "choices": [],
}
PLAIN = {"topics": ["heron"], "answers": ["tern"], "facts": FACTS}


@pytest.mark.parametrize("fields", [NSM, NUMBERED, GRAFTNET, ROG, PLAIN])
def test_questions_with_their_own_subgraphs(write, fields):
    write("entities.txt", "heron\ntern\noslo\n")
    write("relations.txt", "sea.ship.builder\nsea.ship.home_port\n")
    line = json.dumps({"id": "q", "question": TEXT} | fields)
    assert read_questions(write("q.json", f"{line}\n{line}\n")) == [OWN, OWN]


def test_rog_as_parquet(tmp_path):
    pl.DataFrame([{"id": "q", "question": TEXT} | ROG]).write_parquet(tmp_path / "q.parquet")
    assert read_questions(tmp_path / "q.parquet") == [OWN]


def test_official_webqsp(write):
    parses = [
        {"TopicEntityMid": "m.1", "Answers": [{"AnswerArgument": a}]} for a in ("m.2", "1911")
    ]
    document = {"Questions": [{"QuestionId": "q", "RawQuestion": TEXT, "Parses": parses}]}
    due = Question(TEXT, "q", ("m.2", "1911"), ("m.1",))
    assert read_questions(write("q.json", json.dumps(document, indent=2))) == [due]


def test_no_graph_is_needed_and_misses_count_as_wrong(cli, write):
    rows = [
        PLAIN,
        PLAIN | {"answers": ["elsewhere"]},
        PLAIN | {"topics": ["x"]},
        PLAIN | {"facts": []},
    ]
    path = write("q.jsonl", "\n".join(json.dumps({"question": TEXT} | row) for row in rows))
    scores = json.loads(cli("evaluate", "--questions", path, "--json").stdout)["all"]
    assert (scores["hits@1"], scores["coverage"], scores["errors"]) == (25, 25, 50)


def test_supplied_chains_are_ranked_whatever_their_order(write):
    chains = [
        ["sea.ship.home_port"],
        ["sea.ship.crew", "sea.posting.captain"],
        ["sea.ship.builder"],
    ]
    rows = [
        {"question": "who is the captain of <e>", "gold": [chains[1]], "candidates": listed}
        for listed in (chains, chains[::-1])
    ]
    first, second = askgraph.load(None).predict(write("q.jsonl", "\n".join(map(json.dumps, rows))))
    assert first.candidates == second.candidates
    assert first.candidates[0].id == "sea.ship.crew..sea.posting.captain"


def test_ties_do_not_favour_the_gold(write):
    graph = askgraph.load(write("g.tsv", "Ada\twrote\tNotes\nAda\twrote\tLetters"))
    questions = [Question("What did Ada write?", answers=(gold,)) for gold in ("Notes", "Letters")]
    assert graph.evaluate(questions)["all"]["hits@1"] == 50


def test_an_incomplete_graph_keeps_names_and_a_fixed_share(write, tmp_path):
    facts = [f"n{n}\tnext\tn{n + 1}" for n in range(200)]
    source = write("g.tsv", "\n".join(facts + [f"n{n}\tlabel\tNode {n}" for n in range(200)]))
    counts = askgraph.index(source, tmp_path / "out", keep_percent=30).info()["counts"]
    assert counts["facts"] == 200 + sum(zlib.crc32(fact.encode()) % 100 < 30 for fact in facts)


def test_paired_t_test(cli, write):
    def predictions(name, tops):
        rows = ({"id": n, "answers": [], "candidates": [{"id": top}]} for n, top in enumerate(tops))
        return write(name, "\n".join(map(json.dumps, rows)))

    gold = "\n".join(json.dumps({"id": n, "question": "q", "answers": ["y"]}) for n in range(4))
    files = predictions("a.jsonl", "nnny"), predictions("b.jsonl", "yyyy")
    run = cli("compare", *files, "--questions", write("q.jsonl", gold), "--json")
    comparison = json.loads(run.stdout)
    # The differences 1, 1, 1, 0 give t = 3 with three degrees of freedom.
    assert [comparison["hits@1"][key] for key in ("first", "second", "p")] == [25, 100, 0.0577]
    assert comparison["f1"]["p"] == 1


SENTENCE = RelationSentence(
    "Tern built it", "Tern Yards", "builder of", "Heron", True, ("Tern", "it")
)


def tf_record(**features):
    def field(number, data):
        size = len(data)
        return (
            bytes([number << 3 | 2, *([size] if size < 128 else [size & 127 | 128, size >> 7])])
            + data
        )

    def feature(value):
        is_text = isinstance(value, str)
        return field(1 if is_text else 3, field(1, value.encode() if is_text else bytes([value])))

    entries = (field(1, field(1, k.encode()) + field(2, feature(v))) for k, v in features.items())
    example = field(1, b"".join(entries))
    return struct.pack("<Q4x", len(example)) + example + bytes(4)


def test_webred_drops_tied_votes(write):
    names = {"source_name": "Tern Yards", "relation_name": "builder of", "target_name": "Heron"}
    records = b"".join(
        tf_record(sentence="SUBJ{Tern} built OBJ{it}", **names, num_raters=4, num_pos_raters=votes)
        for votes in (3, 2, 0)
    )
    true, false = read_relation_sentences(write("w.tfrecord", records))
    assert (true, false.holds) == (SENTENCE, False)
    with pytest.raises(AskGraphError, match="record 3: malformed"):
        read_relation_sentences(write("w.tfrecord", records[:-9]))


def test_fewrel(write):
    row = {
        "tokens": ["Tern", "built", "it"],
        "h": ["Tern Yards", "Q1", [[0]]],
        "t": ["Heron", "Q2", [[2]]],
    }
    path = write("val.json", json.dumps({"P1": [row]}))
    with pytest.raises(AskGraphError, match="pid2name"):
        read_relation_sentences(path)
    write("pid2name.json", json.dumps({"P1": ["builder of", "a description"]}))
    assert read_relation_sentences(path) == [SENTENCE]
