"""A domain's annotated questions. `python -m recipe.annotation FILE...` checks them."""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

FORMS = ("count", "check", "sum", "mean", "none", "related")
COMPARISONS = (">", ">=", "<", "<=", "between", "in")
EXTREMES = ("max", "min")
_ROLES = ("", "not", "or", "no", *EXTREMES, *COMPARISONS)
_STEP = re.compile(r"(.+)([<>])(\*?)")


@dataclass(eq=False)
class Slot:
    """`steps` lead from a thing of type `kind` to the answer, and are numbered as links are."""

    role: str
    text: str
    kind: str | None
    steps: tuple[int, ...] = ()
    groups_early: bool = False
    repeats: bool = False
    keeps_anchor: bool = True


@dataclass
class Annotated:
    form: str
    parts: list[str | Slot] = field(default_factory=list)

    @property
    def slots(self):
        return [part for part in self.parts if isinstance(part, Slot)]


def end_kind(relations, step):
    wording = relations[step >> 1]
    return wording.subject if step & 1 else wording.object


def parse_question(line, kinds, relations):
    form, _, rest = line.partition(": ")
    question = Annotated(form if form in FORMS else "list")
    for number, part in enumerate(re.split(r"\{(.*?)\}", rest if form in FORMS else line)):
        question.parts.append(_parse_slot(part, kinds, relations) if number & 1 else part)
    ends = {
        end_kind(relations, slot.steps[-1]) if slot.steps else slot.kind
        for slot in question.slots
        if slot.kind
    }
    if len(ends) > 1 and question.form not in ("none", "related"):
        raise ValueError(f"the slots lead to different types, {sorted(ends)}")
    if not question.slots and question.form != "none":
        raise ValueError("there is no slot")
    for slot in question.slots:
        slot.kind = slot.kind or min(ends)
    return question


def _parse_slot(text, kinds, relations):
    head, _, body = text.rpartition(": ")
    role, _, words = head.partition(" ")
    if role not in _ROLES or bool(words) != (role in ("no", *EXTREMES, *COMPARISONS)):
        raise ValueError(f"{head!r} is not a role with the words it needs")
    if body == "?" or body in kinds:
        return Slot("offered" if body == "?" else role, words, body if body in kinds else None)
    keys = [wording.names[0].replace(" ", "_") for wording in relations]
    slot = Slot(role, words, None, groups_early="|" in body)
    for token in body.replace("|", " ").split():
        match = _STEP.fullmatch(token)
        if not match or keys.count(match[1]) != 1:
            raise ValueError(f"{token!r} is not one relation's first name followed by < or >")
        step = 2 * keys.index(match[1]) + (match[2] == "<")
        source = end_kind(relations, step ^ 1)
        if slot.steps and source != end_kind(relations, slot.steps[-1]):
            raise ValueError(f"{token!r} starts from a {source}, not where the last step ends")
        slot.kind, slot.steps = slot.kind or source, (*slot.steps, step)
        slot.repeats |= bool(match[3])
    if not 0 < len(slot.steps) <= 3:
        raise ValueError("a slot has one to three steps")
    slot.keeps_anchor = all(a != b ^ 1 for a, b in zip(slot.steps, slot.steps[1:]))
    return slot


if __name__ == "__main__":
    from recipe.domain import read_domain

    for path in sys.argv[1:]:
        print(path, len(read_domain(Path(path)).questions), "questions")
