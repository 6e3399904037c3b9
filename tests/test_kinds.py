"""Each kind of question, asked of the shipped model, and checked against pyoxigraph too."""

from pathlib import Path

import pyoxigraph
import pytest
from hypothesis import given
from hypothesis import strategies as st

import askgraph
from askgraph import AskGraphError
from askgraph.linking.cues import Bound, find_cues
from askgraph.question import by_value
from askgraph.text import fold_words

ISLANDS = Path(__file__).with_name("islands.ttl")
E = "http://example.org/"


@pytest.fixture(scope="module")
def islands():
    return askgraph.load(ISLANDS)


@pytest.fixture(scope="module")
def store():
    store = pyoxigraph.Store()
    store.load(path=ISLANDS)
    return store


KINDS = {
    "two conditions": ("Which boats owned by Fjord Lines have home port Holmby?", "Puffin"),
    "both": ("Who is in the crew of both Guillemot and Puffin?", "Ole Vance"),
    "class": ("List all trawlers", "Sprat|Herring Queen"),
    "class as a filter": ("Which trawlers have Skarvik as their home port?", "Sprat"),
    "count": ("How many towns are part of North Reach?", "3"),
    "count with subclasses": ("How many boats are there?", "5"),
    "stored number": ("How many people live in Holmby?", "36000"),
    "highest": ("Which town has the largest population?", "Skarvik"),
    "lowest in a class": ("What is the shortest ferry?", "Puffin"),
    "oldest": ("Which is the oldest town in North Reach?", "Skarvik"),
    "top": ("What are the two longest boats?", "Guillemot|Cormorant"),
    "second": ("Which town has the second largest population?", "Tangen"),
    "most": ("Which region has the most towns?", "North Reach"),
    "composed": ("Who is the mayor of the town with the largest population?", "Ida Brandt"),
    "number": ("Which boats are longer than 80 metres?", "Guillemot|Cormorant"),
    "date": ("Which towns were founded before 1900?", "Skarvik|Tangen"),
    "year of a date": ("Which town was founded in 1911?", "Holmby"),
    "range": ("Which towns have a population between 30,000 and 60,000?", "Holmby|Tangen"),
    "scale": ("Which towns have a population over 2 million?", "Skarvik"),
    "unit in a name": ("Which boats have a length of less than 100 feet?", "Sprat"),
    "unit in a comment": ("Which ferries have a crossing of more than 1 hour?", "Guillemot"),
    "rival": ("Which boats are longer than Cormorant?", "Guillemot"),
    "choice": ("Which is longer, Sprat or Puffin?", "Puffin"),
    "or": ("Which boats have home port Holmby or Tangen?", "Puffin|Herring Queen"),
    "not": ("Which towns are not part of North Reach?", "Tangen"),
    "absence": ("Which towns have no mayor?", "Eider Point"),
    "sum": ("What is the total population of the towns in North Reach?", "2436900"),
    "mean": ("What is the average length of the trawlers?", "28"),
    "parts of parts": ("Which towns are in Sundland?", "Skarvik|Holmby|Eider Point|Tangen"),
    "yes": ("Was Ida Brandt born in Tangen?", "true"),
    "no": ("Was Ida Brandt born in Holmby?", "false"),
    "yes through parts": ("Is Tangen part of Sundland?", "true"),
    "related directly": ("How are Nora Quist and Tangen related?", "mayor"),
    "related through": ("How are Ole Vance and Holmby related?", "Puffin"),
    "inverse": ("Which boats does Fjord Lines own?", "Guillemot|Puffin|Cormorant"),
    "subproperty": ("Who is in the crew of Guillemot?", "Ole Vance|Petra Moss"),
    "typo": ("Who is the mayor of Skravik?", "Ida Brandt"),
}


@pytest.mark.parametrize(("question", "due"), KINDS.values(), ids=KINDS)
def test_kind(islands, store, question, due):
    result = islands.ask(question)
    assert {answer.label for answer in result.answers} == set(due.split("|")), result.readings

    rows = store.query(result.sparql)
    is_check = isinstance(rows, pyoxigraph.QueryBoolean)
    theirs = [str(bool(rows)).lower()] if is_check else [row[0].value for row in rows]
    assert set(map(by_value, theirs)) == {by_value(answer.id) for answer in result.answers}
    stored = {(q.subject.value, q.predicate.value, q.object.value) for q in store}
    for answer in result.answers:
        assert answer.paths
        assert all(fact in stored for path in answer.paths for fact in path)


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        pytest.param("Who is the mayor of Atlantis?", 'called "Atlantis"', id="unknown name"),
        pytest.param("When was Karl Lind born?", "Karl Lind ─birth date→", id="missing fact"),
        pytest.param("Who is the mayor of Eider Point?", "Eider Point ─mayor→", id="missing hop"),
        pytest.param(
            "Which boats owned by Netcraft have home port Zanzibar?",
            "Zanzibar",
            id="unknown condition",
        ),
        pytest.param("Which towns were founded after 1990?", "no facts for", id="nothing passes"),
        pytest.param("What colour is Puffin?", 'about "Puffin"', id="unknown relation"),
    ],
)
def test_no_answer_to_another_question(islands, question, reason):
    result = islands.ask(question)
    assert not result.answers
    assert reason in result.reason


