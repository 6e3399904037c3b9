"""The shipped model on graphs that it has never seen."""

import random
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import pyoxigraph
import pytest
from hypothesis import given
from hypothesis import strategies as st

import askgraph
from askgraph import AskGraphError, Question
from askgraph.readers.questions import read_questions

HARBOUR = Path(__file__).with_name("harbour.ttl")
E = "http://example.org/"
BATCHED_WORDS = ("who", "discovered", "Titan", "largest", "moon", "of", "Mars", "1655")
TOWN_ENDINGS = ("ford", "wick", "holt", "stead", "mere")


@pytest.fixture(scope="module")
def harbour():
    return askgraph.load(HARBOUR)


@pytest.fixture(scope="module")
def questions(examples):
    return read_questions(examples / "questions.jsonl")


def labels(result):
    return {answer.label for answer in result.answers}


@pytest.mark.parametrize(
    ("question", "due"),
    [
        pytest.param("WHERE WAS SOREN ANGSTROM BORN", "Oslo", id="case and accents"),
        pytest.param("Where was The Admiral born?", "Oslo", id="alias"),
        pytest.param("Where was セーレン born?", "Oslo", id="another language"),
        pytest.param("Where was Ångström born?", "Oslo", id="surname"),
        pytest.param("Where was Mira Castell born?", "London", id="inner name"),
        pytest.param("Where was Anna Mira Castell born?", "Bergen", id="outer name"),
        pytest.param("Who is the captain of Heron?", "Søren Ångström", id="qualifier"),
        pytest.param("who is the captain of where the wind goes", "Mira Castell", id="wordy name"),
        pytest.param("What is the capital of the UK?", "London", id="initials"),
        pytest.param("What language do Australians speak?", "English", id="derived form"),
        pytest.param("Who built Mercury?", "Tern Yards", id="namesake by relation"),
        pytest.param("Who founded Mercury?", "Anna Mira Castell", id="other namesake"),
        pytest.param("When was Tern Yards in Bergen founded?", "1954", id="namesake by neighbour"),
        pytest.param("Who was born on 1970-02-03?", "Mira Castell", id="value"),
        pytest.param("Which country is Oslo located in?", "Norway", id="labelled relation"),
        pytest.param("What is the street of Søren Ångström?", "9 Quay Road", id="unnamed node"),
    ],
)
def test_linking(harbour, question, due):
    assert labels(harbour.ask(question)) == {due}


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("Where was Ingrid Falk born?", 'called "Ingrid Falk"'),
        ("Where was Ingrid Castell born?", 'called "Ingrid Castell"'),
        ("How much does Mira Castell earn?", 'about "Mira Castell"'),
    ],
)
def test_no_answer_comes_with_a_reason(harbour, question, reason):
    result = harbour.ask(question)
    assert result.answers == []
    assert reason in result.reason


def test_the_result_form(harbour):
    result = harbour.ask(Question("Where was the captain of Heron born?", id="q1")).to_dict()
    answer = result["answers"][0]
    assert answer == result["candidates"][0]
    assert 0.5 < answer.pop("score") <= 1
    path = [[E + "s1", E + "captain", E + "p1"], [E + "p1", E + "birthPlace", E + "oslo"]]
    assert answer == {"id": E + "oslo", "label": "Oslo", "inferred": False, "paths": [path]}
    assert (result["id"], result["reason"], result["topic"]["mention"]) == ("q1", None, "Heron")


def test_a_given_topic_replaces_linking(harbour):
    assert labels(harbour.ask("When was Tern Yards founded?", topics=E + "y1")) == {"1911"}
    assert labels(harbour.ask("When was Tern Yards founded?", topics=[E + "y2"])) == {"1954"}


@pytest.mark.parametrize(
    ("question", "due"),
    [
        ("Which moons did Herschel discover?", {"Enceladus", "Oberon", "Titania"}),
        ("List the planets discovered by Herschel", {"Uranus"}),
        ("What did Herschel discover?", {"Enceladus", "Oberon", "Titania", "Uranus"}),
        ("Which dwarf planets orbit the Sun?", {"Ceres", "Pluto"}),
    ],
)
def test_a_class_narrows_the_answers(space, question, due):
    assert labels(space.ask(question)) == due


def test_a_class_with_subclasses_drops_nothing(write):
    rows = "Ann,type,person\nBob,type,pilot\npilot,subclass of,person\nAnn,works for,Acme\n"
    graph = askgraph.load(write("g.csv", rows + "Bob,works for,Acme"))
    assert labels(graph.ask("Which person works for Acme?")) == {"Ann", "Bob"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.ttl", "<Blue_Hour> <label> <Tern_Records> ."),
        ("g.tsv", "Blue Hour\tshop.album.label\tTern Records"),
    ],
)
def test_a_label_that_is_a_thing_is_a_fact_and_not_a_name(write, name, content):
    graph = askgraph.load(write(name, content))
    assert labels(graph.ask("What is the label of Blue Hour?")) == {"Tern Records"}


