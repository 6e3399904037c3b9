"""Rewriting templates, so that each relation is asked about in more ways than were written."""

import re

from askgraph.generating.frames import frames

_BE = "is|are|was|were"
_AUXILIARY = f"{_BE}|does|do|did|has|have|can"
_NOUN = rf"(?!(?:{_AUXILIARY}|'s)\b)[a-z]+"

_QUESTION_TO_PHRASE = [
    (rf"(?:what|who|which) ?(?:{_BE}|'s) (?:the name of )?(?:the|an?|one) (.*)", r"the \1"),
    (rf"(?:what|who) (?:{_BE}) (\{{\}} ?'s [a-z ]+)", r"\1"),
    (r"name (?:the|an?|one) (.*)", r"the \1"),
    (rf"(?:what|which) ({_NOUN}(?: {_NOUN})?) (?:does|do|did) (\{{\}} .+)", r"the \1 \2"),
    (rf"(?:what|which) ({_NOUN}(?: {_NOUN})?) ({_BE}) \{{\}} (.+)", r"the \1 {} \2 \3"),
    (rf"(?:what|which) ({_NOUN}) (?:{_BE}) ([a-z]+(?:ed|en|t|de) .*\{{\}})", r"the \1 \2"),
    (rf"(?:what|which) ({_NOUN}) ([a-z]+(?:ed|s) (?:[a-z]+ )*\{{\}})", r"the \1 that \2"),
    (rf"who ((?!(?:{_AUXILIARY})\b)[a-z]+ (?:[a-z]+ )*\{{\}})", r"the person who \1"),
    (rf"where ({_BE}) \{{\}} (.+)", r"the place where {} \1 \2"),
]
_IN_PLACE = re.compile(
    rf"(who|what|when|where|(?:what|which) {_NOUN}) (?:({_BE})|does|do|did) \{{\}} (.+)"
)
_ROLE = re.compile(r"the ([a-z]+(?: [a-z]+)?) of \{\}|\{\} ?'s ([a-z]+(?: [a-z]+)?)")

ASKING = {
    "who": ["who is {}", "who are {}", "who was {}", "who were {}"],
    "other": ["what is {}", "what are {}", "what was {}", "which are {}", "what's {}"],
    "any": [
        "{}",
        "list {}",
        "show me {}",
        "name {}",
        "give me {}",
        "find {}",
        "tell me {}",
        "can you list {}",
        "could you give me {}",
        "i need {}",
        "can you name {}",
    ],
}
OPENERS = ("", "which", "what", "how many", "list", "show", "all", "any")
ASKS_HOW_MANY = re.compile(r"\bhow many\b")
BY_KIND = [
    "which {nouns} does {} have",
    "what {noun} is {} in",
    "what is the {noun} of {}",
    "which {nouns} are linked to {}",
    "{nouns} of {}",
    "{nouns} for {}",
    "{nouns} in {}",
    "{} {nouns}",
    "{}'s {noun}",
    "list the {nouns} associated with {}",
    "what {nouns} are there at {}",
    "which {noun} is {} from",
    "in which {noun} is {}",
    "which {nouns} are in {}",
    "{} belongs to which {noun}",
    "what {nouns} does {} involve",
]
AGGREGATES = {
    "sum": [
        "what is the total {}",
        "total {}",
        "the combined {}",
        "sum of the {}",
        "add up the {}",
    ],
    "mean": ["what is the average {}", "average {}", "mean {}", "on average, what is the {}"],
}
EVERY = [
    ("list", "list all {}"),
    ("list", "which {} are there"),
    ("list", "all the {}"),
    ("count", "how many {} are there"),
    ("count", "number of {}"),
]
# Each with the role of the second name.
PAIRS = [
    ("", "both {} and {1}"),
    ("", "both {} and {1}"),
    ("", "{} and {1}"),
    ("", "{} as well as {1}"),
    ("or", "{} or {1}"),
    ("or", "either {} or {1}"),
    ("not", "{} but not {1}"),
]
CONDITIONS = [
    ("", "which of {} are {}"),
    ("", "of {}, which were {}"),
    ("", "{} that are {}"),
    ("", "{} {}"),
    ("", "list {} and also {}"),
    ("not", "which of {} are not {}"),
    ("not", "{} that aren't {}"),
    ("not", "{}, except those {}"),
]
TOP = ["{} {} {} by {}", "the {} {} {} by {}", "what are the {} {} {} in terms of {}"]
SIZES = ["2", "3", "three", "4", "5", "five", "10", "ten", "20"]
_COUNTS = ["count {}", "the number of {}", "what is the number of {}", "how many {} are there"]
_CHECKS = ["is {1} {}", "was {1} {}", "is {1} one of {}", "is {1} among {}", "does {1} count as {}"]
_RANKED = {
    "amount": ["highest", "largest", "greatest", "biggest", "lowest", "smallest", "least", "top"],
    "when": ["latest", "most recent", "earliest", "oldest", "newest", "first", "last"],
    "things": ["most", "most", "fewest", "least"],
}
_COMPARED = {
    "amount": ["over", "above", "under", "below", "of at least", "greater than", "of less than"],
    "when": ["after", "before", "since", "later than", "earlier than", "prior to"],
    "things": ["more than", "at least", "fewer than", "over", "at most", "exactly"],
}


