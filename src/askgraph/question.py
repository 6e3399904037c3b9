from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from askgraph.errors import AskGraphError
from askgraph.text import split_words

MAX_CHARACTERS = 1000
MAX_WORDS = 100

# Ids of the head, the relation and the tail, in the stored direction.
Fact: TypeAlias = tuple[str, str, str]


@dataclass(frozen=True, slots=True)
class Question:
    """A question, with what else its file knows about it.

    `answers` is None when unknown, and empty when the graph holds none. `topics` are the ids of the
    nodes to start from; they are linked when absent. `facts` are a graph of its own,
    asked in place of any other. `error` says why a file's row is unusable.
    """

    text: str
    id: str | int | None = None
    answers: Sequence[str] | None = None
    topics: Sequence[str] = ()
    kind: str | None = None
    facts: tuple[Fact, ...] | None = field(default=None, repr=False)
    error: str | None = None

    def __post_init__(self) -> None:
        # A command line in another encoding yields lone surrogates, which JSON cannot hold.
        object.__setattr__(self, "text", self.text.encode(errors="replace").decode())
        for name in ("answers", "topics"):
            if (ids := getattr(self, name)) is not None:
                object.__setattr__(self, name, (ids,) if isinstance(ids, str) else tuple(ids))

    def words(self) -> list[str]:
        """The words of a question that can be asked."""
        if self.error:
            raise AskGraphError(self.error)
        if len(self.text) > MAX_CHARACTERS:
            raise AskGraphError(
                f"the question has {len(self.text):,} characters; the limit is {MAX_CHARACTERS:,}"
            )
        words = split_words(self.text)
        if not words:
            raise AskGraphError("the question is empty")
        if len(words) > MAX_WORDS:
            raise AskGraphError(f"the question has {len(words)} words; the limit is {MAX_WORDS}")
        return words
