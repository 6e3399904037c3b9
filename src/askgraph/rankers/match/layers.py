"""Layers that export to few ONNX operators. On a short question, each is mostly overhead."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

KEEP = 0


class _Regroup(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, tensor: Tensor, *sizes: int) -> Tensor:
        return _reshaped(tensor, sizes)

    @staticmethod
    def symbolic(graph: Any, tensor: Any, *sizes: int) -> Any:
        return graph.op("Reshape", tensor, graph.op("Constant", value_t=torch.tensor(sizes)))


def _reshaped(tensor: Tensor, sizes: Sequence[int]) -> Tensor:
    return tensor.reshape([size or tensor.shape[axis] for axis, size in enumerate(sizes)])


def regroup(tensor: Tensor, *sizes: int) -> Tensor:
    """Reshape, where `KEEP` leaves an axis as it is. Reading its size would take four operators."""
    if torch.onnx.is_in_onnx_export():
        return _Regroup.apply(tensor, *sizes)  # type: ignore[no-untyped-call]
    return _reshaped(tensor, sizes)


class Head(NamedTuple):
    """Some of a layer's outputs. The scale and shift set where learning starts, and its pace."""

    size: int
    scale: float = 1.0
    shift: float = 0.0


class Heads(nn.Linear):
    def __init__(self, inputs: int, *heads: Head) -> None:
        super().__init__(inputs, sum(head.size for head in heads))
        self._sizes = [head.size for head in heads]
        self._scales = [float(head.scale) for head in heads for _ in range(head.size)]
        self._shifts = [float(head.shift) for head in heads for _ in range(head.size)]

    def forward(self, inputs: Tensor) -> Sequence[Tensor]:  # type: ignore[override]
        scales, shifts = torch.tensor(self._scales), torch.tensor(self._shifts)
        outputs = functional.linear(
            inputs, self.weight * scales[:, None], self.bias * scales + shifts
        )
        return outputs.split(self._sizes, -1)


class BothWays(nn.Module):
    """A bidirectional LSTM that is safe on padded batches without the slow packed path."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(inputs, outputs // 2)
        self.leftward = nn.LSTM(inputs, outputs // 2)

    def forward(self, words: Tensor, present: Tensor | None) -> Tensor:
        """[T, B, inputs] to [T, B, outputs]."""
        if present is None:
            start = torch.zeros(2, words.shape[1], self.rightward.hidden_size)
            weights: list[Tensor] = list(self.parameters())
            return torch.lstm(words, (start, start), weights, True, 1, 0.0, False, True, False)[0]
        order = (present.sum(1) - 1 - torch.arange(len(words))[:, None]) % len(words)

        def reverse(sequence: Tensor) -> Tensor:
            return sequence.gather(0, order[..., None].expand_as(sequence))

        return torch.cat([self.rightward(words)[0], reverse(self.leftward(reverse(words))[0])], 2)
