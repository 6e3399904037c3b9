"""The one way that questions and names are split into words."""

import re
from functools import cache
from importlib.resources import files

from anyascii import anyascii

WORD = re.compile(r"[A-Za-z0-9]+[+#]*|'[sS]\b")

FUNCTION_WORDS = frozenset(
    """'s a about after all also an and any are as at be been before being both but by can could did
    do does each for from had has have he her his how i if in into is it its many me much my no not
    of on or other our out over she so some than that the their them there these they this those to
    under up was we were what when where which who whom whose why will with would you your
    """.split()  # noqa: SIM905
)
TITLES = frozenset(("dr", "prof", "professor", "sir", "dame", "mr", "mrs", "ms"))


def split_words(text: str) -> list[str]:
    """Words in their own case, without accents or punctuation.

    >>> split_words("Zoë's C++ co_author?")
    ['Zoe', "'s", 'C++', 'co', 'author']
    """
    return WORD.findall(text if text.isascii() else anyascii(text))


def fold_words(text: str) -> list[str]:
    return [word.lower() for word in split_words(text)]


def word_offsets(text: str) -> tuple[str, list[int]]:
    """The text in ASCII, and where each of its words starts there."""
    text = anyascii(text)
    return text, [match.start() for match in WORD.finditer(text)]


@cache
def read_listing(package: str, name: str) -> dict[str, str]:
    """A packaged file's lines, each as its first word and the rest."""
    lines = files(package).joinpath(name).read_text().splitlines()
    return dict(line.split(" ", 1) for line in lines)
