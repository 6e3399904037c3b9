"""The `Backend` contract, on the local index and on an endpoint of the real Oxigraph server."""

import json
from urllib.parse import quote

import httpx2
import numpy as np
import pytest
from pyoxigraph import BlankNode, RdfFormat, parse

import askgraph
from askgraph.errors import AskGraphError
from askgraph.graph.index import Index
from askgraph.graph.remote import live_facts
from askgraph.graph.terms import BLANK
from benchmarks.endpoint import oxigraph, upload

E = "http://example.org/"
SPACE = f"{E}space/"
ODD = r"""
@prefix : <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:ada a :Person ; rdfs:label "Ada Byrne"@en, "Adelheid"@de ; :knows :bo, :cy, :ada ; :age 36 ;
    :born "1961-06-06"^^xsd:date ; :motto "\" } . ?n ?p ?o # \\u0022 \\\n\t𝄞" ;
    :address [ :city :Cork ; :position [ :latitude 51.9 ] ] .
:bo a :Person ; rdfs:label "Bo" ; :knows :cy ; :age 36 ; :code "36" ; :address [ :city :Cork ] .
:cy a :Robot ; :code "", "7"^^:serial ; :knows <http://example.org/Zo%C3%AB_(é)> .
[] rdfs:label "Nameless Club" ; :member :ada, :bo .
"""


@pytest.fixture(scope="module")
def server():
    with oxigraph() as address:
        yield address


@pytest.fixture(scope="module")
def host(server):
    """Put Turtle in a graph of its own, and return its endpoint and a function that changes it."""

    def hosted(name, turtle):
        upload(server, turtle, graph := f"urn:test:{name}")

        def change(verb, facts):
            update = f"PREFIX : <{SPACE}> {verb} DATA {{ GRAPH <{graph}> {{ {facts} }} }}"
            httpx2.post(f"{server}/update", data={"update": update}).raise_for_status()

        return f"{server}/query?default-graph-uri={quote(graph)}", change

    return hosted


@pytest.fixture(scope="module")
def solar_system(examples):
    return (examples / "solar_system.ttl").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def space_url(host, solar_system):
    return host("space", solar_system)[0]


