"""The `match` network, in torch. Answering runs its ONNX export and never imports this.

Shapes: B questions, T words, S rows, R relations, V distinct relation words, D meaning width.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from askgraph.linking.readings import CLUE_WEIGHTS
from askgraph.rankers.match.inputs import KINDS, SHAPES, Mark
from askgraph.rankers.match.layers import KEEP, BothWays, Head, Heads, regroup
from askgraph.search.scores import MAX_HOPS, SLOTS, Form, Trait, slot

EXCLUDED = -1e4
_WIDTH = 128
_KEY_WIDTH = 64
_DETECTORS = 8
_DROPOUT = 0.15
# One more slot reads what kind of thing the answer is. It is added to the last hop of any chain.
_SLOTS = SLOTS + 1
# A word's similarity to a relation's best name word, to its best head and tail class word, to its
# whole name, to its head and tail names, and a learned one; then the first and the fourth again,
# less the word's best over all relations.
_SIMILARITIES = 7
_CHANNELS_BACKWARD = [0, 2, 1, 3, 5, 4, 6, 7, 8]
_RELATIVE_CHANNELS = [0, 3]
_IS_SHOWN = [[float(mark not in (Mark.OWN_NAME, Mark.OTHER_NAME))] for mark in Mark]
_IS_OWN = [[float(mark in (Mark.OWN_NAME, Mark.OWN_CUE))] for mark in Mark]


class WordReader(nn.Module):
    """Reads the question once, and scores every span as a mention: a name, a number or a cue."""

    def __init__(self, context_width: int, meaning_width: int) -> None:
        super().__init__()
        self.context = nn.Linear(context_width, _WIDTH)
        self.meaning = nn.Linear(meaning_width, _WIDTH, bias=False)
        self.shape = nn.Parameter(torch.randn(SHAPES + 1, _WIDTH) * 0.3)
        self.sentence = BothWays(_WIDTH, _WIDTH)
        self.tags = Heads(_WIDTH, *[Head(1, 2)] * 3)
        self.dropout = nn.Dropout(_DROPOUT)
        nn.init.normal_(self.meaning.weight, std=0.4)

    def forward(
        self,
        context: Tensor,
        meanings: Tensor,
        shapes: Tensor,
        vocabulary: Tensor,
        present: Tensor | None = None,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Word states [B, T, width], similarities [B, V, T], and log-odds [B, first, last]."""
        words = self.dropout(torch.tanh(self.context(context) + self.meaning(meanings)))
        # With the question on the right, the large operand is streamed instead of repacked.
        similarity = vocabulary @ meanings.transpose(1, 2)
        # A word that the schema uses is less likely to be part of a name.
        shapes = torch.cat([shapes, 2 * similarity.amax(1)[..., None] ** 2], 2)
        states = self.sentence((words + shapes @ self.shape).transpose(0, 1), present)
        opens, closes, inside = self.tags(states.transpose(0, 1))
        total = inside.cumsum(1)
        spans = (opens + inside - total) + (closes + total).transpose(1, 2)
        spans = spans + torch.full_like(spans, EXCLUDED).tril(-1)
        if present is not None:
            spans = spans.masked_fill(~present[:, None], EXCLUDED)
        return words, similarity, spans


