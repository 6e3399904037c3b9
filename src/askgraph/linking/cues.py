"""The words that rank, compare or deny. English has few, so they are listed here.

A cue is only a proposal: "first" may belong to "first name". The model decides, as for a name.
"""

import itertools
import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from askgraph.linking.quantities import NUMBER_WORDS, SCALES, Quantity, find_quantities
from askgraph.linking.readings import Span


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Adjectives at the low end of their scale, by their first letters. Others are at the high end.
_LOW = re.compile(
    """small|short|low|light|cheap|few|least|less|tin[yi]|narrow|thin|shallow|slow|weak|poor|cold|
    cool|chill|near|clos(?:e|est)|south|west|min|bottom|wors|earl|soon|first|brief|slim|dr[yi]|
    quiet|soft|dim|dull|faint|lean|mild|rar(?:e|est)|scarc|spars|eas[yi]|simpl|gentl|flatt|empti|
    skinn|afford|inexpensive|economical|compact|modest|budget|puni|calm|gentl|tight|darkest""",
    re.VERBOSE,
)
_OLD = re.compile("old|eld|ancient|senior|antique")
_YOUNG = re.compile("young|new|recent|junior|fresh|modern")
_FAST = re.compile("fast|quick|speed|swift")
_GOOD = re.compile("best|better|top|high|leading")
_BAD = re.compile("wors|bottom|low")
_TIMES = _words("time duration latency seconds minutes hours days ms secs mins lap delay")
_RANKS = _words("rank ranking position place placing standing seed finish")
_COUNTING = _words("most least fewest more fewer less top max maximum min minimum")
_EXTREMES = _COUNTING - _words("more fewer less") | _words(
    "first last final best worst bottom peak leading"
)
_NOT_SUPERLATIVES = _words(
    """almost arrest attest chest conquest contest crest digest earnest forest guest harvest honest
    ingest interest invest manifest modest priest protest quest request suggest"""
)
NEGATIONS = _words(
    "no not t zero never without lack lacks lacking missing nobody nothing none neither cannot dont"
    " doesnt didnt isnt arent wasnt werent hasnt havent"
)
EXCLUSIONS = NEGATIONS | _words(
    "except excluding exclude other outside besides apart aside non nor minus but skip ignoring"
    " leave leaving avoid avoids free"
)
# These never go without effect, whatever the ranker thinks. "t" is the end of "isn't".
_DENIALS = _words("not t never except excluding")
_IDLE_AFTER_DENIAL = _words(
    """only sure know remember recall more less over under above below before after fewer later
    earlier exceeding"""
)
_ORDINALS = {"second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "fifth": 5}
_ABOVE = (
    "over|above|beyond|past|after|post|upwards of|excess of|north of|tops|topped|topping"
    "|(?:exceed|surpass|pass|clear|break|broke|beat|outl|outs|outn|outr|outw)[a-z]*"
)
_BELOW = "under|below|before|prior to|pre|beneath|south of|predat\\w*|ahead of|short of"
_FILLER = "(?: (?:the|a|an|year|about|around|roughly|age|of|usd|eur|gbp|l))*"
_BEFORE = [
    (re.compile(f"\\b(?:{phrases}){_FILLER}$"), rises, is_inclusive)
    for phrases, rises, is_inclusive in (
        ("at least|minimum|since|or after|or above|starting", True, True),
        ("at most|maximum|up to|until|till|within|or before|or below", False, True),
        (_ABOVE, True, False),
        (_BELOW, False, False),
    )
]
_AFTER = re.compile(r"(?:\w+ ){0,2}?(?:(?:or|and) (\w+)|(plus|onwards?)|at (least|most))\b")
_UPWARD = _words("more above over up after later plus onward onwards least greater")
_DOWNWARD = _words("less fewer below under before earlier most down")
_MAX_TOP = 100
_ANY_NUMBER_OF_STEPS = re.compile(
    r"\b(?:(?:indirect|transitive|recursive|ancest|descendant)\w*|ultimately|eventually|anywhere"
    r"|all the way|(?:any|all|every) (?:level|depth)s?|directly or|hierarchy|chain of \w+"
    r"|(?:up|down) the (?:\w+ )?(?:chain|line|tree)"
    r"|(?:every\w*|all)(?: \w+){0,2} (?:under|below|beneath|above)(?! \d))\b"
)


class Sense(NamedTuple):
    """Which way a word points. That depends on the relation: the oldest has the lowest year."""

    word: str
    is_reversed: bool = False

    def rises(self, is_date: bool, relation: str) -> bool:
        """
        >>> Sense("oldest").rises(False, "age"), Sense("oldest").rises(True, "birth date")
        (True, False)
        """
        word, named = self.word, relation.split()
        if _OLD.match(word) or _YOUNG.match(word):
            rises = is_date != bool(_OLD.match(word))
        elif _FAST.match(word) or word.startswith("slow"):
            rises = _TIMES.isdisjoint(named) == bool(_FAST.match(word))
        elif (_GOOD.match(word) or _BAD.match(word)) and not _RANKS.isdisjoint(named):
            rises = bool(_BAD.match(word))
        else:
            rises = not _LOW.match(word) and not (is_date and word.startswith("long"))
        return rises != self.is_reversed


class Side(NamedTuple):
    """Above or below something."""

    sense: Sense
    is_inclusive: bool


@dataclass(frozen=True, slots=True)
class Extreme:
    """The `top` best, without the `skipped` best. `top_span` is where that number stands."""

    span: Span
    sense: Sense
    may_count: bool
    top: int = 1
    top_span: Span | None = None
    skipped: int = 0


@dataclass(frozen=True, slots=True)
class Bound:
    """On one `side` of `first`; with none, from `first` to `last`, which may be the same."""

    span: Span
    first: Quantity
    last: Quantity
    side: Side | None


@dataclass(frozen=True, slots=True)
class Absence:
    span: Span


Cue: TypeAlias = Extreme | Bound | Absence


@lru_cache(maxsize=1 << 14)
def is_cue_word(word: str) -> bool:
    return _is_extreme(word) or word in NEGATIONS or _is_numeric(word)


def denies(words: Sequence[str], position: int) -> bool:
    """Whether a word denies something, which it does not in "not sure" or "not over 5"."""
    following = words[position + 1 : position + 2]
    return words[position] in _DENIALS and _IDLE_AFTER_DENIAL.isdisjoint(following)


def _is_extreme(word: str) -> bool:
    is_superlative = len(word) > 5 and word.endswith(("est", "most"))
    return word in _EXTREMES or (is_superlative and word not in _NOT_SUPERLATIVES)


def _is_numeric(word: str) -> bool:
    return word[0].isdigit() or word in NUMBER_WORDS or word in SCALES


def find_cues(text: str, words: list[str], labelled: Container[int] = ()) -> list[Cue]:
    """`words` are those of `text`, in lower case.

    The numbers at the positions `labelled` follow their noun, as in "above floor 3".
    """
    is_choice = "or" in words and "than" not in words
    if not is_choice and not any(map(is_cue_word, words)):
        return []
    quantities = find_quantities(text, words) if any(map(_is_numeric, words)) else []
    bounds = _bounds(quantities, words, labelled)
    sizes = [bound for bound in bounds if bound.span[0] not in labelled]
    ranking = [
        n
        for n, word in enumerate(words)
        if (_is_extreme(word) and words[n - 1 : n] != ["at"])
        or (is_choice and word.endswith(("er", "more", "less")))
    ]
    # In "the top 3 tallest", only the second word says which way.
    ranking = [n for n in ranking if words[n] != "top"] or ranking
    absences = [Absence((n, n + 1)) for n, word in enumerate(words) if word in NEGATIONS]
    return [*bounds, *(_extreme(words, n, sizes) for n in ranking), *absences]


def find_repeating(words: list[str]) -> list[Span]:
    """The words that ask for a relation to be followed any number of times.

    >>> find_repeating("who is under her directly or indirectly".split())
    [(4, 6), (6, 7)]
    """
    text = " ".join(words)
    ends = (match.span() for match in _ANY_NUMBER_OF_STEPS.finditer(text))
    return [(text.count(" ", 0, start), text.count(" ", 0, end) + 1) for start, end in ends]


def _sense(words: Sequence[str], position: int) -> Sense:
    """Of a word such as "cheaper", or of one such as "least" with the adjective after it."""
    word, following = words[position], "".join(words[position + 1 : position + 2])
    if (
        word in ("most", "more", "least", "less")
        and (
            _OLD.match(following)
            or _YOUNG.match(following)
            or _LOW.fullmatch(following[:7])
            or following in ("affordable", "inexpensive", "economical", "compact")
        )
        and not following.endswith("s")
        and following not in _EXTREMES
    ):
        return Sense(following, word.startswith("l"))
    if word.startswith(("furth", "farth")) and following in ("south", "west", "back"):
        return Sense("least")
    return Sense(word)


def _extreme(words: list[str], position: int, bounds: Sequence[Bound]) -> Extreme:
    span, sense = (position, position + 1), _sense(words, position)
    following = words[position + 1 : position + 2]
    may_count = words[position] in _COUNTING or following in (["number"], ["count"])
    may_count |= words[position] in ("biggest", "largest", "smallest", "busiest", "commonest")
    if rank := _ORDINALS.get(words[position - 1] if position else ""):
        return Extreme(span, sense, may_count, rank, (position - 1, position), rank - 1)
    for bound in bounds:
        number = bound.first.number or 0
        is_near = position - 7 <= bound.span[0] <= position + 1
        if is_near and not bound.side and not bound.first.unit and number in range(2, _MAX_TOP + 1):
            return Extreme(span, sense, may_count, int(number), bound.span)
    return Extreme(span, sense, may_count)


def _bounds(quantities: list[Quantity], words: list[str], labelled: Container[int]) -> list[Bound]:
    bounds = [Bound(q.span, q, q, _side_of(q, words, q.span[0] in labelled)) for q in quantities]
    for first, last in itertools.pairwise(quantities):
        between = words[
            first.span[1] + bool(first.unit and first.span[1] + 1 < last.span[0]) : last.span[0]
        ]
        is_opened = "between" in words[max(first.span[0] - 3, 0) : first.span[0]]
        is_dashed = not between and last.before.endswith("-")
        if is_dashed or between in (["to"], ["through"]) or (is_opened and between[:1] == ["and"]):
            bounds = [b for b in bounds if not (is_opened and b.first in (first, last))]
            bounds.append(Bound((first.span[0], last.span[1]), first, last, None))
    return bounds


def _side_of(quantity: Quantity, words: list[str], is_labelled: bool) -> Side | None:
    start, end = quantity.span
    if sign := re.search(r"([<>])(=?) ?\$?$", quantity.before):
        return Side(Sense("more", sign[1] == "<"), bool(sign[2]))
    if words[end - 1].endswith("+"):
        return Side(Sense("more"), True)
    if after := _AFTER.match(" ".join(words[end : end + 4])):
        word = after[after.lastindex or 0]
        if word in _UPWARD or word in _DOWNWARD:
            return Side(Sense("more", word in _DOWNWARD), True)
        if after[1] and word.endswith("er") and word not in ("other", "either", "whether"):
            return Side(Sense(word), True)
    if quantity.period and words[start - 1 : start] == ["by"]:
        return Side(Sense("less"), True)
    return side_before(words, start) or (side_before(words, start - 1) if is_labelled else None)


def side_before(words: Sequence[str], start: int) -> Side | None:
    """The comparison that the words before `start` make.

    >>> side_before("no more than".split(), 3)
    Side(sense=Sense(word='more', is_reversed=True), is_inclusive=True)
    """
    if "than" in words[max(start - 3, 0) : start]:
        than = max(n for n in range(start) if words[n] == "than")
        nearest = range(than - 1, -1, -1)
        graded = [n for n in nearest if words[n] in ("more", "less", "fewer", "worse")]
        graded += [n for n in nearest if words[n].endswith("er") and words[n] != "other"]
        if not graded:
            return None
        position = (
            than - 1 if words[than - 1].endswith("er") and than - 2 not in graded else graded[0]
        )
        sense = _sense(words, position)
        is_denied = position > 0 and words[position - 1] in ("no", "not")
        return Side(Sense(sense.word, sense.is_reversed != is_denied), is_denied)
    text = " ".join(words[max(start - 5, 0) : start])
    for pattern, rises, is_inclusive in _BEFORE:
        if match := pattern.search(text):
            is_denied = text[: match.start()].endswith(("not ", " t "))
            return Side(Sense("more", rises == is_denied), is_inclusive != is_denied)
    return None
