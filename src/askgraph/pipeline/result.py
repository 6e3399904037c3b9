"""The one form of a result, behind every interface."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import orjson

# Ids of the head, the relation and the tail, in the stored direction.
Fact: TypeAlias = tuple[str, str, str]


@dataclass
class Answer:
    """A candidate answer. `score` is the probability that it is right."""

    id: str
    label: str
    score: float
    inferred: bool
    paths: list[list[Fact]]


@dataclass
class Topic:
    """The node that the best query starts from, and the words that were taken to name it."""

    id: str
    label: str
    mention: str


@dataclass
class Result:
    """`answers` is the accepted set, best first; when it is empty, `reason` says why.

    `candidates` are the best ten, accepted or not, and `sparql` is the query behind the first.
    `answer_count` exceeds `len(answers)` only where a very long list was cut. `labels` names the
    ids in the paths. `error` is set where a question in a batch could not be asked at all.
    """

    id: str | int | None
    question: str
    answers: list[Answer] = field(default_factory=list)
    candidates: list[Answer] = field(default_factory=list)
    sparql: str | None = None
    reason: str | None = None
    answer_count: int = 0
    topic: Topic | None = None
    labels: dict[str, str] = field(default_factory=dict, repr=False)
    error: str | None = None

    def to_json(self) -> str:
        return orjson.dumps(self).decode()

    def to_dict(self) -> dict[str, Any]:
        return orjson.loads(orjson.dumps(self))
