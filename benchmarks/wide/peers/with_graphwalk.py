"""graphwalk's own store, linker and walk, with the encoder in place of its hosted decider.

This runs on Python 3.12, with graphwalk, onnxruntime and tokenizers installed.
"""

import asyncio
import re

import numpy as np
from graphwalk import DecisionResponse, Edge, Node, Provenance, TraversalConfig, Usage
from graphwalk import normalize_distribution as normalize
from graphwalk.core.model import utc_now
from graphwalk.stores.sqlite_store import SQLiteStore
from graphwalk.traversal import NameEntryResolver, Traverser
from graphwalk.traversal.prefilter import EmbeddingCache
from graphwalk.traversal.prompts import STOP

from benchmarks.encoder import BareEncoder
from benchmarks.wide.peers.contestant import backwards, compete, read_graph

# Chosen on dev questions. Nothing answers its question on the answer's type, so that is off.
TRAVERSAL = TraversalConfig.kgqa(answer_type="off", max_frontier=50, budget={"max_depth": 2})
STOP_BONUS = 0.2
RELATION_IN_PATH = re.compile(r" --(.+?)--> ")


class Embedder:
    model_id = "all-MiniLM-L6-v2"

    def __init__(self, encoder):
        self._encoder = encoder

    async def embed(self, texts):
        return self._encoder.embed(texts)


class Decider:
    """Prefers the option whose path, as the names of its relations, is most like the question."""

    model_id, max_options = Embedder.model_id, 255

    def __init__(self, embedder):
        self._cache = EmbeddingCache(embedder)

    async def decide(self, request):
        results = {q.key: await self._choose(request.state["query"], q) for q in request.questions}
        usage = Usage(input_tokens=0, output_tokens=0)
        return DecisionResponse(results=results, usage=usage, latency_s=0, model=self.model_id)

    async def _choose(self, query, choice):
        walked = RELATION_IN_PATH.findall("\n".join(choice.instructions.get("path_so_far", ())))
        paths = [
            " ".join(walked if label == STOP else [_wording(option), *walked])
            for label, option in choice.options.items()
        ]
        vectors = await self._cache.embed([query, *paths])
        bonuses = [STOP_BONUS * (label == STOP) for label in choice.options]
        return normalize(
            choice, dict(zip(choice.options, np.exp(vectors[1:] @ vectors[0] + bonuses)))
        )


def _wording(option):
    relation = option["relation"]
    return relation if option["direction"] == "outgoing" else backwards(relation)


async def write_store(path, nodes, facts):
    origin = Provenance(source_id="graph", ingested_at=utc_now(), confidence=1, content_hash="-")
    store, common = SQLiteStore(draft := path.with_suffix(".draft")), {"provenance": [origin]}
    await store.upsert_many(
        [
            Node(id=str(number), type=n["type"], name=n["name"], aliases=n["aliases"], **common)
            for number, n in nodes.items()
        ],
        (Edge(source=str(head), type=r, target=str(tail), **common) for head, r, tail in facts),
    )
    await store.close()
    draft.replace(path)


def open_system(folder, encoder_files):
    nodes, facts = read_graph(folder)
    loop = asyncio.Runner()
    if not (path := folder / "graphwalk.db").exists():
        loop.run(write_store(path, nodes, facts))
    store, decider = SQLiteStore(path), Decider(Embedder(BareEncoder(*encoder_files)))
    linker, walker = NameEntryResolver(store), Traverser(store, decider, config=TRAVERSAL)

    async def answer(question):
        # Its linker takes an underscore for a letter.
        text = question.lower().replace("_", " ")
        # Its fuzzy matching is slow, so that is kept for questions with no exact name.
        entries = await linker.resolve(text) or [
            c.node_id for c in await linker.candidates(text, 1)
        ]
        if not entries:
            return None
        entry = max(entries, key=lambda entry: len(nodes[int(entry)]["name"].split()))
        query = text.replace(nodes[int(entry)]["name"].lower(), "it")
        best = (await walker.traverse(query, [entry])).best
        return best and nodes[int(best.node_ids[0])]["id"]

    return lambda question: loop.run(answer(question))


if __name__ == "__main__":
    compete(open_system)