def test_a_unit_that_the_graph_does_not_state_is_not_guessed(write):
    rows = "".join(f"Talk {n},duration,{600 * n}\nTalk {n},type,talk\n" for n in range(1, 9))
    result = askgraph.load(write("g.csv", rows)).ask("Which talks are longer than 30 minutes?")
    assert not result.answers
    assert "minutes" in result.reason


def test_namesakes_are_flagged_and_a_reading_can_be_pinned(cli):
    harbour = Path(__file__).with_name("harbour.ttl")
    graph, question = askgraph.load(harbour), "When was Tern Yards founded?"
    result = graph.ask(question)
    assert result.ambiguous
    assert {reading.topics[0] for reading in result.readings[:2]} == {E + "y1", E + "y2"}
    assert {graph.ask(question, reading=n).answers[0].id for n in (1, 2)} == {"1911", "1954"}
    assert not graph.ask("When was Tern Yards in Bergen founded?").ambiguous
    with pytest.raises(AskGraphError, match="no reading 9"):
        graph.ask(question, reading=9)
    assert "--reading" in cli("ask", harbour, question).stdout
    assert (
        graph.ask(question, reading=2).answers[0].id
        in cli("ask", harbour, question, "--reading", 2).stdout
    )


@pytest.mark.parametrize(
    "line", ["mayor: top banana, big cheese", "MAYOR\tbig cheese", f"{E}mayor,big cheese"]
)
def test_synonyms(islands, write, line):
    question = "Who is the big cheese of Holmby?"
    graph = askgraph.load(ISLANDS, synonyms=write("synonyms.txt", f"# ours\r\n\r\n{line}\r\n"))
    assert [answer.label for answer in graph.ask(question).answers] == ["Karl Lind"]
    assert graph.ask(question).answers[0].score > max(
        (a.score for a in islands.ask(question).answers), default=0
    )


def test_a_synonym_for_an_unknown_relation_is_refused():
    with pytest.raises(AskGraphError, match="did you mean 'mayor'"):
        askgraph.load(ISLANDS, synonyms={"major": ["boss"]})


def test_examples_are_answered(islands):
    examples = islands.examples(4)
    assert len(examples) == 4
    assert all(islands.ask(example).answers for example in examples)


def test_adapting_needs_no_questions_and_keeps_the_kinds(cli, tmp_path, write):
    synonyms = write("synonyms.txt", "mayor: big cheese")
    run = cli("train", "--graph", ISLANDS, "--synonyms", synonyms, "--out", tmp_path / "model")
    assert run.returncode == 0, run.stderr
    graph = askgraph.load(ISLANDS, model=tmp_path / "model")
    assert graph.ask("Who is the big cheese of Holmby?").answers[0].label == "Karl Lind"
    right = [
        {a.label for a in graph.ask(q).answers} == set(due.split("|")) for q, due in KINDS.values()
    ]
    assert sum(right) >= len(right) - 2


@pytest.mark.parametrize(
    ("text", "number", "rises", "is_inclusive"),
    [
        ("over 1,500", 1500, True, False),
        ("at least twenty-five", 25, True, True),
        ("no more than 2.5k", 2500, False, True),
        ("below -3", -3, False, False),
        ("4 or fewer", 4, False, True),
        ("cheaper than $3m", 3e6, False, False),
        (">= half a million", 5e5, True, True),
        ("10+", 10, True, True),
    ],
)
def test_bounds(text, number, rises, is_inclusive):
    text = f"things {text}"
    (bound,) = (cue for cue in find_cues(text, fold_words(text)) if isinstance(cue, Bound))
    assert (bound.first.number, bound.side.sense.rises(False, ""), bound.side.is_inclusive) == (
        number,
        rises,
        is_inclusive,
    )


WORDS = """Skarvik Puffin Tangen towns ferries how many most not no or and than over between 3 1911
    2.5 million top oldest average total is related population owner 1911-11-30 ft ? - $ 's"""


@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=9))
def test_any_mixture_of_cues_gets_answers_or_a_reason(islands, store, words):
    result = islands.predict([" ".join(words)])[0]
    assert bool(result.answers) != bool(result.reason)
    if result.sparql:
        store.query(result.sparql)
