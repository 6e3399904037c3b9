"""The numbers and dates that a question states."""

import re
from dataclasses import dataclass

from askgraph.linking.readings import Span
from askgraph.linking.units import UNITS
from askgraph.text import word_offsets

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = (
    {word: n for n, word in enumerate(_SMALL.split())}
    | {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
    | {"once": 1, "twice": 2}
)
SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9}
SCALES |= {"trillion": 1e12}
_SHORT_SCALES = {"k": 1e3, "grand": 1e3, "mn": 1e6, "mil": 1e6, "b": 1e9, "bn": 1e9, "tn": 1e12}
_MONTH_NAMES = """january february march april may june july august september october november
    december""".split()  # noqa: SIM905
_MONTHS = [name[:3] for name in _MONTH_NAMES]
_MONTH = "|".join([*_MONTH_NAMES, *_MONTHS, "sept"])
_SCALE = "|".join(SCALES)
_DIGIT = "|".join(_SMALL.split()[1:10])
_ORDINAL = "(?:st|nd|rd|th)"
_QUANTITY = re.compile(
    rf"""(?<![a-z0-9.])(?:
        (?P<iso>\d{{4}}-(?:0[1-9]|1[0-2])(?:-[0-3]\d)?)
      | (?:(?P<day>\d\d?){_ORDINAL}?\ (?:of\ )?)? (?P<month>{_MONTH})\.?
        (?:\ (?P<late_day>\d\d?){_ORDINAL}?)? ,?\ (?:of\ )?(?P<year>\d{{4}})
      | (?P<decade>\d{{3}}0|\d0)'?s
      | (?P<century>\d\d?){_ORDINAL}[ -]century
      | (?:(?P<digits>-?(?:\d{{1,3}}(?:,\d{{3}})+|\d+)(?:\.\d+)?)
          | (?P<share>half\ |(?:a\ )?quarter\ of\ )?(?:a|an)(?=\ (?:{_SCALE}))
          | (?P<spelled>(?:{"|".join(NUMBER_WORDS)})\b(?:[ -](?:{_DIGIT})\b)?))
        (?P<scales>(?:\ ?(?:{_SCALE}|{"|".join(_SHORT_SCALES)})\b)*) (?P<suffix>[a-z]+\d?)?
    )(?![a-z0-9])""",
    re.VERBOSE,
)
_YEARS = range(1, 2200)
_DAY, _MONTH_STEP = 1e-4, 1e-2


@dataclass(frozen=True, slots=True)
class Quantity:
    """As a `number`, as a `period` on the scale of `term_values` (the end left out), or as both.

    `before` is the text up to it, where signs such as ">" and "$" stand.
    """

    span: Span
    number: float | None
    period: tuple[float, float] | None
    unit: str | None = None
    before: str = ""


def find_quantities(text: str, words: list[str]) -> list[Quantity]:
    """`words` are those of `text`, in lower case.

    >>> text = "over 2.5 million km in May 1990"
    >>> [(q.number, q.unit, q.period) for q in find_quantities(text, text.lower().replace(".", " ").split())]
    [(2500000.0, 'km', None), (None, None, (1990.05, 1990.06))]
    """  # noqa: E501
    text, offsets = word_offsets(text)
    found = []
    for match in _QUANTITY.finditer(text.lower()):
        inside = [n for n, offset in enumerate(offsets) if match.start() <= offset < match.end()]
        if not inside:
            continue
        span, before = (inside[0], inside[-1] + 1), text[: match.start()].rstrip()
        if period := _period(match):
            found.append(Quantity(span, None, period, before=before))
            continue
        number, unit = _number(match), match["suffix"]
        if unit == "m" and before.endswith(("$", "EUR", "L", "GBP")):
            number, unit = number * 1e6, None
        elif unit and unit not in UNITS:
            continue
        unit = unit or next((word for word in words[span[1] :][:1] if word in UNITS), None)
        is_year = not unit and match[0].isdigit() and number in _YEARS and number >= 100
        found.append(
            Quantity(span, number, (number, number + 1) if is_year else None, unit, before)
        )
    return found


def _number(match: re.Match[str]) -> float:
    number = {"": 1.0, "half ": 0.5}.get(match["share"] or "", 0.25)
    if match["digits"]:
        number = float(match["digits"].replace(",", ""))
    elif match["spelled"]:
        number = float(sum(NUMBER_WORDS[word] for word in re.split("[ -]", match["spelled"])))
    for scale in match["scales"].split():
        number *= (SCALES | _SHORT_SCALES)[scale]
    return round(number, 9)


def _period(match: re.Match[str]) -> tuple[float, float] | None:
    if match["decade"]:
        start = int(match["decade"])
        start += 0 if start >= 100 else 1900 if start >= 30 else 2000
        return start, start + (100 if start % 100 == 0 and start < 2000 else 10)
    if match["century"]:
        return 100 * int(match["century"]) - 100, 100 * int(match["century"])
    if match["iso"]:
        year, month, day, *_ = (*map(int, match["iso"].split("-")), 0)
    elif match["year"]:
        year, month = int(match["year"]), _MONTHS.index(match["month"][:3]) + 1
        day = int(match["day"] or match["late_day"] or 0)
    else:
        return None
    first = year + month * _MONTH_STEP + day * _DAY
    return round(first, 4), round(first + (_DAY if day else _MONTH_STEP), 4)