class RelationReader(nn.Module):
    """Describes each relation once for a graph."""

    def __init__(self, context_width: int, meaning_width: int) -> None:
        super().__init__()
        self.importance = nn.Sequential(nn.Linear(meaning_width, 32), nn.Tanh(), nn.Linear(32, 1))
        self.name = _perceptron(meaning_width + 2 * context_width, 3 * _KEY_WIDTH)
        self.end = _perceptron(2 * meaning_width + len(KINDS), 3 * _KEY_WIDTH)

    def forward(
        self, vocabulary: Tensor, name_words: Tensor, edges: Tensor, ends: Tensor, kinds: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Word weights [longest name, R], probes [3R, D], senses [R, key], keys [2, key, R]."""
        importance = 3 * self.importance(3 * vocabulary)[name_words].squeeze(2)
        weights = importance.masked_fill(name_words == 0, EXCLUDED).softmax(0)
        names = functional.normalize((vocabulary[name_words] * weights[..., None]).sum(0), dim=1)
        probes = torch.cat([names[None], ends[2:]]).flatten(0, 1)

        topic, voice, sense = self.name(torch.cat([names, edges.flatten(1)], 1) * 4).chunk(3, 1)
        described = torch.cat([4 * ends[:2], 4 * ends[2:], 2 * kinds], 2)
        as_source, as_target, end_senses = self.end(described).chunk(3, 2)
        forward = topic + voice + as_source[0] + as_target[1]
        backward = topic - voice + as_source[1] + as_target[0]
        senses = functional.normalize(sense + 0.3 * end_senses.sum(0), dim=1)
        return weights, probes, senses, torch.stack([forward, backward]).transpose(1, 2)


class HopScorer(nn.Module):
    """Scores every hop for each slot of the chain that leads from one mention to the answer."""

    def __init__(self) -> None:
        super().__init__()
        self.mark_vectors = nn.Parameter(
            torch.randn(len(Mark), _WIDTH) * (torch.arange(len(Mark)) > 0)[:, None]
        )
        self.digit = nn.Parameter(torch.randn(_WIDTH) * 0.3)
        self.sense = nn.Linear(_WIDTH, _KEY_WIDTH)
        self.familiar = nn.Linear(_SIMILARITIES, _WIDTH)
        self.sentence = BothWays(_WIDTH, 2 * _WIDTH)
        self.mix = nn.Linear(3 * _WIDTH, _WIDTH)
        self.per_word = Heads(
            _WIDTH, Head(_SLOTS, 3), Head(_SLOTS), Head(_SLOTS * _DETECTORS, 1, 1), Head(1, 2, -2)
        )
        self.per_slot = Heads(_WIDTH, Head(_KEY_WIDTH), Head(1), Head(1, 1, 2), Head(1, 2))
        self.per_question = Heads(
            2 * _WIDTH,
            Head(_SLOTS, 2),
            Head(SLOTS, 2),
            Head(MAX_HOPS),
            Head(1, 4),
            Head(len(Trait), 2, -3),
            Head(len(Form), 2),
        )
        self.detect = nn.Parameter(torch.rand(_DETECTORS, len(_CHANNELS_BACKWARD)) ** 2)
        self.detect_bias = nn.Parameter(-0.5 * torch.rand(_DETECTORS, 1))
        with torch.no_grad():  # so that some start by looking at what a hop arrives at
            self.detect[:3] *= 0.2
            self.detect[[0, 1, 2], [2, 5, 6]] = 1
        self.explain = nn.Parameter(torch.full((_DETECTORS,), 0.2))
        self.cover = nn.Parameter(torch.full((1, 2 * _SIMILARITIES), 0.3))
        self.cover_bias = nn.Parameter(torch.tensor(-0.5))
        self.dropout = nn.Dropout(_DROPOUT)
        merge = torch.eye(SLOTS, _SLOTS)
        merge[[slot(length, length - 1) for length in range(1, MAX_HOPS + 1)], -1] = 1
        self.merge: Tensor
        self.register_buffer("merge", merge)

    def forward(
        self,
        words: Tensor,
        meanings: Tensor,
        shapes: Tensor,
        word_similarity: Tensor,
        marks: Tensor,
        name_words: Tensor,
        class_words: Tensor,
        name_weights: Tensor,
        probes: Tensor,
        senses: Tensor,
        keys: Tensor,
        present: Tensor | None = None,
    ) -> tuple[Tensor, ...]:
        """Each question's `HopScores` for `marks` [B, S, T], with hops as [B, S x SLOTS, hops]."""
        sensed = self.sense(words).transpose(1, 2)
        channels = [
            word_similarity[:, name_words].amax(1),
            word_similarity[:, regroup(class_words, KEEP, -1)].amax(1),
            probes @ meanings.transpose(1, 2),
            senses @ (sensed / torch.linalg.vector_norm(sensed, dim=1, keepdim=True)),
        ]
        similarity = regroup(torch.cat(channels, 1).transpose(1, 2), KEEP, KEEP, _SIMILARITIES, -1)
        closest = similarity.amax(3)

        shown = torch.tensor(_IS_SHOWN)[marks]  # [B, S, T, 1]
        # Which words this graph's schema knows helps to tell where each hop is asked for.
        words = (words + self.familiar(2 * closest - 1))[:, None] * shown + self.mark_vectors[marks]
        states = self._read(words + (shapes[..., 1:2] * self.digit)[:, None], present)
        if present is not None:
            shown = shown * present[:, None, :, None]
        shut = (1 - shown) * EXCLUDED

        # Each slot attends to the words that ask for it, and takes a share of explaining the rest.
        attend, claim, gains, need = self.per_word(states)
        attention = (attend + shut).transpose(2, 3).softmax(3)  # [B, S, slots, T]
        claims = (claim + shut).sigmoid().transpose(2, 3)
        gains = regroup(gains, KEEP, KEEP, KEEP, -1, _DETECTORS).transpose(2, 3)
        weights = attention[..., None] * gains + claims[..., None] * self.explain
        query, bias, cover, turn = self.per_slot(attention @ states)

        own = torch.tensor(_IS_OWN)[marks]
        at_mention = (own.transpose(2, 3) @ states) / own.sum(2, keepdim=True).clamp(min=1)
        summary = torch.cat([(states + shut).amax(2, keepdim=True).clamp(min=-1), at_mention], 3)
        slot_bias, reversal, keep_anchor, stay, traits, forms = self.per_question(
            regroup(summary, KEEP, KEEP, -1)
        )

        # How much of the relation's name the question says: "birth date" against "birth place".
        said = (word_similarity[:, None] * shown.transpose(2, 3)).amax(3)  # [B, S, V]
        # A plain sum would take its terms in an order that depends on the size of the batch.
        said = torch.ones(1, name_words.shape[0]) @ (said[:, :, name_words] * name_weights)
        shared = said * cover[:, :, :SLOTS] + (self.merge @ (bias + slot_bias[..., None]) - 4)

        weights = _by_row(self.merge @ regroup(weights, KEEP, KEEP, KEEP, -1))
        scores = weights @ self._evidence(similarity, closest) + _by_row(self.merge @ query) @ keys
        scores = scores + _by_row(shared)  # [B, direction, S x SLOTS, R]
        return (
            regroup(scores.permute(0, 2, 3, 1), KEEP, KEEP, -1),
            reversal + regroup(turn[:, :, :SLOTS], KEEP, KEEP, -1),
            keep_anchor,
            regroup(stay, KEEP, -1),
            traits,
            forms,
            regroup(6 * (need + shut).sigmoid(), KEEP, KEEP, -1),
            self._unexplained(similarity, closest),
        )

    def _read(self, words: Tensor, present: Tensor | None) -> Tensor:
        """Each row of [B, S, T, width] in its context."""
        by_word = words.permute(2, 0, 1, 3)
        rows = regroup(by_word, KEEP, -1, _WIDTH)
        if present is not None:
            present = present.repeat_interleave(words.shape[1], 0)
        states = torch.tanh(self.mix(torch.cat([rows, self.sentence(rows, present)], 2)))
        return self.dropout(states.reshape_as(by_word).permute(1, 2, 0, 3))

    def _evidence(self, similarity: Tensor, closest: Tensor) -> Tensor:
        """From [B, T, channels, R], detector outputs [B, direction, T x detectors, R]."""
        detect = 2 * torch.stack([self.detect, self.detect[:, _CHANNELS_BACKWARD]])[:, None]
        # The last two channels are linear in the others, so they fold into weights and a bias.
        plain, relative = detect.split([_SIMILARITIES, 2], 3)
        relative = relative @ torch.eye(_SIMILARITIES)[_RELATIVE_CHANNELS]
        bias = self.detect_bias - relative @ regroup(closest, KEEP, 1, -1, _SIMILARITIES, 1)
        detected = ((plain + relative) @ similarity[:, None] + bias).relu()
        return detected.reshape(detected.shape[0], 2, -1, similarity.shape[3])

    def _unexplained(self, similarity: Tensor, closest: Tensor) -> Tensor:
        """[B, R, T]: how little each relation accounts for each word."""
        plain, relative = self.cover.split(_SIMILARITIES, 1)
        bias = relative @ closest[..., None] - 4 * self.cover_bias
        unexplained = ((-4 * plain - relative) @ similarity + bias).sigmoid()
        return regroup(unexplained, KEEP, KEEP, -1).transpose(1, 2)


def _by_row(tensor: Tensor) -> Tensor:
    """[B, S, SLOTS, any] as [B, 1, S x SLOTS, any], which both directions share."""
    return regroup(tensor, KEEP, 1, -1, KEEP)


class MatchNetwork(nn.Module):
    def __init__(self, context_width: int, meaning_width: int) -> None:
        super().__init__()
        self.words = WordReader(context_width, meaning_width)
        self.relations = RelationReader(context_width, meaning_width)
        self.hops = HopScorer()
        self.clue_weights = nn.Parameter(torch.tensor(list(CLUE_WEIGHTS.values())))


def _perceptron(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Dropout(_DROPOUT),
        nn.Linear(inputs, 2 * _WIDTH),
        nn.GELU(),
        nn.Linear(2 * _WIDTH, outputs),
    )
