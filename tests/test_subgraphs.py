"""Personalized PageRank and path extraction, against NetworkX."""

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askgraph.graph.build import index_in_memory
from askgraph.readers.triples import ROLES, as_terms
from askgraph.search.pagerank import RESTART, personalized_pagerank, retrieve
from askgraph.search.paths import paths_within

NODES = st.sampled_from("abcdefgh")
FACTS = st.lists(
    st.tuples(NODES, st.sampled_from("pq"), NODES), min_size=1, max_size=20, unique=True
)


def indexed(facts):
    return index_in_memory(as_terms(pl.DataFrame(facts, schema=ROLES, orient="row")))


@settings(max_examples=40)
@given(FACTS, st.sampled_from([1.0, 0.1]), st.integers(1, 2))
def test_pagerank_agrees_with_networkx(facts, q_weight, seed_count):
    graph, reference = indexed(facts), nx.MultiDiGraph()
    weights = {"p": 1.0, "q": q_weight}
    for head, relation, tail in facts:
        reference.add_edges_from([(head, tail), (tail, head)], weight=weights[relation])
    seeds = sorted(reference)[:seed_count]
    due = nx.pagerank(reference, 1 - RESTART, dict.fromkeys(seeds, 1), max_iter=1000, tol=1e-10)

    link_weights = np.repeat([weights[relation.id] for relation in graph.schema.relations], 2)
    nodes, ranks = personalized_pagerank(graph, np.arange(len(seeds)), link_weights, 1e-9)
    found = {graph.describe(node)[0]: rank for node, rank in zip(nodes.tolist(), ranks)}
    assert dict.fromkeys(due, 0) | found == pytest.approx(due, abs=1e-6)


def test_pagerank_stays_local_and_keeps_the_nearest():
    graph = indexed([(f"{n:05}", "next", f"{n + 1:05}") for n in range(5000)])
    seeds, weights = np.array([2500]), np.ones(2)
    assert len(personalized_pagerank(graph, seeds, weights)[0]) < 100
    assert retrieve(graph, seeds, weights, 5).tolist() == [2498, 2499, 2500, 2501, 2502]


@settings(max_examples=40)
@given(FACTS)
def test_paths_are_the_short_ones_that_networkx_finds(facts):
    graph = indexed(facts)
    reference = nx.MultiGraph([(h, t, (h, r, t), {}) for h, r, t in facts])
    topic = min(reference)
    found = paths_within(graph, np.arange(len(reference)), np.array([0]), most=1000)
    distances = nx.single_source_shortest_path_length(reference, topic, 4)
    assert {graph.describe(node)[0] for node in found} == distances.keys() - {topic}
    for node, walks in found.items():
        end = graph.describe(node)[0]
        assert len(walks[0]) // 2 == distances[end]
        if distances[end] <= 2:
            assert len(walks) == len(list(nx.all_simple_edge_paths(reference, topic, end, 2)))
