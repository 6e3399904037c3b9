"""What the network learns from: a question, and chains to tell apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from askgraph.linking.readings import Span
from askgraph.rankers.match.inputs import QuestionInputs, RelationInputs
from askgraph.search.scores import Floats, Trait

UNKNOWN = -1


@dataclass(slots=True)
class Example:
    """Each of S rows starts from one mention, among those of one way to segment the question.

    The per-chain arrays have C entries. With no credit anywhere, the right answer is "none".
    """

    inputs: QuestionInputs
    marks: list[list[int]]  # [S, T]
    segments: list[Sequence[Span]]  # [S], every mention that the row assumes
    due_segments: Sequence[Span] | None
    rows: NDArray[np.int64]  # [C]
    chains: NDArray[np.int64]  # [C, MAX_HOPS], padded with -1
    company: NDArray[np.int64]  # [C, any], the hops of the other mentions, padded with -1
    credit: Floats  # [C], 1 for a right chain, less for a doubtful one, 0 for a wrong one
    is_near: NDArray[np.bool_]  # [C], not right, but too close to count as no answer
    anchor_due: Floats  # [C], 1 or -1 where the chain reaches its anchor, else 0
    clues: Floats | None = None  # [C, clues]
    offsets: Floats | None = None  # [C], the part of the score that the network does not give
    form: int = UNKNOWN  # of the first row, as are the traits
    traits: Sequence[int] = (UNKNOWN,) * len(Trait)


class Batch(NamedTuple):
    """Examples on one schema, padded with -1 wherever 0 has a meaning."""

    relations: list[Tensor]
    inputs: list[Tensor]
    present: Tensor  # [B, T]
    marks: Tensor  # [B, S, T]
    segments: Tensor  # [B, S, any], positions in the flattened T x T span scores
    due_segments: Tensor  # [B, any]
    has_segments: Tensor  # [B]
    rows: Tensor
    chains: Tensor
    company: Tensor
    credit: Tensor
    is_near: Tensor
    anchor_due: Tensor
    clues: Tensor | None
    offsets: Tensor | None
    forms: Tensor
    traits: Tensor


def collate(examples: Sequence[Example], relations: RelationInputs) -> Batch:
    lengths = [len(example.inputs.meanings) for example in examples]
    width = max(lengths)

    def cells(segments: Sequence[Sequence[Span]]) -> NDArray[np.int64]:
        listed = [[start * width + end - 1 for start, end in spans] for spans in segments]
        most = max(1, *map(len, listed))
        return np.array([row + [-1] * (most - len(row)) for row in listed])

    def column(name: str, fill: int = 0) -> Tensor:
        return _pad([np.asarray(getattr(example, name)) for example in examples], fill)

    return Batch(
        [torch.from_numpy(array) for array in relations],
        [_pad(arrays).float() for arrays in zip(*(example.inputs for example in examples))],
        torch.arange(width) < torch.tensor(lengths)[:, None],
        column("marks"),
        _pad([cells(example.segments) for example in examples], -1),
        torch.from_numpy(cells([example.due_segments or () for example in examples])),
        torch.tensor([example.due_segments is not None for example in examples]),
        column("rows", -1).long(),
        column("chains", -1).long(),
        column("company", -1).long(),
        column("credit"),
        column("is_near"),
        column("anchor_due"),
        None if examples[0].clues is None else column("clues"),
        None if examples[0].offsets is None else column("offsets"),
        torch.tensor([example.form for example in examples]),
        torch.tensor([example.traits for example in examples]),
    )


def _pad(arrays: Sequence[NDArray[np.generic]], fill: int = 0) -> Tensor:
    shape = map(max, zip(*(array.shape for array in arrays)))
    padded = np.full((len(arrays), *shape), fill, arrays[0].dtype)
    for row, array in zip(padded, arrays):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(padded)
