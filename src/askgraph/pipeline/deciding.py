"""From ranked queries to the answers that are shown, or the reason that there are none."""

from dataclasses import replace

import numpy as np

from askgraph.errors import AskGraphError
from askgraph.graph.backend import Ints
from askgraph.interpreting.interpretation import Interpretation
from askgraph.linking.readings import Reading
from askgraph.pipeline.cascade import count_contenders
from askgraph.pipeline.linked import CANDIDATES, Linked
from askgraph.pipeline.model import Model
from askgraph.pipeline.query_ranking import QueryRanking
from askgraph.pipeline.readings import describe_reading, distinct_readings, is_ambiguous
from askgraph.pipeline.reasons import why_not
from askgraph.rankers.cross.ranker import CrossRanker
from askgraph.results.result import Result
from askgraph.search.sparql import to_sparql

MAX_ANSWERS = 10_000
_SHOWN_OF_LONGER = 1000
_CLOSE = 1.0
_CERTAIN = 20.0
NO_NODES: Ints = np.zeros(0, np.int64)


def answer_from_queries(
    linked: Linked, result: Result, model: Model, cross: CrossRanker | None
) -> tuple[Reading | None, Ints]:
    ranking = linked.rank_queries()
    graph, best = linked.context.graph, next(iter(ranking.interpretations), None)
    if not ranking:
        result.reason = why_not(linked, next(iter(linked.readings), None), best)
        return None, NO_NODES
    if cross and model.blend and (paths := contender_paths(ranking)):
        logits = cross.logits(linked.question.text, paths)
        ranking.rescore(model.blend.rescore(ranking.scores[: len(paths)], logits))
    readings = distinct_readings(ranking)
    result.readings = [describe_reading(graph, *reading) for reading in readings]
    if pinned := linked.question.reading:
        if pinned > len(readings):
            raise AskGraphError(f"there is no reading {pinned}; this question has {len(readings)}")
        ranking = QueryRanking(graph, [replace(readings[pinned - 1][0], score=_CERTAIN)])
    winner, winning = ranking.winner, ranking.winning_ranks()
    threshold = model.inferred_threshold if winner.inference else model.threshold
    is_accepted = pinned or (threshold is not None and ranking.scores[0] >= threshold)
    topic = next(iter(winner.names), None)
    most = MAX_ANSWERS if len(winning) <= MAX_ANSWERS else _SHOWN_OF_LONGER
    shown = winning[: most if is_accepted else CANDIDATES]
    answers, result.candidates = ranking.explain(shown, CANDIDATES)
    if is_accepted:
        result.answers, result.answer_count = answers, len(winning)
        result.ambiguous = not pinned and is_ambiguous(readings)
    else:
        result.reason = why_not(linked, topic, _likeliest_cause(ranking))
    if not winner.inference:
        result.sparql = to_sparql(graph, winner.request)
    result.labels = ranking.evidence.labels
    return topic, ranking.nodes


def _likeliest_cause(ranking: QueryRanking) -> Interpretation:
    """A close reading that found nothing says more than a poor one that found something."""
    best = ranking.interpretations[0]
    close = (read for read in ranking.interpretations if read.score > best.score - _CLOSE)
    return next((read for read in close if not read.has_answers and read.score > 0), best)


def contender_paths(ranking: QueryRanking) -> list[list[list[str]]]:
    """The named paths of the candidates that could still win; none where only one could."""
    count = count_contenders(ranking.scores[:CANDIDATES])
    contenders = ranking.explain(NO_NODES, count)[1] if count > 1 else []
    return list(map(ranking.evidence.named_paths, contenders))
