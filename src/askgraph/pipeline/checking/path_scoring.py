"""How well candidates' paths answer the question, in the view of the `match` ranker."""

from collections.abc import Sequence

import numpy as np

from askgraph.graph.schema import Schema
from askgraph.linking.readings import Reading
from askgraph.pipeline.cascade import Scores
from askgraph.pipeline.checking.candidates import Candidate, stored_answers
from askgraph.pipeline.linked import Linked
from askgraph.question import Fact
from askgraph.results.paths import walk_order
from askgraph.results.result import Result
from askgraph.search.scores import MAX_HOPS, Chain, slot

# Scores are rounded, and the other candidates must keep an order.
_LEAST_DOUBT = 1e-4


def match_scores(
    linked: Linked, readings: Sequence[Reading], searched: Result, candidates: Sequence[Candidate]
) -> Scores:
    """Each candidate's chance of being an answer. Its paths are put in order, best first.

    A path competes with "no answer" and with every hop that the topic has, not only with the
    other candidates: the best of some wrong guesses is still wrong.
    """
    chances = _path_chances(linked, readings, candidates) if readings else np.zeros(len(candidates))
    accepted = stored_answers(searched.answers)
    sureness = max((answer.score for answer in accepted.values()), default=0.0)
    scores = chances * max(1 - sureness, _LEAST_DOUBT)
    found = stored_answers(searched.candidates) | accepted
    for number, candidate in enumerate(candidates):
        if answer := found.get(candidate.id):
            scores[number] = max(answer.score, 0.0 if answer.id in accepted else scores[number])
    return scores


def _path_chances(
    linked: Linked, readings: Sequence[Reading], candidates: Sequence[Candidate]
) -> Scores:
    graph, chains = linked.context.graph, _Chains(linked.context.graph.schema)
    starts, scores = linked.context.score(linked.read, readings)
    by_id = {graph.describe(start.node)[0]: start for start in starts}
    logits: dict[tuple[str, Chain], float] = {}

    def rate(topic: str, chain: Chain) -> float:
        if topic not in by_id or not 0 < len(chain) <= MAX_HOPS:
            return -np.inf
        start = by_id[topic]
        slots = [slot(len(chain), place) for place in range(len(chain))]
        logits[topic, chain] = start.score + float(scores.hops[start.row, slots, chain].sum())
        return logits[topic, chain]

    best = []
    for candidate in candidates:
        rated = [(rate(*chains.of(path, candidate.id)), path) for path in candidate.paths]
        rated.sort(key=lambda pair: -pair[0])
        candidate.paths = [path for _, path in rated]
        best.append(rated[0][0] if rated else -np.inf)
    for topic, start in by_id.items():
        hops = graph.schema.link_hops[graph.links(np.array([start.node]))]
        for hop in hops[hops >= 0].tolist():
            rate(topic, (hop,))
    return np.exp(np.array(best) - np.logaddexp.reduce([0.0, *logits.values()]))


class _Chains:
    def __init__(self, schema: Schema) -> None:
        self._relations = {relation.id: n for n, relation in enumerate(schema.relations)}
        self._hops = {links: hop for hop, links in enumerate(schema.hops)}

    def of(self, path: Sequence[Fact], end: str) -> tuple[str, Chain]:
        """Where a path starts, and its hops: none if it follows a link that search does not."""
        start, steps = walk_order(path, end)
        links = tuple(2 * self._relations[name] + (not forward) for name, forward, _ in steps)
        chain = []
        while links:
            size = 2 if links[:2] in self._hops else 1
            if links[:size] not in self._hops:
                return start, ()
            chain.append(self._hops[links[:size]])
            links = links[size:]
        return start, tuple(chain)
