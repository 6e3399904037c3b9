"""LlamaIndex's retriever over stores that look things up, where its own scan the whole graph.

The answers are the same, and come soon enough to be scored on a fair sample.
"""

from collections import defaultdict
from functools import partial

import numpy as np
from llama_index.core.graph_stores import EntityNode, Relation
from llama_index.core.vector_stores import VectorStoreQueryResult

from benchmarks.wide.peers.contestant import compete
from benchmarks.wide.peers.with_llamaindex import open_system


class GraphStore:
    """Only what the retriever calls, for paths of one fact."""

    supports_vector_queries = False

    def __init__(self, nodes, facts):
        self._nodes = {str(number): EntityNode(name=str(number)) for number in nodes}
        self._touching = defaultdict(list)
        for head, label, tail in facts:
            relation = Relation(source_id=str(head), label=label, target_id=str(tail))
            triplet = self._nodes[str(head)], relation, self._nodes[str(tail)]
            for end in {head, tail}:
                self._touching[str(end)].append(triplet)

    def get(self, ids):
        return [self._nodes[key] for key in ids]

    def get_rel_map(self, nodes, **_):
        return [triplet for node in nodes for triplet in self._touching[node.id]]


class VectorStore:
    def __init__(self, numbers, vectors):
        self._keys, self._vectors = list(map(str, numbers)), vectors

    def query(self, query):
        scores = self._vectors @ np.array(query.query_embedding, np.float32)
        count = query.similarity_top_k
        near = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
        # Namesakes tie, and its own store then keeps the greater key.
        best = sorted(near, key=lambda place: (scores[place], self._keys[place]))[-count:]
        ids = [self._keys[place] for place in best]
        return VectorStoreQueryResult(similarities=scores[best].tolist(), ids=ids)


def indexed_stores(nodes, facts, numbers, vectors):
    return GraphStore(nodes, facts), VectorStore(numbers, vectors)


if __name__ == "__main__":
    compete(partial(open_system, make_stores=indexed_stores))
