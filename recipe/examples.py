"""Training batches: each question read from one of its mentions, against rival chains."""

import numpy as np

from askgraph.rankers.match.inputs import mark_row
from askgraph.search.scores import MAX_HOPS
from askgraph.text import FUNCTION_WORDS
from askgraph.training.match.examples import Example, collate
from recipe.realising import realise

BATCH_SIZE = 40
BATCHES_PER_EPISODE = 2
_RANDOM_CHAINS = 128
_DECOY_SHARE = 0.3


def episode_batches(episode, composer, vectoriser, random, barred=()):
    """A question whose words are among the `barred` is left out."""
    questions = []
    while len(questions) < BATCH_SIZE * BATCHES_PER_EPISODE:
        question = realise(composer.compose(), episode, random)
        if question and tuple(map(str.lower, question.words)) not in barred:
            questions.append(question)
    questions.sort(key=lambda question: len(question.words))
    rivals = _Rivals(episode, np.random.default_rng(random.getrandbits(32)))
    relations = vectoriser.relations(episode.relations)
    batches = []
    for first in range(0, len(questions), BATCH_SIZE):
        # A second row doubles the cost of a batch, so only some have one.
        has_decoy = random.random() < _DECOY_SHARE
        examples = [
            _example(question, episode, rivals, vectoriser, has_decoy, random)
            for question in questions[first : first + BATCH_SIZE]
        ]
        batches.append(collate(examples, relations))
    return batches


def _example(question, episode, rivals, vectoriser, has_decoy, random):
    own = random.choice(question.mentions)
    others = [mention for mention in question.mentions if mention is not own]
    right = [] if own.steps is None else episode.stored_chains(own.steps)
    is_anywhere = not own.is_name or episode.kinds[own.slot.kind].is_value
    chains, is_right = rivals.around(own.slot.kind, right, is_anywhere, bool(others))
    readings = [(own.span, others)]
    if has_decoy and (decoy := _decoy(question, own, others, random)):
        readings.append(decoy)

    marks, segments, company = [], [], []
    for span, rest in readings:
        mentions = [(span, own.is_hidden)] * bool(span) + [(m.span, m.is_hidden) for m in rest]
        marks.append(mark_row(len(question.words), mentions, 0))
        segments.append([span for span, _ in mentions])
        hops = [hop for m in rest for step in m.steps or () for hop in episode.hops_of[step][:1]]
        company.append([*dict.fromkeys(hops), *[-1] * MAX_HOPS][:MAX_HOPS])
    credit = np.zeros(len(readings) * len(chains), np.float32)
    credit[: len(chains)] = is_right
    return Example(
        vectoriser.question(question.words),
        marks,
        segments,
        segments[0],
        np.arange(len(readings)).repeat(len(chains)),
        np.tile(chains, (len(readings), 1)),
        np.repeat(company, len(chains), 0),
        credit,
        np.zeros(len(credit), bool),
        credit * np.float32(1 if own.slot.keeps_anchor else -1) * own.is_name,
        form=question.form,
        traits=own.traits(),
    )


def _decoy(question, own, others, random):
    """What a linker might offer instead: a mention left out, part of a name, or another word."""
    if others and random.random() < 0.6:
        return own.span, random.sample(others, len(others) - 1)
    words = question.words
    spans = [(n, n + 1) for n, word in enumerate(words) if word.lower() not in FUNCTION_WORDS]
    if own.span:
        start, end = own.span
        spans += [(start + 1, end), (start, end - 1), (start - 1, end), (start, end + 1), None]
    spans = [
        span
        for span in spans
        if span != own.span
        and (not span or 0 <= span[0] < span[1] <= len(words))
        and all(span and (span[1] <= m.span[0] or m.span[1] <= span[0]) for m in others)
    ]
    return (random.choice(spans), others) if spans else None


class _Rivals:
    """Random chains through an episode's schema, many of them one edit from the right chain."""

    def __init__(self, episode, generator):
        self._generator = generator
        number = {kind: n for n, kind in enumerate(episode.steps_from)}
        self._number = number
        self._hop_count = 2 * len(episode.relations)
        self._arrives = np.zeros(self._hop_count, np.int64)
        # The last two rows are for a mention that could be of any kind, and of no known kind.
        self._leaves = np.zeros((len(number) + 2, self._hop_count), bool)
        self._leaves[-2] = True
        for step, hops in enumerate(episode.hops_of):
            self._arrives[hops] = number[episode.target(step)]
        for kind, steps in episode.steps_from.items():
            self._leaves[number[kind], [h for s in steps for h in episode.hops_of[s]]] = True
        self._options = np.argsort(~self._leaves, axis=1, kind="stable")
        self._option_counts = self._leaves.sum(1)

    def around(self, kind, right, is_anywhere, may_stay):
        """Distinct chains [C, MAX_HOPS], and which of them are right."""
        start = -2 if is_anywhere else self._number.get(kind, -1)
        draws = self._generator.random((MAX_HOPS + 1, 3, _RANDOM_CHAINS))
        at = np.full(_RANDOM_CHAINS, start)
        drawn = np.empty((_RANDOM_CHAINS, MAX_HOPS), np.int64)
        for place, (pick, copy, stray) in enumerate(draws[:-1]):
            hops = self._options[at, (pick * self._option_counts[at]).astype(int)]
            # Real graphs are untidy: some of their nodes have relations of another type.
            hops = np.where(stray < 0.08, (pick * self._hop_count).astype(int), hops)
            if right and right[0]:
                # Mostly the right hop for this place, and sometimes one from another place.
                places = np.where(copy < 0.5, place, (pick * MAX_HOPS).astype(int))
                wanted = np.take(right[0], places, mode="wrap")
                hops = np.where(self._leaves[at, wanted] & (copy < 0.7), wanted, hops)
            drawn[:, place], at = hops, self._arrives[hops]
        drawn[draws[-1, 0] < 0.55, 2] = -1
        single = [(hop,) for hop in np.flatnonzero(self._leaves[start]).tolist()]
        listed = [(*chain, -1, -1, -1)[:MAX_HOPS] for chain in (*right, *single, *[()] * may_stay)]
        chains = np.concatenate([np.array(listed, np.int64).reshape(-1, MAX_HOPS), drawn])
        firsts = np.unique((chains + 1) @ (self._hop_count + 1) ** np.arange(MAX_HOPS), True)[1]
        return chains[firsts], firsts < len(right)
