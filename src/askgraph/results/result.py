"""The one form of a result, behind every interface."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import orjson

from askgraph.question import Fact
from askgraph.storage import replacing

if TYPE_CHECKING:
    import polars as pl


@dataclass
class Answer:
    """A candidate answer. `score` estimates the chance that it is right.

    An `inferred` answer is a guess at a fact that the graph lacks; `paths` are what it rests on.
    """

    id: str
    label: str
    score: float
    inferred: bool
    paths: list[list[Fact]]


@dataclass
class Checked:
    """The verdict on one of a question's candidates, and the node that it was taken to mean.

    The `paths` of an unsupported one show how it is connected, without answering the question.
    """

    candidate: str
    verdict: Literal["supported", "unsupported", "not_in_graph"]
    id: str | None = None
    label: str | None = None
    score: float = 0.0
    paths: list[list[Fact]] = field(default_factory=list)


@dataclass
class Topic:
    """The node that the best query starts from, and the words that were taken to name it."""

    id: str
    label: str
    mention: str


@dataclass
class QueryReading:
    """One way to read the question: its query in words, and the ids that it starts from."""

    text: str
    score: float
    topics: list[str]
    answer_count: int


@dataclass
class Result:
    """`answers` is the accepted set, best first; when it is empty, `reason` says why.

    `candidates` are the best ten, accepted or not, and `sparql` is the query behind the first,
    where one query gives it.
    `answer_count` exceeds `len(answers)` only where a very long list was cut. `labels` names the
    ids in the paths. `error` is set where a question in a batch could not be asked at all.
    `readings` are the likeliest, the one used first; `ambiguous` says that a name fits another node
    about as well.
    Where the question brought candidates, only they are ranked, and `checked` has one entry each.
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
    checked: list[Checked] = field(default_factory=list)

    readings: list[QueryReading] = field(default_factory=list, repr=False)
    ambiguous: bool = False

    def to_json(self) -> str:
        return orjson.dumps(self).decode()

    def to_dict(self) -> dict[str, Any]:
        return orjson.loads(orjson.dumps(self))

    def to_frame(self) -> "pl.DataFrame":
        """A row for each answer, or for each checked candidate, with its evidence as text."""
        from askgraph.results.frame import as_frame

        return as_frame(self)

    def save_svg(self, path: str | PathLike[str]) -> None:
        """Write the drawing of the evidence that a notebook shows."""
        with replacing(Path(path)) as file:
            file.write(self._repr_svg_().encode())

    def _repr_svg_(self) -> str:
        from askgraph.results.drawing import draw

        return draw(self)
