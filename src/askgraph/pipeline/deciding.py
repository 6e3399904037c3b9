"""From ranked queries to the answers that are shown, or the reason that there are none."""

from collections.abc import Sequence

import numpy as np

from askgraph.graph.backend import Ints
from askgraph.linking.readings import Reading
from askgraph.pipeline.cascade import count_contenders
from askgraph.pipeline.linked import CANDIDATES, Linked
from askgraph.pipeline.model import Model
from askgraph.pipeline.query_ranking import QueryRanking
from askgraph.pipeline.result import Answer, Result
from askgraph.rankers.cross.ranker import CrossRanker
from askgraph.search.sparql import to_sparql

MAX_ANSWERS = 10_000
NO_NODES: Ints = np.zeros(0, np.int64)


def answer_from_queries(
    linked: Linked, result: Result, model: Model, cross: CrossRanker | None
) -> tuple[Reading, Ints]:
    ranking = linked.rank_queries()
    if not ranking:
        return linked.readings[0], NO_NODES
    if cross and model.blend and (paths := contender_paths(ranking)):
        logits = cross.logits(linked.question.text, paths)
        ranking.rescore(model.blend.rescore(ranking.scores[: len(paths)], logits))
    winner, winning = ranking.winner, ranking.winning_ranks()
    threshold = model.inferred_threshold if winner.inference else model.threshold
    is_accepted = threshold is not None and ranking.scores[0] >= threshold
    shown = winning[: MAX_ANSWERS if is_accepted else CANDIDATES]
    answers, result.candidates = ranking.explain(shown, CANDIDATES)
    if is_accepted:
        result.answers, result.answer_count = answers, len(winning)
    if not winner.inference:
        result.sparql = to_sparql(linked.context.graph, winner.reached.query)
    result.labels = ranking.evidence.labels
    return linked.readings[winner.start], ranking.nodes


def contender_paths(ranking: QueryRanking) -> list[list[list[str]]]:
    """The named paths of the candidates that could still win; none where only one could."""
    count = count_contenders(ranking.scores[:CANDIDATES])
    contenders = ranking.explain(NO_NODES, count)[1] if count > 1 else []
    return list(map(ranking.evidence.named_paths, contenders))


def why_not(linked: Linked, reading: Reading | None, candidates: Sequence[Answer]) -> str:
    if reading is None or reading.is_doubtful:
        name = linked.mentions.quote(linked.mentions.likeliest_span)
        return f'nothing in the graph is called "{name}"'
    label = linked.context.graph.describe(reading.node)[1]
    if candidates and candidates[0].inferred:
        return f'the graph does not store this about "{label}", and a guess would be unreliable'
    return f'no facts about "{label}" match the question well enough'
