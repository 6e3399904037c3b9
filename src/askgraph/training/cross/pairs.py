"""Labelled inputs for the `cross` ranker, and the order in which they are drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from askgraph.rankers.cross.inputs import NamedPath, PairWriter, Tokens


class Pair(NamedTuple):
    """With several `options`, they are negatives, and training takes the one it gets most wrong."""

    options: list[Tokens]
    is_true: bool


@dataclass
class CandidateSet:
    """One question's candidates, each as its paths."""

    question: str
    right: Sequence[Sequence[NamedPath]]
    wrong: Sequence[Sequence[NamedPath]]


class QuestionPairs:
    """Epochs of every right candidate and a fresh sample of `negatives` wrong ones (0: all)."""

    def __init__(
        self, sets: Sequence[CandidateSet], writer: PairWriter, negatives: int, pool: int
    ) -> None:
        self._sets, self._writer, self._pool = sets, writer, pool
        self._counts = [min(len(s.wrong), negatives or len(s.wrong)) for s in sets]

    def __len__(self) -> int:
        return sum(self._counts) + sum(len(candidates.right) for candidates in self._sets)

    def draw(self, random: Random) -> Iterator[Pair]:
        while True:
            epoch = []
            for candidates, count in zip(self._sets, self._counts):
                epoch += [(candidates, n, True) for n in range(len(candidates.right))]
                epoch += [
                    (candidates, n, False)
                    for n in random.sample(range(len(candidates.wrong)), count)
                ]
            random.shuffle(epoch)
            for candidates, number, is_true in epoch:
                side = candidates.right if is_true else candidates.wrong
                # Half stay random, or the ranker would forget the easy cases.
                is_mined = not is_true and random.random() < 0.5
                numbers = [number, *random.choices(range(len(side)), k=is_mined * (self._pool - 1))]
                yield Pair(
                    [self._writer.candidate(candidates.question, side[n]) for n in numbers], is_true
                )
