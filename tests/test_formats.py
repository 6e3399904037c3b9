import bz2
import json
import lzma
from urllib.parse import unquote

import networkx as nx
import pandas as pd
import polars as pl
import pyoxigraph
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from source_facts import read_facts

import askgraph
from askgraph import AskGraphError
from askgraph.graph.build import index_in_memory
from askgraph.graph.terms import BASE, literal, term_id
from askgraph.readers import delimited, files

TRIPLES = [("Ada", "wrote", "Notes"), ("007", "is", "NA"), ("Zoë", "knows", "null")]
NEPTUNE = {
    "nodes.csv": "~id,~label,name:String,depth:Int,type:String\n"
    "1,port,Oslo,12,port\n2,port,Bergen,9,port\nport,town,Port,,\n",
    "edges.csv": "~id,~from,~to,~label,hours:Double\ne1,1,2,ferry,7.5\ne2,port,1,near,\n",
}
NEO4J = {
    "nodes.csv": ":ID,name,depth:int,:LABEL,note:IGNORE\n"
    "1,Oslo,12,port,x\n2,Bergen,9,port,\nport,Port,,town,\n",
    "edges.csv": ":START_ID,hours:float,:END_ID,:TYPE\n1,7.5,2,ferry\nport,,1,near\n",
}
SPLIT = {
    name.replace(".", ending): part
    for name, text in NEO4J.items()
    for ending, part in zip(("_header.", "-1."), text.split("\n", 1))
}
APOC = {
    "all.csv": "_id,_labels,name,depth,_start,_end,_type,hours\n1,:port,Oslo,12,,,,\n"
    "2,:port,Bergen,9,,,,\nport,:town,Port,,,,,\n,,,,1,2,ferry,7.5\n,,,,port,1,near,\n"
}
PORTS = {
    *[("1", "name", "Oslo"), ("2", "name", "Bergen"), ("port", "name", "Port")],
    *[("1", "type", "urn:class:port"), ("2", "type", "urn:class:port")],
    *[("port", "type", "urn:class:town"), ("1", "depth", "12"), ("2", "depth", "9")],
    *[("1", "ferry", "2"), ("port", "near", "1")],
    *[("_", "ferry from", "1"), ("_", "ferry to", "2"), ("_", "hours", "7.5")],
}
TURTLE = """@prefix : <http://e.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:ada :name "Ada \\"K\\" .\\n\\\\ é\\u0007"@en-GB, "Ada"^^xsd:string ; :born "soon"^^xsd:date ;
    :home [ :town <oslo> ] ; :says "<< a b >>", "" ."""
RDF = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://e.org/">'


def facts_in(*sources):
    rows = read_facts(sources).rows()
    return {("_" if h[0] == "b" else term_id(h), r, term_id(t)) for h, r, t in rows}


def ports():
    graph = nx.DiGraph()
    graph.add_node(1, name="Oslo", depth=12, type="port")
    graph.add_node(2, name="Bergen", depth=9, type="port")
    graph.add_node("port", name="Port", type="town")
    graph.add_edge(1, 2, label="ferry", hours=7.5)
    graph.add_edge("port", 1, label="near")
    return graph


def statement(value, kind="wikibase-entityid", **more):
    return {"mainsnak": {"datavalue": {"type": kind, "value": value}}, "rank": "normal"} | more


YEAR = statement({"time": "+1990-00-00T00:00:00Z", "precision": 9}, "time")
ENTITY = {
    "type": "item",
    "id": "Q7",
    "labels": {"de": {"value": "Möwe"}, "en": {"value": "Gull"}},
    "aliases": [],
    "claims": {
        "P31": [statement({"id": "Q8"}), statement({"id": "Q9"}, rank="deprecated")],
        "P127": [statement({"id": "Q3"}, qualifiers={"P580": [YEAR["mainsnak"]]})],
        "P2043": [statement({"amount": "+31.5"}, "quantity"), {"mainsnak": {}}],
    },
}


@pytest.mark.parametrize("tables", [NEPTUNE, NEO4J, SPLIT, APOC])
def test_property_graph_tables(write, tables):
    assert facts_in(*(write(name, text) for name, text in tables.items())) == PORTS


def test_neo4j_id_spaces_and_arrays(write):
    found = facts_in(
        write("a.csv", "id:ID(Port),flags:string[],:LABEL\n1,a;b\\;c,Port;Place\n"),
        write("b.csv", ":ID(Ship),name\n1,Tern\n"),
        write("c.csv", ":START_ID(Ship),:END_ID(Port),:TYPE\n1,1,HOME\n"),
    )
    assert found >= {("Ship/1", "HOME", "Port/1"), ("Port/1", "flags", "b;c")}
    assert ("Port/1", "type", "urn:class:Place") in found


def test_networkx_graphml_and_node_link_agree(write, tmp_path):
    nx.write_graphml(ports(), tmp_path / "g.graphml")
    node_link = write("g.json", json.dumps(nx.node_link_data(ports())))
    assert facts_in(ports()) == facts_in(tmp_path / "g.graphml") == facts_in(node_link) == PORTS
    assert facts_in(nx.Graph([(1, 2)])) == {("1", "links to", "2"), ("2", "links to", "1")}


