"""Training a `fusion` ranker on labelled candidates."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import fields, replace
from functools import lru_cache
from itertools import islice
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray

from askgraph.errors import AskGraphError
from askgraph.rankers.fusion.inputs import Reads, collate, write_inputs
from askgraph.rankers.fusion.network import Design, FusionNetwork, export_members
from askgraph.rankers.fusion.ranker import FusionModel
from askgraph.rankers.fusion.text import TextWriter, open_text_encoder
from askgraph.rankers.pretrained import PretrainedEncoder
from askgraph.rankers.torch_export import export_text_network
from askgraph.training.checkpoints import checkpoint_path
from askgraph.training.descent import Run
from askgraph.training.exercises import NO_RIGHT_CANDIDATE, Exercise
from askgraph.training.fusion import pretraining
from askgraph.training.fusion.fitting import Example, Learner, fit_fusion
from askgraph.training.lessons import Lesson, relation_sentences, starting_points
from askgraph.training.presets import Settings
from askgraph.training.processes import track

_PRETRAINING_EPOCHS = 2
_MIN_SPREAD = 0.05


def train_fusion(
    exercises: Sequence[Exercise], lessons: Sequence[Lesson], settings: Settings, seed: int
) -> tuple[FusionModel, list[NDArray[np.float64]]]:
    """The model, and with several members each exercise's logits by the one that never saw it."""
    if not any((exercise.labels == 1).any() for exercise in exercises):
        raise AskGraphError(NO_RIGHT_CANDIDATE)
    reads = Reads(settings.text, settings.clues, settings.max_tokens)
    if settings.freeze_encoder:
        tuned, (tokenizer, width, exported) = None, frozen_encoder(settings.encoder)
        frozen = open_text_encoder(tokenizer, reads.max_tokens, exported)
    else:
        tuned, frozen = PretrainedEncoder(settings.encoder, settings.dropout), None
        tokenizer, width = tuned.tokenizer_json, tuned.width
    writer = TextWriter(tokenizer, reads.max_tokens)

    def example(exercise: Exercise) -> Example:
        subgraphs = [candidate.subgraph for candidate in exercise.candidates]
        inputs = write_inputs(exercise.question, subgraphs, reads, writer, frozen)
        return Example(inputs, exercise.labels)

    def run(title: str, number: int) -> Run:
        checkpoint = checkpoint_path(settings, (seed, number), exercises)
        return Run(title, 0, seed * (settings.members + 1) + number, checkpoint, log_lines)

    examples = list(map(example, track(exercises, "Reading candidates")))
    log_lines = 1 if frozen else 10
    torch.manual_seed(seed)
    design = Design(**{field.name: getattr(settings, field.name) for field in fields(Design)})
    start = Learner(FusionNetwork(design, reads, width), tuned)
    if reads.clues:
        clues = np.concatenate([e.inputs.arrays["clues"] for e in examples])
        start.network.clue_means.copy_(torch.from_numpy(clues.mean(0)))
        start.network.clue_spreads.copy_(torch.from_numpy(clues.std(0).clip(_MIN_SPREAD)))
    if settings.pretrain:
        made = _made_up_exercises(lessons, settings, Random(seed))
        brief = replace(settings, epochs=_PRETRAINING_EPOCHS, max_steps=0)
        fit_fusion(start, list(map(example, track(made, "Reading"))), brief, run("Pre-training", 0))

    count = min(settings.members, len(examples))
    members = [start, *(deepcopy(start) for _ in range(count - 1))]
    for number, member in enumerate(members):
        seen = [e for n, e in enumerate(examples) if n % count != number] if count > 1 else examples
        fit_fusion(member, seen, settings, run("Fitting the fusion ranker", number + 1))
    unseen = [members[n % count].logits(e) for n, e in enumerate(examples) if count > 1]

    if tuned:
        exported = export_text_network(tuned)
        frozen = open_text_encoder(tokenizer, reads.max_tokens, exported)
    sample = collate([example(exercises[0]).inputs] * 2).arrays
    network = export_members([member.network for member in members], sample)
    return FusionModel(reads, tokenizer, exported, network), unseen


@lru_cache(maxsize=1)
def frozen_encoder(name: str) -> tuple[str, int, bytes]:
    """Exported first, so that training sees the very outputs that answering will."""
    encoder = PretrainedEncoder(name, dropout=0.0)
    return encoder.tokenizer_json, encoder.width, export_text_network(encoder)


def _made_up_exercises(
    lessons: Sequence[Lesson], settings: Settings, random: Random
) -> list[Exercise]:
    """Half from the `relation_data`, where there is some, and the rest from the graphs."""
    blanked = pretraining.from_sentences(relation_sentences(settings), random)
    made = list(islice(blanked, settings.pretrain // 2))
    walked = pretraining.from_graphs(starting_points(lessons), random)
    made += islice(walked, settings.pretrain - len(made))
    if not made:
        raise AskGraphError("pre-training needs topics with several neighbours, or relation_data")
    return made
