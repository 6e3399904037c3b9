"""All six layers of int8 MiniLM, with nothing of askgraph, so that the peers can use it too."""

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

_BATCH_SIZE = 32


class BareEncoder:
    def __init__(self, model, tokenizer, threads=1):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(model, options)
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.enable_padding()

    def inputs(self, texts, batch_size):
        """Tokenized batches, shortest first."""
        return self._batches(
            sorted(texts, key=lambda text: len(self._tokenizer.encode(text).ids)), batch_size
        )

    def run(self, inputs):
        return self._session.run(None, inputs)[0]

    def embed(self, texts):
        """A unit vector for each text: the mean of its tokens."""
        order = np.argsort([len(text) for text in texts])
        batches = self._batches([texts[number] for number in order], _BATCH_SIZE)
        sums = [(self.run(b) * (b["attention_mask"] > 0)[..., None]).sum(1) for b in batches]
        vectors = np.concatenate(sums)[order.argsort()]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _batches(self, texts, size):
        batches = (texts[first : first + size] for first in range(0, len(texts), size))
        arrays = (np.array([e.ids for e in self._tokenizer.encode_batch(b)]) for b in batches)
        return [
            {"input_ids": a, "attention_mask": np.sign(a), "token_type_ids": 0 * a} for a in arrays
        ]