def test_a_whole_name_beats_a_better_known_one_that_contains_it(write):
    rows = [f"Heron Bay,visited by,Guest {n}" for n in range(500)]
    rows += ["Heron Bay,owner,Ann", "Heron,owner,Bob"]
    assert labels(askgraph.load(write("g.csv", "\n".join(rows))).ask("who owns heron")) == {"Bob"}


def test_the_example_is_mostly_answered(space, questions):
    scores = space.evaluate(questions)["all"]
    assert scores["correct"] >= 80
    assert scores["wrong"] <= 15


def test_every_result_agrees_with_its_sparql_and_the_file(space, questions, examples):
    store = pyoxigraph.Store()
    store.load(path=examples / "solar_system.ttl")
    stored = {(q.subject.value, q.predicate.value, q.object.value) for q in store}
    for result in filter(lambda result: result.answers, space.predict(questions)):
        assert {row[0].value for row in store.query(result.sparql)} == {
            a.id for a in result.answers
        }
        scores = [candidate.score for candidate in result.candidates]
        assert scores == sorted(scores, reverse=True)
        for answer in result.answers + result.candidates:
            assert answer.paths
            assert all(fact in stored for path in answer.paths for fact in path)


def test_results_do_not_depend_on_row_order(space, questions, examples, write):
    lines = [f"{quad.triple} ." for quad in pyoxigraph.parse(path=examples / "solar_system.ttl")]
    random.Random(0).shuffle(lines)
    shuffled = askgraph.load(write("shuffled.nt", "\n".join(lines)))
    assert shuffled.predict(questions) == space.predict(questions)


def test_results_do_not_depend_on_the_batch_process_or_thread(space, questions):
    alone = [space.ask(question) for question in questions]
    assert space.predict(questions * 17, workers=2) == alone * 17
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(space.ask, questions)) == alone


def test_a_hub_gives_every_answer_up_to_the_stated_limit(write):
    rows = [f"Worker {n}\tworks for\t{'Acme' if n < 12_000 else 'Bolt'}" for n in range(15_000)]
    graph = askgraph.load(write("hub.tsv", "\n".join([*rows, "Acme\tbased in\tLeeds"])))
    whole, cut = graph.ask("Who works for Bolt?"), graph.ask("Who works for Acme?")
    assert (len(whole.answers), whole.answer_count) == (3000, 3000)
    assert (len(cut.answers), cut.answer_count) == (1000, 12_000)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (Question(" ?"), "empty"),
        (Question("a" * 1001), "limit is 1,000"),
        (Question("Who?", topics=("nobody",)), "'nobody' is not the id"),
    ],
)
def test_a_bad_question_raises_alone_and_is_reported_in_a_batch(space, question, message):
    with pytest.raises(AskGraphError, match=message):
        space.ask(question)
    bad, good = space.predict([question, "Who discovered Titan?"])
    assert message in bad.error
    assert labels(good) == {"Christiaan Huygens"}


@given(
    st.lists(
        st.text(max_size=8) | st.sampled_from(["Titan", "'s", "who", "of", "\ud800"]), max_size=12
    )
)
def test_any_text_gets_answers_or_a_reason(space, words):
    result = space.predict([" ".join(words)])[0].to_dict()
    assert bool(result["answers"]) != bool(result["reason"])


def test_a_surname_in_the_graph_is_not_called_unknown(space):
    result = space.ask("Who is Kuiper married to?")
    assert not result.answers and "Gerard Kuiper" in result.reason


@given(st.lists(st.lists(st.sampled_from(BATCHED_WORDS), min_size=1, max_size=4), max_size=20))
def test_the_networks_give_the_same_bits_in_any_batch(space, texts):
    def arrays(questions):
        linked = space._engine._link_together(questions)
        return [[a.tobytes() for a in (*each.read[1:], *each.scored.scores)] for each in linked]

    questions = [Question(" ".join(words)) for words in texts]
    assert arrays(questions) == [arrays([question])[0] for question in questions]


def test_a_near_relation_with_one_answer_for_everything_is_doubted():
    towns = [a + b for a in ("Ash", "Bram", "Cold", "Dun", "Elm") for b in TOWN_ENDINGS]

    def score(languages, question):
        facts = [(town, "road sign language", own) for town, own in zip(towns, cycle(languages))]
        return askgraph.load(facts).ask(question).candidates[0].score

    alike, varied = ["English"] * 24 + ["Welsh"], ["English", "Welsh", "Gaelic", "Manx"]
    near, exact = "Which language is used in Ashford?", "What is Ashford's road sign language?"
    assert score(alike, near) < score(varied, near) - 0.05
    assert min(score(alike, exact), score(varied, exact)) > 0.99
