"""What the rankers check candidates from, and how `fusion` orders a search's answers."""

from math import inf
from typing import NamedTuple

from askgraph.pipeline.cascade import Scores
from askgraph.pipeline.checking.candidates import Candidate
from askgraph.pipeline.linked import CANDIDATES
from askgraph.question import Subgraph
from askgraph.rankers.fusion.ranker import FusionRanker
from askgraph.results.result import Result


class Gathered(NamedTuple):
    """`searched` answers the question alone; it is empty where no search was needed."""

    candidates: list[Candidate]
    match_scores: Scores
    searched: Result


def order_answers(result: Result, fusion: FusionRanker) -> None:
    """Of the first answers, those that a search scored equally go in the order of `fusion`."""
    first = result.answers[:CANDIDATES]
    if len({answer.score for answer in first}) == len(first) or not result.topic:
        return
    subgraphs = [
        Subgraph.of_paths(a.id, [result.topic.id], a.paths, result.labels | {a.id: a.label})
        for a in first
    ]
    logits = dict(zip((a.id for a in first), fusion.logits(result.question, subgraphs).tolist()))
    for answers in (result.answers, result.candidates):
        answers.sort(key=lambda answer: (-answer.score, -logits.get(answer.id, -inf)))
