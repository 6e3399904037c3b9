import re

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import askgraph
from askgraph import Options
from askgraph.generating.frames import frames
from askgraph.graph import build, name_table
from askgraph.graph.name_keys import Form, join_key
from askgraph.graph.naming import names_from_ids
from askgraph.graph.terms import name_from_id
from askgraph.indexing.opening import index_facts, open_graph
from askgraph.text import FUNCTION_WORDS, fold_words

RDFS = "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix : <http://e.org/> .\n"
OWL = "@prefix owl: <http://www.w3.org/2002/07/owl#> .\n"
WORDS = ["The", "a", "of", "Ada", "King's", "Zoë", "(film)", "C++", "II:", "北京", "x,", "-", "İz"]
NAMES = st.lists(st.sampled_from(WORDS), min_size=1, max_size=7).map(" ".join)


def label(graph, identifier):
    return graph.describe(graph.find(identifier)[0])[1]


def called(graph, name):
    """The ids of the things that have this whole name."""
    found = graph.named([join_key(fold_words(name))])
    nodes = [node for _, entries in found for node, form, *_ in entries if form <= Form.ALIAS]
    return {graph.describe(node)[0] for node in nodes if node < graph.counts["entities"]}


def relation(graph, name):
    return next(r for r in graph.schema.relations if r.name == name)


def plain_forms(name):
    """The forms of one name, written out word by word."""
    words = fold_words(name)
    if words:
        yield words, Form.NAME
    if len(words) < 2:
        return
    core = fold_words(re.sub(r"[(\[,:].*", "", name)) or words
    if len(core) < len(words):
        yield core, Form.SHORTENED
    if len(core) > 1 and core[0] in ("the", "a", "an"):
        yield (core := core[1:]), Form.SHORTENED
    whole = core if "(" in name else words
    spans = [(a, b) for b in range(len(whole) + 1) for a in range(b) if b - a < len(whole)]
    parts = [whole[a:b] for a, b in spans if b - a <= 4 or a == 0 or b == len(whole)]
    for part in parts + [[whole[0], whole[-1]]] * (2 < len(whole) <= 4):
        if FUNCTION_WORDS.isdisjoint((part[0], part[-1])):
            yield part, Form.PART
    for end in [n for n, word in enumerate(core) if word in FUNCTION_WORDS] + [len(core)]:
        letters = "".join(word[0] for word in core[:end] if word not in FUNCTION_WORDS)
        if len(letters) > 1:
            yield [letters], Form.INITIALS


@settings(max_examples=40)
@given(st.lists(NAMES, min_size=1, max_size=5))
def test_every_form_of_a_name_finds_its_node(names):
    graph = index_facts([(str(n), "label", name) for n, name in enumerate(names)])
    due = {}
    for node, name in enumerate(names):
        for words, form in sorted(plain_forms(name), key=lambda f: (f[1], len(f[0]))):
            due.setdefault(join_key(words), {}).setdefault(node, [node, form, len(words), 0])
    found = {list(due)[position]: entries for position, entries in graph.named(list(due))}
    assert {key: sorted(entries) for key, entries in found.items()} == {
        key: list(entries.values()) for key, entries in due.items()
    }


@given(
    st.lists(
        st.lists(st.sampled_from(["http://", "urn:", "dbo:", *"aA/#_: ", "%C3%AB"]), max_size=6)
    )
)
def test_a_column_of_ids_is_named_as_each_one_is(pieces):
    ids = ["".join(parts) for parts in pieces]
    assert names_from_ids(pl.Series(ids, dtype=pl.String)).to_list() == [*map(name_from_id, ids)]


def test_building_in_small_batches_changes_nothing(examples, tmp_path, monkeypatch):
    def arrays(folder):
        askgraph.index(examples / "solar_system.ttl", folder)
        return {path.name: path.read_bytes() for path in folder.glob("data-*/*.bin")}

    whole = arrays(tmp_path / "whole")
    monkeypatch.setattr(build, "_NODES_AT_ONCE", 40)
    monkeypatch.setattr(name_table, "_KEYS_AT_ONCE", 64)
    assert arrays(tmp_path / "batched") == whole


