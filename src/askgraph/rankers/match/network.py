"""The `match` network, in torch. Answering runs its ONNX export and never imports this.

Shapes: B questions, T words, S rows, R relations, V distinct relation words, D meaning width.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from askgraph.linking.readings import CLUE_WEIGHTS
from askgraph.rankers.match.inputs import KINDS, SHAPES, Mark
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
    """Reads the question once, and scores every span as a mention: a name, a number or a cue."""

    def __init__(self, context_width: int, meaning_width: int) -> None:
        super().__init__()
        self.context = nn.Linear(context_width, _WIDTH)
        self.meaning = nn.Linear(meaning_width, _WIDTH, bias=False)
        self.shape = nn.Parameter(torch.randn(SHAPES + 1, _WIDTH) * 0.3)
        self.sentence = BothWays(_WIDTH, _WIDTH)
        self.tags = nn.Linear(_WIDTH, 3)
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
        tags = self.tags(self.sentence(words + shapes @ self.shape, present))
        opens, closes, inside = (2 * tags).split(1, 2)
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
        self.per_word = nn.Linear(_WIDTH, _SLOTS * (2 + _DETECTORS) + 1)
        self.per_slot = nn.Linear(_WIDTH, _KEY_WIDTH + 3)
        self._summaries = [_SLOTS, SLOTS, MAX_HOPS, 1, len(Trait), len(Form)]
        self.per_question = nn.Linear(2 * _WIDTH, sum(self._summaries))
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
        """`HopScores` with a row for each of the B x S rows of `marks` [B, S, T]."""
        questions, row_count, length = marks.shape
        sensed = functional.normalize(self.sense(words), dim=2)
        channels = [
            word_similarity[:, name_words].amax(1),
            word_similarity[:, class_words.flatten(1)].amax(1),
            probes @ meanings.transpose(1, 2),
            senses @ sensed.transpose(1, 2),
        ]
        similarity = torch.cat(channels, 1).transpose(1, 2)
        similarity = similarity.reshape(questions, length, _SIMILARITIES, -1)
        closest = similarity.amax(3)

        # Which words this graph's schema knows helps to tell where each hop is asked for.
        words = words + self.familiar(2 * closest - 1)
        shown = 1 - ((marks == Mark.OWN_NAME) | (marks == Mark.OTHER_NAME)).float()
        words = words[:, None] * shown[..., None] + self.mark_vectors[marks]
        words = (words + (shapes[..., 1:2] * self.digit)[:, None]).reshape(-1, length, _WIDTH)
        if present is not None:
            shown = shown * present[:, None]
            present = present.repeat_interleave(row_count, 0)
        states = torch.cat([words, self.sentence(words, present)], 2)
        states = self.dropout(torch.tanh(self.mix(states)))
        shut = ((1 - shown) * EXCLUDED).reshape(-1, length, 1)

        # Each slot attends to the words that ask for it, and takes a share of explaining the rest.
        sizes = [_SLOTS, _SLOTS, _SLOTS * _DETECTORS, 1]
        attend, claim, gains, need = self.per_word(states).split(sizes, 2)
        attention = (3 * attend + shut).softmax(1)  # [B x S, T, SLOTS]
        claims = (claim + shut).sigmoid()
        gains = gains.reshape(-1, length, _SLOTS, _DETECTORS)
        weights = attention[..., None] * (1 + gains) + claims[..., None] * self.explain

        attended = self.per_slot(attention.transpose(1, 2) @ states)
        query, bias, cover, turn = attended.split([_KEY_WIDTH, 1, 1, 1], 2)
        own = (marks % 2).float().reshape(-1, 1, length)
        at_mention = (own @ states)[:, 0] / own.sum(2).clamp(min=1)
        summary = torch.cat([(states + shut).amax(1).clamp(min=-1), at_mention], 1)
        slot_bias, reversal, keep_anchor, stay, traits, forms = self.per_question(summary).split(
            self._summaries, 1
        )
        weights = self.merge @ weights.transpose(1, 2).flatten(2)
        query, cover = self.merge @ query, cover[:, :SLOTS]
        bias = self.merge @ (bias + 2 * slot_bias[..., None])

        rows = (questions, 1, row_count * SLOTS, -1)
        scores = weights.reshape(rows) @ self._evidence(similarity, closest)
        scores = scores + query.reshape(rows) @ keys  # [B, direction, S x SLOTS, R]

        # How much of the relation's name the question says: "birth date" against "birth place".
        said = (word_similarity[:, None] * shown[:, :, None]).amax(3)  # [B, S, V]
        said = (said[:, :, name_words] * name_weights).sum(2).reshape(questions * row_count, 1, -1)
        shared = said * (2 + cover) + (bias - 4)
        scores = (scores + shared.reshape(rows)).permute(0, 2, 3, 1)
        return (
            scores.reshape(questions * row_count, SLOTS, -1),
            2 * (reversal + turn[:, :SLOTS, 0]),
            keep_anchor,
            4 * stay[:, 0],
            2 * traits - 3,
            2 * forms,
            6 * (2 * need + shut - 2).sigmoid()[..., 0],
            self._unexplained(similarity, closest),
        )

    def _evidence(self, similarity: Tensor, closest: Tensor) -> Tensor:
        """From [B, T, channels, R], detector outputs [B, direction, T x detectors, R]."""
        detect = 2 * torch.stack([self.detect, self.detect[:, _CHANNELS_BACKWARD]])[:, None]
        # The last two channels are linear in the others, so they fold into weights and a bias.
        plain, relative = detect.split([_SIMILARITIES, 2], 3)
        relative = relative @ torch.eye(_SIMILARITIES)[_RELATIVE_CHANNELS]
        bias = self.detect_bias - relative @ closest[:, None, :, :, None]
        detected = ((plain + relative) @ similarity[:, None] + bias).relu()
        return detected.reshape(detected.shape[0], 2, -1, similarity.shape[3])

    def _unexplained(self, similarity: Tensor, closest: Tensor) -> Tensor:
        """[B x R, T]: how little each relation accounts for each word."""
        plain, relative = (4 * self.cover).chunk(2, 1)
        bias = 4 * self.cover_bias - relative @ closest[..., None] / 4
        explained = ((plain + relative / 4) @ similarity + bias)[:, :, 0]
        return (-explained).sigmoid().transpose(1, 2).flatten(0, 1)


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
