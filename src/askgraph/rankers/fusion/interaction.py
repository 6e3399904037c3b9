"""TIGFORMER's section 3.4: pooling each side to a vector, and letting the two interact."""

import torch
from torch import Tensor, nn

from askgraph.rankers.fusion.graphormer import EXCLUDED
from askgraph.rankers.fusion.inputs import InteractionKind, PoolingKind


class Pooling(nn.Module):
    """`cls` takes the first state: the encoder's first token, or the graph token."""

    def __init__(self, kind: PoolingKind, width: int) -> None:
        super().__init__()
        self.kind = kind
        self.query = nn.Parameter(torch.zeros(width, 1))

    def forward(self, states: Tensor, present: Tensor) -> Tensor:
        """[B, T, width] and [B, T] to [B, width]."""
        if self.kind == "cls":
            return states[:, 0]
        logits = EXCLUDED * (1 - present[:, None])
        if self.kind == "attention":
            logits = logits + (states @ self.query).transpose(1, 2)
        return (logits.softmax(2) @ states)[:, 0]


class Interaction(nn.Module):
    """Each side becomes a weighted mean of itself and the other.

    The weights are those of equations 4 and 5 (`similarity`), a half (`average`), or two learned
    numbers (`soft`). Each head has its own theta 1 and theta 2, and the heads are averaged.
    """

    def __init__(self, kind: InteractionKind, width: int, heads: int) -> None:
        super().__init__()
        self.kind = kind
        if kind == "similarity":
            self.thetas = nn.Parameter(torch.randn(2, heads, width, width) / width)
        elif kind == "soft":
            self.own_logits = nn.Parameter(torch.ones(2))

    def forward(self, text: Tensor, graph: Tensor) -> tuple[Tensor, Tensor]:
        """Two [B, width] to two more: equation 6."""
        own_text, own_graph = self._own_weights(text, graph)
        return graph + own_text * (text - graph), text + own_graph * (graph - text)

    def _own_weights(self, text: Tensor, graph: Tensor) -> tuple[Tensor | float, Tensor | float]:
        if self.kind == "soft":
            return self.own_logits[0].sigmoid(), self.own_logits[1].sigmoid()
        if self.kind != "similarity":
            return (0.5, 0.5) if self.kind == "average" else (1.0, 1.0)
        # A softmax over two numbers is the sigmoid of their difference.
        lead = text @ self.thetas[0].transpose(1, 2) - graph @ self.thetas[1].transpose(1, 2)
        return (
            (text * lead).sum(2, keepdim=True).sigmoid().mean(0),
            (-graph * lead).sum(2, keepdim=True).sigmoid().mean(0),
        )
