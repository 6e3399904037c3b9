"""The forms of English words."""

import re
from collections.abc import Iterator
from functools import lru_cache

_PLURALS = (("ies", "y"), ("ives", "ife"), ("lves", "lf"), ("men", "man"), ("es", ""), ("s", ""))
_ENDINGS = ("s", "ies", "es", "iest", "est", "ied", "ed", "ing", "ier", "ers", "er", "most")
MIN_STEM = 3
_IRREGULAR_PLURALS = dict(
    pair.split(":")
    for pair in """people:person men:man women:woman children:child feet:foot teeth:tooth mice:mouse
    geese:goose criteria:criterion phenomena:phenomenon fungi:fungus wives:wife knives:knife
    wolves:wolf shelves:shelf leaves:leaf loaves:loaf halves:half calves:calf""".split()  # noqa: SIM905
)
# Only those that are seldom another word: "left", "found" and "saw" are not here.
_IRREGULAR_VERBS = {
    form: verb
    for verb, *forms in (
        entry.split(":")
        for entry in """beat:beaten begin:began:begun breed:bred bring:brought build:built
        buy:bought catch:caught choose:chose:chosen draw:drew:drawn drive:drove:driven
        eat:ate:eaten feed:fed fight:fought fly:flew:flown give:gave:given grow:grew:grown
        hide:hid:hidden hold:held keep:kept know:knew:known lead:led lend:lent lose:lost make:made
        meet:met oversee:oversaw:overseen pay:paid ride:rode:ridden run:ran sell:sold send:sent
        sing:sang:sung speak:spoke:spoken spend:spent steal:stole:stolen take:took:taken
        teach:taught tell:told throw:threw:thrown
        wear:wore:worn win:won write:wrote:written""".split()  # noqa: SIM905
    )
    for form in forms
}
_SINGULARS = (
    *((rf"\b{many}$", one) for many, one in _IRREGULAR_PLURALS.items()),
    (r"\b(mov|cook|zomb|calor|p|t)ies$", r"\1ie"),
    (r"\b(series|species|news)$", r"\1"),
    (r"ies$", "y"),
    (r"(ss|x|ch|sh|[^aeiou]us)es$", r"\1"),
    (r"([^siu])s$", r"\1"),
)


@lru_cache(maxsize=4096)
def singular_forms(word: str) -> tuple[str, ...]:
    """Every likely one, for a caller that can look them up; `singular` chooses."""
    if word in _IRREGULAR_PLURALS:
        return (_IRREGULAR_PLURALS[word],)
    return tuple(
        word.removesuffix(plural) + singular
        for plural, singular in _PLURALS
        if word.endswith(plural) and (len(word) - len(plural) >= MIN_STEM or not word.isalpha())
    )


def plural(noun: str) -> str:
    """
    >>> plural("city"), plural("box"), plural("people"), plural("person")
    ('cities', 'boxes', 'people', 'people')
    """
    if is_plural(noun):
        return noun
    regular = re.sub(r"([^aeiou])y$", r"\1ie", re.sub(r"(s|x|ch|sh)$", r"\1e", noun)) + "s"
    return next((many for many, one in _IRREGULAR_PLURALS.items() if one == noun), regular)


def stems_of(word: str) -> Iterator[str]:
    """
    >>> {"price", "log"} <= {*stems_of("priciest"), *stems_of("loggers")}
    True
    """
    for ending in _ENDINGS:
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) >= MIN_STEM:
            yield from (
                (stem, f"{stem}e", f"{stem}y")
                if ending[0] != "i"
                else (f"{stem}y", stem, f"{stem}e")
            )
            if stem[-1] == stem[-2]:
                yield stem[:-1]


@lru_cache(maxsize=1 << 14)
def word_family(word: str) -> frozenset[str]:
    """Two forms of one word have a member in common.

    >>> "recommend" in word_family("recommended") & word_family("recommends")
    True
    >>> "sell" in word_family("sold") & word_family("sells")
    True
    """
    verb = _IRREGULAR_VERBS.get(word, word)
    return frozenset((word, verb, *singular_forms(word), *stems_of(word)))


@lru_cache(maxsize=4096)
def is_plural(noun: str) -> bool:
    return noun in _IRREGULAR_PLURALS or bool(re.search("[^sui']s$", noun))


def singular(words: str) -> str:
    """
    >>> [singular(name) for name in ("order items", "categories", "status", "houses")]
    ['order item', 'category', 'status', 'house']
    """
    for pattern, ending in _SINGULARS:
        if re.search(pattern, words):
            return re.sub(pattern, ending, words)
    return words


def abbreviates(short: str, noun: str) -> bool:
    """Whether the last word of `short` is the last word of `noun`, with letters left out or not.

    >>> abbreviates("dept", "sales department"), abbreviates("part", "department")
    (True, False)
    """
    short, noun = (words.rpartition(" ")[2] for words in (short, noun))
    letters = iter(noun)
    return bool(short) and noun.startswith(short[0]) and all(each in letters for each in short)