def test_each_class_is_named_by_what_it_has(write):
    turtle = """
    :p1 a :Person ; :givenName "Ada" ; :familyName "King" ; :title "Dr" ; :desc "Writes code." .
    :p2 a :Person ; :givenName "Alan" ; :familyName "Holm" ; :title "Dr" .
    :b1 a :Book ; :title "Notes on Tides" ; :code "NT-1" ; :author :p1 .
    :h1 a :Harbour ; :desc "North Quay" ; :code "NQY" ; :countryCode "NO" .
    :h2 a :Harbour ; :desc "South Quay" ; :code "SQY" ; :countryCode "NO" .
    :t1 a :Tide ; :code "HW" .
    :Mira a :Officer ; :title "Harbour Master" .
    """
    graph = open_graph([write("g.ttl", RDFS + turtle)])
    labels = [label(graph, f"http://e.org/{name}") for name in ("p1", "b1", "h1", "t1", "Mira")]
    assert labels == ["Ada King", "Notes on Tides", "North Quay", "HW", "Mira"]
    assert called(graph, "nqy") == {"http://e.org/h1"}
    assert called(graph, "King") == {"http://e.org/p1"}
    assert called(graph, "Dr") == called(graph, "NO") == set()
    for name in ("code", "given name", "family name", "title", "desc"):
        assert relation(graph, name).is_followed


def test_options_choose_the_language_and_the_name_field(write):
    path = write("g.ttl", '<c1> <label> "Cologne"@en, "Köln"@de-DE ; <tag> "Domstadt" .')
    assert label(open_graph([path]), "c1") == "Cologne"
    german = open_graph([path], Options(language="de"))
    assert (label(german, "c1"), called(german, "Cologne")) == ("Köln", {"c1"})
    assert label(open_graph([path], Options(names="Tag")), "c1") == "Domstadt"
    assert relation(open_graph([path], Options(not_names="label")), "label").is_followed


def test_what_a_graph_declares_about_its_relations(write):
    turtle = """
    :crew rdfs:label "name" ; rdfs:comment "Wer an Bord ist."@de, "Who is  aboard."@en ;
        rdfs:domain :Vessel ; rdfs:range :Sailor ; owl:inverseOf :sailsOn .
    :captain rdfs:subPropertyOf :crew .
    :p9 rdfs:label "home port" .
    :Ship rdfs:subClassOf :Vessel .
    :heron a :Ship ; :name "Heron" ; :crew :ada ; :captain :ada ; :p9 :oslo .
    :ada :sailsOn :heron .
    """
    graph = open_graph([write("g.ttl", RDFS + OWL + turtle)])
    relations, crew = graph.schema.relations, relation(graph, "crew")
    assert (crew.comment, crew.gives_names) == ("Who is aboard.", False)
    assert (crew.head.classes, crew.tail.classes) == (("vessel", "ship"), ("sailor",))
    assert relations[crew.inverse].name == "sails on"
    assert relations[relation(graph, "sails on").inverse] == crew
    assert [relations[n] for n in relation(graph, "captain").parents] == [crew]
    followed = {relations[links[0] >> 1].name for links in graph.schema.hops}
    assert followed == {"crew", "captain", "home port", "sails on", "type", "sub class of"}


@pytest.mark.parametrize(
    ("typed", "due"),
    [
        ("h", ["Harbour Office", "North Harbour", "Harbour Officers' Club"]),
        ("HARBOUR off", ["Harbour Office", "Harbour Officers' Club"]),
        ("harbour officer", ["Harbour Officers' Club"]),
        ("northharbour", ["North Harbour"]),
        ("the old", ["North Harbour"]),
        ("zoe", ["Zoë"]),
        ("arbour", []),
        (" ?", []),
    ],
)
def test_completion_puts_the_best_connected_first(typed, due):
    facts = [("Harbour Office", "near", place) for place in ("North Harbour", "Zoë", "Yard")]
    facts += [("North Harbour", "near", "Harbour Officers' Club")]
    graph = index_facts([*facts, ("North Harbour", "alias", "The Old Port")])
    assert [graph.describe(node)[1] for node in graph.complete(typed, 5)] == due
    assert graph.complete(typed, 1) == graph.complete(typed, 5)[:1]


