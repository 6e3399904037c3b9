"""The `fusion` network above the text encoder, in torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from askgraph.rankers.fusion.clues import CANDIDATE_CLUES, PART_CLUES
from askgraph.rankers.fusion.graphormer import EXCLUDED, Graphormer
from askgraph.rankers.fusion.inputs import Arrays, InteractionKind, PoolingKind, Reads
from askgraph.rankers.fusion.interaction import Interaction, Pooling
from askgraph.rankers.fusion.structure import RELATION_KINDS, ROLES
from askgraph.rankers.torch_export import export_onnx

Batch = Mapping[str, Tensor]
_PART_CLUE_SCALE = 3.0


@dataclass(frozen=True)
class Design:
    """The settings of the same names."""

    width: int
    graph_layers: int
    pooling: PoolingKind
    interaction: InteractionKind
    heads: int
    compete: bool
    dropout: float


class GraphSide(nn.Module):
    """Gives the Graphormer its nodes and edges, and pools what it returns."""

    def __init__(self, design: Design, name_width: int | None) -> None:
        super().__init__()
        width = design.width
        self.roles, self.kinds = nn.Embedding(ROLES, width), nn.Embedding(RELATION_KINDS, width)
        nn.init.normal_(self.kinds.weight, std=0.02)
        self.has_names = name_width is not None
        if name_width:
            self.node_names, self.fact_names = (nn.Linear(name_width, width) for _ in range(2))
            self.node_clues, self.fact_clues = (nn.Linear(PART_CLUES, width) for _ in range(2))
            self.leaving, self.arriving = (nn.Linear(width, width) for _ in range(2))
        self.graphormer = Graphormer(width, design.graph_layers, design.dropout)
        self.pool = Pooling(design.pooling, width)

    def forward(self, batch: Batch) -> Tensor:
        roles, kinds = batch["roles"], batch["kinds"]
        nodes, edges = self.roles(roles), self.kinds(kinds)
        numbers = torch.arange(roles.shape[1], device=roles.device)[:, None]
        heads, tails = (
            ((batch["ends"][:, None, :, end] == numbers) & (kinds[:, None] > 0)).float()
            for end in range(2)
        )
        if self.has_names:
            vectors, look_up = batch["vectors"], nn.functional.embedding
            nodes = nodes + look_up(batch["node_names"], self.node_names(vectors))
            nodes = nodes + self.node_clues(_PART_CLUE_SCALE * batch["node_clues"])
            edges = edges + look_up(batch["fact_names"], self.fact_names(vectors))
            edges = edges + self.fact_clues(_PART_CLUE_SCALE * batch["fact_clues"])
            # An attention bias alone says little about which relations a node has.
            for ends, message in ((heads, self.leaving), (tails, self.arriving)):
                nodes = nodes + message(ends @ edges / ends.sum(2, keepdim=True).clamp(min=1))
        present = (roles > 0).float()
        return self.pool(*self.graphormer(nodes, edges, heads, tails, batch["distances"], present))


class FusionNetwork(nn.Module):
    def __init__(self, design: Design, reads: Reads, encoder_width: int) -> None:
        super().__init__()
        width = design.width
        self.design, self.reads = design, reads
        self.text_pool = Pooling(design.pooling, encoder_width)
        self.text = nn.Sequential(nn.Linear(encoder_width, width), nn.LayerNorm(width))
        if design.graph_layers:
            self.graph = GraphSide(design, encoder_width if reads.clues else None)
        self.interaction = Interaction(design.interaction, width, design.heads)
        sides = (reads.text != "none") + bool(design.graph_layers)
        self.classifier = nn.Sequential(
            nn.Dropout(design.dropout),
            nn.Linear(sides * width, width),
            nn.GELU(),
            nn.Linear(width, 1),
        )
        self.clue_weights = nn.Parameter(torch.zeros(CANDIDATE_CLUES))
        self.clue_means = nn.Buffer(torch.zeros(CANDIDATE_CLUES))
        self.clue_spreads = nn.Buffer(torch.ones(CANDIDATE_CLUES))
        self.bias = nn.Parameter(torch.tensor(2.0 if design.compete else -2.0))
        self.rivalry = nn.Parameter(torch.ones(()))

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each candidate's logit [B], and the classifier's share in it."""
        sides = []
        if self.reads.text != "none":
            sides.append(self.text(self.text_pool(batch["states"].float(), batch["mask"].float())))
        if self.design.graph_layers:
            sides.append(self.graph(batch))
        learned = self.classifier(torch.cat(self.interaction(*sides) if sides[1:] else sides, 1))[
            :, 0
        ]
        logits = learned + self.bias
        if self.reads.clues:
            clues = (batch["clues"] - self.clue_means) / self.clue_spreads
            logits = logits + (clues * self.clue_weights).sum(1)
        return self._compete(logits, batch["questions"]) if self.design.compete else logits, learned

    def _compete(self, logits: Tensor, questions: Tensor) -> Tensor:
        """At a `rivalry` of 1 the sigmoid of this is a softmax over a question's candidates and
        "none of them". Questions with several right answers lower it; at 0 each stands alone.
        """
        numbers = torch.arange(logits.shape[0], device=logits.device)
        is_rival = (questions[:, None] == questions) & (numbers[:, None] != numbers)
        rivals = nn.functional.pad(logits + EXCLUDED * (1 - is_rival.float()), (1, 0))
        return logits - self.rivalry * rivals.logsumexp(1)


class _Ensemble(nn.Module):
    def __init__(self, members: Sequence[FusionNetwork], names: Sequence[str]) -> None:
        super().__init__()
        self.members, self.names = nn.ModuleList(members), names

    def forward(self, *inputs: Tensor) -> Tensor:
        batch = dict(zip(self.names, inputs))
        return torch.stack([member(batch)[0] for member in self.members]).mean(0)


def as_batch(arrays: Arrays, device: torch.device | str = "cpu") -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}


def export_members(members: Sequence[FusionNetwork], example: Arrays) -> bytes:
    """One network that gives the members' mean logit."""
    axes = {name: {n: f"{name}_{n}" for n in range(array.ndim)} for name, array in example.items()}
    ensemble = _Ensemble(members, list(example)).eval()
    return export_onnx(ensemble, tuple(as_batch(example).values()), axes, fold=True)
