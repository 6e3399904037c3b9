"""What the network learns from: a question, and chains to tell apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from askgraph.linking.readings import Span
from askgraph.rankers.match.inputs import QuestionInputs, RelationInputs, span_masks
from askgraph.search.beam import Floats


@dataclass(slots=True)
class Example:
    """The per-chain arrays have C rows. With no credit anywhere, the right answer is "none"."""

    inputs: QuestionInputs
    spans: list[Span]
    topic_span: Span | None
    rows: NDArray[np.int64]  # [C], positions in `spans`
    chains: NDArray[np.int64]  # [C, MAX_HOPS], padded with -1
    credit: Floats  # [C], 1 for a right chain, less for a doubtful one, 0 for a wrong one
    is_near: NDArray[np.bool_]  # [C], not right, but too close to count as no answer
    clues: Floats | None = None  # [C, clues]
    anchor_due: Floats | None = None  # [C], 1 or -1 where the chain reaches its anchor, else 0


class Batch(NamedTuple):
    """Examples on one schema, padded. Padding has no span mask, and chains of -1."""

    relations: list[Tensor]
    inputs: list[Tensor]
    present: Tensor  # [B, T]
    span_masks: Tensor  # [B, S, T]
    span_cells: Tensor  # [B, S], positions in the flattened T x T span scores
    topic_cells: Tensor  # [B], the same, or -1
    rows: Tensor
    chains: Tensor
    credit: Tensor
    is_near: Tensor
    clues: Tensor | None
    anchor_due: Tensor | None


def collate(examples: Sequence[Example], relations: RelationInputs) -> Batch:
    lengths = [len(example.inputs.meanings) for example in examples]
    width = max(lengths)

    def cell(span: Span | None) -> int:
        return span[0] * width + span[1] - 1 if span else -1

    def optional(arrays: list[Floats | None]) -> Tensor | None:
        present = [array for array in arrays if array is not None]
        return _pad(present) if present else None

    return Batch(
        [torch.from_numpy(array) for array in relations],
        [_pad(arrays).float() for arrays in zip(*(example.inputs for example in examples))],
        torch.arange(width) < torch.tensor(lengths)[:, None],
        _pad([span_masks(example.spans, width) for example in examples]),
        _pad([np.array([cell(span) for span in example.spans]) for example in examples]),
        torch.tensor([cell(example.topic_span) for example in examples]),
        _pad([example.rows for example in examples]).long(),
        _pad([example.chains for example in examples], -1).long(),
        _pad([example.credit for example in examples]),
        _pad([example.is_near for example in examples]),
        optional([example.clues for example in examples]),
        optional([example.anchor_due for example in examples]),
    )


def _pad(arrays: Sequence[NDArray[np.generic]], fill: int = 0) -> Tensor:
    shape = (len(arrays), max(map(len, arrays)), *arrays[0].shape[1:])
    padded = np.full(shape, fill, arrays[0].dtype)
    for row, array in zip(padded, arrays):
        row[: len(array)] = array
    return torch.from_numpy(padded)