def test_completion_among_many():
    facts = [(f"Pier {n}", "near", "Yard") for n in range(600)] + [("Pier 599", "near", "Quay")]
    graph = index_facts(facts)
    found = [graph.describe(node)[1] for node in graph.complete("pi", 1000)]
    assert (found[0], len(found), len(set(found))) == ("Pier 599", 600, 600)


@pytest.mark.parametrize(
    "fields",
    [("nameFirst", "nameLast"), ("fname", "lname"), ("first", "last"), ("given", "family")],
)
def test_a_person_is_named_however_the_fields_are_spelled(write, fields):
    graph = open_graph([write("g.ttl", '<p1> <{}> "Ada" ; <{}> "King" .'.format(*fields))])
    assert label(graph, "p1") == "Ada King"


def test_first_and_last_are_names_only_together_and_as_words(write):
    for turtle in ('<p1> <first> "Ada" .', '<p1> <first> "06:10" ; <last> "23:40" .'):
        assert label(open_graph([write("g.ttl", turtle)]), "p1") == "p1"


def test_the_everyday_first_name_makes_the_label(write):
    turtle = '<p1> <nameFirst> "Kit" ; <nameGiven> "Christopher Jon" ; <nameLast> "Holm" .'
    graph = open_graph([write("g.ttl", turtle)])
    assert (label(graph, "p1"), called(graph, "Christopher Jon Holm")) == ("Kit Holm", {"p1"})


@pytest.mark.parametrize(
    ("cls", "field", "more", "due"),
    [
        ("ferries", "ferry_name", "", "Tern"),
        ("ferries", "name_full", "", "Tern"),
        ("FleetVessels", "vesName", "", "Tern"),
        ("ferries", "boat_name", "", "Tern"),
        ("ferries", "boat_name", '<x0> <name> "Skua" .', "x1"),
        ("voyages", "boat_name", "<b1> a <boats> .", "x1"),
        ("orders", "customer_name", "", "x1"),
        ("ferries", "name_origin", "", "x1"),
    ],
)
def test_which_field_names_a_class(write, cls, field, more, due):
    names = enumerate(["Gull", "Tern", "Heron"])
    turtle = "".join(f'<x{n}> a <{cls}> ; <{field}> "{name}" .\n' for n, name in names)
    assert label(open_graph([write("g.ttl", turtle + more)]), "x1") == due


def test_plain_numbers_are_no_name_field(write):
    turtle = "".join(f'<x{n}> <hull_number> {n} ; <call_code> "L{n}" .\n' for n in range(3))
    assert list(askgraph.load(write("g.ttl", turtle)).info()["name_fields"]) == ["call_code"]


def test_a_value_that_is_a_proper_name_is_found_by_its_end(write):
    graph = open_graph([write("g.ttl", '<Tern> <builder> "Sir John Ross" ; <hull> "Dark red" .')])
    found = {key: bool(graph.named([key])) for key in ("ross", "johnross", "john", "red")}
    assert found == {"ross": True, "johnross": True, "john": False, "red": False}


@pytest.mark.parametrize(
    ("name", "forward", "backward"),
    [
        ("races with", "what does X race with", "which ships race with X"),
        ("in fleet", "which fleet is X in", "which ships are in X"),
        ("tender of", "what is X a tender of", "which ships are tenders of X"),
        ("made of", "what is X made of", "which ships are made of X"),
        (
            "date of launch",
            "what is the date of launch of X",
            "which ships have the date of launch X",
        ),
    ],
)
def test_written_questions_are_grammatical(name, forward, backward):
    assert [side.questions[0].format("X") for side in frames(name, "ship")] == [forward, backward]


def test_suggested_questions_leave_out_serials_flags_and_codes(write):
    boats = "id,name,length,is_laid_up,xq\n1,Tern,9,true,4\n2,Gull,5,false,7\n"
    trips = "id,boat_id,distance\n11,1,30\n12,2,45\n"
    examples = askgraph.load([write("boats.csv", boats), write("trips.csv", trips)]).examples(9)
    assert examples
    assert not [text for text in examples if re.search(r"\d|laid|xq|Which trip", text)]
