import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from askgraph.linking.readings import CLUE_WEIGHTS
from askgraph.pipeline.model import SHIPPED_MODEL, Model
from askgraph.rankers.encoder import load_encoder
from askgraph.rankers.encoder_files import EncoderSpec
from askgraph.rankers.match.export import export_network, import_network
from askgraph.rankers.match.inputs import Vectoriser
from askgraph.storage import replacing
from recipe.calibration import calibrate
from recipe.corpus import Corpus
from recipe.piece_meanings import distil_piece_meanings
from recipe.piece_tuning import tune_piece_meanings
from recipe.pretraining import pretrain

ENCODER = EncoderSpec(
    name="Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    checksum="8e4a37a2f1948698",
    layers=0,
)


def piece_tables(encoder, corpus, seed, work):
    if not (path := work / f"pieces-{seed}.npy").exists():
        base = distil_piece_meanings(encoder)
        tables = tune_piece_meanings(base, corpus, Vectoriser(load_encoder(encoder), base), seed)
        with replacing(path) as file:
            np.save(file, tables)
    return np.load(path)


def main():
    parser = argparse.ArgumentParser("python -m recipe", description="Rebuild the shipped model.")
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("--out", type=Path, default=SHIPPED_MODEL)
    parser.add_argument("--work", type=Path, default=Path("build/recipe"), help="for checkpoints")
    parser.add_argument("--episodes", type=int, default=30000)
    parser.add_argument("--layers", type=int, default=ENCODER.layers, choices=range(7))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--start", type=Path, help="a model of this recipe and seed to go on from")
    options = parser.parse_args()

    torch.set_num_threads(1)
    encoder = replace(ENCODER, layers=options.layers)
    corpus = Corpus(options.data)
    tables = piece_tables(encoder, corpus, options.seed, options.work)
    vectorisers = [Vectoriser(load_encoder(encoder), table) for table in tables]
    start = options.start and Model.load(options.start)
    episodes = options.episodes + (start.training["episodes"] if start else 0)
    checkpoint = options.work / f"{options.layers}-{episodes}-{options.seed}.safetensors"
    network = start and import_network(start.parts, CLUE_WEIGHTS)
    network = pretrain(corpus, vectorisers, options.episodes, options.seed, checkpoint, network)

    # No linker runs in pre-training, so the clues keep their starting weights.
    model, scores = calibrate(
        Model(encoder, tables[0], export_network(network)[0], CLUE_WEIGHTS, 0)
    )
    record = {"episodes": episodes, "seed": options.seed, "held_out_graphs": scores}
    replace(model, training=record).save(options.out)
    print(f"threshold {model.threshold}, held-out graphs {scores}")


if __name__ == "__main__":
    main()
