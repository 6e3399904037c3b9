"""The `fusion` ranker at answering time, on ONNX Runtime."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from askgraph.question import Subgraph
from askgraph.rankers.fusion.inputs import Reads, write_inputs
from askgraph.rankers.fusion.text import open_text_encoder
from askgraph.rankers.onnx_session import open_session


@dataclass(frozen=True)
class FusionModel:
    reads: Reads
    tokenizer: str = field(repr=False)
    encoder: bytes = field(repr=False)
    network: bytes = field(repr=False)


class FusionRanker:
    def __init__(self, model: FusionModel, device: str = "cpu") -> None:
        self._reads = model.reads
        self.encoder = open_text_encoder(
            model.tokenizer, model.reads.max_tokens, model.encoder, device
        )
        self._session = open_session(model.network, device)
        self._inputs = [declared.name for declared in self._session.get_inputs()]

    def logits(self, question: str, subgraphs: Sequence[Subgraph]) -> NDArray[np.float64]:
        """For all of one question's candidates, since they may compete."""
        if not subgraphs:
            return np.zeros(0)
        encoder = self.encoder
        arrays = write_inputs(question, subgraphs, self._reads, encoder.writer, encoder).arrays
        outputs = self._session.run(None, {name: arrays[name] for name in self._inputs})
        return outputs[0].astype(np.float64)
