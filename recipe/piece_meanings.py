"""A context-free vector for each word piece, from several encoders with one vocabulary."""

from collections import defaultdict
from os.path import commonpath

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open

from askgraph.progress import track
from askgraph.rankers.encoder import Encoder
from askgraph.rankers.encoder_files import fetch_encoder
from askgraph.text import FUNCTION_WORDS

_WIDTH = 320
# Each embedding table, with the row of the first shared piece and its weight in the mixture.
_TABLES = {
    "sentence-transformers/all-mpnet-base-v2": (4, 0.8),
    "sentence-transformers/all-MiniLM-L12-v2": (0, 0.8),
    "google-bert/bert-base-uncased": (0, 0.7),
}
_ENCODED_WEIGHT = 1.2
_FIRST_WORD = 2000  # before it are unused pieces and single characters
_FAMILY_SIMILARITY = 0.3
_FAMILY_WEIGHT = 2.0
_FAMILY_LETTERS = 6


def distil_piece_meanings(spec):
    """Unit vectors [pieces, width]: each piece encoded alone, beside its rows in the tables."""
    encoder = Encoder(*fetch_encoder(spec))
    size = encoder.tokenizer.get_vocab_size()
    pieces = track(range(size), "Distilling word pieces")
    encoded = np.array([encoder.encode_pieces([piece]).mean(0) for piece in pieces])
    parts = [_ENCODED_WEIGHT * _centred(encoded)]
    for name, (first, weight) in _TABLES.items():
        with safe_open(hf_hub_download(name, "model.safetensors"), "np") as file:
            key = next(key for key in file.keys() if "word_embeddings" in key)  # noqa: SIM118
            parts.append(weight * _centred(file.get_tensor(key)[first : first + size]))
    vectors = np.hstack(parts)
    vectors = unit(vectors @ main_axes(vectors, _WIDTH))
    return _join_families(vectors, list(map(encoder.tokenizer.id_to_token, range(size))))


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def main_axes(vectors, count):
    """Those of the commoner words count for more."""
    words = vectors[_FIRST_WORD:]
    weighted = words / np.sqrt(np.arange(len(words), dtype=np.float32) + 600)[:, None]
    return np.linalg.eigh(weighted.T @ weighted)[1][:, ::-1][:, :count].copy()


def _centred(vectors):
    """Also without the two strongest axes, which tell mostly how common a piece is."""
    vectors = unit(vectors.astype(np.float32))
    vectors -= vectors[_FIRST_WORD:].mean(0)
    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, -2:]
    return unit(vectors - vectors @ axes @ axes.T)


def _join_families(vectors, spellings):
    """Encoders keep "editors" and "edited" far apart, and a question may use either."""
    by_opening = defaultdict(list)
    for piece, word in enumerate(spellings):
        if word.isalpha() and len(word) >= 3 and word not in FUNCTION_WORDS:
            by_opening[word[:3]].append(piece)
    joined = vectors.copy()
    for pieces in by_opening.values():
        own, words = vectors[pieces], [spellings[piece] for piece in pieces]
        are_kin = own @ own.T > _FAMILY_SIMILARITY
        for row, column in zip(*are_kin.nonzero()):
            pair = words[row], words[column]
            needed = min(*map(len, pair), _FAMILY_LETTERS) - 1
            are_kin[row, column] = len(commonpath(pair)) >= needed
        joined[pieces] = unit(own + _FAMILY_WEIGHT * unit(are_kin @ own))
    return joined
