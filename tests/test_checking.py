"""Checking a caller's candidates with the shipped model."""

import json
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import askgraph
from askgraph import AskGraphError, Question
from askgraph.indexing.opening import index_facts
from askgraph.question import Subgraph
from askgraph.search import shortest
from askgraph.search.shortest import ShortestWalks

NODES = st.sampled_from("abcdefgh")
FACTS = st.lists(
    st.tuples(NODES, st.sampled_from(["likes", "owns"]), NODES), min_size=1, max_size=12
)


@pytest.fixture(scope="module")
def harbour():
    return askgraph.load(Path(__file__).parent / "harbour.ttl")


def verdicts(result):
    return [entry.verdict for entry in result.checked]


def test_each_candidate_gets_a_verdict_in_order(space):
    names = ["Saturn", "Zaphod", "christiaan HUYGENS", "William Herschel", ""]
    result = space.ask("Who discovered Titan?", candidates=names)
    assert [entry.candidate for entry in result.checked] == names
    assert verdicts(result) == [
        *("unsupported", "not_in_graph", "supported", "unsupported", "not_in_graph")
    ]
    assert result.answers[0].paths == space.ask("Who discovered Titan?").answers[0].paths
    assert [answer.label for answer in result.answers] == ["Christiaan Huygens"]
    assert len(result.candidates) == 3
    assert len(result.checked[0].paths[0]) == 1


def test_the_best_of_wrong_guesses_is_still_wrong(space):
    result = space.ask("Who discovered Titan?", candidates=["Saturn", "Titan"])
    assert (verdicts(result), result.answers) == (["unsupported"] * 2, [])
    assert result.checked[1].paths == []
    assert result.checked[0].score < 0.1
    assert "Christiaan Huygens" in result.reason


def test_several_candidates_can_be_right(space):
    result = space.ask("Which moons orbit Mars?", candidates=["Phobos", "Titan", "Deimos"])
    assert verdicts(result) == ["supported", "unsupported", "supported"]


def test_names_link_by_id_label_and_alias_but_not_by_part(harbour):
    names = ["http://example.org/p1", "soren angstrom", "THE ADMIRAL", "Angstrom"]
    result = harbour.ask("Who is the captain of the Heron?", candidates=names)
    assert verdicts(result) == ["supported"] * 3 + ["not_in_graph"]
    assert len(result.answers) == 1


@pytest.mark.parametrize(("ship", "yard"), [("s1", "y1"), ("s3", "y2")])
def test_the_namesake_that_answers_is_the_one_judged(harbour, ship, yard):
    topic = f"http://example.org/{ship}"
    result = harbour.ask("Who built this ship?", topics=topic, candidates="Tern Yards")
    assert (verdicts(result), result.checked[0].id) == (["supported"], f"http://example.org/{yard}")


def test_numbers_are_compared_by_value():
    facts = (("Tarn", "depth", "1.5"), ("Mere", "depth", "40"))
    question = Question("What is the depth of Tarn?", facts=facts, candidates=["1.50", "15", 40])
    assert verdicts(askgraph.load(None).ask(question)) == [
        "supported",
        "not_in_graph",
        "unsupported",
    ]


def test_an_answer_by_a_longer_path_is_supported_by_that_path():
    facts = (
        ("Solaris", "author", "Lem"),
        ("Lem", "birth place", "Lviv"),
        ("Solaris", "sold in", "Lviv"),
    )
    text = "What is the birth place of the author of Solaris?"
    entry = askgraph.load(None).ask(Question(text, facts=facts, candidates="Lviv")).checked[0]
    assert (entry.verdict, entry.paths) == ("supported", [list(facts[:2])])


def test_an_unknown_topic_supports_nothing(space):
    result = space.ask("Who discovered Qwxz?", candidates=["Christiaan Huygens"])
    assert verdicts(result) == ["unsupported"]
    assert "Qwxz" in result.reason


@pytest.mark.parametrize(
    ("candidates", "message"),
    [(["a"] * 201, "limit is 200"), (["a" * 1001], "limit is 1,000"), ([None], "id or a name")],
)
def test_bad_candidates_are_refused(space, candidates, message):
    with pytest.raises(AskGraphError, match=message):
        space.ask("Who discovered Titan?", candidates=candidates)


def test_question_files_bring_candidates(space, write, tmp_path):
    huygens = space.ask("Who discovered Titan?").answers[0].id
    table = (
        f"Question;Candidates;Answers\nWho discovered Titan?;Saturn|Christiaan Huygens;{huygens}"
    )
    scores = space.evaluate(path := write("q.csv", table))["all"]
    assert (scores["hits@1"], scores["rows"], scores["row_f1"]) == (100, 2, 100)
    space.write_predictions(path, tmp_path / "out.jsonl")
    assert json.loads((tmp_path / "out.jsonl").read_text())["checked"][1]["verdict"] == "supported"
    space.write_predictions(path, tmp_path / "out.tsv")
    assert (tmp_path / "out.tsv").read_text() == "sample_id\tprediction\n0\t0\n1\t1\n"


def test_the_command_shows_verdicts(cli, space_index):
    names = ("Christiaan Huygens", "Saturn", "\x1b[2J")
    run = cli("ask", space_index, "Who discovered Titan?", *(f"--candidate={n}" for n in names))
    lines = run.stdout.splitlines()
    assert lines[0].startswith("Christiaan Huygens  supported")
    assert lines[3:] == ["  only related: Titan ─orbits→ Saturn", "\\x1b[2J  not in graph"]


@settings(max_examples=40)
@given(FACTS)
def test_shortest_paths_agree_with_networkx(facts):
    facts = sorted(set(facts))
    reference = nx.MultiGraph()
    reference.add_edges_from((fact[0], fact[2], fact, {}) for fact in facts)
    graph, start = index_facts(facts), facts[0][0]
    finder = ShortestWalks(graph, graph.find(start)[0])

    def stored(walk):
        for source, link, target in zip(walk[::2], walk[1::2], walk[2::2]):
            head, tail = (graph.describe(n)[0] for n in (source, target)[:: -1 if link & 1 else 1])
            yield head, graph.schema.relations[link >> 1].id, tail

    for end in sorted(set(reference) - {start}):
        paths = [[f for *_, f in p] for p in nx.all_simple_edge_paths(reference, start, end)]
        due = sorted(path for path in paths if len(path) == min(map(len, paths)))
        assert sorted(list(stored(w)) for w in finder.to(graph.find(end)[0], 999)) == due
        assert sorted(Subgraph(end, (start,), tuple(facts), {}).shortest_paths(999)) == due


def test_a_hub_between_the_ends_is_not_read(monkeypatch):
    crowd = [(f"n{n}", "near", hub) for n in range(500) for hub in ("east", "west")]
    quiet = [("a", "near", "x"), ("x", "near", "y"), ("y", "near", "z"), ("z", "near", "b")]
    graph = index_facts([*crowd, *quiet, ("a", "near", "east"), ("b", "near", "west")])
    read, all_edges = [], graph.all_edges
    monkeypatch.setattr(graph, "all_edges", lambda nodes: read.extend(nodes) or all_edges(nodes))
    monkeypatch.setattr(shortest, "EDGES_PER_STEP", 100)
    finder = ShortestWalks(graph, graph.find("a")[0])
    assert len(finder.to(graph.find("n7")[0], 5)) == 1
    assert [graph.describe(n)[0] for n in finder.to(graph.find("b")[0], 5)[0][::2]] == [*"axyzb"]
    assert {"east", "west"}.isdisjoint(graph.describe(int(node))[0] for node in read)
