"""Numbers that sort things into groups, as in "the rooms on floor 3"."""

from recipe.domain import Kind, Wording

COUNTER = "<counter>"
COUNTER_KIND = Kind(["number"], ["numbers"], "amount", ["1", "2", "3", "4", "5", "7", "9", "12"])
# People may say either word for a column that has the other.
_NOUNS = (
    ("round", "heat"),
    ("level", "tier"),
    ("floor", "storey"),
    ("grade", "band"),
    ("phase", "stage"),
    ("zone", "sector"),
    ("batch", "lot"),
    ("edition", "issue"),
    ("term", "semester"),
    ("ward", "district"),
    ("wave", "cohort"),
    ("volume", "part"),
)


def counter_wording(owner, kind, random):
    names = random.choice(_NOUNS)
    noun, things = random.choice(names), random.choice(kind.plurals)
    return Wording(
        owner,
        COUNTER,
        [noun, noun, f"{noun} number", *names],
        forward=[f"which {noun} is {{}} in", f"what {noun} was {{}}", f"{{}} {noun}"],
        backward=[f"which {things} are in {noun} {{}}", f"{kind.wh} was in {noun} {{}}"],
        forward_phrases=[f"{{}}'s {noun}"],
        backward_phrases=[f"the {things} {at} {noun} {{}}" for at in ("in", "of", "from")]
        + [f"the {noun} {{}} {things}", f"the {things} in the {{}} {noun}"],
        weight=1.5,
    )
