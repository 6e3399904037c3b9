"""LlamaIndex's property-graph vector retriever, with the encoder in place of the LLM that reads."""

import sys

import numpy as np
from llama_index.core import QueryBundle
from llama_index.core.embeddings import MockEmbedding
from llama_index.core.graph_stores import EntityNode, Relation, SimplePropertyGraphStore
from llama_index.core.indices.property_graph import VectorContextRetriever
from llama_index.core.vector_stores import SimpleVectorStore

from benchmarks.encoder import BareEncoder
from benchmarks.wide.peers.contestant import backwards, compete, read_graph

# Chosen on dev questions. Its default limit of 30 would drop a topic's facts at random.
RETRIEVAL = {"similarity_top_k": 4, "path_depth": 1, "limit": sys.maxsize}


def simple_stores(nodes, facts, numbers, vectors):
    """A node's name is its key in the store, so numbers stand in to keep namesakes apart."""
    graph = SimplePropertyGraphStore()
    graph.upsert_nodes([EntityNode(name=str(number)) for number in nodes])
    graph.upsert_relations(
        [Relation(source_id=str(head), label=r, target_id=str(tail)) for head, r, tail in facts]
    )
    names = SimpleVectorStore()
    names.data.embedding_dict = dict(zip(map(str, numbers), vectors.tolist()))
    return graph, names


def open_system(folder, encoder_files, make_stores=simple_stores):
    (nodes, facts), encoder = read_graph(folder), BareEncoder(*encoder_files)
    names = {number: node["name"] for number, node in nodes.items() if node["is_named"]}
    if not (path := folder / "names.npy").exists():
        np.save(path, encoder.embed(list(names.values())))
    vectors = np.load(path)
    graph_store, vector_store = make_stores(nodes, facts, list(names), vectors)
    retriever = VectorContextRetriever(
        graph_store,
        vector_store=vector_store,
        # Never called: each question comes with its vector.
        embed_model=MockEmbedding(vectors.shape[1]),
        include_text=False,
        **RETRIEVAL,
    )
    name_vectors = dict(zip(names, vectors))

    def answer(question):
        (asked,) = encoder.embed([question.replace("_", " ")])
        retrieved = retriever.retrieve(QueryBundle(question, embedding=asked.tolist()))
        answers = {}
        for text in sorted(passage.text for passage in retrieved):
            head, relation, tail = text.split(" -> ")
            ways = (int(head), relation, int(tail)), (int(tail), backwards(relation), int(head))
            # The topic is the end that the retriever found: the one more like the question.
            topic, wording, other = max(
                ways, key=lambda way: name_vectors[way[0]] @ asked if way[0] in names else -1
            )
            answers.setdefault(f"{wording} {names[topic]}", nodes[other]["id"])
        if not answers:
            return None
        return list(answers.values())[(encoder.embed(list(answers)) @ asked).argmax()]

    return answer


if __name__ == "__main__":
    compete(open_system)
