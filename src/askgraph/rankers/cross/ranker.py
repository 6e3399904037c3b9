"""The `cross` ranker at answering time, on ONNX Runtime."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from askgraph.rankers.cross.inputs import Layout, NamedPath, PairWriter, Tokens, pad
from askgraph.rankers.onnx_session import open_session

_BATCH_TOKENS = 512


@dataclass(frozen=True)
class CrossModel:
    layout: Layout
    tokenizer: str = field(repr=False)
    network: bytes = field(repr=False)


class CrossRanker:
    def __init__(self, model: CrossModel, device: str = "cpu") -> None:
        self._writer = PairWriter(model.tokenizer, model.layout)
        self._session = open_session(model.network, device)
        self._inputs = [declared.name for declared in self._session.get_inputs()]

    def logits(
        self, question: str, candidates: Sequence[Sequence[NamedPath]]
    ) -> NDArray[np.float64]:
        """Batches hold one question's candidates only, so no other question can sway a result."""
        written = [self._writer.candidate(question, paths) for paths in candidates]
        waiting = sorted(set(written), key=lambda tokens: (-len(tokens.ids), tokens))
        logits: dict[Tokens, float] = {}
        while waiting:
            longest = len(waiting[0].ids)
            alike = sum(
                4 * len(tokens.ids) >= 3 * longest for tokens in waiting[: _BATCH_TOKENS // longest]
            )
            batch, waiting = waiting[: max(alike, 1)], waiting[max(alike, 1) :]
            arrays = pad(batch)
            outputs = self._session.run(None, {name: arrays[name] for name in self._inputs})
            logits.update(zip(batch, outputs[0].tolist()))
        return np.array([logits[tokens] for tokens in written])
