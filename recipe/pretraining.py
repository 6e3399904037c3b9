"""The training loop over episodes. It resumes from its last checkpoint."""

import time
from random import Random

import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from askgraph.rankers.match.network import MatchNetwork
from askgraph.storage import replacing
from askgraph.training.loss import descend, score_chains
from recipe.corpus import episode_batches

_LEARNING_RATE = 3e-3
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
    parts = {"network": network, "average": average, "optimiser": optimiser}
    first = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        first = saved["episodes"]

    losses, started = [], time.monotonic()
    for number in range(first, episodes):
        batches = corpus.batches(vectoriser, number, seed)
        torch.manual_seed(seed * episodes + number)
        done = (number + 1) / episodes
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(done / _WARM_UP, 1.03 - done)
        losses += [descend(network, optimiser, batch) for batch in batches]
        average.update_parameters(network)
        if (number + 1) % _CHECKPOINT_EPISODES == 0 or done == 1:
            state = {name: part.state_dict() for name, part in parts.items()}
            with replacing(checkpoint) as file:
                torch.save(state | {"episodes": number + 1}, file)
            print(
                f"episode {number + 1}: loss {sum(losses) / len(losses):.3f}, held-out domains "
                f"{held_out_accuracy(average.module, held_out):.1%}, "
                f"{time.monotonic() - started:.0f} s",
                flush=True,
            )
            losses = []
    return average.module
