"""An episode is one imagined graph schema, with questions composed over it."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import product

from askgraph.graph.schema import End, Relation, spell_out
from askgraph.text import FUNCTION_WORDS, split_words
from recipe import grammar
from recipe.domain import Kind, Wording

ANYTHING, CLASS = "<anything>", "<class>"
_CLASS_RELATION = Wording(
    ANYTHING,
    CLASS,
    ["type", "type", "instance of", "is a"],
    forward=["what is {}", "what kind of thing is {}", "what type is {}", "what class is {} in"],
    backward=[
        "list all {}",
        "which {} are there",
        "show every {}",
        "what {} do you know",
        "name the {}",
    ],
    weight=0.25,
)
_LENGTH_WEIGHTS = (0.5, 0.3, 0.2)
# Of the relations that people ask about, the graph lacks some.
_MISSING_SHARES = (0, 0.05, 0.1, 0.35)
_STRANGER_SHARE = 0.12
_STEM = 4


@dataclass
class Composed:
    """`steps` are wordings with a direction, numbered as links are; None where no chain fits."""

    words: list[str]
    span: tuple[int, int]
    kind: str
    name: str
    steps: tuple[int, ...] | None
    keeps_anchor: bool


class Episode:
    """Chooses how each relation is stored and described, as a real graph's author would have.

    `strangers` are other domains' wordings by question word; nothing here answers their questions.
    """

    def __init__(self, random, kinds, wordings, spare_names):
        self._random = random
        self._spare_names = spare_names
        self.strangers = None
        self.kinds, self.wordings = dict(kinds), list(wordings)
        self.style = random.choices(["typed", "untyped", "head typed"], [0.4, 0.45, 0.15])[0]
        used = list(dict.fromkeys(end for w in wordings for end in (w.subject, w.object)))
        if self.style == "typed":
            classes = [n for kind in used for n in (kinds[kind].nouns[0], kinds[kind].plurals[0])]
            self.kinds[CLASS] = Kind(["class"], ["classes"], "what", classes)
            self.kinds[ANYTHING] = Kind([""], [""], "what", [])
            self.wordings.append(_CLASS_RELATION)

        self.relations = []
        self.hops_of = []  # for each step, the stored hops that take it
        missing = random.choice(_MISSING_SHARES)
        for wording in self.wordings:
            if self.relations and random.random() < missing:
                self.hops_of += [[], []]
                continue
            is_inverse = bool(wording.inverse_names) and random.random() < 0.35
            is_twice = bool(wording.inverse_names) and random.random() < 0.1
            hops = [
                self._store(wording, flip) for flip in (is_inverse, not is_inverse)[: 1 + is_twice]
            ]
            self.hops_of += [hops, [hop ^ 1 for hop in hops]]

        own = defaultdict(list)
        for number, wording in enumerate(self.wordings):
            own[wording.subject].append(2 * number)
            own[wording.object].append(2 * number + 1)
        self.steps_from = {
            name: own[name]
            + own[kind.parent]
            + own[ANYTHING] * (name in used and not kind.is_value)
            for name in [*used, CLASS, ANYTHING]
            if (kind := self.kinds.get(name))
        }

    def _store(self, wording, is_inverse):
        random = self._random
        head, tail = (wording.subject, wording.object)[:: -1 if is_inverse else 1]
        name = random.choice(wording.inverse_names if is_inverse else wording.names)
        ends = self._end(head, self.style != "untyped"), self._end(tail, self.style == "typed")
        self.relations.append(Relation(name, spell_out(name), *ends))
        return 2 * (len(self.relations) - 1) + is_inverse

    def _end(self, name, is_typed):
        kind, random = self.kinds[name], self._random
        has_class = is_typed and not kind.is_value and name not in (CLASS, ANYTHING, "thing")
        noun = kind.nouns[0] if random.random() < 0.7 else random.choice(kind.nouns)
        names = kind.names if kind.names and random.random() < 0.9 else self._spare_names
        samples = random.sample(names, min(len(names), random.randint(5, 12)))
        return End((spell_out(noun),) * has_class, tuple(samples))

    def source(self, step):
        return self.target(step ^ 1)

    def target(self, step):
        wording = self.wordings[step >> 1]
        return wording.subject if step & 1 else wording.object

    def stored_chains(self, steps):
        return list(product(*(self.hops_of[step] for step in steps))) if steps else []

    def _templates(self, step, kind):
        wording = self.wordings[step >> 1]
        return {
            "question": (wording.forward, wording.backward),
            "phrase": (wording.forward_phrases, wording.backward_phrases),
            "sharing": (wording.same_object, wording.same_subject),
        }[kind][step & 1]

    def _pick(self, steps, kind):
        usable = [step for step in steps if self._templates(step, kind)]
        weights = [self.wordings[step >> 1].weight for step in usable]
        return self._random.choices(usable, weights)[0] if usable else None

    def compose(self):
        while not (composed := self._try_composing()):
            pass
        return composed

    def _try_composing(self):
        random = self._random
        if self.strangers and random.random() < _STRANGER_SHARE:
            return self._ask_a_strangers_question()
        length = random.choices((1, 2, 3), _LENGTH_WEIGHTS)[0]
        is_beyond = random.random() < 0.06
        steps, text, is_question, keeps_anchor = [], "{}", False, True
        while len(steps) < length:
            left = length - len(steps)
            kind = "phrase"
            if left > 1 and random.random() < 0.3:
                kind = "sharing"
            elif left == 1 and random.random() < (0.3 if is_beyond else 0.8):
                kind = "question"
            options = self.steps_from[self.target(steps[-1])] if steps else range(len(self.hops_of))
            step = self._pick(options, kind)
            if step is None or (steps and self.kinds[self.target(steps[-1])].is_value):
                return None
            text = random.choice(self._templates(step, kind)).replace("{}", text)
            steps += [step, step ^ 1] if kind == "sharing" else [step]
            keeps_anchor &= kind != "sharing"
            is_question = kind == "question"

        if is_beyond:
            text = self._beyond(text, is_question, self.target(steps[-1]))
        elif not is_question:
            wh = "who" if self.kinds[self.target(steps[-1])].wh == "who" else "other"
            text = random.choice(grammar.ASKING[random.choice([wh, wh, "any"])]).replace("{}", text)
        return text and self._fill(text, steps, is_beyond, keeps_anchor)

    def _ask_a_strangers_question(self):
        """Another domain's question, mostly wanting a kind of answer that the topic does have."""
        random = self._random
        step = self._pick(range(0, len(self.hops_of), 2), "question")
        if step is None:
            return None
        wh = self.kinds[self.target(step)].wh
        if random.random() < 0.4:
            wh = random.choice(list(self.strangers))
        stranger = random.choice(self.strangers[wh])
        nearby = [self.wordings[other >> 1] for other in self.steps_from[self.source(step)]]
        if _stems([stranger]) & _stems(nearby):
            return None
        return self._fill(random.choice(stranger.forward), [step], True, True)

    def _beyond(self, text, is_question, kind):
        random, name = self._random, self.pick_name(kind).replace("{}", "")
        if is_question:
            return grammar.as_check(text, name)
        fields = {
            "{}": text,
            "{bare}": text.removeprefix("the "),
            "{name}": name,
            "{extreme}": random.choice(grammar.EXTREMES),
            "{comparison}": random.choice(grammar.COMPARISONS),
        }
        frame = random.choice(grammar.BEYOND_CHAINS)
        for field, value in fields.items():
            frame = frame.replace(field, value)
        return frame

    def pick_name(self, name):
        kind = self.kinds[name]
        is_plain = kind.wh == "what" and name != CLASS and len(kind.names) < 50
        is_spare = not kind.names or (is_plain and self._random.random() < 0.3)
        return self._random.choice(self._spare_names if is_spare else kind.names)

    def _fill(self, text, steps, is_beyond, keeps_anchor):
        random = self._random
        if random.random() < 0.03:
            text = random.choice(grammar.COURTESIES).replace("{}", text)
        kind = self.source(steps[0])
        name = self.pick_name(kind)
        before, _, after = re.sub(r"\b(the|an?) the\b", "the", text).partition("{}")
        if kind not in (CLASS, ANYTHING) and not before.endswith("the "):
            noun = random.choice(self.kinds[kind].nouns)
            before += random.choices(["", f"the {noun} ", f"{noun} ", "the "], [85, 9, 2, 4])[0]
        before, mention, after = split_words(before), split_words(name), split_words(after)
        if not 0 < len(mention) <= 10 or len(before + after) > 26:
            return None
        words = before + mention + after
        if random.random() < 0.5:
            words = [word.lower() for word in words]
        span = len(before), len(before) + len(mention)
        return Composed(words, span, kind, name, None if is_beyond else tuple(steps), keeps_anchor)


def _stems(wordings):
    words = {word for w in wordings for name in w.names + w.inverse_names for word in name.split()}
    return {word[:_STEM] for word in words - FUNCTION_WORDS - {"date", "year", "place"}}
