"""Fitting one `fusion` network: binary cross-entropy on each candidate's logit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from askgraph.rankers.cross.inputs import pad
from askgraph.rankers.fusion.inputs import Inputs, collate
from askgraph.rankers.fusion.network import FusionNetwork, as_batch
from askgraph.rankers.pretrained import PretrainedEncoder
from askgraph.training.descent import Run, descend
from askgraph.training.presets import Settings
from askgraph.training.processes import mixed_precision, own_share

_CLUE_RATE = 2e-2
# Like `restraint`, a prior: it weighs less as the questions grow in number.
_CLUE_PRIOR = 9.0


class Example(NamedTuple):
    inputs: Inputs
    labels: NDArray[np.float32]


class Learner(nn.Module):
    """The network, and the encoder below it where that is trained too."""

    def __init__(self, network: FusionNetwork, encoder: PretrainedEncoder | None) -> None:
        super().__init__()
        self.network, self.encoder = network, encoder

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        device = self.network.bias.device
        batch = as_batch(inputs.arrays, device)
        if self.encoder and inputs.texts:
            tokens = as_batch(pad(inputs.texts), device)
            with mixed_precision(device):
                batch |= {"states": self.encoder(**tokens), "mask": tokens["mask"]}
        return self.network(batch)

    def logits(self, example: Example) -> NDArray[np.float64]:
        with torch.no_grad():
            return self.eval()(example.inputs)[0].double().numpy()


def fit_fusion(learner: Learner, examples: Sequence[Example], settings: Settings, run: Run) -> None:
    network, random = learner.network, Random(run.seed)
    linear = [network.clue_weights, network.bias, network.rivalry]
    deep = [weight for weight in learner.parameters() if all(weight is not w for w in linear)]
    optimiser = torch.optim.AdamW(deep, settings.learning_rate, fused=True)
    optimiser.add_param_group({"params": linear, "lr": _CLUE_RATE, "weight_decay": 0.0})
    size = max(1, round(settings.batch_size / np.mean([len(e.labels) for e in examples])))
    batches = [b for _ in range(settings.epochs) for b in _batches(examples, size, random)]
    batches = batches[: settings.max_steps or None]

    def backward(batch: Sequence[Example]) -> float:
        if not (own := own_share(batch)):
            return 0.0
        logits, learned = learner(collate([example.inputs for example in own]))
        labels = logits.new_tensor(np.concatenate([example.labels for example in own]))
        share = len(labels) / sum(len(example.labels) for example in batch)
        known = ~labels.isnan()
        loss = nn.functional.binary_cross_entropy_with_logits(
            logits[known], labels[known], reduction="sum"
        )
        prior = _CLUE_PRIOR * network.clue_weights.square().sum()
        prior = prior + settings.restraint * learned.square().mean()
        (loss / size + share * prior / len(examples)).backward()
        return loss.item() / len(batch)

    descend(learner.train(), optimiser, batches, backward, replace(run, steps=len(batches)))


def _batches(examples: Sequence[Example], size: int, random: Random) -> Iterator[list[Example]]:
    """An epoch. Graphs of about one size go together, so that little is padding."""
    ordered = sorted(
        examples, key=lambda e: e.inputs.arrays["kinds"].shape[1] * random.uniform(0.7, 1.3)
    )
    firsts = range(0, len(ordered), size)
    return (ordered[first : first + size] for first in random.sample(firsts, len(firsts)))
