"""The objective: right chains above "no answer" (a score of 0), and that above wrong ones."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from askgraph.linking.readings import CLUE_WEIGHTS
from askgraph.rankers.match.network import EXCLUDED, MatchNetwork
from askgraph.search.beam import MAX_HOPS, SLOTS
from askgraph.training.match.examples import Batch

_ABSENCE_WEIGHT = 0.2
_SPAN_WEIGHT = 0.5
_CLUE_DRIFT_COST = 0.01


def score_chains(network: MatchNetwork, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
    """Chain scores [B, C], their keep-anchor logits [B, C], and span scores [B, T x T]."""
    words, span_scores = network.words(*batch.inputs, batch.present)
    described = (*batch.relations[:2], *network.relations(*batch.relations))
    hops, reversal, keep_anchor = network.hops(
        words, batch.inputs[1], batch.span_masks, *described, batch.present
    )

    def pick(table: Tensor, cells: Tensor) -> Tensor:
        return table.reshape(len(cells), -1).gather(1, cells.flatten(1)).view_as(cells)

    chains, used = batch.chains, batch.chains >= 0
    lengths = used.sum(2, keepdim=True)
    slots = batch.rows[..., None] * SLOTS + lengths * (lengths - 1) // 2 + torch.arange(MAX_HOPS)
    slots = slots * used
    reverses = functional.pad(chains[..., 1:] == chains[..., :-1] ^ 1, (1, 0))
    terms = pick(hops, slots * hops.shape[2] + chains * used) + pick(reversal, slots) * reverses

    span_scores = span_scores.flatten(1)
    scores = (terms * used).sum(2) + pick(pick(span_scores, batch.span_cells), batch.rows)
    if batch.clues is not None:
        scores = scores + batch.clues @ network.clue_weights
    keep = pick(keep_anchor, batch.rows * MAX_HOPS + (lengths.squeeze(2) - 1).clamp(min=0))
    return scores.masked_fill(~used[..., 0], EXCLUDED), keep, span_scores


def loss(network: MatchNetwork, batch: Batch) -> Tensor:
    scores, keep, span_scores = score_chains(network, batch)
    is_right = batch.credit > 0
    has_answer = is_right.any(1)
    credited = (scores + batch.credit.clamp(min=1e-9).log()).masked_fill(~is_right, EXCLUDED)
    total = _with_none(torch.where(is_right, credited, scores)) - credited.logsumexp(1) * has_answer

    # The same question on a graph without the right facts should get no answer.
    absent = _with_none(scores.masked_fill(is_right | batch.is_near, EXCLUDED))
    total = total + _ABSENCE_WEIGHT * absent * has_answer

    topic = span_scores.gather(1, batch.topic_cells.clamp(min=0)[:, None]).squeeze(1)
    total = total - _SPAN_WEIGHT * topic * (batch.topic_cells >= 0)
    if batch.anchor_due is not None:
        share = credited.softmax(1).detach() * is_right * batch.anchor_due.abs()
        total = total + (share * functional.softplus(-keep * batch.anchor_due)).sum(1)
    # Tidy training questions must not teach the linker that partial names are always wrong.
    drift = network.clue_weights - torch.tensor(list(CLUE_WEIGHTS.values()))
    return total.mean() + _CLUE_DRIFT_COST * drift.square().sum()


def _with_none(scores: Tensor) -> Tensor:
    return functional.softplus(scores.logsumexp(1))


def descend(
    network: MatchNetwork, optimiser: torch.optim.Optimizer, batches: Sequence[Batch]
) -> float:
    """Take one step, and return the loss before it."""
    network.train()
    optimiser.zero_grad()
    value = torch.stack([loss(network, batch) for batch in batches]).mean()
    value.backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
    optimiser.step()
    return value.item()
