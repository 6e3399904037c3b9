"""The training loop over episodes. It resumes from its last checkpoint."""

import pickle
import time
from random import Random

import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader

from askgraph.rankers.match.network import MatchNetwork
from askgraph.training.checkpoints import resume, save_checkpoint
from askgraph.training.match.loss import descend, score_chains

_LEARNING_RATE, _GENTLE_RATE = 3e-3, 5e-4
_READING_SHARE = 0.6
_WARM_UP = 0.03
_CHECKPOINT_EPISODES = 1000


def held_out_accuracy(network, batches):
    """The share of answerable questions whose best chain is right."""
    network.eval()
    right = answerable = 0
    with torch.no_grad():
        for batch in batches:
            best = score_chains(network, batch)[0].argmax(1, keepdim=True)
            right += batch.credit.gather(1, best).sum().item()
            answerable += batch.credit.any(1).sum().item()
    return right / answerable


def pretrain(corpus, vectorisers, episodes, seed, checkpoint, start=None):
    """First learn to read. Then, in the last part, also to decline near misses.

    A `start` network can read already. It goes on at a gentler rate, and keeps half of its old
    weights, so that it learns what is new without forgetting.
    """
    random = Random(0)
    held_out = [
        batch
        for domain in corpus.held_out * 6
        for batch in corpus.written_batches(domain, vectorisers[0], random, only_whole=True)
    ]
    torch.manual_seed(seed)
    rate, reading_share = (_GENTLE_RATE, 0) if start else (_LEARNING_RATE, _READING_SHARE)
    network = start or MatchNetwork(*(inputs.shape[2] for inputs in held_out[0].inputs[:2]))
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.995))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    started_with = [weights.detach().clone() for weights in network.parameters()]
    both = torch.nn.ModuleList([network, average])
    first = resume(checkpoint, both, optimiser)

    def write(number):
        with_strangers = (number + 1) / episodes > reading_share
        # As bytes, because sharing many small tensors costs more than copying them.
        return pickle.dumps(corpus.batches(vectorisers[1:], number, seed, with_strangers))

    losses, started, numbers = [], time.monotonic(), range(first, episodes)
    # Another process writes the next episodes meanwhile.
    written = DataLoader(
        numbers, None, collate_fn=write, num_workers=1, multiprocessing_context="fork"
    )
    for number, batches in zip(numbers, map(pickle.loads, written)):
        done = (number + 1) / episodes
        torch.manual_seed(seed * episodes + number)
        optimiser.param_groups[0]["lr"] = rate * min(done / _WARM_UP, 1.02 - done)
        losses += [descend(network, optimiser, [batch]) for batch in batches]
        average.update_parameters(network)
        if (number + 1) % _CHECKPOINT_EPISODES == 0 or done == 1:
            save_checkpoint(checkpoint, both, optimiser, number + 1)
            print(
                f"episode {number + 1}: loss {sum(losses) / len(losses):.3f}, held-out domains "
                f"{held_out_accuracy(average.module, held_out):.1%}, "
                f"{time.monotonic() - started:.0f} s",
                flush=True,
            )
            losses = []
    for weights, old in zip(average.module.parameters(), started_with if start else ()):
        weights.data.lerp_(old, 0.5)
    return average.module
