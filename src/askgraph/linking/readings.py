from dataclasses import dataclass
from typing import TypeAlias

# The first word, and one past the last.
Span: TypeAlias = tuple[int, int]

# What is known about a reading, each with the weight that it has before any training.
CLUE_WEIGHTS = {
    "alias": -0.3,
    "shortened": -0.7,
    "part": -2.0,
    "initials": -2.0,
    "derived": -2.0,
    "learned": 0.0,
    "respaced": -1.5,  # the same letters, split into other words
    "nested": -3.0,  # inside a longer whole name
    "function_words": -2.0,
    "extra_words": 1.0,  # a long whole name is seldom matched by chance
    "verbatim": 1.0,
    "degree": 0.0,
    "rivalry": -0.6,  # how much better connected the best namesake is
    "rest_of_name": 3.0,  # the share of a partial name's other words that stand nearby
    "contradicted": -5.0,  # a partial name beside a capitalised word that the name lacks
    "neighbour": 4.0,  # a namesake with an edge to something else that the question names
}
_DOUBTFUL = -6.0


@dataclass(slots=True)
class Reading:
    """One guess at the topic. `span_score` is the log-probability that the span names it."""

    node: int
    span: Span
    span_score: float
    clues: dict[str, float]
    score: float = 0.0

    @property
    def is_doubtful(self) -> bool:
        return self.score < _DOUBTFUL
