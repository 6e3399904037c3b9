"""A question, and what a file may bring with it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from numbers import Number
from typing import TypeAlias

from askgraph.errors import AskGraphError
from askgraph.text import split_words

MAX_CHARACTERS = 1000
MAX_WORDS = 100
MAX_CANDIDATES = 200
_LATER_OPENING = re.compile(r"[.?!] +(?:Wh(?:at|ich|o|ose|en|ere)|How|Is|Are|Does|Did|Can)\b")
# Not "don't", which more often opens a title.
_DOUBTING = re.compile(
    r"^(is|are|was|were|does|did|has|have)n['\u2019]?t\b(?=.*\?$)", re.IGNORECASE
)
TRUTHS = {"yes": "true", "true": "true", "no": "false", "false": "false"}
_NUMBER = re.compile(r"[-+]?(\d{1,3}(,\d{3})+|\d+|(?=\.\d))(\.\d*)?([eE][-+]?\d+)?")

# Ids of the head, the relation and the tail, in the stored direction.
Fact: TypeAlias = tuple[str, str, str]


def as_number(text: str) -> float | None:
    """None also for a number too long to survive as a float."""
    return float(text.replace(",", "")) if len(text) < 16 and _NUMBER.fullmatch(text) else None


def by_value(answer: str) -> str:
    """So that 2, 2.0 and 2e0 are one answer."""
    return answer if (number := as_number(answer)) is None else repr(number)


@dataclass(frozen=True, slots=True)
class Subgraph:
    """The facts that join a question's `topics` to one `candidate`. `labels` names every id."""

    candidate: str
    topics: tuple[str, ...]
    facts: tuple[Fact, ...]
    labels: Mapping[str, str]

    @classmethod
    def of_paths(
        cls,
        candidate: str,
        topics: Iterable[str],
        paths: Iterable[Iterable[Fact]],
        labels: Mapping[str, str],
    ) -> "Subgraph":
        facts = tuple(sorted({fact for path in paths for fact in path}))
        topics = tuple(sorted(set(topics)))
        ids = [candidate, *topics, *(part for fact in facts for part in fact)]
        return cls(candidate, topics, facts, {id_: labels.get(id_) or id_ for id_ in ids})

    @property
    def nodes(self) -> list[str]:
        """The candidate, the topics, then the rest."""
        ends = (end for head, _, tail in self.facts for end in (head, tail))
        return list(dict.fromkeys([self.candidate, *self.topics, *ends]))

    def shortest_paths(self, most: int) -> list[list[Fact]]:
        """Up to `most` from each topic to the candidate."""
        inward: dict[str, list[tuple[Fact, str]]] = {self.candidate: []}
        ring = {self.candidate}
        while ring:
            reached = set(inward)
            for fact in self.facts:
                for near, far in (fact[::2], fact[::-2]):
                    if near in ring and far not in reached:
                        inward.setdefault(far, []).append((fact, near))
            ring = inward.keys() - reached

        def paths(node: str) -> Iterator[list[Fact]]:
            if node == self.candidate:
                yield []
            for fact, nearer in inward.get(node, ()):
                yield from ([fact, *rest] for rest in paths(nearer))

        return [path for topic in self.topics for path in islice(paths(topic), most) if path]


@dataclass(frozen=True, slots=True)
class Row:
    """A candidate that came as a row of a table, with its own evidence and perhaps its label.

    `position` is its place in the table. A malformed row has no `subgraph`.
    """

    position: int
    id: str
    subgraph: Subgraph | None = None
    correct: bool | None = None


@dataclass(frozen=True, slots=True)
class Question:
    """A question, with what else its file knows about it.

    `answers` is None when unknown, and empty when the graph holds none. `topics` are the ids of the
    nodes to start from; they are linked when absent. `facts` are a graph of its own,
    asked in place of any other. `error` says why a file's row is unusable. `candidates` are ids or
    names to check; where they bring their own evidence, `rows` has an entry for each. `reading`
    chooses among the `readings` of its result, from 1.
    """

    text: str
    id: str | int | None = None
    answers: Sequence[str] | None = None
    topics: Sequence[str] = ()
    kind: str | None = None
    facts: tuple[Fact, ...] | None = field(default=None, repr=False)
    error: str | None = None
    candidates: Sequence[str] = ()
    rows: Sequence[Row] = field(default=(), repr=False)
    reading: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise AskGraphError(f"a question's text is a str, not {type(self.text).__name__}")
        object.__setattr__(self, "text", encodable(self.text))
        object.__setattr__(self, "candidates", _as_names(self.candidates, "a candidate"))
        for name, item in (("answers", "an answer"), ("topics", "a topic")):
            if (ids := getattr(self, name)) is not None:
                object.__setattr__(self, name, _as_names(ids, item))

    def mention(self) -> str:
        """How a message refers to it."""
        return f"question {self.id or self.text!r}"

    @property
    def plain_text(self) -> str:
        """An opening such as "isn't it" asks the same as "is it".

        The capital of a later sentence's question word would make it look like a name.
        """
        text = _LATER_OPENING.sub(lambda match: match[0].lower(), self.text)
        doubt = _DOUBTING.match(text)
        return doubt[1] + text[doubt.end() :] if doubt else text

    def words(self) -> list[str]:
        """The words of a question that can be asked."""
        if self.error:
            raise AskGraphError(self.error)
        if len(self.text) > MAX_CHARACTERS:
            raise AskGraphError(
                f"the question has {len(self.text):,} characters; the limit is {MAX_CHARACTERS:,}"
            )
        if len(self.candidates) > MAX_CANDIDATES:
            raise AskGraphError(
                f"there are {len(self.candidates):,} candidates; the limit is {MAX_CANDIDATES}"
            )
        if (longest := max(map(len, self.candidates), default=0)) > MAX_CHARACTERS:
            raise AskGraphError(
                f"a candidate has {longest:,} characters; the limit is {MAX_CHARACTERS:,}"
            )
        if self.reading is not None and (type(self.reading) is not int or self.reading < 1):
            raise AskGraphError(f"a reading is a number from 1, not {self.reading!r}")
        words = split_words(self.plain_text)
        if not words:
            raise AskGraphError("the question is empty")
        if len(words) > MAX_WORDS:
            raise AskGraphError(f"the question has {len(words)} words; the limit is {MAX_WORDS}")
        return words


def encodable(text: str) -> str:
    """Without lone surrogates, which UTF-8 cannot hold but a command line or JSON can yield."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _as_names(given: object, item: str) -> tuple[str, ...]:
    if type(given) is tuple and not given:
        return given
    is_list = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    names = list(given) if is_list else [given]  # type: ignore[call-overload]
    for name in names:
        if not isinstance(name, str | Number | date):
            raise AskGraphError(f"{item} is an id or a name, not {repr(name)[:60]}")
    return tuple(encodable(str(name)) for name in names)
