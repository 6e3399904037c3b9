"""A LlamaIndex retriever."""

from askgraph.api.graph import Graph
from askgraph.extras import needs_extra
from askgraph.integrations.passages import retrieve
from askgraph.results.prose import ANSWERS_TOLD

with needs_extra("llamaindex"):
    from llama_index.core.retrievers import BaseRetriever
    from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode


class AskGraphRetriever(BaseRetriever):
    """A node for each of the first `top_k` answers, holding the facts behind it."""

    def __init__(self, graph: Graph, top_k: int = ANSWERS_TOLD) -> None:
        super().__init__()
        self._graph = graph
        self._top_k = top_k

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        nodes = []
        for text, score, metadata in retrieve(self._graph, query_bundle.query_str, self._top_k):
            # The text already says what a model needs; ids would only fill its prompt.
            node = TextNode(
                text=text,
                metadata=metadata,
                excluded_llm_metadata_keys=list(metadata),
                excluded_embed_metadata_keys=list(metadata),
            )
            nodes.append(NodeWithScore(node=node, score=score))
        return nodes
