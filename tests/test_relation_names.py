"""Relations whose id is not what people call them."""

import pytest

import askgraph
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
    question = "What is Ada King's favourite boat?"
    assert answers(write("plain.ttl", graph), question) != ["Tern"]
    alias = 'wd:P9001 skos:altLabel "favourite boat"@en, "Lieblingsboot"@de .'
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
