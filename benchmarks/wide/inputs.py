"""A small and a large graph with questions of every kind. Nothing was tuned to either."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import askgraph
from askgraph.graph.index import Index
from benchmarks import scale
from benchmarks.unseen import written_suites
from benchmarks.wide.questions import write_questions

SUITE = "cycling_race"


class Sizes(NamedTuple):
    read_facts: tuple[int, ...]
    large_facts: int
    questions_of_a_kind: int
    training_questions: int
    peer_questions: int
    slow_questions: int


FULL = Sizes((2_000, 200_000), 1_000_000, 20, 50, 150, 3)
QUICK = Sizes((2_000,), 20_000, 2, 12, 10, 1)


class Subject(NamedTuple):
    name: str
    index: Path
    questions: list[askgraph.Question]


class Inputs:
    def __init__(self, bench, options):
        self.bench, self.options = bench, options
        self.sizes = QUICK if options.quick else FULL
        # Sources are kept between runs. What askgraph makes of them is always made again.
        self.work = bench.work / "wide"
        self.work.mkdir(parents=True, exist_ok=True)

    @cached_property
    def subjects(self):
        source, questions = written_suites()[SUITE]
        askgraph.index(source, small := self.work / "small")
        facts = self.sizes.large_facts
        scale.build(large := self.work / "large", facts)
        count, seed = self.sizes.questions_of_a_kind, self.bench.seed
        written = write_questions(Index.open(large), facts, count, seed)
        return Subject("small", small, questions), Subject("large", large, written)
