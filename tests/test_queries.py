"""Random queries on random graphs, against pyoxigraph and against plain enumeration."""

import itertools

import numpy as np
import polars as pl
import pyoxigraph
from hypothesis import given, settings
from hypothesis import strategies as st

from askgraph.graph.build import index_in_memory
from askgraph.graph.terms import BASE, BLANK, ENTITY, literal
from askgraph.search.beam import MAX_HOPS, SLOTS, Beam, HopScores, Start, Walker, search, slot
from askgraph.search.execution import execute, trace
from askgraph.search.query import Anchor, And, Follow, Without
from askgraph.search.sparql import to_sparql, write_term
from askgraph.training.match.supervision import ChainFinder

AWKWARD = [
    "a b",
    "a%20b",
    "100%",
    "x> } #",
    "../up",
    "up",
    "/up",
    "é",
    "http://example.org/a",
    "1:2",
]
ENTITIES = [ENTITY + name for name in ("a", "b", "c", *AWKWARD)]
LITERALS = [
    literal("a"),
    literal("a", "@en"),
    literal("7", "http://www.w3.org/2001/XMLSchema#integer"),
    literal('" } \\u0041 \n'),
]
RELATIONS = ["r", "has part", "http://example.org/q"]


@st.composite
def graphs(draw):
    heads = draw(st.lists(st.sampled_from(ENTITIES), min_size=1, max_size=5))
    heads += draw(st.lists(st.sampled_from([BLANK + "_:m", BLANK + "_:n"]), max_size=2))
    tails = heads + draw(st.lists(st.sampled_from(LITERALS), max_size=2))
    fact = st.tuples(*map(st.sampled_from, (heads, RELATIONS, tails)))
    return draw(st.lists(fact, min_size=3, max_size=25))


def indexed(facts):
    return index_in_memory(pl.DataFrame(facts, schema=["head", "relation", "tail"], orient="row"))


def nodes_of(graph):
    return range(graph.counts["entities"] + graph.counts["literals"])


def turtle(term):
    return term[1:] if term[0] == BLANK else write_term(term)


def parsed(text):
    return pyoxigraph.parse(text, pyoxigraph.RdfFormat.TURTLE, base_iri=BASE)


def store_of(facts):
    store = pyoxigraph.Store()
    store.extend(
        parsed("".join(f"{turtle(h)} {turtle(ENTITY + r)} {turtle(t)} .\n" for h, r, t in facts))
    )
    return store


def draw_query(data, graph, excluding=True):
    anchors = [node for node in nodes_of(graph) if graph.term(node)[0] != BLANK] or [0]
    query = anchor = Anchor(data.draw(st.sampled_from(anchors)))
    for _ in range(data.draw(st.integers(1, 4))):
        links = graph.links(execute(graph, query).nodes).tolist() or [0]
        query = Follow(query, data.draw(st.sampled_from(links)))
    if excluding and data.draw(st.booleans()):
        other = anchor if data.draw(st.booleans()) else draw_query(data, graph, False)
        query = data.draw(st.sampled_from([Without, And]))(query, other)
    return query


@settings(max_examples=300)
@given(graphs(), st.data())
def test_sparql_gives_the_same_answers_in_pyoxigraph(facts, data):
    facts = [*facts, (ENTITY + "a", "r", ENTITY + "b")]
    graph, store = indexed(facts), store_of(facts)
    for _ in range(4):
        query = draw_query(data, graph)
        ours = [turtle(graph.term(node)) for node in execute(graph, query).nodes.tolist()]
        theirs = [row["answer"] for row in store.query(to_sparql(graph, query))]
        assert len(theirs) == len(ours)
        assert set(theirs) == {next(parsed(f"<s> <p> {term} .")).object for term in ours}


def test_a_blank_anchor_is_described_by_its_facts():
    facts = [(BLANK + f"_:{n}", "label", literal("Twin")) for n in "mn"]
    facts += [(BLANK + f"_:{n}", "r", literal(n)) for n in "mn"]
    graph = indexed(facts)
    sparql = to_sparql(graph, Follow(Anchor(*graph.find("_:m")), 2))
    assert [row["answer"].value for row in store_of(facts).query(sparql)] == ["m"]


@given(graphs(), st.data())
def test_evidence_is_stored_facts_and_never_walks_back(facts, data):
    graph = indexed(facts)
    reached = execute(graph, draw_query(data, graph))
    links, stops = trace(reached, reached.nodes.tolist(), most=3)
    assert sorted(set(stops[-1])) == reached.nodes.tolist()
    for walk in zip(*stops):
        used = []
        for link, ends in zip(links, itertools.pairwise(map(graph.term, walk))):
            head, tail = ends[::-1] if link & 1 else ends
            used.append((head, graph.schema.relations[link >> 1].id, tail))
        assert set(used) <= set(facts)
        for n in range(1, len(used)):
            assert not (used[n] == used[n - 1] and links[n] == links[n - 1] ^ 1)


def all_chains(walker, node, prefix=()):
    for hop in walker.open_hops(node, prefix).tolist() if len(prefix) < MAX_HOPS else ():
        if len(walker.reach(node, (*prefix, hop)).nodes):
            yield (*prefix, hop)
            yield from all_chains(walker, node, (*prefix, hop))


@settings(max_examples=40)
@given(graphs(), st.integers(0, 1000))
def test_a_wide_beam_finds_the_best_chain(facts, seed):
    graph = indexed(facts)
    random = np.random.default_rng(seed)
    hops, reversal = (
        random.normal(size=(1, SLOTS, len(graph.schema.hops))),
        random.normal(size=(1, SLOTS)),
    )

    def score(chain):
        first = slot(len(chain), 0)
        turns = (
            reversal[0, first + n] for n in range(1, len(chain)) if chain[n] == chain[n - 1] ^ 1
        )
        return sum(hops[0, first + n, hop] for n, hop in enumerate(chain)) + sum(turns)

    scores = HopScores(hops, reversal, np.ones((1, MAX_HOPS)))
    found = search(Walker(graph), [Start(0, 0.0, 0)], scores, Beam(width=10_000))
    assert np.isclose(found[0].score, max(map(score, all_chains(Walker(graph), 0))))
    assert np.allclose([query.score for query in found], [score(query.chain) for query in found])


@settings(max_examples=40)
@given(graphs(), st.data())
def test_meeting_in_the_middle_finds_every_chain_to_an_answer(facts, data):
    graph = indexed(facts)
    answer = data.draw(st.sampled_from(nodes_of(graph)))
    walker = Walker(graph)
    due = {chain for chain in all_chains(walker, 0) if answer in walker.reach(0, chain).nodes}
    found = ChainFinder(graph).chains(0, np.array([answer]))
    assert due <= {tuple(chain) for chains in found for chain in chains.tolist()}
