"""An episode is one imagined graph schema: a domain's relations, stored as some author would."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import product

from askgraph.graph.schema import End, Relation, spell_out
from recipe.annotation import end_kind
from recipe.counters import COUNTER, COUNTER_KIND, counter_wording
from recipe.domain import Kind, Wording
from recipe.flags import FLAGS

ANYTHING, CLASS = "<anything>", "<class>"
_CLASS_RELATION = Wording(
    ANYTHING,
    CLASS,
    ["type", "type", "instance of", "is a"],
    forward=["what is {}", "what kind of thing is {}", "what type is {}", "what class is {} in"],
    weight=0.25,
)
# Most graphs also keep some of these about everything.
_HOUSEKEEPING = {
    "<text>": (
        ["description", "comment", "abstract", "summary", "notes", "remarks"],
        ["describe {}", "tell me about {}", "give me a summary of {}", "any notes on {}"],
        [
            "Listed since the first survey and kept up to date",
            "One of several of its kind, see notes",
        ],
    ),
    "<link>": (
        ["url", "homepage", "website", "see also", "source link", "wiki page"],
        ["what is the website of {}", "link to {}", "where can i read about {} online"],
        ["https://example.org/a/17", "www.example.com/index.html"],
    ),
    "<key>": (
        ["id", "identifier", "ref", "uuid", "record number", "external id"],
        ["what is the id of {}", "what is {}'s reference number"],
        ["A-0172", "9f3c2b71", "Q4411", "000381"],
    ),
}
_TRUTHS = (("true", "false"), ("true", "false"), ("yes", "no"), ("Y", "N"), ("true",))
_FLAG_COUNTS = (0, 0, 1, 2, 3)
_COUNTER_SHARE = 0.2
_UNIT_ENDINGS = ("m", "km", "kg", "usd", "eur", "pct", "total", "count", "min", "value", "num")
# Of the relations that people ask about, the graph lacks some.
_MISSING_SHARES = (0, 0, 0.05, 0.1, 0.3)
_BROAD_CLASSES = ("thing", "entity", "agent", "item", "resource", "node", "concept", "record")
_NOUN_NAMES = ("{}", "{}", "has {}", "{} id", "{} name", "of {}", "in {}")
_VAGUE_NAMES = ("has", "contains", "includes", "link", "related", "belongs to", "in", "of", "for")


class Episode:
    """Steps number the domain's relations and directions as links are; hops, the stored ones."""

    def __init__(self, random, kinds, wordings, spare_names, style=None):
        self._random = random
        self._spare_names = spare_names
        self.kinds, self.wordings = dict(kinds), list(wordings)
        self.style = (
            style or random.choices(["typed", "untyped", "head typed"], [0.55, 0.33, 0.12])[0]
        )
        used = list(dict.fromkeys(end for w in wordings for end in (w.subject, w.object)))
        leaves = sorted({w.object for w in wordings} - {w.subject for w in wordings})
        self._texts = {k for k in leaves if kinds[k].wh != "who" and random.random() < 0.5}
        lists = [
            nouns
            for k in used
            if not kinds[k].is_value
            for nouns in (kinds[k].nouns, kinds[k].plurals)
        ]
        uses = Counter(noun for nouns in lists for noun in nouns)
        uses.update(
            word
            for wording in wordings
            for name in wording.names
            for word in name.split()
            if word not in (wording.subject, wording.object)
        )
        self._nouns = {nouns[0]: nouns for nouns in lists if uses[nouns[0]] == 1}
        self._pairs = Counter(frozenset((w.subject, w.object)) for w in wordings)
        if self.style == "typed":
            classes = [kinds[kind].nouns[0] for kind in used if not kinds[kind].is_value]
            self.kinds[CLASS] = Kind(["class"], ["classes"], "what", classes)
            self.kinds[ANYTHING] = Kind([""], [""], "what", [])
            self.wordings.append(_CLASS_RELATION)

            for name, (names, questions, samples) in _HOUSEKEEPING.items():
                taken = {n for wording in wordings for n in wording.names}
                if random.random() < 0.3 and taken.isdisjoint(names):
                    self.kinds[name] = Kind(["text"], ["texts"], "what", samples)
                    self.wordings.append(Wording(ANYTHING, name, names, [], questions, weight=0.15))
                    self._texts.add(name)

        self.flags = {}  # by the name of the type that stands for each one's values
        owners = sorted({w.subject for w in wordings if not kinds[w.subject].is_value})
        for flag in random.sample(FLAGS, random.choice(_FLAG_COUNTS) * bool(owners)):
            self.flags[name := f"<{flag.word}>"] = flag
            self.kinds[name] = Kind(["flag"], ["flags"], "what", [flag.word])
            self.wordings.append(Wording(random.choice(owners), name, flag.names))

        if owners and random.random() < _COUNTER_SHARE:
            owner, self.kinds[COUNTER] = random.choice(owners), COUNTER_KIND
            self.wordings.append(counter_wording(owner, kinds[owner], random))

        self.relations = []
        self._numbers = {}
        self._reuses_names = random.random() < 0.5
        self.hops_of = []  # for each step, the stored hops that take it
        missing = random.choice(_MISSING_SHARES)
        for wording in self.wordings:
            if self.relations and random.random() < missing:
                self.hops_of += [[], []]
                continue
            may_flip = bool(wording.inverse_names) and not self.kinds[wording.object].is_value
            is_inverse = may_flip and random.random() < 0.3
            is_twice = may_flip and random.random() < 0.1
            flips = (is_inverse, not is_inverse)[: 1 + is_twice]
            hops = [self._store(wording, flip) for flip in flips]
            self.hops_of += [hops, [hop ^ 1 for hop in hops]]

        own = defaultdict(list)
        for number, wording in enumerate(self.wordings):
            own[wording.subject].append(2 * number)
            own[wording.object].append(2 * number + 1)
        self.steps_from = {
            name: own[name]
            + own[kind.parent]
            + own[ANYTHING] * (name in used and not kind.is_value)
            for name in [*used, CLASS, ANYTHING, COUNTER, *_HOUSEKEEPING, *self.flags]
            if (kind := self.kinds.get(name))
        }

    def _store(self, wording, is_inverse):
        random = self._random
        head, tail = (wording.subject, wording.object)[:: -1 if is_inverse else 1]
        names = wording.inverse_names if is_inverse else wording.names
        name = random.choice(
            [n for n in names if self._reuses_names and n in self._numbers] or names
        )
        # Where only one relation joins two classes, its author need not say much.
        is_alone = head != tail and tail[0] != "<" and self._pairs[frozenset((head, tail))] == 1
        if is_alone and not self.kinds[tail].is_value and (draw := random.random()) < 0.14:
            name = random.choice(_NOUN_NAMES).format(random.choice(self.kinds[tail].nouns))
            if draw < 0.07 and self.style == "typed":
                name = random.choice(
                    [n for n in _VAGUE_NAMES if n in self._numbers] or _VAGUE_NAMES
                )
        elif tail[0] != "<" and random.random() < 0.08:
            is_amount = self.kinds[tail].wh == "amount"
            ending = random.choice(_UNIT_ENDINGS if is_amount else self.kinds[tail].nouns)
            name = f"{name} {ending}"
        elif head[0] != "<" and tail != CLASS and random.random() < 0.07:
            # The noun for a thing is then also a word of one of its relations.
            name = f"{random.choice(self.kinds[head].nouns)} {name}"
        ends = (
            self._end(head, self.style != "untyped", False),
            self._end(tail, self.style == "typed", not is_inverse and tail in self._texts),
        )
        number, heads = self._numbers.get(name, (None, ()))
        if number is None or head in heads or self.relations[number].tail.kind != ends[1].kind:
            number, heads = len(self.relations), ()
            self.relations.append(Relation(name, spell_out(name), *ends))
        else:  # one relation serves several classes, as "part of" does
            known = self.relations[number]
            self.relations[number] = replace(
                known, head=_merge(known.head, ends[0]), tail=_merge(known.tail, ends[1])
            )
        self._numbers[name] = number, (*heads, head)
        return 2 * number + is_inverse

    def _end(self, name, is_typed, is_text):
        kind, random = self.kinds[name], self._random
        if name in self.flags:
            return End((), random.choice(_TRUTHS), "text")
        names = kind.names if kind.names and random.random() < 0.92 else self._spare_names
        if kind.is_value and kind.names:
            names = [re.sub(r"[^\d.]", "", n) if kind.wh == "amount" else n for n in kind.names]
        samples = tuple(random.sample(names, min(len(names), random.randint(5, 12))))
        if kind.is_value:
            return End((), samples, "date" if kind.wh == "when" else "number")
        if is_text or not is_typed or name in (CLASS, ANYTHING, "thing"):
            return End((), samples, "text" if is_text else "thing")
        classes = [kind.nouns[0] if random.random() < 0.7 else random.choice(kind.nouns)]
        if random.random() < 0.3:
            other = random.choice(list(self.kinds.values())).nouns[0]
            classes.append(random.choice([other, random.choice(_BROAD_CLASSES), *kind.nouns]))
        return End(tuple(map(spell_out, dict.fromkeys(classes))), samples)

    def source(self, step):
        return self.target(step ^ 1)

    def target(self, step):
        return end_kind(self.wordings, step)

    def stored_chains(self, steps):
        return list(product(*(self.hops_of[step] for step in steps)))

    def reword(self, text):
        """With some nouns swapped for others of their type."""
        random = self._random
        return " ".join(
            random.choice(self._nouns[word])
            if word in self._nouns and random.random() < 0.3
            else word
            for word in text.split(" ")
        )

    def pick_name(self, name):
        kind = self.kinds[name]
        is_plain = (
            kind.wh == "what" and name != CLASS and len(kind.names) < 50 and not kind.is_category
        )
        is_spare = not kind.names or (is_plain and self._random.random() < 0.25)
        return self._random.choice(self._spare_names if is_spare else kind.names)


def _merge(first, second):
    classes = dict.fromkeys(first.classes[:2] + second.classes[:1])
    return End(tuple(classes), first.samples[:6] + second.samples[:6], first.kind)
