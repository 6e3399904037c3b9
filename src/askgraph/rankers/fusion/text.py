"""The text side: what the encoder reads, and the encoder at answering time."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from askgraph.question import Subgraph
from askgraph.rankers.cross.inputs import Tokens, pad
from askgraph.rankers.onnx_session import open_session

_CACHED_NAMES = 1 << 14


def linearize(subgraph: Subgraph) -> str:
    """The candidate's name, then its own facts, then the rest, so that a cut loses the least.

    >>> names = {"a": "Alien", "by": "director", "s": "Ridley Scott"}
    >>> linearize(Subgraph("s", ("a",), (("a", "by", "s"),), names))
    'Ridley Scott: Alien, director, * Ridley Scott *'
    """
    candidate, name = subgraph.candidate, subgraph.labels[subgraph.candidate]
    labels = {**subgraph.labels, candidate: f"* {name} *"}
    written = sorted(
        (candidate not in fact[::2], fact[0] == fact[2], ", ".join(labels[part] for part in fact))
        for fact in subgraph.facts
    )
    return f"{name}: {'; '.join(text for *_, text in written)}"


def unit(vectors: NDArray[Any]) -> NDArray[np.float32]:
    vectors = vectors.astype(np.float32)
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


class TextWriter:
    def __init__(self, tokenizer_json: str, max_tokens: int) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(max_tokens)
        self._tokenizer.encode_special_tokens = True  # so that "[SEP]" in a name stays text

    def tokens(self, first: str, second: str | None = None) -> Tokens:
        encoding = self._tokenizer.encode(first, second)
        return Tokens(tuple(encoding.ids) or (0,), encoding.type_ids.count(0))

    def words(self, text: str) -> list[str]:
        """The word that each of the text's tokens is part of; empty for a special token."""
        encoding = self._tokenizer.encode(text)
        spans = (n is not None and encoding.word_to_chars(n) for n in encoding.word_ids)
        return [text[slice(*span)] if span else "" for span in spans]


class TextEncoder:
    """One text a pass: int8 activations share a scale, so a batch would change the results."""

    def __init__(self, writer: TextWriter, network: bytes, device: str) -> None:
        self.writer = writer
        self._session = open_session(network, device)
        self._inputs = [declared.name for declared in self._session.get_inputs()]
        self.vector = lru_cache(_CACHED_NAMES)(self._vector)

    def states(self, tokens: Tokens) -> NDArray[np.float16]:
        """[tokens, width], in half precision because training keeps them all."""
        arrays = pad([tokens])
        states = self._session.run(None, {name: arrays[name] for name in self._inputs})[0][0]
        return states.astype(np.float16)

    def _vector(self, name: str) -> NDArray[np.float32]:
        return unit(self.states(self.writer.tokens(name)).sum(0, np.float32))


@lru_cache(maxsize=2)
def open_text_encoder(
    tokenizer_json: str, max_tokens: int, network: bytes, device: str = "cpu"
) -> TextEncoder:
    return TextEncoder(TextWriter(tokenizer_json, max_tokens), network, device)
