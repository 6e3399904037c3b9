"""English questions and phrases for a relation, guessed from the shape of its name."""

import re
from typing import NamedTuple

from askgraph.inflection import plural, singular

_PREPOSITIONS = ("by", "of", "in", "on", "at", "to", "for", "from", "with", "after", "as", "into")
_PREPOSITION = f"(?:{'|'.join(_PREPOSITIONS)})"
# "Depends on" and "pre depends on", but not "members of".
_VERB = re.compile(rf"((?:\w+ )?\w+[^siu ]s) (?!of$)({_PREPOSITION})")
# "In section" and "located in state", but not "heat of formation".
_BEFORE_NOUN = re.compile(r"((?:(?:\w+ed|born) )?(?:in|on|at|from|for|to)) (\w+(?: \w+)?)")
# "Member of" needs an article, and "made of" or "north of" takes none.
_NOUN_OF = re.compile(
    r"(?!(?:an?|the|part|made|out|ahead|\w+(?:ed|th|st|ble|ive|ful|[^s]s)) )(\w+) of"
)


class Frames(NamedTuple):
    """For one direction of a relation, with `{}` where the known end stands. The first is best."""

    questions: list[str]
    phrases: list[str]


def frames(name: str, head: str = "thing", tail: str = "thing") -> tuple[Frames, Frames]:
    """Forward and backward, given only a relation's name and the nouns for its ends.

    >>> [side.questions[0] for side in frames("built by", "ship")]
    ['what is {} built by', 'which ships are built by {}']
    >>> [side.questions[0] for side in frames("sails to", "ship")]
    ['what does {} sail to', 'which ships sail to {}']
    """
    name = re.sub(r"^(is an?|is|was|has an?|has) ", "", name)
    heads, tails = plural(head), plural(tail)
    if verb := _VERB.fullmatch(name):
        return _verb_frames(name, f"{singular(verb[1])} {verb[2]}", heads, tail)
    if noun := _NOUN_OF.fullmatch(name):
        article = "an" if name[0] in "aeio" else "a"
        return _state_frames(f"{article} {name}", f"{plural(noun[1])} of", heads, tail)
    if name.split()[-1] in _PREPOSITIONS:
        return _state_frames(name, name, heads, tail)
    if state := _BEFORE_NOUN.fullmatch(name):
        forward, backward = _state_frames(state[1], state[1], heads, state[2])
        # The question that has the noun says more.
        forward.questions.insert(0, forward.questions.pop(1))
        return forward, backward
    forward = Frames(
        [f"what is the {name} of {{}}", f"what is {{}}'s {name}", f"{{}} {name}"],
        [f"the {name} of {{}}", f"{{}}'s {name}"],
    )
    backward = Frames(
        [
            f"which {heads} have the {name} {{}}",
            f"whose {name} is {{}}",
            f"what has {{}} as its {name}",
        ],
        [f"the {heads} with the {name} {{}}", f"the {heads} whose {name} is {{}}"],
    )
    if name.endswith("ed") and tail == "date":
        forward.questions.insert(0, f"when was {{}} {name}")
    elif name.endswith(("s", "ed")) and tail not in ("value", "date", "one"):
        forward.questions.insert(0, f"{{}} {name} which {tails}")
        backward.questions.insert(0, f"which {head} {name} {{}}")
        backward.phrases.insert(0, f"the {head} that {name} {{}}")
    return forward, backward


def _verb_frames(one: str, many: str, heads: str, tail: str) -> tuple[Frames, Frames]:
    """`one` and `many` are the verb as said of one thing and of several."""
    forward = Frames(
        [f"what does {{}} {many}", f"which {tail} does {{}} {many}", f"{{}} {one} what"],
        [f"the {tail} that {{}} {one}", f"the {plural(tail)} {{}} {one}"],
    )
    asked = [f"which {heads} {many} {{}}", f"what {one} {{}}", f"who {one} {{}}"]
    return forward, Frames(asked, [f"the {heads} that {many} {{}}", f"those that {many} {{}}"])


def _state_frames(one: str, many: str, heads: str, tail: str) -> tuple[Frames, Frames]:
    """`one` follows "is" and `many` follows "are"."""
    forward = Frames(
        [f"what is {{}} {one}", f"which {tail} is {{}} {one}", f"{{}} is {one} what"],
        [f"the {tail} that {{}} is {one}", f"the {plural(tail)} {{}} is {one}"],
    )
    asked = [f"which {heads} are {many} {{}}", f"what is {one} {{}}", f"who was {one} {{}}"]
    those = f"the {heads} {many}" if one == many else f"the {many}"
    return forward, Frames(asked, [f"{those} {{}}", f"those that are {many} {{}}"])
