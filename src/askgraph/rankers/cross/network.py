"""The `cross` network, in torch: any Hugging Face encoder under a sigmoid head (equation 1)."""

import logging
import tempfile
import warnings
from pathlib import Path

import torch
import transformers
from torch import Tensor, nn

from askgraph.errors import AskGraphError
from askgraph.rankers.cross.inputs import MARKER_TOKENS, Layout, Markers, PairWriter, Tokens, pad
from askgraph.rankers.cross.ranker import CrossModel
from askgraph.rankers.torch_export import export_onnx


class CrossNetwork(nn.Module):
    def __init__(
        self, name: str, dropout: float, markers: Markers, max_tokens: int, max_paths: int
    ) -> None:
        super().__init__()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(name)
            model = transformers.AutoModel.from_pretrained(
                name, dtype=torch.float32, attn_implementation="eager"
            )
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise AskGraphError(f"cannot load the encoder {name}: {cause}") from None
        tokenizer.add_tokens(list(MARKER_TOKENS), special_tokens=True)
        if len(tokenizer) > model.get_input_embeddings().num_embeddings:
            model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
        self.encoder = model.get_encoder() if model.config.is_encoder_decoder else model
        self.head = nn.Sequential(nn.Dropout(dropout), nn.Linear(model.config.hidden_size, 1))
        for module_name, module in self.encoder.named_modules():
            # Attention weights are not dropped: drawing that mask is slow on a CPU.
            if isinstance(module, nn.Dropout):
                module.p = 0.0 if module_name.endswith("self.dropout") else dropout
        self._has_segments = getattr(model.config, "type_vocab_size", 0) > 1

        opening = [] if tokenizer.cls_token_id is None else [tokenizer.cls_token_id]
        separator = (
            tokenizer.eos_token_id if tokenizer.sep_token_id is None else tokenizer.sep_token_id
        )
        self.tokenizer_json: str = tokenizer.backend_tokenizer.to_str()
        layout = Layout(opening, separator, markers, max_tokens, max_paths)
        self.writer = PairWriter(self.tokenizer_json, layout)

    def forward(self, ids: Tensor, mask: Tensor, segments: Tensor) -> Tensor:
        """Three [batch, tokens] to logits [batch]."""
        extra = {"token_type_ids": segments} if self._has_segments else {}
        states = self.encoder(input_ids=ids, attention_mask=mask, **extra).last_hidden_state
        return self.head(states[:, 0]).squeeze(1)

    def logits(self, batch: list[Tokens]) -> Tensor:
        return self(*map(torch.from_numpy, pad(batch).values())).float()

    def export(self) -> CrossModel:
        """With int8 weights."""
        from onnxruntime.quantization import quantize_dynamic

        self.eval()
        example = pad([self.writer.candidate("a", [["a", "b", "c"]] * n) for n in (1, 2)])
        axes = dict.fromkeys(example, {0: "batch", 1: "tokens"})  # noqa: RUF024
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            whole, small = Path(folder, "whole.onnx"), Path(folder, "small.onnx")
            inputs = tuple(map(torch.from_numpy, example.values()))
            whole.write_bytes(export_onnx(self, inputs, axes, fold=True))
            logging.disable(logging.WARNING)
            try:
                # Seven-bit weights cannot overflow on processors without VNNI.
                quantize_dynamic(
                    whole, small, ["MatMul", "Gather"], per_channel=True, reduce_range=True
                )
            finally:
                logging.disable(logging.NOTSET)
            return CrossModel(self.writer.layout, self.tokenizer_json, small.read_bytes())
