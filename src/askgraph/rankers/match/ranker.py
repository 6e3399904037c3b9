"""The `match` ranker at answering time, on ONNX Runtime."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.schema import Schema
from askgraph.linking.readings import Span
from askgraph.rankers.match.inputs import QuestionInputs, RelationInputs, Vectoriser, span_masks
from askgraph.rankers.onnx_session import open_session
from askgraph.search.beam import Floats, HopScores

PARTS = ("words", "relations", "hops")


class ReadQuestion(NamedTuple):
    inputs: QuestionInputs
    words: Floats  # [1, words, width]
    span_scores: Floats  # [first word, last word]


class DescribedSchema(NamedTuple):
    inputs: RelationInputs
    arrays: dict[str, NDArray[Any]]


class MatchRanker:
    def __init__(self, parts: Mapping[str, bytes], vectoriser: Vectoriser) -> None:
        self.vectoriser = vectoriser
        self._words, self._relations, self._hops = (open_session(parts[name]) for name in PARTS)

    def describe(self, schema: Schema) -> DescribedSchema:
        inputs = self.vectoriser.relations(schema.hop_relations())
        weights, probes, keys = self._relations.run(None, inputs._asdict())
        names: dict[str, NDArray[Any]] = {
            "vocabulary": inputs.vocabulary,
            "name_words": inputs.name_words,
        }
        return DescribedSchema(
            inputs, names | {"name_weights": weights, "probes": probes, "keys": keys}
        )

    def read(self, inputs: QuestionInputs) -> ReadQuestion:
        batch = {name: array[np.newaxis] for name, array in zip(inputs._fields, inputs)}
        words, span_scores = self._words.run(None, batch)
        return ReadQuestion(inputs, words, span_scores[0])

    def score_hops(
        self, question: ReadQuestion, spans: Sequence[Span], schema: DescribedSchema
    ) -> HopScores:
        """A row for each span, taken as the topic's name."""
        meanings = question.inputs.meanings
        masks = span_masks(spans, len(meanings))
        inputs = {"words": question.words, "meanings": meanings[None], "spans": masks[None]}
        return HopScores(*self._hops.run(None, inputs | schema.arrays))
