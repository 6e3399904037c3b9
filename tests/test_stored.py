"""What each release stored must open, whole, in every later one. Never rewrite `stored/`."""

import shutil
from pathlib import Path

import pytest

import askgraph

RELEASES = sorted(Path(__file__).with_name("stored").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


def test_the_index_holds_its_facts_and_names(stored):
    (answer,) = askgraph.load(stored / "index").ask("What is the price of rye round?").answers
    assert answer.paths == [[("Rye Round", "price", "4.5")]]


def test_the_index_can_be_updated(stored):
    graph = askgraph.update(stored / "index", add=[("Dark Tin", "flour", "rye")])
    answers = graph.ask("What has rye flour?").answers
    assert {answer.label for answer in answers} == {"Rye Round", "Dark Tin"}


def test_the_model_answers_its_feedback_as_it_did(stored):
    graph = askgraph.load(stored / "index", model=stored / "model")
    scores = graph.evaluate(stored / "feedback.jsonl")["all"]
    assert (scores["n"], scores["correct"]) == (13, 100)
