"""From an annotated question to words, with names filled in and the mentions found."""

import itertools
import re
from dataclasses import dataclass, replace

from askgraph.linking.cues import Absence, Bound, Extreme, find_cues
from askgraph.linking.numbered import ORDINALS
from askgraph.search.scores import Form, Trait
from askgraph.text import split_words
from askgraph.training.match.examples import UNKNOWN
from recipe import asides, grammar
from recipe.annotation import COMPARISONS, EXTREMES, Slot

_MAX_WORDS = 30
_MAX_NAME_WORDS = 10
_PERSONAL = (("he", "his"), ("she", "her"), ("they", "their"), ("them", "their"))
# Nothing; the articles; or all that a search box does without.
_LEFT_OUT = ("$", r"\b(the|an?) ", r"^(what|who)( is| are| was|'s) |\b(the|an?) |'s\b")
_FORMS = {form.name.lower(): form for form in Form}


@dataclass
class Mention:
    """`span` is None for a question that mentions nothing, and `steps` where nothing answers."""

    slot: Slot
    span: tuple[int, int] | None
    steps: tuple[int, ...] | None

    @property
    def is_hidden(self):
        return self.slot.role not in ("no", *EXTREMES)

    @property
    def is_name(self):
        return not self.slot.text and self.span is not None

    def traits(self):
        slot, traits = self.slot, [0] * len(Trait)
        traits[Trait.NEGATED], traits[Trait.ALTERNATIVE] = slot.role == "not", slot.role == "or"
        traits[Trait.RIVAL], traits[Trait.REPEATS] = slot.text == "@", slot.repeats
        traits[Trait.GROUPS_EARLY] = slot.groups_early if len(slot.steps) > 1 else UNKNOWN
        return list(map(int, traits))


@dataclass
class Realised:
    words: list[str]
    mentions: list[Mention]
    form: int


def realise(question, episode, random):
    """None where the question is too long, or a cue is not one that the product finds."""
    slots = _last_name_stays(question)
    text, mentions, parts = "", [], question.parts
    if (draw := random.random()) < 0.07:
        text = f"{random.choice(asides.COURTESIES if draw < 0.04 else asides.REASONS)} "
    elif draw < 0.1 and len(slots) == 1 and not (slots[0].role or slots[0].text):
        parts = _introduced(parts, episode.kinds[slots[0].kind], random)
    left_out = random.choices(_LEFT_OUT, (91, 5, 4))[0]
    for part in parts:
        if isinstance(part, str):
            text += re.sub(left_out, "", episode.reword(part))
            continue
        slot = slots[len(mentions)]
        before, name, after = "", slot.text, ""
        if slot.role == "every":
            mentions.append(Mention(slot, None, slot.steps))
            continue
        if slot.text in ("", "@"):
            kind = episode.target(slot.steps[0]) if slot.text and slot.steps else slot.kind
            before, name, after = _dress(kind, episode, random, text.endswith(("the ", " a ")))
        start = len(split_words(text + before))
        text += before + name
        span = start, len(split_words(text))
        if not 0 < span[1] - start <= _MAX_NAME_WORDS:
            return None
        mentions.append(Mention(slot, span, None if question.form == "none" else slot.steps))
        text += after
    if random.random() < 0.05:
        text += f" {random.choice(asides.AFTERTHOUGHTS)}"

    words = split_words(text)
    folded = [word.lower() for word in words]
    if not mentions or len(words) > _MAX_WORDS or not _align_cues(mentions, text, folded):
        return None
    form = _FORMS.get(question.form, UNKNOWN)
    # Whether the number is stored or must be counted is for the graph to say.
    if form == Form.LIST and grammar.ASKS_HOW_MANY.search(text):
        form = Form.COUNT
    return Realised(folded if random.random() < 0.55 else words, mentions, int(form))


def _introduced(parts, kind, random):
    """With the name moved to the front, and a pronoun where it stood."""
    opening, slot, closing = parts
    if kind.is_value or kind.is_category or opening.endswith(("the ", " a ")):
        return parts
    plain, possessive = random.choice(_PERSONAL) if kind.wh == "who" else ("it", "its")
    rest = possessive + closing[2:] if closing.startswith("'s") else plain + closing
    before, after = random.choice(asides.INTRODUCTIONS).split("{}")
    return [before, slot, f"{after} {opening}{rest}"]


def _last_name_stays(question):
    """A check between two names is always read from the first to the second."""
    slots = question.slots
    roles = [slot.role for slot in slots]
    if question.form == "check" and roles == ["offered", ""] and slots[1].steps:
        back = tuple(step ^ 1 for step in reversed(slots[1].steps))
        return [replace(slots[1], kind=slots[0].kind, steps=back), Slot("", "", slots[1].kind)]
    return slots


def _dress(name, episode, random, has_article):
    """A name as people write it, between the words that they put round it."""
    kind, text = episode.kinds[name], episode.pick_name(name)
    if kind.is_value or (kind.is_category and random.random() < 0.8) or name[0] == "<":
        return "", text, ""
    if len(text) > 5 and random.random() < 0.04:
        at = random.randrange(1, len(text) - 2)
        text = text[:at] + text[at + 1] + text[at] + text[at + 2 :]
    noun, the = random.choice(kind.nouns), "" if has_article else "the "
    if kind.wh == "what" and random.random() < 0.04:  # known only by its number
        number = str(random.randint(1, random.choice((12, 40, 99999))))
        numbered = [("", f"{noun} {number}", ""), (f"{noun} ", number, "")]
        return random.choice([*numbered, (the, f"{random.choice(ORDINALS[1:12])} {noun}", "")])
    options = [
        ("", text, ""),
        (f"{the}{noun} ", text, ""),
        (f"{noun} ", text, ""),
        (the, text, ""),
        (random.choice(["", the]), text, f" {noun}"),
        ("", f"{text} {noun.title()}", ""),
    ]
    return random.choices(
        options, [82, 6, 2, 4, 3, 3] if kind.wh != "who" else [92, 5, 3, 0, 0, 0]
    )[0]


def _align_cues(mentions, text, words):
    cued = [mention for mention in mentions if mention.slot.text not in ("", "@")]
    cues = find_cues(text, words) if cued else []
    for mention in cued:
        role, (start, end) = mention.slot.role, mention.span
        kind = Bound if role in COMPARISONS else Extreme if role in EXTREMES else Absence
        spans = [cue.span for cue in cues if isinstance(cue, kind)]
        overlapping = [span for span in spans if span[0] < end and start < span[1]]
        if not (overlapping := overlapping or (spans[:1] if kind is not Bound else [])):
            return False
        mention.span = max(overlapping, key=lambda span: span[1] - span[0])
    spans = sorted(mention.span for mention in mentions if mention.span)
    return all(first[1] <= second[0] for first, second in itertools.pairwise(spans))
