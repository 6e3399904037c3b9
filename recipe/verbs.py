"""A model-written domain of bare verbs, where only grammar tells who did what, when and where."""

import re

from recipe.domain import Domain, Kind, Wording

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
WORDINGS_PER_VERB = 3


def _forms():
    for base in _REGULAR.split():
        past = re.sub(r"([^aeiou])y$", r"\1i", base).removesuffix("e") + "ed"
        yield base, past, past
    yield from (verb.split("/") for verb in _IRREGULAR.split())


def _wordings(base, past, done):
    does = re.sub(r"(ch|sh|s)$", r"\1e", re.sub(r"([^aeiou])y$", r"\1ie", base)) + "s"
    yield Wording(
        "thing",
        "thing",
        [does, past, past, f"has {done}"],
        [f"{done} by", f"is {done} by", f"was {done} by"],
        [
            *(f"{wh} {do} {{}} {base}" for wh in ("who", "what") for do in ("does", "did")),
            *(f"{wh} {be} {done} by {{}}" for wh, be in (("who", "was"), ("what", "is"))),
            f"whom has {{}} {done}",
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


def verb_domain(places):
    kinds = {
        "thing": Kind(["thing"], ["things"], "what", []),
        "date": Kind(["date"], ["dates"], "when", _DATES),
        "place": Kind(["place", "city", "town"], ["places", "cities", "towns"], "where", places),
    }
    return Domain("verbs", kinds, [wording for forms in _forms() for wording in _wordings(*forms)])
