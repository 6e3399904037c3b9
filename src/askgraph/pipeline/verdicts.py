"""From scored candidates to a verdict on each."""

from collections.abc import Sequence

from askgraph.pipeline.candidates import Candidate, stored_answers
from askgraph.pipeline.cascade import Scores
from askgraph.pipeline.linked import CANDIDATES
from askgraph.pipeline.result import Answer, Checked, Result
from askgraph.question import Question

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

    Of a name's meanings, the best one is judged.
    """
    result = Result(question.id, question.text, topic=searched.topic)
    result.checked = [Checked(name, "not_in_graph") for name in question.candidates]
    accepted = stored_answers(searched.answers)
    is_supported = [
        candidate.id in accepted if threshold is None else round(score, 4) >= threshold
        for candidate, score in zip(candidates, scores.tolist())
    ]
    order = sorted(
        range(len(candidates)), key=lambda n: (not is_supported[n], -scores[n], candidates[n].id)
    )
    ranked: dict[str, Answer] = {}
    for number in order:
        candidate, score = candidates[number], round(scores.item(number), 4)
        entry, labels = result.checked[candidate.position], candidate.subgraph.labels
        if entry.id is not None:
            continue
        entry.id, entry.label, entry.score = candidate.id, labels[candidate.id], score
        entry.verdict = "supported" if is_supported[number] else "unsupported"
        is_answer = threshold is None and candidate.id in accepted
        entry.paths = accepted[candidate.id].paths if is_answer else candidate.paths[:_PATHS_SHOWN]
        result.labels |= searched.labels if is_answer else {}
        result.labels |= {i: labels[i] for p in entry.paths for f in p for i in f if i in labels}
        if entry.id not in ranked:
            ranked[entry.id] = Answer(entry.id, entry.label, score, False, entry.paths)
            result.answers += [ranked[entry.id]] * is_supported[number]
    result.candidates, result.answer_count = list(ranked.values())[:CANDIDATES], len(result.answers)
    if result.answers and result.answers[0].id in accepted:
        result.sparql = searched.sparql
    if not result.answers:
        result.reason = _why_none(searched)
    return result


def _why_none(searched: Result) -> str:
    labels = [f'"{answer.label}"' for answer in stored_answers(searched.answers).values()]
    if not labels:
        return searched.reason or "the graph supports none of the candidates"
    more = ", and more" if len(labels) > _ANSWERS_QUOTED else ""
    quoted = ", ".join(labels[:_ANSWERS_QUOTED])
    return f"the graph supports none of the candidates; it gives {quoted}{more}"
