"""Properties that are true or false, and the ways that a question sets one as a condition."""

from typing import NamedTuple

_ADJECTIVES = """
active archived approved verified certified licensed insured retired suspended cancelled deleted
discontinued deprecated encrypted public private secure urgent overdue paid refundable taxable
exempt optional mandatory required recurring seasonal permanent temporary remote onsite portable
waterproof fireproof flammable toxic hazardous fragile perishable edible vegan vegetarian organic
spicy frozen imported handmade recycled reusable renewable electric automatic manual wireless
rechargeable adjustable foldable heated furnished vacant occupied listed protected endangered
extinct invasive nocturnal venomous migratory evergreen hardy coastal tidal navigable paved staffed
accredited subsidised sponsored featured published translated illustrated signed sealed locked
hidden shared editable billable eligible qualified vaccinated contagious chronic hereditary sterile
bilingual unionised profitable bankrupt independent accessible available bookable damaged broken
faulty obsolete experimental stable confidential anonymous compliant audited disputed resolved
escalated pinned muted banned flagged inspected calibrated insulated patented rented mortgaged
"""
_PHRASES = (
    "in stock, on sale, on hold, out of service, open to the public, family friendly, gluten free, "
    "full time, open source, read only, tax free, child safe, still running, self catering, "
    "in use, under warranty, for hire, open on sundays, free of charge, energy efficient"
)
_FEATURES = (
    "garden, balcony, garage, lift, pool, cellar, kitchen, cafe, shop, playground, alarm, camera, "
    "battery, keyboard, warranty, discount, deposit, permit, licence, backup, password, timer, "
    "attachment, index, preface, glossary, sunroof, trailer, ramp, canteen, pension, uniform, "
    "car park, waiting list, dress code, free trial, fire escape, night shift, gift shop, "
    "loading dock, criminal record, safety rail, guided tour, prescription, reception desk"
)
_SERVICES = (
    "parking, wifi, delivery, refunds, pets, children, smoking, cards, cash, bookings, returns, "
    "breakfast, childcare, storage, training, overtime, comments, exports, donations, volunteers, "
    "air conditioning, free shipping, online payment, disabled access, late opening, side effects"
)


class Flag(NamedTuple):
    """`predicates` are in the plural, and `checks` ask about `{}`. Each holds the word at `{1}`."""

    word: str
    names: list[str]
    predicates: list[str]
    checks: list[str]
    is_adjective: bool = False


def _quality(word, is_adjective):
    names = [word, f"is {word}", f"is {word}", f"{word} flag"]
    predicates = ["are {1}", "are {1}", "were {1}", "are still {1}", "are marked {1}"]
    checks = ["is {} {1}", "was {} {1}", "is {} still {1}", "is {} considered {1}"]
    return Flag(word, names, predicates, checks, is_adjective)


def _possession(word, articles, verbs):
    objects = [f"{verb} {article}{{1}}" for verb in verbs for article in articles]
    names = [f"has {word}", f"has {word}", word, f"{word} available"]
    return Flag(word, names, objects, [f"does {{}} {text}" for text in objects])


FLAGS = [
    *(_quality(word, True) for word in _ADJECTIVES.split()),
    *(_quality(phrase, False) for phrase in _PHRASES.split(", ")),
    *(_possession(w, ["a "], ["have", "have", "come with", "need"]) for w in _FEATURES.split(", ")),
    *(_possession(w, [""], ["have", "offer", "allow", "accept"]) for w in _SERVICES.split(", ")),
]


def condition(flag, things, random):
    """A question's form and text, asking which of the plural `things` have the flag."""
    predicate = random.choice(flag.predicates)
    short = predicate.removeprefix("are ").replace("have ", "with ")
    return random.choice(
        [
            ("list", f"which {things} {predicate}"),
            ("list", f"which {things} {predicate}"),
            ("list", f"which of the {things} {predicate}"),
            ("list", f"list the {things} that {predicate}"),
            ("list", f"{things} that {predicate}"),
            ("list", f"{things} {short}"),
            ("count", f"how many {things} {predicate}"),
        ]
        + [("list", f"{{1}} {things}"), ("count", f"how many {{1}} {things} are there")]
        * flag.is_adjective
    )
