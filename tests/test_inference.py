"""Missing facts, on a graph where people nearly always speak their town's language."""

import json
from dataclasses import replace
from random import Random

import pytest

import askgraph
from askgraph import Question
from askgraph.evaluation.metrics import Outcome
from askgraph.pipeline.model import Model
from askgraph.training.threshold import choose_inferred_threshold

LANGUAGES = {"Turin": "Italian", "Osaka": "Japanese", "Quito": "Spanish", "Ghent": "Dutch"}
PEOPLE = [
    f"{a}{b}{c}"
    for a in ("Ba", "Ke", "Mo", "Ta", "Zi")
    for b in "rlnv"
    for c in ("da", "mi", "lo", "wen", "tu", "ko")
]
TOWNS = dict(zip(PEOPLE, Random(0).choices(list(LANGUAGES), k=len(PEOPLE))))
SILENT = PEOPLE[::2]
FACTS = {(person, "lives in", town) for person, town in TOWNS.items()}
FACTS |= {(person, "speaks", LANGUAGES[TOWNS[person]]) for person in PEOPLE[1::2]}


def question(person):
    return Question(f"What language does {person} speak?", answers=(LANGUAGES[TOWNS[person]],))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inference")
    (folder / "g.tsv").write_text("\n".join(map("\t".join, sorted(FACTS))))
    train, dev = (list(map(question, people)) for people in (PEOPLE[:40], PEOPLE[40:80]))
    askgraph.load(folder / "g.tsv").train(train, folder / "m", dev=dev, infer=True, rounds=1)
    return folder


def test_a_missing_fact_is_inferred_from_stored_ones_and_marked(folder):
    graph = askgraph.load(folder / "g.tsv", model=folder / "m")
    for person in PEOPLE[80:]:
        result = graph.ask(question(person))
        (answer,) = result.answers
        assert (answer.id,) == question(person).answers
        assert answer.inferred == (person in SILENT) == (result.sparql is None)
        assert answer.paths
        assert {fact for path in answer.paths for fact in path} <= FACTS


def test_the_command_line_marks_it(folder, cli):
    arguments = "ask", folder / "g.tsv", question(SILENT[-1]).text, "--model", folder / "m"
    assert "inferred, not stored" in cli(*arguments).stdout
    assert json.loads(cli(*arguments, "--json").stdout)["answers"][0]["inferred"]


def test_an_unproven_guess_stays_a_candidate(folder, tmp_path):
    replace(Model.load(folder / "m"), inferred_threshold=None).save(tmp_path)
    result = askgraph.load(folder / "g.tsv", model=tmp_path).ask(question(SILENT[-1]))
    assert (result.answers, result.candidates[0].inferred) == ([], True)
    assert "does not store" in result.reason


@pytest.mark.parametrize(
    ("tops", "due"), [("yyyyyynnnn", 0.49), ("ynynynynyn", None), ("yyy", None)]
)
def test_guesses_are_accepted_only_where_dev_shows_them_usually_right(tops, due):
    outcomes = [Outcome([top], [1 - n / 10], top, True) for n, top in enumerate(tops)]
    assert choose_inferred_threshold([Question("q", answers=("y",))] * len(tops), outcomes) == due


def test_as_a_last_resort_guesses_wait_until_no_stored_query_fits(folder, tmp_path):
    replace(Model.load(folder / "m"), guesses_last=True).save(tmp_path)
    graph = askgraph.load(folder / "g.tsv", model=tmp_path)
    assert graph.ask(question(SILENT[-1])).answers[0].inferred
    stored = graph.ask(f"Where does {SILENT[-1]} live?")
    assert not any(candidate.inferred for candidate in stored.candidates)
