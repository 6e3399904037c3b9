"""Rewriting templates, so that each relation is asked about in more ways than were written."""

import re

_BE = "is|are|was|were"
_AUXILIARY = f"{_BE}|does|do|did|has|have|can"
_NOUN = rf"(?!(?:{_AUXILIARY}|'s)\b)[a-z]+"
_PREPOSITIONS = ("by", "of", "in", "on", "at", "to", "for", "from", "with", "after", "as", "into")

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
    "any": ["{}", "list {}", "show me {}", "name {}", "give me {}", "find {}", "tell me {}"],
}
COURTESIES = ["please {}", "{} please", "can you tell me {}", "do you know {}", "i want to know {}"]

# Counting, comparing and checking are not chains, so the right reply to them is "no answer".
BEYOND_CHAINS = [
    "count {}",
    "how many are {}",
    "what is the number of {}",
    "how many {bare} are there",
    "which of {} is the {extreme}",
    "of {}, which is the {extreme}",
    "what is the {extreme} of {}",
    "which is the {extreme} {bare}",
    "is {name} one of {}",
    "is {name} {}",
    "was {name} {}",
    "what is not among {}",
    "which of {} are {comparison}",
    "list {} {comparison}",
    "what is the average of {}",
]
EXTREMES = ["largest", "smallest", "oldest", "newest", "longest", "shortest", "highest", "earliest"]
COMPARISONS = ["over 500", "under 20", "from before 1990", "later than 2015", "with more than 3"]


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


def as_check(question, name):
    """The yes-or-no question that offers `name` as the answer."""
    match = re.fullmatch(
        rf"(?:who|what|(?:what|which) {_NOUN}) ({_AUXILIARY}) (\{{\}} .+)", question
    )
    return match and f"{match[1]} {match[2]} {name}"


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
        f"the {holders} that share their {role} with {{}}",
        f"the {holders} whose {role} is also the {role} of {{}}",
    ]


def alias_templates(alias):
    """Forward and backward questions, then phrases, for a relation known only by a name."""
    alias = re.sub(r"^(is an?|is|was|has an?|has) ", "", alias)
    if alias.split()[-1] in _PREPOSITIONS:
        return (
            [f"what is {{}} {alias}", f"who was {{}} {alias}", f"{{}} is {alias} what"],
            [f"what is {alias} {{}}", f"who was {alias} {{}}", f"which ones are {alias} {{}}"],
            [f"the one that {{}} is {alias}"],
            [f"those {alias} {{}}", f"the things that are {alias} {{}}"],
        )
    return (
        [f"what is the {alias} of {{}}", f"what is {{}}'s {alias}", *role_questions(alias)],
        [
            f"whose {alias} is {{}}",
            f"what has the {alias} {{}}",
            *holder_questions(alias, "things"),
        ],
        [f"the {alias} of {{}}", f"{{}}'s {alias}"],
        [f"those whose {alias} is {{}}", f"the things with the {alias} {{}}"],
    )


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
