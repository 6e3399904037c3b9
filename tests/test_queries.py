"""Random queries on random graphs, against pyoxigraph and against plain enumeration."""

import itertools

import numpy as np
import polars as pl
import pyoxigraph
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askgraph.graph.build import index_in_memory
from askgraph.graph.terms import BASE, BLANK, ENTITY, literal
from askgraph.search import query as steps
from askgraph.search.beam import Beam, Start, search
from askgraph.search.execution import execute, summarise
from askgraph.search.peers import Peers
from askgraph.search.query import Anchor, Comparison, Follow, Measure, Summary
from askgraph.search.scores import MAX_HOPS, SLOTS, HopScores, slot
from askgraph.search.sparql import to_sparql, write_term
from askgraph.search.tracing import trace
from askgraph.search.walker import Walker
from askgraph.search.wording import in_words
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
VALUES = {
    "size": ["3", "3.0", "-1.5", "12", "1e1", "unknown"],
    "made": ["1961-06-06", "1961-06-06T08:30:00", "1961", "1961-07", "2004-01-31"],
}
RELATIONS = ["r", "has part", "http://example.org/q"]


@st.composite
def graphs(draw):
    heads = draw(st.lists(st.sampled_from(ENTITIES), min_size=1, max_size=5))
    heads += draw(st.lists(st.sampled_from([BLANK + "_:m", BLANK + "_:n"]), max_size=2))
    tails = heads + draw(st.lists(st.sampled_from(LITERALS), max_size=2))
    fact = st.tuples(*map(st.sampled_from, (heads, RELATIONS, tails)))
    values = [
        (head, relation, literal(text))
        for relation, texts in VALUES.items()
        for head, text in draw(
            st.lists(st.tuples(*map(st.sampled_from, (heads, texts))), max_size=5)
        )
    ]
    return draw(st.lists(fact, min_size=3, max_size=25)) + values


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


def draw_query(data, graph, depth=3):
    def pick(options):
        return data.draw(st.sampled_from(options))

    def link_from(query):
        return pick(graph.links(execute(graph, query).nodes).tolist() or [0])

    anchors = [Anchor(node) for node in nodes_of(graph) if graph.term(node)[0] != BLANK]
    if not depth:
        every = steps.Every(pick(range(2 * len(graph.schema.relations))))
        return pick([pick(anchors)] * 3 + [every]) if anchors else every
    source = draw_query(data, graph, depth - 1)
    step = pick(
        [Follow] * 5 + [steps.Repeat, steps.And, steps.Or, steps.Without, steps.Filter, steps.Best]
    )
    if step in (Follow, steps.Repeat):
        return step(source, link_from(source))
    if step in (steps.And, steps.Or, steps.Without):
        return step(source, draw_query(data, graph, pick(range(depth))))
    path, counts = (), pick([True, False])
    for _ in range(pick([1, 1, 2] + [0] * (not counts))):
        path += (link_from(steps.follow_all(source, path)),)
    among = draw_query(data, graph, 1) if counts and pick([True, False]) else None
    measure = Measure(path, counts, among)
    if step is steps.Best:
        return step(source, measure, pick([True, False]), pick([1, 1, 2]))
    bound = pick([0, 1, 3, 10, 1961, 1961.0606, *anchors[:3]])
    return step(source, measure, (Comparison(pick(["<", "<=", "=", ">=", ">"]), bound),))


@settings(max_examples=250)
@given(graphs(), st.data())
def test_sparql_gives_the_same_answers_in_pyoxigraph(facts, data):
    facts = [*facts, (ENTITY + "a", "r", ENTITY + "b")]
    graph, store = indexed(facts), store_of(facts)
    for depth in (1, 2, 3, 3):
        query = draw_query(data, graph, depth)
        reached = execute(graph, query)
        ours = [turtle(graph.term(node)) for node in reached.nodes.tolist()]
        theirs = [row["answer"] for row in store.query(to_sparql(graph, query))]
        assert len(theirs) == len(ours), to_sparql(graph, query)
        assert set(theirs) == {next(parsed(f"<s> <p> {term} .")).object for term in ours}
        assert in_words(graph, query)

        summary = Summary(query, data.draw(st.sampled_from(["count", "exists", "sum", "mean"])))
        value, rows = summarise(graph, reached, summary), store.query(to_sparql(graph, summary))
        if summary.kind == "exists":
            assert value == str(bool(rows)).lower()
        elif value is not None:
            assert float(value) == pytest.approx(float(next(rows)["answer"].value))


def test_a_blank_anchor_is_described_by_its_facts():
    facts = [(BLANK + f"_:{n}", "label", literal("Twin")) for n in "mn"]
    facts += [(BLANK + f"_:{n}", "r", literal(n)) for n in "mn"]
    graph = indexed(facts)
    sparql = to_sparql(graph, Follow(Anchor(*graph.find("_:m")), 2))
    assert [row["answer"].value for row in store_of(facts).query(sparql)] == ["m"]


def facts_of(graph, links, walk):
    for link, ends in zip(links, itertools.pairwise(map(graph.term, walk))):
        head, tail = ends[::-1] if link & 1 else ends
        yield head, graph.schema.relations[link >> 1].id, tail


@given(graphs(), st.data())
def test_evidence_is_stored_facts_that_end_at_the_answers(facts, data):
    graph = indexed(facts)
    query = draw_query(data, graph)
    reached = execute(graph, query)
    traced = trace(reached, reached.nodes.tolist(), most=3)
    ends = {end for _, stops in traced for end in stops[-1]}
    assert ends <= set(reached.nodes.tolist())
    assert len(ends) == len(reached.nodes) or not isinstance(query, Follow | steps.Repeat)
    for links, stops in traced:
        assert all(set(facts_of(graph, links, walk)) <= set(facts) for walk in zip(*stops))


@given(graphs(), st.data())
def test_a_chain_never_walks_back(facts, data):
    graph, query = indexed(facts), Anchor(0)
    for _ in range(4):
        links = graph.links(execute(graph, query).nodes).tolist() or [0]
        query = Follow(query, data.draw(st.sampled_from(links)))
    reached = execute(graph, query)
    for links, stops in trace(reached, reached.nodes.tolist(), most=3):
        for used in (list(facts_of(graph, links, walk)) for walk in zip(*stops)):
            for n in range(1, len(used)):
                assert not (used[n] == used[n - 1] and links[n] == links[n - 1] ^ 1)


def all_chains(walker, node, prefix=()):
    for hop in walker.open_hops(node, prefix) if len(prefix) < MAX_HOPS else ():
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

    scores = HopScores(hops, reversal, np.ones((1, MAX_HOPS)), *[None] * 5)
    found = search(Walker(Peers(graph)), [Start(0, 0.0, 0)], scores, Beam(width=10_000))
    assert np.isclose(found[0].score, max(map(score, all_chains(Walker(Peers(graph)), 0))))
    assert np.allclose([query.score for query in found], [score(query.chain) for query in found])


@settings(max_examples=40)
@given(graphs(), st.data())
def test_meeting_in_the_middle_finds_every_chain_to_an_answer(facts, data):
    graph = indexed(facts)
    answer = data.draw(st.sampled_from(nodes_of(graph)))
    walker = Walker(Peers(graph))
    due = {chain for chain in all_chains(walker, 0) if answer in walker.reach(0, chain).nodes}
    found = ChainFinder(graph).chains(0, np.array([answer]))
    assert due <= {tuple(chain) for chains in found for chain in chains.tolist()}
