"""The `cross` ranker, on a real two-layer BERT."""

import json
from itertools import islice
from random import Random

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer

import askgraph
from askgraph import AskGraphError, Question
from askgraph.indexing.opening import index_facts
from askgraph.pipeline.model import Model
from askgraph.rankers.cross.network import CrossNetwork
from askgraph.rankers.cross.ranker import CrossRanker
from askgraph.readers.relation_sentences import RelationSentence
from askgraph.training import descent
from askgraph.training.cross import fitting, relation_tasks
from askgraph.training.cross.pairs import CandidateSet, Pair, QuestionPairs
from askgraph.training.presets import PRESETS, TASKS, choose_settings

TINY = "google/bert_uncased_L-2_H-128_A-2"
SENTENCES = [
    RelationSentence(f"{head} {verb} {tail} today", head, verb, tail, True, (head, tail))
    for head, verb, tail in map(
        str.split, ["ann met bob", "bob paid sam", "sam met joe", "joe paid kim"]
    )
]


def network(markers="head-tail", max_tokens=128):
    torch.manual_seed(0)
    return CrossNetwork(TINY, 0.1, markers, max_tokens, max_paths=2)


def spelled(net, tokens):
    return Tokenizer.from_str(net.tokenizer_json).decode(tokens.ids, skip_special_tokens=False)


@pytest.mark.parametrize(
    ("markers", "due"),
    [
        ("none", "a r b s c [SEP] a t c"),
        ("all", "<E> a </E> r <E> b </E> s <E> c </E> [SEP] <E> a </E> t <E> c </E>"),
        ("head-tail", "<E1> a </E1> r b s <E2> c </E2> [SEP] <E1> a </E1> t <E2> c </E2>"),
    ],
)
def test_the_input_is_the_papers(markers, due):
    net = network(markers)
    assert (
        spelled(net, net.writer.candidate("who", ["arbsc", "atc", "auc"]))
        == f"[CLS] who [SEP] {due} [SEP]"
    )


def test_long_inputs_are_cut_and_names_stay_text():
    net = network(max_tokens=16)
    text = spelled(net, tokens := net.writer.candidate("who", [["[SEP] </E1>", "r", "b " * 50]]))
    assert (len(tokens.ids), text.count("[SEP]"), text.count("</E1>")) == (16, 2, 1)


@pytest.mark.parametrize("name", [TINY, "google-t5/t5-small"])
def test_onnx_agrees_with_torch_at_any_length(name):
    torch.manual_seed(0)
    net = CrossNetwork(name, 0.1, "all", 64, 3)
    ranker = CrossRanker(net.export())
    candidates = [[["Oslo", "capital of", "Norway " * n]] * (1 + n % 3) for n in (1, 2, 7, 8, 1)]
    due = [net.logits([net.writer.candidate("Where?", paths)]).item() for paths in candidates]
    assert ranker.logits("Where?", candidates) == pytest.approx(due, abs=0.15)