def measure(wh, name, random):
    """A slot's role and words, and a phrase such as "with the {} weight" that holds it.

    Which way a cue points is not learned, so the role says only whether it ranks or compares.
    """
    wh = wh if wh in _RANKED else "things"
    if random.random() < 0.55:
        return "max", random.choice(_RANKED[wh]), f"with the {{}} {name}"
    side = random.choice(_COMPARED[wh])
    if wh == "things":
        return ">", random.choice(["2", "three", "5", "ten", "12"]), f"with {side} {{}} {name}"
    number = random.randint(1800, 2030) if wh == "when" else random.randint(2, 999)
    return ">", str(number), f"{random.choice(['with', 'with a', 'having'])} {name} {side} {{}}"


def as_count(text, is_question, plurals, random):
    if not is_question:
        is_plural = text.removeprefix("the ").split()[0].endswith("s")
        return is_plural and random.choice(_COUNTS).replace("{}", text.removeprefix("the "))
    if match := re.fullmatch(rf"(?:what|which) ({_NOUN}s .*)", text):
        return f"how many {match[1]}"
    match = re.fullmatch(r"(?:who|what) ((?:does|did|has) .*|[a-z]+ed .*)", text)
    return match and f"how many {random.choice(plurals)} {match[1]}"


def as_condition(phrase, kind):
    """What is left of "the hives kept by {}" without its noun."""
    nouns = "|".join(map(re.escape, kind.nouns + kind.plurals))
    match = re.fullmatch(rf"(?:the )?(?:{nouns}) ((?:[a-z]+ed|in|at|on|from|by|with) .*)", phrase)
    return match and match[1]


def as_phrase(question):
    """The noun phrase for a question's answers, where its shape is a familiar one."""
    for pattern, replacement in _QUESTION_TO_PHRASE:
        if match := re.fullmatch(pattern, question):
            return match.expand(replacement)
    return None


def in_place(question):
    """With the question word left where the answer would stand."""
    match = _IN_PLACE.fullmatch(question)
    return match and " ".join(filter(None, ["{}", match[2], match[3], match[1]]))


def as_check(text, is_question, random):
    """The yes-or-no question that offers `{1}` as the answer."""
    if not is_question:
        return random.choice(_CHECKS).replace("{}", text)
    wh = rf"(?:who|what|(?:what|which) {_NOUN})"
    if match := re.fullmatch(rf"{wh} ({_AUXILIARY}) (\{{\}} .+)", text):
        return f"{match[1]} {match[2]} {{1}}"
    if match := re.fullmatch(rf"(where|when) ({_AUXILIARY}) (\{{\}}.*)", text):
        return f"{match[2]} {match[3]} in {{1}}"
    if match := re.fullmatch(rf"{wh} ({_BE}) (.*\{{\}})", text):
        return f"{match[1]} {{1}} {match[2]}"
    if match := re.fullmatch(r"who ([a-z]+ed|(?!does|has)[a-z]+(?=s ))(s?) (.*\{\})", text):
        return f"{'does' if match[2] else 'has'} {{1}} {match[1]} {match[3]}"
    return None


def roles(phrases):
    """The nouns in "the keeper of {}" and "{}'s keeper"."""
    return [match[1] or match[2] for phrase in phrases if (match := _ROLE.fullmatch(phrase))]


def role_questions(role):
    return [f"{{}} has which {role}", f"what {role} does {{}} have", f"{{}} {role}"]


def holder_questions(role, holders):
    return [
        f"which {holders} have {{}} as their {role}",
        f"what is {{}} the {role} of",
        f"{{}} is the {role} of which {holders}",
    ]


def sharing_phrases(role, holders):
    return [
        f"the {holders} with the same {role} as {{}}",
        f"{holders} that have the same {role} as {{}}",
        f"other {holders} of {{}}'s {role}",
        f"the {holders} whose {role} is also the {role} of {{}}",
    ]


def alias_templates(alias):
    """Forward and backward questions, then phrases, for a relation known only by a name."""
    forward, backward = frames(alias, tail="one")
    return forward.questions, backward.questions, forward.phrases, backward.phrases


def enrich(domain):
    """Add the rewritten templates to each of a domain's relations."""
    for wording in domain.relations:
        ends = domain.kinds[wording.subject], domain.kinds[wording.object]
        sides = [
            (wording.forward, wording.forward_phrases, wording.backward, wording.same_object),
            (wording.backward, wording.backward_phrases, wording.forward, wording.same_subject),
        ]
        for questions, phrases, _, _ in sides:
            short = [question for question in questions if question.count(" ") < 8]
            phrases += filter(None, map(as_phrase, short))
            questions += filter(None, map(in_place, short[: max(4, len(short) // 8)]))
        for (questions, phrases, opposite, sharing), holder in zip(sides, ends):
            for role in roles(phrases)[:2]:
                questions.append(role_questions(role)[len(role) % 3])
                opposite.append(holder_questions(role, holder.plurals[0])[len(role) % 3])
                if not holder.is_value:
                    sharing += sharing_phrases(role, holder.plurals[0])[len(role) % 2 :: 2]
    return domain
