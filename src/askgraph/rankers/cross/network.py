"""The `cross` network, in torch: any Hugging Face encoder under a sigmoid head (equation 1)."""

import torch
from torch import Tensor, nn

from askgraph.rankers.cross.inputs import MARKER_TOKENS, Layout, Markers, PairWriter, Tokens, pad
from askgraph.rankers.cross.ranker import CrossModel
from askgraph.rankers.pretrained import PretrainedEncoder
from askgraph.rankers.torch_export import export_text_network


class CrossNetwork(nn.Module):
    def __init__(
        self, name: str, dropout: float, markers: Markers, max_tokens: int, max_paths: int
    ) -> None:
        super().__init__()
        self.encoder = PretrainedEncoder(name, dropout, MARKER_TOKENS)
        self.head = nn.Sequential(nn.Dropout(dropout), nn.Linear(self.encoder.width, 1))
        tokenizer = self.encoder.tokenizer
        opening = [] if tokenizer.cls_token_id is None else [tokenizer.cls_token_id]
        separator = (
            tokenizer.eos_token_id if tokenizer.sep_token_id is None else tokenizer.sep_token_id
        )
        self.tokenizer_json = self.encoder.tokenizer_json
        layout = Layout(opening, separator, markers, max_tokens, max_paths)
        self.writer = PairWriter(self.tokenizer_json, layout)

    def forward(self, ids: Tensor, mask: Tensor, segments: Tensor) -> Tensor:
        """Three [batch, tokens] to logits [batch]."""
        return self.head(self.encoder(ids, mask, segments)[:, 0]).squeeze(1)

    @property
    def device(self) -> torch.device:
        return next(self.head.parameters()).device

    def logits(self, batch: list[Tokens]) -> Tensor:
        return self(*(torch.from_numpy(a).to(self.device) for a in pad(batch).values())).float()

    def export(self) -> CrossModel:
        return CrossModel(self.writer.layout, self.tokenizer_json, export_text_network(self))