def test_relation_extraction_labels_one_and_two_hop_paths():
    net = network("none")
    hops = set()
    for pair in islice(relation_tasks.extraction(SENTENCES, net.writer, Random(0)), 200):
        text, path = spelled(net, pair.options[0]).split("[SEP]")[:2]
        words = path.split()
        stated = all(" ".join(words[n : n + 3]) in text for n in range(0, len(words) - 1, 2))
        assert pair.is_true == stated
        hops.add((len(words) // 2, stated))
    assert hops == {(1, True), (1, False), (2, True), (2, False)}


def test_relation_matching_has_nine_negatives_to_one():
    net = network("none")
    pairs = list(islice(relation_tasks.matching(SENTENCES, net.writer, Random(0)), 100))
    assert sum(pair.is_true for pair in pairs) == 10
    assert all(pair.is_true == (spelled(net, pair.options[0]).count("met") != 1) for pair in pairs)


def test_relation_reasoning_hides_the_fact_and_its_inverse():
    facts = [("a", "parent", "b"), ("b", "child", "a"), ("a", "sibling", "c"), ("c", "parent", "b")]
    graph = index_facts([*facts, ("c", "knows", "d"), ("a", "likes", "b")])
    cases = list(relation_tasks.reasoning_cases(graph, 0, 10, Random(0)))
    assert {is_true for *_, is_true in cases} == {True, False}
    for (head, link, tail), walks, is_true in cases:
        assert is_true == (tail in graph.edges(np.array([head]), link)[1])
        direct = {graph.schema.relations[walk[1] >> 1].id for walk in walks if len(walk) == 3}
        hidden = graph.schema.relations[link >> 1].id
        assert not direct & (
            {"parent", "child"} if hidden in ("parent", "child") and is_true else {hidden}
        )


def test_negatives_are_sampled_afresh_and_mined():
    net = network()
    wrong = [[["a", "r", word]] for word in "bcdefghijk"]
    pairs = QuestionPairs([CandidateSet("who", [["arz"]], wrong)], net.writer, negatives=3, pool=1)
    drawn = list(islice(pairs.draw(Random(0)), 40))
    assert (len(pairs), sum(pair.is_true for pair in drawn)) == (4, 10)
    options = list(dict.fromkeys(pair.options[0] for pair in drawn if not pair.is_true))
    assert len(options) > 3
    chosen = fitting.hardest(net, [Pair(options, False)])[0]
    logits = net.logits(options).tolist()
    assert logits[options.index(chosen)] == pytest.approx(max(logits), abs=0.02)


@pytest.mark.parametrize(("schedule", "due"), [("pre-train", "abaqqqqq"), ("joint", "aqqbqqaq")])
def test_schedules(schedule, due):
    assert (
        "".join(fitting.schedule("q", "ab", 5, choose_settings("fast", {"schedule": schedule})))
        == due
    )


def test_the_paper_preset():
    paper = PRESETS["yan2021"]
    assert paper.encoder.endswith("bert-base-uncased")
    found = paper.batch_size, paper.max_tokens, paper.learning_rate, paper.dropout, paper.epochs
    assert (*found, paper.entities, paper.max_paths) == (128, 128, 2e-5, 0.2, 3, 500, 10)


@pytest.mark.parametrize(
    "changes",
    [{"epochs": "x"}, {"epochs": 0}, {"markers": "x"}, {"nope": 1}, {"tasks": "matching"}],
)
def test_bad_settings_are_refused(changes):
    with pytest.raises(AskGraphError, match=r"epochs|markers|nope|relation_data"):
        choose_settings("yan2021", changes)


@pytest.fixture
def paper_run(examples, write):
    rows = [
        {"text": s.text, "head": s.head, "relation": s.relation, "tail": s.tail} for s in SENTENCES
    ]
    sentences = write("sentences.jsonl", "\n".join(map(json.dumps, rows)))
    lines = (examples / "questions.jsonl").read_text().splitlines()[:12]
    return write("q.jsonl", "\n".join(lines)), {
        "preset": "yan2021",
        "encoder": TINY,
        "candidates": "weighted-pagerank",
        "entities": 15,
        "max_paths": 1,
        "batch_size": 16,
        "learning_rate": 1e-3,
        "relation_data": [sentences],
    }


def test_the_papers_pipeline_learns_and_answers(space, space_index, paper_run, tmp_path):
    questions, settings = paper_run
    space.train(questions, tmp_path / "m", **settings, epochs=25, tasks=TASKS)
    trained = askgraph.load(space_index, model=tmp_path / "m")
    scores = trained.evaluate(questions)["all"]
    assert scores["hits@1"] >= 0.8 * scores["coverage"] >= 50
    for result in trained.predict(questions):
        assert result.sparql is None
        assert all(
            answer.score >= Model.load(tmp_path / "m").threshold for answer in result.answers
        )
        assert all(answer.id in answer.paths[0][-1] for answer in result.candidates)


def test_an_interrupted_run_resumes_to_the_same_model(
    space, paper_run, tmp_path, monkeypatch, caplog
):
    questions, settings = paper_run
    settings |= {"max_steps": 6, "tasks": TASKS, "hard_negatives": 2}
    space.train(questions, tmp_path / "whole", **settings)

    def save_and_stop(*arguments, save=descent.save_checkpoint):
        save(*arguments)
        if arguments[-1] == 4:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(descent, "CHECKPOINT_SECONDS", 0)
        patch.setattr(descent, "save_checkpoint", save_and_stop)
        space.train(questions, tmp_path / "resumed", **settings)
    with caplog.at_level("INFO", "askgraph"):
        space.train(questions, tmp_path / "resumed", **settings)
    assert "resuming after step 4" in caplog.text
    assert Model.load(tmp_path / "resumed").cross == Model.load(tmp_path / "whole").cross


def test_the_cascade_ranks_what_one_query_returns_together(write, tmp_path):
    random = Random(0)
    owners = [
        f"{a}{b}"
        for a in ("Bar", "Kel", "Mor", "Tav", "Zin")
        for b in ("dan", "mira", "lo", "wick", "ven", "ta")
    ]
    pets = {
        o: {kind: f"{random.choice(['red', 'old', 'big'])} {kind} {n}" for kind in ("dog", "cat")}
        for n, o in enumerate(owners)
    }
    facts = [f"{owner}\tpet\t{pet}" for owner in owners for pet in pets[owner].values()]
    graph = askgraph.load(write("g.tsv", "\n".join(facts)))
    questions = [
        Question(f"What is the pet of {owner}?", answers=(pets[owner]["dog"],)) for owner in owners
    ]
    settings = {
        "ranker": "cross",
        "encoder": TINY,
        "epochs": 30,
        "learning_rate": 1e-3,
        "rounds": 1,
    }
    trained = graph.train(questions[:20], tmp_path / "m", **settings)
    assert graph.evaluate(questions[20:])["all"]["hits@1"] < 80
    assert trained.evaluate(questions[20:])["all"]["hits@1"] == 100
    assert len(trained.ask(questions[-1]).answers) == 2


def test_training_on_questions_with_their_own_graphs(tmp_path):
    questions = [
        Question(
            f"Who taught {name}?",
            answers=("b",),
            topics=(name,),
            facts=((name, "c1", "a"), (name, "c2", "b")),
        )
        for name in ("Ann", "Bob", "Sam")
    ]
    trained = askgraph.load(None).train(questions[:2], tmp_path / "m", rounds=1)
    assert [answer.id for answer in trained.ask(questions[2]).answers] == ["b"]
