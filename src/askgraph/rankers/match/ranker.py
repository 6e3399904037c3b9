"""The `match` ranker at answering time, on ONNX Runtime."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.schema import Schema
from askgraph.rankers.match.descriptions import Synonyms, other_descriptions
from askgraph.rankers.match.inputs import QuestionInputs, RelationInputs, Vectoriser
from askgraph.rankers.onnx_session import open_session
from askgraph.search.scores import Floats, HopScores

PARTS = ("words", "relations", "hops")


class ReadQuestion(NamedTuple):
    inputs: QuestionInputs
    arrays: dict[str, Floats]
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
        sessions = (open_session(parts[name], device) for name in PARTS)
        self._words, self._relations, self._hops = sessions

    def describe(self, schema: Schema, synonyms: Synonyms) -> DescribedSchema:
        relations = schema.hop_relations()
        others = other_descriptions(schema, relations, synonyms)
        inputs = self.vectoriser.relations(relations + [other.relation for other in others])
        arrays = inputs._asdict()
        words = {"name_words": inputs.name_words, "class_words": arrays.pop("class_words")}
        outputs = zip(
            ("name_weights", "probes", "senses", "keys"), self._relations.run(None, arrays)
        )
        hops = np.array([other.hop ^ turn for other in others for turn in (0, 1)], np.intp)
        discounts = np.array([other.discount for other in others], np.float32).repeat(2)
        return DescribedSchema(inputs, words | dict(outputs), hops, discounts)

    def read(self, inputs: QuestionInputs, schema: DescribedSchema) -> ReadQuestion:
        shared = {"meanings": inputs.meanings[None], "shapes": inputs.shapes[None]}
        first = {"context": inputs.context[None], "vocabulary": schema.inputs.vocabulary}
        words, similarity, logits = self._words.run(None, shared | first)
        return ReadQuestion(
            inputs, shared | {"words": words, "word_similarity": similarity}, logits[0]
        )

    def score_hops(
        self, question: ReadQuestion, marks: Sequence[Sequence[int]], schema: DescribedSchema
    ) -> HopScores:
        rows = {"marks": np.array([marks], np.int64)}
        scores = HopScores(*self._hops.run(None, question.arrays | rows | schema.arrays))
        if not (extra := len(schema.described_hops)):
            return scores
        hops, relations = scores.hops[..., :-extra].copy(), schema.described_hops[::2] >> 1
        others = scores.hops[..., -extra:] - schema.discounts
        np.maximum.at(hops.T, schema.described_hops, others.T)
        unexplained, more = np.split(scores.unexplained, [-len(relations)])
        np.minimum.at(unexplained, relations, more)
        return scores._replace(hops=hops, unexplained=unexplained)
