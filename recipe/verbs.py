"""A model-written domain of bare verbs, where only grammar tells who did what, when and where."""

import re

from askgraph.inflection import plural
from recipe.domain import Kind, Wording

_REGULAR = """
    accuse acquire admire advise appoint approve arrest assist attack audit block blame call
    certify challenge charge cite coach consult contact contain convert copy cover create defeat
    defend design detect donate edit elect employ endorse examine extend finance follow found fund
    guard guide help hire host import include infect inform inspect inspire insure interview invite
    invoice judge launch license like manage mention mentor merge monitor notify open oppose own
    power precede protect publish raise recommend recruit register repair replace represent rescue
    review serve sign sponsor succeed sue supervise supply support survey test thank track train
    treat trigger trust use verify visit warn watch
"""
_IRREGULAR = """
    beat/beat/beaten bite/bit/bitten build/built/built buy/bought/bought catch/caught/caught
    choose/chose/chosen draw/drew/drawn drive/drove/driven eat/ate/eaten feed/fed/fed
    find/found/found hold/held/held know/knew/known lead/led/led make/made/made see/saw/seen
    sell/sold/sold send/sent/sent steal/stole/stolen teach/taught/taught tell/told/told
"""
_DATES = ["1908", "1975", "2011", "1954-09-21", "2003-01-30", "2019-06-11", "12 May 1988", "1832"]
_WITH_PREPOSITIONS = """
    answer/to appeal/to apply/to belong/to borrow/from compete/with connect/to contribute/to
    convert/into depend/on derive/from descend/from drain/into evolve/into export/to flow/into
    focus/on import/from inherit/from invest/in learn/from lend/to link/to merge/into migrate/to
    point/to refer/to rely/on reply/to report/to respond/to result/in subscribe/to transfer/to
    turn/into vote/for wait/for work/for work/under yield/to
"""
_ROLES = """
    adviser agent ancestor assistant backup boss child client coach deputy guardian heir host
    landlord leader manager mentor owner parent partner predecessor prerequisite pupil source
    sponsor successor supervisor supplier target teacher tenant tutor
"""


def _past(base):
    return re.sub(r"([^aeiou])y$", r"\1i", base).removesuffix("e") + "ed"


def _forms():
    for base in _REGULAR.split():
        yield base, _past(base), _past(base)
    yield from (verb.split("/") for verb in _IRREGULAR.split())


def _wordings(base, past, done):
    does = plural(base)
    yield Wording(
        "thing",
        "thing",
        [does, past, past, f"has {done}"],
        [f"{done} by", f"is {done} by", f"was {done} by"],
        [
            *(f"{wh} {do} {{}} {base}" for wh in ("who", "what") for do in ("does", "did")),
            *(f"{wh} {be} {done} by {{}}" for wh, be in (("who", "was"), ("what", "is"))),
            f"whom has {{}} {done}",
            f"which ones has {{}} {done}",
        ],
        [
            *(f"{wh} {verb} {{}}" for wh in ("who", "what") for verb in (does, past)),
            *(f"{wh} {be} {{}} {done} by" for wh, be in (("who", "was"), ("what", "is"))),
            f"who has {done} {{}}",
        ],
        [f"those {done} by {{}}", f"the ones {{}} {past}", f"the one that {{}} {does}"],
        [f"the one who {past} {{}}", f"those that {base} {{}}", f"the one {{}} is {done} by"],
        weight=3,
    )
    for kind, wh, preposition, unit in (
        ("date", "when", "on", "year"),
        ("place", "where", "in", "city"),
    ):
        yield Wording(
            "thing",
            kind,
            [done, f"{done} {preposition}", f"{done} at", f"{kind} {done}", f"{done} {unit}"],
            [],
            [
                f"{wh} was {{}} {done}",
                f"{wh} did {{}} get {done}",
                f"what {unit} was {{}} {done} in",
            ],
            [f"what was {done} in {{}}", f"who got {done} {preposition} {{}}"],
            [f"the {kind} {{}} was {done}"],
            [f"those {done} {preposition} {{}}"],
        )


def _with_preposition(base, preposition):
    does, past = f"{plural(base)} {preposition}", f"{_past(base)} {preposition}"
    base = f"{base} {preposition}"
    return Wording(
        "thing",
        "thing",
        [does, does, past],
        [],
        [
            f"{wh} {do} {{}} {base}"
            for wh in ("who", "what", "which ones")
            for do in ("does", "did")
        ],
        [
            *(f"{wh} {verb} {{}}" for wh in ("who", "what") for verb in (does, past)),
            f"which ones {base} {{}}",
        ],
        [f"the one {{}} {does}", f"those that {{}} {past}"],
        [f"those that {base} {{}}", f"everyone who {does} {{}}"],
        weight=4,
    )


def role_wording(noun):
    nouns = plural(noun)
    return Wording(
        "thing",
        "thing",
        [noun, f"has {noun}", nouns],
        [f"{noun} of", f"is {noun} of"],
        [f"who is {{}}'s {noun}", f"what is the {noun} of {{}}", f"which {nouns} does {{}} have"],
        [f"whose {noun} is {{}}", f"who is {{}} the {noun} of", f"who has {{}} as their {noun}"],
        [f"{{}}'s {noun}", f"the {noun} of {{}}", f"the {nouns} of {{}}"],
        [f"those whose {noun} is {{}}", f"the ones with {{}} as {noun}"],
        weight=4,
    )


def verb_wordings():
    """A list of wordings for each word."""
    return [
        *(list(_wordings(*forms)) for forms in _forms()),
        *([_with_preposition(*pair.split("/"))] for pair in _WITH_PREPOSITIONS.split() * 2),
        *([role_wording(noun)] for noun in _ROLES.split() * 2),
    ]


def verb_kinds(places):
    return {
        "thing": Kind(["thing"], ["things"], "what", []),
        "date": Kind(["date"], ["dates"], "when", _DATES),
        "place": Kind(["place", "city", "town"], ["places", "cities", "towns"], "where", places),
    }
