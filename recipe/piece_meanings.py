"""A context-free vector for each word piece, distilled from the whole encoder."""

import numpy as np

from askgraph.progress import track
from askgraph.rankers.encoder import Encoder
from askgraph.rankers.encoder_files import fetch_encoder

WIDTH = 160


def distil_piece_meanings(spec):
    """Each piece encoded alone, reduced by PCA, and scaled to int8."""
    encoder = Encoder(*fetch_encoder(spec))
    pieces = track(range(encoder.tokenizer.get_vocab_size()), "Distilling word pieces")
    vectors = np.array([encoder.encode_pieces([piece]).mean(0) for piece in pieces])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors.mean(0)
    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1]
    reduced = vectors @ axes[:, :WIDTH]
    reduced /= np.linalg.norm(reduced, axis=1, keepdims=True)
    return (reduced * 256).round().clip(-127, 127).astype(np.int8)
