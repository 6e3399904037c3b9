"""The bodies of requests and replies. Their docstrings are shown in the OpenAPI document."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictInt

from askgraph.pipeline.deciding import MAX_ANSWERS
from askgraph.question import MAX_CANDIDATES, MAX_CHARACTERS, MAX_WORDS, Question
from askgraph.results.result import Result

MAX_BODY_BYTES = 1 << 20
MAX_BATCH = 256
MAX_TOPICS = 20

# A length limit also makes pydantic refuse the lone surrogates that JSON escapes can spell.
_Id = Annotated[str, Field(max_length=MAX_BODY_BYTES, coerce_numbers_to_str=True)]
_QuestionId = Annotated[StrictInt, Field(ge=-(2**63), lt=2**63)] | _Id


class _Form(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Asked(_Form):
    question: str = Field(
        description=f"In English; at most {MAX_CHARACTERS:,} characters and {MAX_WORDS} words.",
        examples=["Who discovered Titan?"],
    )
    topics: list[_Id] = Field(
        default_factory=list,
        max_length=MAX_TOPICS,
        description="The ids of nodes to start from, in place of linking.",
    )


class Asking(_Asked):
    """A question. As in a question file, it may carry `answers` and `kind`, which are ignored."""

    id: _QuestionId | None = Field(None, description="Copied to the result.")
    candidates: list[_Id] = Field(
        default_factory=list, description=f"Up to {MAX_CANDIDATES} ids or names to check."
    )
    reading: StrictInt | None = Field(
        None, ge=1, description="Answer this one of the question's `readings`, counted from 1."
    )
    answers: list[_Id] | None = None
    kind: str | None = None

    def as_question(self) -> Question:
        return Question(
            self.question,
            self.id,
            topics=self.topics,
            candidates=self.candidates,
            reading=self.reading,
        )


class Batch(_Form):
    questions: list[Asking | str] = Field(max_length=MAX_BATCH)

    def as_questions(self) -> list[Question]:
        return [Question(q) if isinstance(q, str) else q.as_question() for q in self.questions]


class Lesson(_Asked):
    """A question and its right answers, as ids or names. None means that the graph has none."""

    answers: list[_Id] = Field(max_length=MAX_ANSWERS)


@dataclass
class Results:
    """In the order asked. A question that could not be asked has its `error` set."""

    results: list[Result]


@dataclass
class Explanation:
    """A result, and its evidence as SVG for a wide screen and for a narrow one."""

    result: Result
    wide: str
    narrow: str


@dataclass
class Saved:
    """The name of the question file that now holds the lesson."""

    file: str


@dataclass
class Health:
    """`stale` means that the newest graph or model could not be loaded; the last one answers."""

    status: Literal["ok", "stale"]
    workers: int


@dataclass
class Refusal:
    error: str
