"""The frozen text encoder."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from askgraph.rankers.encoder_files import (
    ENCODER_FORMAT,
    TOKENIZER_FILE,
    EncoderSpec,
    cached_encoder,
)
from askgraph.rankers.onnx_session import Network
from askgraph.search.scores import Floats

# A hundred words of this many pieces still fit the encoder's 512 positions.
_MAX_PIECES = 5
_CACHED_WORDS = 1 << 15


class Encoder:
    """One text a pass: the int8 activations share a scale, so a batch would change the results."""

    def __init__(self, model: Path, tokenizer: Path, device: str = "cpu") -> None:
        self._network = Network(model.read_bytes(), device)
        self.tokenizer = Tokenizer.from_buffer(tokenizer.read_bytes())
        self.tokenizer.no_padding()
        self._opening, self._closing = self.tokenizer.encode("").ids
        self.pieces = lru_cache(_CACHED_WORDS)(self._pieces)

    def _pieces(self, word: str) -> list[int]:
        if (whole := self.tokenizer.token_to_id(word)) is not None:
            return [whole]
        return self.tokenizer.encode(word, add_special_tokens=False).ids[:_MAX_PIECES]

    def encode_pieces(self, pieces: Sequence[int]) -> Floats:
        """[pieces + 2, width], with the opening and closing tokens."""
        ids = np.array([[self._opening, *pieces, self._closing]], np.int64)
        zeros = np.zeros(ids.shape, np.int64)
        inputs = {"input_ids": ids, "token_type_ids": zeros, "attention_mask": zeros + 1}
        return self._network.run(inputs)[0][0]

    def encode_words(self, words: Sequence[str]) -> Floats:
        """[words, width]: the sum of each word's pieces, scaled to keep its length."""
        pieces: list[int] = []
        firsts, scales = [], []
        for word in words:
            firsts.append(len(pieces) + 1)
            pieces += self.pieces(word)
            scales.append((len(pieces) + 1 - firsts[-1]) ** -0.5)
        encoded = self.encode_pieces(pieces)[:-1]
        if len(pieces) == len(words):
            return encoded[1:]
        return np.add.reduceat(encoded, firsts) * np.array(scales, np.float32)[:, None]


def load_encoder(spec: EncoderSpec, device: str = "cpu") -> Encoder:
    return _load_once(spec, device)


@lru_cache(maxsize=2)
def _load_once(spec: EncoderSpec, device: str) -> Encoder:
    return ENCODER_FORMAT.read(
        cached_encoder(spec),
        lambda files: Encoder(files / "encoder.onnx", files / TOKENIZER_FILE, device),
    )
