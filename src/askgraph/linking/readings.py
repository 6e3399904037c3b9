from dataclasses import dataclass
from typing import TypeAlias

# The first word, and one past the last.
Span: TypeAlias = tuple[int, int]


def overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


# What is known about a reading, each with the weight that it has before any training.
CLUE_WEIGHTS = {
    "rarity": 1.0,  # how seldom an ordinary word is such a name in this graph
    "alias": -0.3,
    "miscased": -1.5,  # a short alias, such as a code, in lower case
    "shortened": -0.7,
    "part": -1.7,
    "generic": -4.0,  # a word of many names or of the schema, taken as part of one name
    "initials": -1.2,
    "derived": -1.1,
    "learned": 0.0,
    "holder": -2.0,  # the only node that has this value
    "misspelled": -2.5,
    "loose": -1.0,  # some of a name's words, not in one run
    "respaced": -1.5,  # the same letters, split into other words
    "nested": -3.0,  # inside a longer whole name
    "function_words": -2.0,
    "extra_words": 1.5,  # a long whole name is seldom matched by chance
    "verbatim": 1.0,
    "degree": 0.0,
    "rivalry": -0.6,  # how much better connected the best namesake is
    "rest_of_name": 3.0,  # the share of a partial name's other words that stand nearby
    "contradicted": -5.0,  # a partial name beside a capitalised word or a number that it lacks
    "neighbour": 4.0,  # a namesake with an edge to something else that the question names
}
_INEXACT = (
    "part",
    "initials",
    "miscased",
    "respaced",
    "nested",
    "function_words",
    "misspelled",
    "loose",
)
_DOUBTFUL = -6.0


@dataclass(slots=True)
class Reading:
    """One guess at the topic. `span_score` is the log-probability that the span is a mention.

    A word such as "organic" names the node true, and also the `first_hop` to take from it.
    """

    node: int
    span: Span
    span_score: float
    clues: dict[str, float]
    score: float = 0.0
    first_hop: int | None = None

    @property
    def is_exact(self) -> bool:
        return self.clues.keys().isdisjoint(_INEXACT)

    @property
    def is_doubtful(self) -> bool:
        return self.score < _DOUBTFUL
