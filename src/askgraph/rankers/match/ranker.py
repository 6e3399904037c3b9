"""The `match` ranker at answering time, on ONNX Runtime."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.schema import Schema
from askgraph.rankers.match.descriptions import Synonyms, other_descriptions, respaced
from askgraph.rankers.match.inputs import QuestionInputs, RelationInputs, Vectoriser
from askgraph.rankers.onnx_session import Network, is_exact_in_batches
from askgraph.search.scores import SLOTS, Floats, HopScores

PARTS = ("words", "relations", "hops")
_HOP_INPUTS = ("words", "meanings", "shapes", "word_similarity", "marks")
# Larger batches outgrow the processor's cache.
_BATCH_SIZE, _BATCHED_RELATIONS = 16, 2000

Marks: TypeAlias = Sequence[Sequence[int]]


class ReadQuestion(NamedTuple):
    inputs: QuestionInputs
    words: Floats
    word_similarity: Floats
    span_logits: Floats  # [first word, last word]


class DescribedSchema(NamedTuple):
    """After the relations come other descriptions, each of the hop in `described_hops`."""

    inputs: RelationInputs
    arrays: dict[str, NDArray[Any]]
    described_hops: NDArray[np.intp]
    discounts: Floats


class MatchRanker:
    def __init__(
        self, parts: Mapping[str, bytes], vectoriser: Vectoriser, device: str = "cpu"
    ) -> None:
        self.vectoriser = vectoriser
        self._batches = is_exact_in_batches(device)
        networks = (Network(parts[name], device) for name in PARTS)
        self._words, self._relations, self._hops = networks

    def describe(self, schema: Schema, synonyms: Synonyms) -> DescribedSchema:
        relations = schema.hop_relations()
        others = other_descriptions(schema, relations, synonyms)
        others += respaced(relations, self.vectoriser.parts)
        inputs = self.vectoriser.relations(relations + [other.relation for other in others])
        arrays = inputs._asdict()
        words = {"name_words": inputs.name_words, "class_words": arrays.pop("class_words")}
        outputs = zip(("name_weights", "probes", "senses", "keys"), self._relations.run(arrays))
        hops = np.array([other.hop ^ turn for other in others for turn in (0, 1)], np.intp)
        discounts = np.array([other.discount for other in others], np.float32).repeat(2)
        return DescribedSchema(inputs, words | dict(outputs), hops, discounts)

    def read(
        self, questions: Sequence[QuestionInputs], schema: DescribedSchema
    ) -> list[ReadQuestion]:
        fixed = {"vocabulary": schema.inputs.vocabulary}
        outputs = self._words.run_each(
            QuestionInputs._fields, questions, fixed, self._batch_size(schema)
        )
        return [ReadQuestion(inputs, *read) for inputs, read in zip(questions, outputs)]

    def score_hops(
        self, questions: Sequence[tuple[ReadQuestion, Marks]], schema: DescribedSchema
    ) -> list[HopScores]:
        inputs = [
            (read.words, *read.inputs[1:], read.word_similarity, np.array(marks, np.int64))
            for read, marks in questions
        ]
        outputs = self._hops.run_each(_HOP_INPUTS, inputs, schema.arrays, self._batch_size(schema))
        scores = [
            HopScores(hops.reshape(len(hops) // SLOTS, SLOTS, -1), *rest) for hops, *rest in outputs
        ]
        return [_best_described(s, schema) for s in scores] if len(schema.discounts) else scores

    def _batch_size(self, schema: DescribedSchema) -> int:
        relations = len(schema.inputs.edges)
        return min(_BATCH_SIZE, 1 + _BATCHED_RELATIONS // relations) if self._batches else 1


def _best_described(scores: HopScores, schema: DescribedSchema) -> HopScores:
    """Each relation scores as the best of its descriptions."""
    extra = len(schema.described_hops)
    hops, relations = scores.hops[..., :-extra].copy(), schema.described_hops[::2] >> 1
    others = scores.hops[..., -extra:] - schema.discounts
    np.maximum.at(hops.T, schema.described_hops, others.T)
    unexplained, more = np.split(scores.unexplained, [-len(relations)])
    np.minimum.at(unexplained, relations, more)
    return scores._replace(hops=hops, unexplained=unexplained)
