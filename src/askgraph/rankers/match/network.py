"""The `match` network, in torch. Answering runs its ONNX export and never imports this.

Shapes: B questions, T words, S spans, R relations, V distinct relation words, D meaning width.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from askgraph.linking.readings import CLUE_WEIGHTS
from askgraph.search.beam import MAX_HOPS, SLOTS, slot

EXCLUDED = -1e4
_WIDTH = 128
_KEY_WIDTH = 64
_DETECTORS = 6
_DROPOUT = 0.15
# A word's similarity to a relation's best name word, to its whole name, and to the four ends of
# `RelationInputs`; then the first two again, less the word's best over all relations.
_SIMILARITIES = 6
_CHANNELS_BACKWARD = [0, 1, 3, 2, 5, 4, 6, 7]


class BothWays(nn.Module):
    """A bidirectional LSTM that is safe on padded batches without the slow packed path."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(inputs, outputs // 2)
        self.leftward = nn.LSTM(inputs, outputs // 2)

    def forward(self, words: Tensor, present: Tensor | None) -> Tensor:
        """[B, T, inputs] to [B, T, outputs]."""
        words = words.transpose(0, 1)

        def reverse(sequence: Tensor) -> Tensor:
            if present is None:
                return sequence.flip(0)
            order = (present.sum(1) - 1 - torch.arange(len(sequence))[:, None]) % len(sequence)
            return sequence.gather(0, order[..., None].expand_as(sequence))

        states = [self.rightward(words)[0], reverse(self.leftward(reverse(words))[0])]
        return torch.cat(states, 2).transpose(0, 1)


class WordReader(nn.Module):
    """Reads the question once, and scores every span as the place where the topic is named."""

    def __init__(self, context_width: int, meaning_width: int) -> None:
        super().__init__()
        self.context = nn.Linear(context_width, _WIDTH)
        self.meaning = nn.Linear(meaning_width, _WIDTH, bias=False)
        self.capital = nn.Parameter(torch.randn(_WIDTH) * 0.3)
        self.sentence = BothWays(_WIDTH, _WIDTH)
        self.tags = nn.Linear(_WIDTH, 3)
        self.dropout = nn.Dropout(_DROPOUT)
        nn.init.normal_(self.meaning.weight, std=0.4)

    def forward(
        self, context: Tensor, meanings: Tensor, capitals: Tensor, present: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Word states [B, T, width], and log-probabilities [B, first word, last word]."""
        words = self.dropout(torch.tanh(self.context(context) + self.meaning(meanings)))
        tags = self.tags(self.sentence(words + capitals * self.capital, present))
        opens, closes, inside = tags.split(1, 2)
        total = inside.cumsum(1)
        spans = (opens + inside - total) + (closes + total).transpose(1, 2)
        spans = spans + torch.full_like(spans, EXCLUDED).tril(-1)
        if present is not None:
            spans = spans.masked_fill(~present[:, None], EXCLUDED)
        return words, spans.flatten(1).log_softmax(1).view_as(spans)


class RelationReader(nn.Module):
    """Describes each relation once for a graph."""

    def __init__(self, meaning_width: int) -> None:
        super().__init__()
        self.importance = nn.Sequential(nn.Linear(meaning_width, 32), nn.Tanh(), nn.Linear(32, 1))
        self.name = _perceptron(3 * meaning_width, 2 * _KEY_WIDTH)
        self.end = _perceptron(2 * meaning_width, 2 * _KEY_WIDTH)

    def forward(
        self, vocabulary: Tensor, name_words: Tensor, edges: Tensor, ends: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Name word weights [longest name, R], probes [5R, D] and keys [2, key width, R]."""
        importance = 3 * self.importance(3 * vocabulary)[name_words].squeeze(2)
        weights = importance.masked_fill(name_words == 0, EXCLUDED).softmax(0)
        names = functional.normalize((vocabulary[name_words] * weights[..., None]).sum(0), dim=1)
        probes = torch.cat([names[None], ends]).flatten(0, 1)

        topic, voice = self.name(torch.cat([names, edges.flatten(1)], 1) * 4).chunk(2, 1)
        as_source, as_target = self.end(torch.cat([ends[:2], ends[2:]], 2) * 4).chunk(2, 2)
        forward = topic + voice + as_source[0] + as_target[1]
        backward = topic - voice + as_source[1] + as_target[0]
        return weights, probes, torch.stack([forward, backward]).transpose(1, 2)


class HopScorer(nn.Module):
    """Scores every hop for each slot, with one span hidden as the topic."""

    def __init__(self) -> None:
        super().__init__()
        self.topic = nn.Parameter(torch.randn(_WIDTH))
        self.familiar = nn.Linear(_SIMILARITIES, _WIDTH)
        self.sentence = BothWays(_WIDTH, 2 * _WIDTH)
        self.mix = nn.Linear(3 * _WIDTH, _WIDTH)
        self.per_word = nn.Linear(_WIDTH, SLOTS * (2 + _DETECTORS))
        self.per_slot = nn.Linear(_WIDTH, _KEY_WIDTH + 3)
        self.per_question = nn.Linear(_WIDTH, _KEY_WIDTH + 2 * SLOTS + MAX_HOPS)
        self.detect = nn.Parameter(torch.rand(_DETECTORS, len(_CHANNELS_BACKWARD)) ** 2)
        self.detect_bias = nn.Parameter(-0.5 * torch.rand(_DETECTORS, 1))
        self.explain = nn.Parameter(torch.full((_DETECTORS,), 0.2))
        self.dropout = nn.Dropout(_DROPOUT)
        is_last = torch.zeros(SLOTS, 1)
        is_last[[slot(length, length - 1) for length in range(1, MAX_HOPS + 1)]] = 1
        self.is_last: Tensor
        self.register_buffer("is_last", is_last)

    def forward(
        self,
        words: Tensor,
        meanings: Tensor,
        spans: Tensor,
        vocabulary: Tensor,
        name_words: Tensor,
        name_weights: Tensor,
        probes: Tensor,
        keys: Tensor,
        present: Tensor | None = None,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """`HopScores` with a row for each of the B x S `spans` masks [B, S, T]."""
        questions, span_count, length = spans.shape
        # With the question on the right, the large operand is streamed instead of repacked.
        asked = meanings.transpose(1, 2)
        word_similarity = vocabulary @ asked  # [B, V, T]
        similarity = torch.cat([word_similarity[:, name_words].amax(1), probes @ asked], 1)
        similarity = similarity.transpose(1, 2).reshape(questions, length, _SIMILARITIES, -1)
        closest = similarity.amax(3)

        # Which words this graph's schema knows helps to tell where each hop is asked for.
        words = words + self.familiar(2 * closest - 1)
        shown = 1 - spans
        words = self.topic + (words - self.topic)[:, None] * shown[..., None]
        words = words.reshape(-1, length, _WIDTH)
        if present is not None:
            shown = shown * present[:, None]
            present = present.repeat_interleave(span_count, 0)
        states = torch.cat([words, self.sentence(words, present)], 2)
        states = self.dropout(torch.tanh(self.mix(states)))
        shut = ((1 - shown) * EXCLUDED).reshape(-1, length, 1)

        # Each slot attends to the words that ask for it, and takes a share of explaining the rest.
        attend, claim, gains = self.per_word(states).split([SLOTS, SLOTS, SLOTS * _DETECTORS], 2)
        attention = (3 * attend + shut).softmax(1)  # [B x S, T, SLOTS]
        claims = (claim + shut).sigmoid()
        gains = gains.reshape(-1, length, SLOTS, _DETECTORS)
        weights = attention[..., None] * (1 + gains) + claims[..., None] * self.explain

        attended = self.per_slot(attention.transpose(1, 2) @ states)
        query, bias, cover, turn = attended.split([_KEY_WIDTH, 1, 1, 1], 2)
        summary = self.per_question((states + shut).amax(1).clamp(min=-1))
        wanted, slot_bias, reversal, keep_anchor = summary.split(
            [_KEY_WIDTH, SLOTS, SLOTS, MAX_HOPS], 1
        )
        query = query + wanted[:, None] * self.is_last

        rows = (questions, 1, span_count * SLOTS, -1)
        scores = weights.transpose(1, 2).reshape(rows) @ self._evidence(similarity, closest)
        scores = scores + query.reshape(rows) @ keys  # [B, direction, S x SLOTS, R]

        # How much of the relation's name the question says: "birth date" against "birth place".
        said = (word_similarity[:, None] * shown[:, :, None]).amax(3)  # [B, S, V]
        said = (said[:, :, name_words] * name_weights).sum(2).reshape(questions * span_count, 1, -1)
        shared = said * (2 + cover) + (bias + 2 * slot_bias[..., None] - 5)
        scores = (scores + shared.reshape(rows)).permute(0, 2, 3, 1)
        hops = scores.reshape(questions * span_count, SLOTS, -1)
        return hops, 2 * (reversal + turn.squeeze(2)), keep_anchor

    def _evidence(self, similarity: Tensor, closest: Tensor) -> Tensor:
        """From [B, T, channels, R], detector outputs [B, direction, T x detectors, R]."""
        detect = 2 * torch.stack([self.detect, self.detect[:, _CHANNELS_BACKWARD]])[:, None]
        # The last two channels are linear in the others, so they fold into weights and a bias.
        plain, relative = detect.split([_SIMILARITIES, 2], 3)
        plain = plain + torch.cat([relative, 0 * plain[..., 2:]], 3)
        bias = self.detect_bias - relative @ closest[:, None, :, :2, None]
        detected = (plain @ similarity[:, None] + bias).relu()
        return detected.reshape(detected.shape[0], 2, -1, similarity.shape[3])


class MatchNetwork(nn.Module):
    def __init__(self, context_width: int, meaning_width: int) -> None:
        super().__init__()
        self.words = WordReader(context_width, meaning_width)
        self.relations = RelationReader(meaning_width)
        self.hops = HopScorer()
        self.clue_weights = nn.Parameter(torch.tensor(list(CLUE_WEIGHTS.values())))


def _perceptron(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Dropout(_DROPOUT), nn.Linear(inputs, _WIDTH), nn.Tanh(), nn.Linear(_WIDTH, outputs)
    )