def test_triples_in_any_container(write, tmp_path):
    frame = pl.DataFrame(TRIPLES, ["subject", "predicate", "object"], orient="row")
    frame = frame["object", "subject", "predicate"]
    frame.write_parquet(tmp_path / "g.parquet")
    frame.write_ndjson(tmp_path / "g.jsonl")
    frame.write_json(tmp_path / "g.json")
    frame.write_excel(tmp_path / "g.xlsx")
    text = "".join("\t".join(triple) + "\n" for triple in TRIPLES).encode()
    write("g.tsv.bz2", bz2.compress(text))
    write("g.tsv.xz", lzma.compress(text))
    write("lists.jsonl", "\n".join(map(json.dumps, TRIPLES)))
    for source in (*tmp_path.iterdir(), frame, frame.lazy(), pd.DataFrame(TRIPLES), iter(TRIPLES)):
        assert facts_in(source) == set(TRIPLES), source


@pytest.mark.parametrize("source", [TRIPLES, set(TRIPLES), zip(*zip(*TRIPLES)), [TRIPLES]])
def test_load_takes_triples(source):
    assert askgraph.load(source).ask("What did Ada write?").answers[0].id == "Notes"


def test_frames_and_records_are_tables(write):
    boats = [{"id": 1, "name": "Tern", "crew": ["Ada", "Al"], "size": {"length": 4.0}}]
    boats += [{"id": 2, "name": "Gull", "crew": None, "size": {"length": None}}]
    found = facts_in({"boats": pl.DataFrame(boats)})
    assert found >= {("1", "crew", "Al"), ("1", "size length", "4"), ("2", "name", "Gull")}
    assert found == facts_in({"boats": pd.DataFrame(boats).set_index("id")})
    assert found == facts_in(write("boats.json", json.dumps(boats)))
    nested = {"boats": [{"id": 1, "name": "Tern", "trips": [{"id": "t1", "days": 3}]}]}
    assert ("t1", "boat", "1") in facts_in(write("fleet.json", json.dumps(nested)))


@pytest.mark.parametrize("suffix", ["ttl", "nt", "nq", "trig", "rdf", "jsonld"])
def test_every_rdf_syntax_gives_the_same_facts(write, suffix):
    turtle = TURTLE.replace("\\u0007", "") if suffix == "rdf" else TURTLE
    quads = pyoxigraph.parse(turtle, pyoxigraph.RdfFormat.TURTLE, base_iri=BASE)
    content = pyoxigraph.serialize(quads, format=pyoxigraph.RdfFormat.from_extension(suffix))
    facts = read_facts([write(f"g.{suffix}", content)])
    name = 'Ada "K" .\n\\ é' + "\a" * (suffix != "rdf")
    due = {literal(name, "@en-gb"), literal("Ada"), literal("<< a b >>"), literal(""), "eoslo"}
    assert len(facts) == 7
    assert set(facts["tail"]) > due


def test_many_angle_brackets_in_text_are_no_nesting(write):
    lines = (f"<a{n}> <p> '''x <<\n'y' <<''', \"<<\" . # <<\n" for n in range(60))
    assert len(facts_in(write("g.ttl", "".join(lines)))) == 120


def test_an_rdflib_graph_reads_as_its_file(write):
    turtle = TURTLE.replace("<oslo>", ":oslo").replace("[ :town :oslo ]", ":oslo")
    assert facts_in(rdflib.Graph().parse(data=turtle)) == facts_in(write("g.ttl", turtle))


IRIS = st.lists(st.sampled_from([*"a/#%é :[", "%41", "\\u00e9"]), max_size=3).map(
    lambda parts: f"<http://e.org{''.join(parts)}>"
)
TEXTS = st.lists(st.sampled_from([*'a "\\<.', "\\n", "\t"]), max_size=3).map("".join)
TAGS = st.sampled_from(["", "@en", "@EN-us", "@", "^^<http://e.org/t>"])


@given(IRIS, IRIS | st.builds('"{}"{}'.format, TEXTS, TAGS))
def test_the_quick_way_through_ntriples_agrees_with_the_parser(write, head, tail):
    def outcome(name):
        try:
            return read_facts([write(name, f"{head} <http://e.org/p> {tail} .\n")]).rows()
        except AskGraphError:
            return None

    assert outcome("g.nt") == outcome("g.ttl")


def test_a_file_read_in_many_blocks_keeps_its_rows_and_lines(write, monkeypatch):
    monkeypatch.setattr(files.text_blocks, "__defaults__", (7,))
    monkeypatch.setattr(delimited, "_ROWS_AT_ONCE", 4)
    rows = "".join(f"a{n},knows,b\r\n" for n in range(9)) + 'c,knows,"d,\r\ne"\r\n' * 9
    assert len(facts_in(write("g.csv", rows))) == 10
    with pytest.raises(AskGraphError, match="line 28: "):
        facts_in(write("g.csv", rows + "x,y"))
    with pytest.raises(AskGraphError, match="line 3: "):
        facts_in(write("g.nt", "<http://e/a> <http://e/b> <http://e/c> .\n\n<http://e/a> oops\n"))


