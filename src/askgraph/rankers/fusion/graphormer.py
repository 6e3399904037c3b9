"""Graphormer (Ying et al. 2021), over a padded batch of small graphs."""

import torch
from torch import Tensor, nn

from askgraph.rankers.fusion.structure import FAR

HEADS = 4
EXCLUDED = -1e4
_MAX_DEGREE = 8
_PATH_STEPS = 3


class Graphormer(nn.Module):
    def __init__(self, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.token = nn.Parameter(torch.zeros(1, 1, width))
        self.in_degree, self.out_degree = (nn.Embedding(_MAX_DEGREE + 1, width) for _ in range(2))
        # The last row is the distance between any node and the graph token.
        self.spatial = nn.Embedding(FAR + 2, HEADS)
        self.steps = nn.Linear(width, 2 * _PATH_STEPS * HEADS)
        self.layers = nn.ModuleList(_Layer(width, dropout) for _ in range(layers))
        self.norm = nn.LayerNorm(width)
        for table in (self.in_degree, self.out_degree, self.spatial):
            nn.init.normal_(table.weight, std=0.1)

    def forward(
        self,
        nodes: Tensor,
        edges: Tensor,
        heads: Tensor,
        tails: Tensor,
        distances: Tensor,
        present: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """States [B, 1 + N, width], the graph token's first, and which of them are present.

        `nodes` is [B, N, width] and `edges` [B, E, width]. `heads` and `tails` [B, N, E] are 1
        where an edge has that end. `distances` is [B, N, N] and `present` [B, N].
        """
        for table, ends in ((self.in_degree, tails), (self.out_degree, heads)):
            nodes = nodes + table(ends.sum(2).clamp(max=_MAX_DEGREE).long())
        states = torch.cat([self.token.expand(nodes.shape[0], -1, -1), nodes], 1)
        present = nn.functional.pad(present, (1, 0), value=1.0)
        with_token = nn.functional.pad(distances, (1, 0, 1, 0), value=FAR + 1)
        along_paths = self.edge_encoding(edges, heads, tails, distances)
        bias = self.spatial(with_token).permute(0, 3, 1, 2)
        bias = bias + nn.functional.pad(along_paths, (1, 0, 1, 0))
        bias = bias + EXCLUDED * (1 - present[:, None, None])
        for layer in self.layers:
            states = layer(states, bias)
        return self.norm(states), present

    def edge_encoding(
        self, edges: Tensor, heads: Tensor, tails: Tensor, distances: Tensor
    ) -> Tensor:
        """[B, HEADS, N, N]: the mean score of the edges on the way from one node to another.

        An edge's score depends on its step and on the direction in which it is crossed. Ying et
        al. take one shortest path; all of them are averaged here, or node order would choose.
        """
        heads, tails, distances = heads[:, None], tails[:, None], distances[:, None]
        scores = self.steps(edges).transpose(1, 2)[:, :, None].split(HEADS, 1)
        to_heads, to_tails = heads.transpose(2, 3), tails.transpose(2, 3)
        joins = heads @ to_tails + tails @ to_heads
        paths = (distances == 0).float()
        totals = means = torch.zeros_like(paths)
        for step in range(_PATH_STEPS):
            crossing = (heads * scores[2 * step]) @ to_tails
            crossing = crossing + (tails * scores[2 * step + 1]) @ to_heads
            is_next = (distances == step + 1).float()
            totals = (totals @ joins + paths @ crossing) * is_next
            paths = (paths @ joins) * is_next
            means = means + totals / ((step + 1) * paths.clamp(min=1))
        return means


class _Layer(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.size = width // HEADS
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.GELU(), nn.Linear(width, width)
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, bias: Tensor) -> Tensor:
        projected = self.project(states).reshape(states.shape[0], -1, 3 * HEADS, self.size)
        query, key, value = projected.transpose(1, 2).split(HEADS, 1)
        attention = (query @ key.transpose(2, 3) / self.size**0.5 + bias).softmax(3)
        states = states + self.dropout(self.merge((attention @ value).transpose(1, 2).flatten(2)))
        return states + self.dropout(self.feed(states))
