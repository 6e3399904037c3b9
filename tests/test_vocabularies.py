"""The ways in which published graphs name their things and relations."""

import json

import networkx as nx
import pyoxigraph
import pytest

import askgraph
from askgraph.graph.terms import BASE
from askgraph.indexing.opening import open_graph

PREFIXES = """
@prefix wd: <{site}/entity/> . @prefix wdt: <{site}/prop/direct/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""
ITEMS = """
wd:Q1 rdfs:label "Ada King"@en ; wdt:P31 wd:Q5 ; wdt:P19 wd:Q2 ; wdt:P20 wd:Q3 ; wdt:P9001 wd:Q4 .
wd:Q2 rdfs:label "Oslo"@en . wd:Q3 rdfs:label "Bergen"@en . wd:Q4 rdfs:label "Tern"@en .
wd:Q5 rdfs:label "sailor"@en .
"""
WIKIDATA = "http://www.wikidata.org"


def answers(path, question):
    return [answer.label for answer in askgraph.load(path).ask(question).answers]


def names(path):
    return {r.name for r in open_graph([path]).schema.relations if r.is_followed}


@pytest.mark.parametrize(
    ("question", "due"),
    [
        ("Where was Ada King born?", "Oslo"),
        ("Where did Ada King die?", "Bergen"),
        ("How many sailors are there?", "1"),
    ],
)
def test_a_slice_of_wikidata_needs_no_labels_for_common_properties(write, question, due):
    assert answers(write("g.ttl", PREFIXES.format(site=WIKIDATA) + ITEMS), question) == [due]


def test_another_wikibase_has_its_own_labels(write):
    labels = """
    wd:P19 rdfs:label "home port"@en ; <http://wikiba.se/ontology#directClaim> wdt:P19 .
    """
    path = write("g.ttl", PREFIXES.format(site="https://example.org") + ITEMS + labels)
    assert names(path) == {"home port", "p20", "p31", "p9001"}


@pytest.mark.parametrize(("thing", "name"), [("Q7", "author"), ("Tern", "p50")])
def test_a_bare_property_id_is_wikidatas_only_among_its_items(write, thing, name):
    assert names(write("g.tsv", f"{thing}\tP50\tAda\nGull\tP50\tAlan\n")) == {name}


def test_a_relations_aliases_are_understood(write):
    graph = PREFIXES.format(site=WIKIDATA) + ITEMS + 'wd:P9001 rdfs:label "zv-4"@en .\n'
    question = "Who is Ada King's godmother?"
    assert answers(write("plain.ttl", graph), question) != ["Tern"]
    alias = 'wd:P9001 skos:altLabel "godmother"@en, "Patin"@de .'
    assert answers(write("aliased.ttl", graph + alias), question) == ["Tern"]


@pytest.mark.parametrize(
    ("question", "due"),
    [
        ("Who sang the theme song of Tern?", "Ada King"),
        ("What is the theme song of Tern?", "Haul Away"),
    ],
)
def test_words_that_run_together_in_a_name_are_told_apart(write, question, due):
    table = "name,themesongartist,themesong,homeport\nTern,Ada King,Haul Away,Oslo\n"
    path = write("boats.csv", table + "Gull,Alan Holm,Slack Water,Bergen\n")
    assert answers(path, question) == [due]


VOCABULARIES = """
@prefix : <http://e.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> . @prefix v: <http://www.w3.org/2006/vcard/ns#> .
@prefix crm: <http://www.cidoc-crm.org/cidoc-crm/> . @prefix ns: <http://rdf.freebase.com/ns/> .
"""
THESAURUS = """
:c1 xl:prefLabel :x1 ; skos:broader :c2 . :c2 xl:prefLabel :x2 .
:c3 xl:prefLabel :x3 ; xl:altLabel :x4 ; skos:broader :c2 .
:x1 xl:literalForm "barley"@en . :x2 xl:literalForm "cereals"@en .
:x3 xl:literalForm "maize"@en . :x4 xl:literalForm "corn"@en .
"""
MUSEUM = """
:o1 rdfs:label "Blue Vase" ; crm:P45_consists_of :m1 .
:m1 a crm:E57_Material ; rdfs:label "porcelain" . :m2 a crm:E57_Material ; rdfs:label "clay" .
"""
PATHS = """
ns:m.01 ns:type.object.name "Ada King"@en ; ns:people.person.place_of_birth ns:m.02 .
ns:m.02 ns:type.object.name "Oslo"@en .
"""
CARDS = ':u1 v:fn "Ada King" . :u2 v:fn "Alan Holm" ; :manager :u1 .'
BOATS = ":Ketch rdfs:subClassOf :Yacht . :Yacht rdfs:subClassOf :Boat . :Van rdfs:subClassOf :Car ."


@pytest.mark.parametrize(
    ("facts", "question", "due"),
    [
        (THESAURUS, "What is the broader concept of corn?", {"cereals"}),
        (THESAURUS, "What is narrower than cereals?", {"barley", "maize"}),
        (MUSEUM, "List all materials", {"porcelain", "clay"}),
        (PATHS, "Where was Ada King born?", {"Oslo"}),
        (CARDS, "Who is the manager of Alan Holm?", {"Ada King"}),
        (BOATS, "Is a ketch a kind of boat?", {"true"}),
        (BOATS, "Is a van a kind of boat?", {"false"}),
    ],
)
def test_standard_vocabularies(write, facts, question, due):
    assert set(answers(write("g.ttl", VOCABULARIES + facts), question)) == due


PAPERS = """
:Tides :authors (:Ada :Alan :Mira) ; :year 1999 . :Currents :authors (:Mira :Tom) ; :year 2004 .
:Tom <http://www.w3.org/2002/07/owl#sameAs> :p77 . :p77 :birthPlace :Bergen .
"""


@pytest.mark.parametrize(
    ("question", "due"),
    [
        ("Who are the authors of Tides?", {"Ada", "Alan", "Mira"}),
        ("Who is the first author of Tides?", {"Ada"}),
        ("What is Mira an author of?", {"Tides", "Currents"}),
        ("Where was Tom born?", {"Bergen"}),
        ("Where were the authors of Currents born?", {"Bergen"}),
    ],
)
def test_lists_and_identities_are_seen_through(write, question, due):
    path = write("g.ttl", VOCABULARIES + PAPERS)
    result = askgraph.load(path).ask(question)
    assert {answer.label for answer in result.answers} == due
    assert all(answer.paths for answer in result.answers)
    store = pyoxigraph.Store()
    store.load(path=path, base_iri=BASE)
    assert {row[0].value for row in store.query(result.sparql)} == {a.id for a in result.answers}


TYPED = """head,head_type,relation,tail,tail_type
Ada King,Person,WORKS_AT,Tern Yards,Company
Alan Holm,Person,WORKS_AT,Gull Freight,Company
Tern Yards,Company,FOUNDED_IN,1911,Year
Gull Freight,Company,FOUNDED_IN,1977,Year
"""
NAMED = "source_id,source_name,relation,target_id,target_name\n1,Ada King,works at,2,Tern Yards\n"


@pytest.mark.parametrize(
    ("table", "question", "due"),
    [
        (TYPED, "How many companies are there?", "2"),
        (TYPED, "Which companies were founded before 1950?", "Tern Yards"),
        (NAMED, "Where does Ada King work?", "Tern Yards"),
    ],
)
def test_a_table_of_edges_may_describe_their_ends(write, table, question, due):
    assert answers(write("g.csv", table), question) == [due]


def lines(*records):
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)


def node(number, label, **properties):
    return {"type": "node", "id": str(number), "labels": [label], "properties": properties}


ENDS = {"start": {"id": "0", "labels": ["Person"]}, "end": {"id": "1", "labels": ["Company"]}}
ITEM = "http://www.wikidata.org/entity/Q"
EXPORTS = {
    "apoc.json": lines(
        node(0, "Person", name="Ada King", id="A-7"),
        node(1, "Company", name="Tern Yards"),
        {"type": "relationship", "label": "WORKS_AT", "properties": {"relation": "x"}} | ENDS,
    ),
    "memory.jsonl": lines(
        {"type": "entity", "name": "Ada King", "entityType": "person", "observations": ["Tall"]},
        {"type": "entity", "name": "Tern Yards", "entityType": "company", "observations": []},
        {"type": "relation", "from": "Ada King", "to": "Tern Yards", "relationType": "works_at"},
    ),
    "cytoscape.json": json.dumps(
        nx.cytoscape_data(nx.DiGraph([("Ada King", "Tern Yards", {"label": "works at"})]))
    ),
    "query.csv": f"item,itemLabel,employer,employerLabel\n{ITEM}1,Ada King,{ITEM}2,Tern Yards\n",
    "prefixed.tsv": "dbr:Ada_King\tdbo:employer\tdbr:Tern_Yards\n",
    "edges.tsv": "source\tmetaedge\ttarget\nAda King\tworks at\tTern Yards\n",
}


@pytest.mark.parametrize("name", EXPORTS)
def test_what_other_tools_export(write, name):
    assert answers(write(name, EXPORTS[name]), "Where does Ada King work?") == ["Tern Yards"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.jsonl", lines(node(0, "Person"), [1]), "record 2 is no node and no edge"),
        ("g.jsonl", lines(node(0, "Person"), {"type": "edge"}), "has no id"),
        ("g.json", '{"elements": {"nodes": [1]}}', "lists of objects"),
        ("labels.txt", "Q1\tAda King\nQ2\tOslo\n", "expected a header"),
    ],
)
def test_a_broken_export_is_refused(write, name, content, message):
    with pytest.raises(askgraph.AskGraphError, match=message):
        askgraph.load(write(name, content))


def test_a_value_that_sorts_things_can_be_counted(write):
    table = "name,category\nAda King,person\nTern Yards,company\nGull Freight,company\n"
    assert answers(write("nodes.csv", table), "How many companies are there?") == ["2"]