@pytest.mark.parametrize(
    "content",
    [json.dumps(ENTITY, indent=1), f"[\n{json.dumps(ENTITY)},\n]", {"entities": {"Q7": ENTITY}}],
)
def test_wikidata(write, content):
    path = write("g.json", content if isinstance(content, str) else json.dumps(content))
    assert facts_in(path) == {
        *[("Q7", "label", "Gull"), ("Q7", "label", "Möwe"), ("Q7", "P31", "Q8")],
        *[("Q7", "P127", "Q3"), ("Q7", "P2043", "31.5")],
        *[("_", "P127 from", "Q7"), ("_", "P127 to", "Q3"), ("_", "P580", "1990")],
    }


@pytest.mark.parametrize(
    "source", ["ports", "crew.csv", "odd.tsv", "g.ttl", "wikidata.json", "networkx"]
)
def test_printed_sparql_gives_the_same_answers_on_the_export(write, tmp_path, source):
    cases = {
        "ports": (NEPTUNE, "How many hours is the ferry from Oslo?"),
        "crew.csv": ('name,born\nAda "K" King,3 May 1961\n', "When was Ada K King born?"),
        "odd.tsv": ("Ada\twrote\t} DROP ALL #\nAda\twrote\t/a/../b\n", "What did Ada write?"),
        "g.ttl": (TURTLE, "What is the town of Ada's home?"),
        "wikidata.json": (json.dumps(ENTITY), "What is Gull an instance of?"),
        "networkx": (None, "What is the depth of Bergen?"),
    }
    content, question = cases[source]
    tables = content if isinstance(content, dict) else {source: content}
    graph = askgraph.load([write(*table) for table in tables.items()] if content else ports())
    graph.export(out := tmp_path / "export.nt")
    store = pyoxigraph.Store()
    store.load(path=out)
    assert len(store) == graph.info()["counts"]["facts"]
    result = graph.ask(question)
    found = {row[0].value.removeprefix(BASE) for row in store.query(result.sparql)}
    assert {unquote(value.removeprefix("urn:askgraph:")) for value in found} == {
        answer.id for answer in result.answers
    }
    assert found


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.graphml", '<!DOCTYPE r [<!ENTITY x SYSTEM "b.txt">]><graphml/>', "never opened"),
        ("g.jsonld", '{"@context": "context.jsonld", "@id": "a", "b": 1}', "never fetched"),
        ("g.ttl", "<a> <b> <<( <c> <d> <e> )>> .", "facts about facts"),
        ("g.jsonl", '{"a": 1}\n{oops', "line 2: not JSON"),
        ("g.xml", "<html/>", "not RDF/XML or GraphML"),
        ("g.xlsx", "PK", "not a whole xlsx"),
        ("g.parquet", "PAR1", "not a whole Parquet"),
        ("g.csv", "~id,~from,~to\ne1,1,2\ne2,1,\n", "row 2 .* lacks"),
        ("g.tsv", "a\tb\tc\n".encode("utf-16-le"), "not UTF-8"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_hostile_and_broken_files_are_refused(write, name, content, message):
    with pytest.raises(AskGraphError, match=message):
        read_facts([write(name, content)])


def damaged(text):
    edit = st.tuples(st.integers(0, len(text)), st.integers(0, 9), st.sampled_from(JUNK))

    def apply(edits, text=text):
        for place, size, junk in edits:
            text = text[:place] + junk + text[place + size :]
        return text

    return st.lists(edit, min_size=1, max_size=4).map(apply)


JUNK = ["", *',;\n"[]{}:~ 1', "null", "1,5", "3/4/2020", "id", "name", "<", "type", "\t", "_id"]
SEEDS = {
    "nodes.csv": NEO4J["nodes.csv"],
    "all.csv": APOC["all.csv"],
    "boats.csv": 'id,name,parent_id,tags,built\n1,Tern,,"a,b",1990\n2,Gull,1,b,1 May 2001\n',
    "edges.csv": "source,target,type,weight\na,b,knows,1\nb,c,likes,2.5\n",
    "links.json": json.dumps(nx.node_link_data(ports())),
    "entity.json": json.dumps(ENTITY),
    "g.nt": '<http://e/a> <http://e/b> "c"@en .\n_:x <http://e/b> <http://e/c> .\n',
    "g.graphml": "".join(nx.generate_graphml(ports())),
}


@settings(max_examples=200)
@given(st.one_of(st.tuples(st.just(name), damaged(text)) for name, text in SEEDS.items()))
def test_a_damaged_file_is_indexed_or_refused_in_one_line(write, file):
    try:
        assert index_in_memory(read_facts([write(*file)])).counts["facts"]
    except AskGraphError as error:
        assert file[0] in str(error)
        assert "\n" not in str(error)
