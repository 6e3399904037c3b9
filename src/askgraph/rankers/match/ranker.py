"""The `match` ranker at answering time, on ONNX Runtime."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from askgraph.graph.schema import Schema
from askgraph.linking.readings import Span
from askgraph.rankers.match.inputs import QuestionInputs, Vectoriser, span_masks
from askgraph.rankers.onnx_session import open_session
from askgraph.search.beam import Floats, HopScores

PARTS = ("words", "relations", "hops")


class ReadQuestion(NamedTuple):
    inputs: QuestionInputs
    words: Floats  # [1, words, width]
    span_scores: Floats  # [first word, last word]


class MatchRanker:
    def __init__(self, parts: Mapping[str, bytes], vectoriser: Vectoriser, schema: Schema) -> None:
        self.vectoriser = vectoriser
        self._words = open_session(parts["words"])
        self._hops = open_session(parts["hops"])
        self.relation_inputs = inputs = vectoriser.relations(schema.hop_relations())
        weights, probes, keys = open_session(parts["relations"]).run(None, inputs._asdict())
        self._relations = {
            "vocabulary": inputs.vocabulary,
            "name_words": inputs.name_words,
            "name_weights": weights,
            "probes": probes,
            "keys": keys,
        }

    def read(self, inputs: QuestionInputs) -> ReadQuestion:
        batch = {name: array[np.newaxis] for name, array in zip(inputs._fields, inputs)}
        words, span_scores = self._words.run(None, batch)
        return ReadQuestion(inputs, words, span_scores[0])

    def score_hops(self, question: ReadQuestion, spans: Sequence[Span]) -> HopScores:
        """A row for each span, taken as the topic's name."""
        meanings = question.inputs.meanings
        masks = span_masks(spans, len(meanings))
        inputs = {"words": question.words, "meanings": meanings[None], "spans": masks[None]}
        return HopScores(*self._hops.run(None, inputs | self._relations))
