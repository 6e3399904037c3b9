"""The training loop over episodes. It resumes from its last checkpoint."""

import time
from random import Random

import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from askgraph.rankers.match.network import MatchNetwork
from askgraph.training.checkpoints import resume, save_checkpoint
from askgraph.training.match.loss import descend, score_chains
from recipe.corpus import episode_batches

_LEARNING_RATE = 3e-3
_SECOND_LEARNING_RATE = 8e-4
_WARM_UP = 0.03
_CHECKPOINT_EPISODES = 500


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


def pretrain(corpus, vectoriser, episodes, seed, checkpoint):
    """First learn to read. Then, for a quarter as long, also to decline near misses."""
    random = Random(0)
    held_out = [
        batch
        for domain in corpus.held_out * 6
        for batch in episode_batches(corpus.written_episode(random, domain), vectoriser, random)
    ]
    torch.manual_seed(seed)
    network = MatchNetwork(*(inputs.shape[2] for inputs in held_out[0].inputs[:2]))
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.995))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    both = torch.nn.ModuleList([network, average])
    first = resume(checkpoint, both, optimiser)

    losses, started = [], time.monotonic()
    last = episodes + episodes // 4
    for number in range(first, last):
        is_second_phase = number >= episodes
        batches = corpus.batches(vectoriser, number, seed, with_strangers=is_second_phase)
        torch.manual_seed(seed * episodes + number)
        done, rate = (number + 1) / episodes, _LEARNING_RATE
        if is_second_phase:
            done, rate = (number + 1 - episodes) / (last - episodes), _SECOND_LEARNING_RATE
        optimiser.param_groups[0]["lr"] = rate * min(done / _WARM_UP, 1.03 - done)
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
    return average.module
