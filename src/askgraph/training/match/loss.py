"""The objective: right chains above "no answer" (a score of 0), and that above wrong ones."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple

import torch
from accelerate.utils import send_to_device  # type: ignore[import-untyped]
from torch import Tensor
from torch.nn import functional

from askgraph.linking.readings import CLUE_WEIGHTS
from askgraph.rankers.match.network import EXCLUDED, MatchNetwork
from askgraph.search.scores import MAX_HOPS, SLOTS
from askgraph.training.match.examples import UNKNOWN, Batch
from askgraph.training.processes import sum_gradients

_ABSENCE_WEIGHT = 0.2
_SPAN_WEIGHT = 0.5
_SPAN_LIMIT = 60
_TRAIT_WEIGHT = 0.5
_CLUE_DRIFT_COST = 0.01


class Scored(NamedTuple):
    chains: Tensor  # [B, C]
    keep_anchor: Tensor  # [B, C]
    due_segments: Tensor  # [B], their log-probability
    traits: Tensor  # [B, Trait], of the first row
    forms: Tensor  # [B, Form], of the first row


def score_chains(network: MatchNetwork, batch: Batch) -> Scored:
    vocabulary, name_words, class_words, *described = batch.relations
    words, similarity, spans = network.words(*batch.inputs, vocabulary, batch.present)
    schema = (name_words, class_words, *network.relations(vocabulary, name_words, *described))
    hops, reversal, keep_anchor, stay, traits, forms, need, unexplained = network.hops(
        words, *batch.inputs[1:], similarity, batch.marks, *schema, batch.present
    )
    chains, used, rows = batch.chains, batch.chains >= 0, batch.rows.clamp(min=0)
    lengths = used.sum(2, keepdim=True)
    slots = rows[..., None] * SLOTS + lengths * (lengths - 1) // 2 + torch.arange(MAX_HOPS)
    slots = slots * used
    reverses = functional.pad(chains[..., 1:] == chains[..., :-1] ^ 1, (1, 0))
    terms = _pick(hops, slots * hops.shape[2] + chains * used) + _pick(reversal, slots) * reverses
    scores = (terms * used).sum(2) + _pick(stay, rows) * ~used[..., 0]

    # Limited for the total alone, a span could seem more than certain, and the loss run away.
    spans = spans.clamp(max=_SPAN_LIMIT)
    total = _log_partition(spans)
    priors = (_pick(spans, batch.segments.clamp(min=0)) * (batch.segments >= 0)).sum(2)
    due = (_pick(spans, batch.due_segments.clamp(min=0)) * (batch.due_segments >= 0)).sum(1)
    scores = scores + _pick(priors - total[:, None], rows) - _left_over(batch, need, unexplained)
    if batch.clues is not None and batch.offsets is not None:
        scores = scores + batch.clues @ network.clue_weights + batch.offsets
    keep = _pick(keep_anchor, rows * MAX_HOPS + (lengths.squeeze(2) - 1).clamp(min=0))
    scores = scores.masked_fill(batch.rows < 0, EXCLUDED)
    return Scored(scores, keep, due - total, traits[:, 0], forms[:, 0])


def _pick(table: Tensor, cells: Tensor) -> Tensor:
    return table.reshape(len(cells), -1).gather(1, cells.flatten(1)).view_as(cells)


def _log_partition(spans: Tensor) -> Tensor:
    """Over all sets of spans that do not overlap: the paths through a triangular lattice."""
    length = spans.shape[1]
    steps = functional.pad(
        spans.double().clamp(min=-_SPAN_LIMIT).exp() + torch.eye(length), (1, 0, 0, 1)
    )
    end = torch.eye(length + 1, dtype=torch.double)[:, -1:]
    paths = torch.linalg.solve_triangular(-steps, end, upper=True, unitriangular=True)
    return paths[:, 0, 0].log().float()


def _left_over(batch: Batch, need: Tensor, unexplained: Tensor) -> Tensor:
    """[B, C]: the need of the words that none of a query's relations accounts for."""
    questions, length = batch.present.shape
    table = functional.pad(unexplained, (0, 0, 1, 0), value=1.0)
    relations = (torch.cat([batch.chains, batch.company], 2) >> 1) + 1
    first = torch.arange(questions)[:, None]
    cells = (relations + first[..., None] * table.shape[1]).flatten(0, 1)
    left = -functional.embedding_bag(cells, -table.flatten(0, 1), mode="max")
    costs = left.view(questions, -1, length) @ need.transpose(1, 2)
    return costs.gather(2, batch.rows.clamp(min=0)[..., None]).squeeze(2)


def loss(network: MatchNetwork, batch: Batch) -> Tensor:
    scores, keep, due_segments, traits, forms = score_chains(network, batch)
    is_right = batch.credit > 0
    has_answer = is_right.any(1)
    credited = (scores + batch.credit.clamp(min=1e-9).log()).masked_fill(~is_right, EXCLUDED)
    total = _with_none(torch.where(is_right, credited, scores)) - credited.logsumexp(1) * has_answer

    # The same question on a graph without the right facts should get no answer.
    absent = _with_none(scores.masked_fill(is_right | batch.is_near, EXCLUDED))
    total = total + _ABSENCE_WEIGHT * absent * has_answer
    total = total - _SPAN_WEIGHT * due_segments * batch.has_segments

    share = credited.softmax(1).detach() * is_right * batch.anchor_due.abs()
    total = total + (share * functional.softplus(-keep * batch.anchor_due)).sum(1)
    missed = functional.softplus(traits * (1 - 2 * batch.traits)) * (batch.traits != UNKNOWN)
    form = functional.cross_entropy(forms, batch.forms, ignore_index=UNKNOWN, reduction="none")
    total = total + _TRAIT_WEIGHT * (missed.sum(1) + form)
    # Tidy training questions must not teach the linker that partial names are always wrong.
    drift = network.clue_weights - torch.tensor(list(CLUE_WEIGHTS.values()))
    return total.mean() + _CLUE_DRIFT_COST * drift.square().sum()


def _with_none(scores: Tensor) -> Tensor:
    return functional.softplus(scores.logsumexp(1))


def weighted_loss(
    network: MatchNetwork, batches: Sequence[Batch], shares: Sequence[float]
) -> Tensor:
    device = network.clue_weights.device
    # Under a device, constants are made on it. That slows every call, so the CPU goes without.
    with nullcontext() if device.type == "cpu" else device:
        losses = torch.stack([loss(network, send_to_device(batch, device)) for batch in batches])
    return (losses * losses.new_tensor(shares)).sum()


def descend(
    network: MatchNetwork,
    optimiser: torch.optim.Optimizer,
    batches: Sequence[Batch],
    shares: Sequence[float] = (),
) -> float:
    """Take one step, and return the loss before it. Batches weigh their `shares`, or alike."""
    network.train()
    optimiser.zero_grad()
    value = 0.0
    if batches:
        total = weighted_loss(network, batches, shares or [1 / len(batches)] * len(batches))
        total.backward()
        value = total.item()
    value = sum_gradients(network, value)
    torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
    optimiser.step()
    return value
