"""Composing annotated questions over an episode, from its domain's templates."""

import re
from dataclasses import replace

from askgraph.inflection import plural
from askgraph.text import FUNCTION_WORDS
from recipe import flags, grammar
from recipe.annotation import Annotated, Slot
from recipe.episodes import ANYTHING, CLASS

_LENGTH_WEIGHTS = (0.54, 0.29, 0.17)
_STEM = 4


class Composer:
    """`strangers` are other domains' wordings by question word; nothing here answers them."""

    def __init__(
        self, episode, random, written, strangers, only_whole=False, lengths=_LENGTH_WEIGHTS
    ):
        self._episode, self._random, self._lengths = episode, random, lengths
        self._written, self._strangers = written, strangers
        shares = {
            self._chain: 50,
            self._unsaid: 9,
            self._count: 4,
            self._check: 6,
            self._two_conditions: 6,
            self._described: 10,
            self._measured: 6,
            self._flagged: 9 * bool(episode.flags),
            self._everything: 1,
            self._strangers_question: 7 * bool(strangers),
            self._whole: 45 * bool(written),
            self._longer: 12 * bool(written),
        }
        shares = {self._whole: 1} if only_whole else shares
        self._makers, self._shares = list(shares), list(shares.values())

    def compose(self):
        while not (question := self._random.choices(self._makers, self._shares)[0]()):
            pass
        return question

    def _templates(self, step, kind):
        wording = self._episode.wordings[step >> 1]
        return {
            "question": (wording.forward, wording.backward),
            "phrase": (wording.forward_phrases, wording.backward_phrases),
            "sharing": (wording.same_object, wording.same_subject),
        }[kind][step & 1]

    def _pick(self, steps, kind):
        usable = [step for step in steps if self._templates(step, kind)]
        weights = [self._episode.wordings[step >> 1].weight for step in usable]
        return self._random.choices(usable, weights)[0] if usable else None

    def _nest(self, length, as_question):
        """A text with one `{}`, and its slot."""
        episode, random = self._episode, self._random
        steps, text, shares = [], "{}", False
        while len(steps) < length:
            left = length - len(steps)
            kind = "question" if left == 1 and as_question else "phrase"
            if left > 1 + as_question and random.random() < 0.3:
                kind = "sharing"
            options = episode.steps_from[episode.target(steps[-1])] if steps else None
            step = self._pick(options or range(len(episode.hops_of)), kind)
            if step is None or (steps and episode.kinds[episode.target(steps[-1])].is_value):
                return None, None
            template = random.choice(self._templates(step, kind))
            if steps and self._is_read_first(template.partition("{}")[2], text, steps[0], step):
                return None, None
            text = template.replace("{}", text)
            steps += [step, step ^ 1] if kind == "sharing" else [step]
            shares |= kind == "sharing"
        return text, Slot("", "", episode.source(steps[0]), tuple(steps), keeps_anchor=not shares)

    def _is_read_first(self, closing, inner, first_step, step):
        """In "the A of X's B", B is taken first wherever X can have one."""
        is_possessive = closing.lstrip().startswith("'s") and not inner.startswith("{}")
        return is_possessive and step in self._episode.steps_from[self._episode.source(first_step)]

    def _end(self, slot):
        return self._episode.kinds[self._episode.target(slot.steps[-1])]

    def _ask(self, phrase, kind):
        wh = "who" if kind.wh == "who" else "other"
        frames = grammar.ASKING[self._random.choice([wh, wh, "any"])]
        return self._random.choice(frames).replace("{}", phrase)

    def _short_length(self):
        return self._random.choices((1, 2), (0.75, 0.25))[0]

    def _chain(self):
        as_question = self._random.random() < 0.72
        text, slot = self._nest(self._random.choices((1, 2, 3), self._lengths)[0], as_question)
        return text and _fill(text if as_question else self._ask(text, self._end(slot)), slot)

    def _whole(self):
        return self._random.choice(self._written)

    def _longer(self):
        """A written question, with a phrase in place of one of its names."""
        question, episode = self._whole(), self._episode
        slot = self._random.choice(question.slots or [None])
        if not slot or slot.role or not 0 < len(slot.steps) < 3 or question.form == "none":
            return None
        step = self._pick([s ^ 1 for s in episode.steps_from[slot.kind]], "phrase")
        if step is None or episode.kinds[slot.kind].is_value or slot.repeats:
            return None
        before, _, after = self._random.choice(self._templates(step, "phrase")).partition("{}")
        inner = replace(slot, kind=episode.source(step), steps=(step, *slot.steps))
        position = question.parts.index(slot)
        opening, closing = question.parts[position - 1 : position + 2 : 2]
        # A phrase cannot stand where a name is used as an adjective.
        if opening.endswith(("the ", " a ")) or (after and closing.startswith("'")):
            return None
        if self._is_read_first(closing, before + "{}", step, slot.steps[0]):
            return None
        if (
            closing.split()[:1]
            and closing.split()[0] not in FUNCTION_WORDS
            and opening[:-1] in grammar.OPENERS
        ):
            return None
        parts = [opening + before, inner, after + closing]
        return Annotated(
            question.form, question.parts[: position - 1] + parts + question.parts[position + 2 :]
        )

    def _unsaid(self):
        """Only the kind of answer is named, so the one shortest way there is meant."""
        episode, random = self._episode, self._random
        start = random.choice(list(episode.steps_from))
        if start[0] == "<" or episode.kinds[start].is_value or not self._written:
            return None
        seen, ways = {start}, [((), start)]
        for _ in range(random.choice((1, 2, 2, 2, 3))):
            ways = [
                ((*steps, step), episode.target(step))
                for steps, kind in ways
                if not episode.kinds[kind].is_value
                for step in episode.steps_from[kind]
                if episode.target(step) not in seen and episode.target(step)[0] != "<"
            ]
            seen.update(kind for _, kind in ways)
        steps, end = random.choice(ways or [((), start)])
        kind = episode.kinds[end]
        if not steps or kind.is_value or [other for _, other in ways].count(end) > 1:
            return None
        text = random.choice(grammar.BY_KIND)
        text = text.format("{}", noun=random.choice(kind.nouns), nouns=random.choice(kind.plurals))
        return _fill(text, Slot("", "", start, steps))

    def _count(self):
        as_question = self._random.random() < 0.5
        text, slot = self._nest(self._short_length(), as_question)
        if not text or self._end(slot).wh == "when":
            return None
        if self._end(slot).is_value:
            form = self._random.choice(["sum", "mean"])
            frame = self._random.choice(grammar.AGGREGATES[form])
            is_plain = not as_question and text.startswith("the ") and len(slot.steps) > 1
            return is_plain and _fill(frame.replace("{}", text[4:]), slot, form=form)
        text = grammar.as_count(text, as_question, self._end(slot).plurals, self._random)
        return text and _fill(text, slot, form="count")

    def _check(self):
        as_question = self._random.random() < 0.6
        text, slot = self._nest(self._short_length(), as_question)
        if not text:
            return None
        end = self._episode.target(slot.steps[-1])
        text = grammar.as_check(text, as_question, self._random)
        if end == CLASS:
            text = self._random.choice(["is {} a {1}", "is {} an {1}", "was {} a {1}"])
        return text and _fill(text, slot, Slot("offered", "", end), form="check")

    def _two_conditions(self):
        random, episode = self._random, self._episode
        as_question = random.random() < 0.5
        text, slot = self._nest(self._short_length(), as_question)
        if not text or self._end(slot).is_value or episode.target(slot.steps[-1])[0] == "<":
            return None
        if as_question or random.random() < 0.3:
            role, frame = random.choice(grammar.PAIRS)
            text = text.replace("{}", frame)
            text = text if as_question else self._ask(text, self._end(slot))
            return "'s" not in text and _fill(text, slot, replace(slot, role=role))
        end = episode.target(slot.steps[-1])
        step = self._pick([s ^ 1 for s in episode.steps_from[end]], "phrase")
        if step is None:
            return None
        other = random.choice(self._templates(step, "phrase"))
        if not (condition := grammar.as_condition(other, self._end(slot))):
            return None
        role, frame = random.choice(grammar.CONDITIONS)
        text = frame.format(text, condition.replace("{}", "{1}"))
        return _fill(text, slot, Slot(role, "", episode.source(step), (step,)))

    def _described(self):
        """A value as an adjective before the noun: "annual members", beside any other condition."""
        question, episode = self._written and self._whole(), self._episode
        if not question or question.form in ("none", "related", "check") or len(question.slots) > 1:
            return None
        steps = question.slots[0].steps
        kind = episode.target(steps[-1]) if steps else None
        options = [
            step ^ 1
            for step in episode.steps_from.get(kind, ())
            if step ^ 1 not in steps
            and episode.kinds[episode.target(step)].is_category
            and (episode.target(step)[0] != "<" or self._is_adjective(episode.target(step)))
        ]
        nouns = options and "|".join(
            map(re.escape, episode.kinds[kind].plurals + episode.kinds[kind].nouns)
        )
        if not (match := options and re.search(rf"\b(?:{nouns})\b", question.parts[0])):
            return None
        step, opening = self._random.choice(options), question.parts[0]
        slot = Slot("", "", episode.source(step), (step,))
        parts = [opening[: match.start()], slot, f" {opening[match.start() :]}"]
        return Annotated(question.form, parts + question.parts[1:])

    def _is_adjective(self, kind):
        return kind in self._episode.flags and self._episode.flags[kind].is_adjective

    def _flagged(self):
        """A true-or-false property: asked of one thing, or as a condition, which is a mention."""
        random, episode = self._random, self._episode
        name, flag = random.choice(list(episode.flags.items()))
        (step,) = episode.steps_from[name]
        owner = episode.target(step)
        if random.random() < 0.25:
            text = random.choice(flag.checks).replace("{1}", flag.word)
            return _fill(text, Slot("", "", owner, (step ^ 1,)), form="check")
        slot, plurals = Slot("", "", name, (step,)), episode.kinds[owner].plurals
        if random.random() < 0.3:
            form, text = flags.condition(flag, random.choice(plurals), random)
            return _fill(text, None, slot, form=form)
        other = self._pick([s ^ 1 for s in episode.steps_from[owner]], "phrase")
        if other is None:
            return None
        things = random.choice(self._templates(other, "phrase")).removeprefix("the ")
        if not things.split()[0].endswith("s"):
            return None
        form, text = flags.condition(flag, things, random)
        return _fill(text, Slot("", "", episode.source(other), (other,)), slot, form=form)

    def _measured(self):
        """Ranked or compared by a stored value or a count, perhaps with a step after that."""
        random, episode = self._random, self._episode
        step = random.randrange(len(episode.hops_of))
        measured, owner = (
            episode.kinds[name] for name in (episode.source(step), episode.target(step))
        )
        ends = episode.source(step), episode.target(step)
        if owner.is_value or ANYTHING in ends or not episode.flags.keys().isdisjoint(ends):
            return None
        name = random.choice(measured.plurals)
        if measured.is_value:
            names = episode.wordings[step >> 1].names
            name = random.choice(grammar.roles(self._templates(step ^ 1, "phrase")) + names[:2])
        elif (
            random.random() < 0.6
            or sum(
                episode.source(s ^ 1) == episode.source(step)
                for s in episode.steps_from[episode.target(step)]
            )
            > 1
        ):
            return None
        role, words, frame = grammar.measure(measured.wh, name, random)
        slots = [Slot(role, words, episode.source(step), (step,))]
        if role == "max" and measured.is_value and random.random() < 0.15:
            text = random.choice(grammar.TOP).format(
                "{}", random.choice(grammar.SIZES), random.choice(owner.plurals), name
            )
            return _fill(text, replace(slots[0], text="top"))
        text = f"the {random.choice(owner.nouns + owner.plurals)} {frame}"
        arriving = [s ^ 1 for s in episode.steps_from[episode.target(step)]]
        if random.random() < 0.5 and (other := self._pick(arriving, "phrase")) not in (None, step):
            text = f"{random.choice(self._templates(other, 'phrase')).replace('{}', '{1}')} {frame}"
            slots.append(Slot("", "", episode.source(other), (other,)))
        onward = self._pick(episode.steps_from[episode.target(step)], "question")
        if random.random() < 0.35 and onward not in (None, step ^ 1):
            text = random.choice(self._templates(onward, "question")).replace("{}", text)
            slots = [replace(slot, steps=(*slot.steps, onward)) for slot in slots]
            slots[0].groups_early = not measured.is_value
            return "'s" not in text and _fill(text, *slots)
        return _fill(self._ask(text, owner), *slots)

    def _everything(self):
        """No mention at all: the question is about every thing of a kind."""
        random, episode = self._random, self._episode
        step = random.randrange(0, len(episode.hops_of), 2)
        phrases = [p for p in self._templates(step, "phrase") if re.fullmatch(r"the \D+ \{\}", p)]
        if not phrases or episode.kinds[episode.target(step)].wh == "when":
            return None
        owners = random.choice(["", "all ", "all the ", "the "])
        text = random.choice(phrases).replace(
            "{}", owners + episode.kinds[episode.source(step)].plurals[0]
        )
        slot = Slot("every", "", episode.source(step), (step,))
        if self._end(slot).is_value:
            form = random.choice(["sum", "mean"])
            return _fill(
                random.choice(grammar.AGGREGATES[form]).replace("{}", text[4:]) + "{}",
                slot,
                form=form,
            )
        roles = grammar.roles(phrases)
        if roles and random.random() < 0.6:
            form, frame = random.choice(grammar.EVERY)
            return _fill(frame.format(plural(roles[0])) + "{}", slot, form=form)
        return roles and _fill(self._ask(text, self._end(slot)) + "{}", slot)

    def _strangers_question(self):
        """Another domain's question, mostly wanting a kind of answer that the topic does have."""
        random, episode = self._random, self._episode
        step = self._pick(range(0, len(episode.hops_of), 2), "question")
        if step is None:
            return None
        wh = episode.kinds[episode.target(step)].wh
        if random.random() < 0.4:
            wh = random.choice(list(self._strangers))
        stranger = random.choice(self._strangers[wh])
        nearby = [episode.wordings[s >> 1] for s in episode.steps_from[episode.source(step)]]
        if _stems([stranger]) & _stems(nearby):
            return None
        return _fill(
            random.choice(stranger.forward), Slot("", "", episode.source(step)), form="none"
        )


def _fill(text, *slots, form="list"):
    """Put the first slot at `{}` and the second at `{1}`."""
    parts = re.split(r"\{(1?)\}", re.sub(r"\b(the|an?) the\b", "the", text))
    parts[1::2] = [slots[len(number)] for number in parts[1::2]]
    return Annotated(form, parts)


def _stems(wordings):
    words = {word for w in wordings for name in w.names + w.inverse_names for word in name.split()}
    return {word[:_STEM] for word in words - FUNCTION_WORDS - {"date", "year", "place"}}