@pytest.fixture(scope="module")
def odd_indexes(host, tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    (folder / "odd.ttl").write_text(ODD, encoding="utf-8")
    askgraph.index(folder / "odd.ttl", folder / "local")
    askgraph.index(host("odd", ODD)[0], folder / "remote")
    return folder


@pytest.fixture(params=["local", "remote", "remote hubs", "remote relations"])
def backend(request, odd_indexes, monkeypatch):
    """With small limits, a remote graph reads as it does round hubs and from large frontiers."""
    if " " in request.param:
        monkeypatch.setattr(live_facts, "_EDGES_AT_ONCE", 0)
        monkeypatch.setattr(live_facts, "_NODES_AT_ONCE", 5)
        monkeypatch.setattr(live_facts, "_WHOLE_SHARE", 99 if "hubs" in request.param else 0)
    return Index.open(odd_indexes / request.param.split()[0])


def every_node(backend):
    return np.arange(backend.counts["entities"] + backend.counts["literals"])


def link_of(backend, name):
    return 2 * [relation.id for relation in backend.schema.relations].index(E + name)


def labels(backend, nodes):
    return [backend.describe(node)[1] for node in nodes.tolist()]


def test_edges_are_the_facts_in_both_directions(backend):
    def shown(node):
        return "_" if backend.term(node)[0] == BLANK else backend.describe(node)[0]

    due = sorted(
        tuple("_" if isinstance(term, BlankNode) else term.value for term in quad.triple)
        for quad in parse(ODD, RdfFormat.TURTLE)
    )
    nodes = every_node(backend)
    for backward in (0, 1):
        found = []
        for number, relation in enumerate(backend.schema.relations):
            backend.renew()
            edges = np.stack(backend.edges(nodes, 2 * number + backward), 1).tolist()
            assert edges == sorted(edges)
            ends = (edge[::-1] if backward else edge for edge in edges)
            found += [(shown(head), relation.id, shown(tail)) for head, tail in ends]
        assert sorted(found) == due


def test_the_calls_agree_with_each_other(backend):
    nodes = every_node(backend)
    sources, links, targets = backend.all_edges(nodes)
    assert backend.degrees(nodes).tolist() == np.bincount(sources).tolist()
    for node in nodes.tolist():
        backend.renew()
        here, own = np.array([node]), sources == node
        assert set(backend.links(here).tolist()) == set(links[own].tolist())
        link = int(links[own][-1])
        assert backend.edges(here, link)[1].tolist() == targets[own & (links == link)].tolist()
    for link in range(2 * len(backend.schema.relations)):
        backend.renew()
        due = np.unique(sources[links == link]).tolist()
        assert backend.sources_of(link).tolist() == backend.outline.sources_of(link).tolist() == due
    assert [len(part) for part in backend.all_edges(nodes[:0])] == [0, 0, 0]
    assert not len(backend.links(nodes[:0])) and not len(backend.edges(nodes[:0], 0)[1])


def test_names_values_and_classes(backend):
    ada = np.array(backend.find(f"{E}ada"))
    assert labels(backend, ada) == ["Ada Byrne"]
    assert [entries[0][0] for _, entries in backend.named(["nobody", "adabyrne"])] == ada.tolist()
    assert backend.values(backend.edges(ada, link_of(backend, "age"))[1]).tolist() == [36]
    assert len(backend.find("36")) == 2
    typing = 2 * [relation.name for relation in backend.schema.relations].index("type")
    assert labels(backend, backend.outline.classes(ada, typing)) == ["Person"]


def test_blank_nodes_keep_their_own_facts(backend):
    address = backend.edges(np.array(backend.find(f"{E}ada")), link_of(backend, "address"))[1]
    position = backend.edges(address, link_of(backend, "position"))[1]
    assert labels(backend, address) + labels(backend, position) == ["[Cork]", "[51.9]"]
    assert labels(backend, backend.edges(address, link_of(backend, "address") + 1)[1]) == [
        "Ada Byrne"
    ]


def test_an_endpoint_gives_the_results_of_the_local_index(space, space_url, examples):
    remote, questions = askgraph.load(space_url), examples / "questions.jsonl"
    assert remote.predict(questions) == space.predict(questions)
    for question, candidates in [
        ("How is Titan related to Cassini?", ()),
        ("Which planet has the most moons?", ()),
        ("Who discovered Titan?", ["Galileo Galilei", "Christiaan Huygens", "Nobody"]),
    ]:
        results = [graph.ask(question, candidates=candidates) for graph in (remote, space)]
        assert results[0] == results[1] and results[0].answers


def test_the_index_of_an_endpoint_holds_no_edges(odd_indexes):
    sizes = [
        next(odd_indexes.glob(f"{n}/*/targets.bin")).stat().st_size for n in ("local", "remote")
    ]
    assert sizes[0] and not sizes[1]


def answers(graph, question):
    return {answer.label for answer in graph.ask(question).answers}


def test_new_names_are_known_after_an_update(host, solar_system, tmp_path):
    url, change = host("updated", solar_system)
    askgraph.index(url, tmp_path)
    change("INSERT", ":Zork a :Moon ; :orbits :Mars")
    assert not answers(askgraph.load(tmp_path), "What does Zork orbit?")
    assert answers(askgraph.update(tmp_path), "What does Zork orbit?") == {"Mars"}


def test_nodes_and_values_that_came_after_indexing(host, solar_system, caplog):
    url, change = host("grown", solar_system)
    graph, label = askgraph.load(url), "<http://www.w3.org/2000/01/rdf-schema#label>"
    change("DELETE", ":Deimos :orbits :Mars")
    change("INSERT", f':m3 a :Moon ; {label} "Zork"@en, "Azork"@fr ; :orbits :Mars ; :smell 1')
    change("INSERT", ":m3 :radiusKm 987654 . :Mars :smell 2")
    assert answers(graph, "What orbits Mars?") == {"Phobos", "Zork"}
    assert answers(graph, "Which moon has the largest radius?") == {"Zork"}
    assert caplog.text.count("new relation") == 1


def test_a_changed_blank_node_is_an_error(host, tmp_path):
    url, _ = host("club", ODD)
    askgraph.index(url, tmp_path)
    index = Index.open(tmp_path)
    club = index.outline.sources_of(link_of(index, "member"))
    update = f"DELETE WHERE {{ GRAPH <urn:test:club> {{ ?club <{E}member> <{E}bo> }} }}"
    httpx2.post(url.partition("query")[0] + "update", data={"update": update}).raise_for_status()
    with pytest.raises(AskGraphError, match="changed a blank node"):
        index.edges(club, link_of(index, "member"))


def test_the_command_line_takes_a_url(cli, space, space_url, examples, tmp_path):
    assert "Indexed" in cli("index", space_url, "--out", tmp_path / "index").stdout
    few = tmp_path / "few.jsonl"
    few.write_text("\n".join((examples / "questions.jsonl").read_text().splitlines()[:5]))
    run = cli("evaluate", "--graph", space_url, "--questions", few, "--json")
    assert json.loads(run.stdout) == space.evaluate(few)


def test_what_needs_local_facts_is_refused(space_url, space_index, examples, tmp_path):
    source = examples / "solar_system.ttl"
    for call, message in [
        (lambda: askgraph.load(space_url).export(tmp_path / "all.nt"), "export them from"),
        (lambda: askgraph.update(space_url, add=source), "change them on"),
        (lambda: askgraph.update(space_index, add=space_url), "cannot be added"),
        (lambda: askgraph.load([space_url, source]), "give it alone"),
        (lambda: askgraph.index(space_url, tmp_path, keep_percent=50), "none can be dropped"),
        (lambda: askgraph.load(space_url + "-empty"), "no facts in its default graph"),
    ]:
        with pytest.raises(AskGraphError, match=message):
            call()


def test_training_through_an_endpoint_gives_the_local_model(space_url, space, tmp_path):
    lessons = [
        {"question": "Who spotted Titan?", "answers": "Christiaan Huygens"},
        {"question": "Where was the spotter of Triton born?", "answers": "United Kingdom"},
        {"question": "Who is Kuiper married to?", "answers": []},
    ]
    remote, local = (
        graph.train(lessons, tmp_path / name, rounds=1).ask("Who spotted Triton?")
        for name, graph in (("remote", askgraph.load(space_url)), ("local", space))
    )
    assert remote.answers[0].label == "William Lassell"
    assert remote.answers[0].score == pytest.approx(local.answers[0].score, abs=0.01)
