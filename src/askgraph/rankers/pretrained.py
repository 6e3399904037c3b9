"""Any Hugging Face text encoder, as a torch module."""

from collections.abc import Sequence

import torch
import transformers
from torch import Tensor, nn

from askgraph.errors import AskGraphError


class PretrainedEncoder(nn.Module):
    """Of an encoder-decoder such as T5, only the encoder is kept."""

    def __init__(self, name: str, dropout: float, extra_tokens: Sequence[str] = ()) -> None:
        super().__init__()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
            model = transformers.AutoModel.from_pretrained(
                name, dtype=torch.float32, attn_implementation="eager"
            )
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise AskGraphError(f"cannot load the encoder {name}: {cause}") from None
        self.tokenizer.add_tokens(list(extra_tokens), special_tokens=True)
        if len(self.tokenizer) > model.get_input_embeddings().num_embeddings:
            model.resize_token_embeddings(len(self.tokenizer), mean_resizing=False)
        self.tokenizer_json: str = self.tokenizer.backend_tokenizer.to_str()
        self.width: int = model.config.hidden_size
        self.model = model.get_encoder() if model.config.is_encoder_decoder else model
        for module_name, module in self.model.named_modules():
            # Attention weights are not dropped: drawing that mask is slow on a CPU.
            if isinstance(module, nn.Dropout):
                module.p = 0.0 if module_name.endswith("self.dropout") else dropout
        self._has_segments = getattr(model.config, "type_vocab_size", 0) > 1

    def forward(self, ids: Tensor, mask: Tensor, segments: Tensor) -> Tensor:
        """Three [batch, tokens] to states [batch, tokens, width]."""
        extra = {"token_type_ids": segments} if self._has_segments else {}
        return self.model(input_ids=ids, attention_mask=mask, **extra).last_hidden_state
