"""From scored candidates to a verdict on each."""

from collections import ChainMap
from collections.abc import Container, Sequence

from askgraph.pipeline.cascade import Scores
from askgraph.pipeline.checking.candidates import Candidate, stored_answers
from askgraph.pipeline.linked import CANDIDATES
from askgraph.question import Question
from askgraph.results.result import Answer, Checked, Result

_PATHS_SHOWN = 3
_ANSWERS_QUOTED = 3


def judge(
    question: Question,
    candidates: Sequence[Candidate],
    scores: Scores,
    searched: Result,
    threshold: float | None,
) -> Result:
    """`searched` answers the question alone. With no `threshold`, only its answers are supported.

    Of a name's meanings, a supported one is preferred, then the best.
    """
    result = Result(question.id, question.text, topic=searched.topic)
    result.checked = [Checked(name, "not_in_graph") for name in question.candidates]
    accepted = stored_answers(searched.answers)
    if threshold is None:
        is_supported = [candidate.id in accepted for candidate in candidates]
    else:
        # A table's rows are all judged; otherwise support without evidence would be a guess.
        is_supported = [
            round(score, 4) >= threshold and bool(candidate.paths or question.rows)
            for candidate, score in zip(candidates, scores.tolist())
        ]
    order = sorted(range(len(candidates)), key=lambda n: (-scores[n], candidates[n].id))
    meant: dict[int, int] = {}
    for number in sorted(order, key=lambda n: not is_supported[n]):
        meant.setdefault(candidates[number].position, number)

    ranked: dict[str, Answer] = {}
    for number in (n for n in order if meant[candidates[n].position] == n):
        candidate, score = candidates[number], round(scores.item(number), 4)
        node, labels = candidate.id, candidate.subgraph.labels
        paths = accepted[node].paths if node in accepted else candidate.paths[:_PATHS_SHOWN]
        result.checked[candidate.position] = Checked(
            question.candidates[candidate.position],
            "supported" if is_supported[number] else "unsupported",
            node,
            labels[node],
            score,
            paths,
        )
        known = ChainMap(dict(labels), searched.labels)
        result.labels |= {part: known[part] for path in paths for fact in path for part in fact}
        if node not in ranked:
            ranked[node] = Answer(node, labels[node], score, False, paths)
            result.answers += [ranked[node]] * is_supported[number]
    result.candidates, result.answer_count = list(ranked.values())[:CANDIDATES], len(result.answers)
    if result.answers and result.answers[0].id in accepted:
        result.sparql = searched.sparql
    if not result.answers:
        result.reason = _why_none(searched, ranked)
    return result


def _why_none(searched: Result, judged: Container[str]) -> str:
    found = stored_answers(searched.answers).values()
    labels = [f'"{answer.label}"' for answer in found if answer.id not in judged]
    if not labels:
        return searched.reason or "the graph supports none of the candidates"
    more = ", and more" if len(labels) > _ANSWERS_QUOTED else ""
    quoted = ", ".join(labels[:_ANSWERS_QUOTED])
    return f"the graph supports none of the candidates; it gives {quoted}{more}"
