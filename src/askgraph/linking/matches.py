"""The spans of a question that are, or nearly are, names in the graph."""

from collections.abc import Container, Mapping, Sequence
from functools import cache
from itertools import accumulate, product
from typing import NamedTuple

from rapidfuzz.distance import OSA

from askgraph.graph.backend import Backend
from askgraph.graph.name_keys import MAX_NAME_WORDS, Form, NameEntry, join_key
from askgraph.inflection import singular_forms
from askgraph.linking.derived import base_forms
from askgraph.linking.readings import Span
from askgraph.linking.spelling import is_within, one_slip_away
from askgraph.text import FUNCTION_WORDS, fold_words

NAMESAKES_COMPARED = 32
LAST_WHOLE_FORM = int(Form.SHORTENED)
PART = int(Form.PART)
_LONG_NAME = 10
_OPENING = 4
_OBSCURE = 40


class Match(NamedTuple):
    """`route` is the clue for a match that is not letter for letter."""

    span: Span
    entries: list[NameEntry]
    route: str | None = None

    @property
    def is_whole(self) -> bool:
        _, form, words, _ = self.entries[0]
        return not self.route and form <= LAST_WHOLE_FORM and words == self.span[1] - self.span[0]

    @property
    def is_rare_part(self) -> bool:
        """Part of an obscure name, which a slip in a well-known one may spell by chance."""
        _, form, _, degree = self.entries[0]
        return not self.route and form == PART and degree < _OBSCURE


@cache
def _all_spans(words: int) -> tuple[Span, ...]:
    ends = (range(start + 1, min(start + MAX_NAME_WORDS, words) + 1) for start in range(words))
    return tuple((start, end) for start, listed in enumerate(ends) for end in listed)


def look_up(
    graph: Backend, words: list[str], aliases: Mapping[str, list[NameEntry]], likely: Sequence[Span]
) -> list[Match]:
    """Every span as written, every word as a plural, and the `likely` spans as derived forms."""
    pieces = [word.removeprefix("'") for word in words]
    keys: list[str] = []
    for start in range(len(pieces)):
        keys += accumulate(pieces[start : start + MAX_NAME_WORDS])
    spans, written = list(_all_spans(len(pieces))), len(keys)
    known = () if aliases.keys().isdisjoint(keys) else zip(keys, spans)
    matches = [Match(span, aliases[key], "learned") for key, span in known if key in aliases]
    plurals = [(n, n + 1) for n, piece in enumerate(pieces) if piece[-1] in "sn"]
    for start, end in dict.fromkeys((*likely, *plurals)):
        opening = "".join(pieces[start : end - 1])
        for base in (base_forms if (start, end) in likely else singular_forms)(pieces[end - 1]):
            keys.append(opening + base)
            spans.append((start, end))
    # A name may have "&", which is no word.
    for middle in (n for n, piece in enumerate(pieces) if piece == "and"):
        starts, ends = range(max(middle - 2, 0), middle), range(middle + 2, len(pieces) + 1)[:3]
        for start, end in product(starts, ends):
            keys.append("".join(pieces[start:middle] + pieces[middle + 1 : end]))
            spans.append((start, end))
    for position, entries in graph.named(keys):
        if position < written:
            matches.append(Match(spans[position], entries))
        else:
            matches += _derived(spans[position], entries)
    return matches


def _derived(span: Span, entries: list[NameEntry]) -> list[Match]:
    """Another form of a span counts only where it is a whole name."""
    wholes = [entry for entry in entries if entry[1] <= LAST_WHOLE_FORM]
    return [Match(span, wholes, "derived")] if wholes else []


def renamed(graph: Backend, keys: Sequence[tuple[Span, str]]) -> list[Match]:
    """The whole names among the `keys`, which are other ways to write their spans."""
    found = graph.named([key for _, key in keys]) if keys else ()
    return [match for n, entries in found for match in _derived(keys[n][0], entries)]


def misspelled(graph: Backend, words: list[str], span: Span, last_form: int) -> Match | None:
    found = graph.named(one_slip_away(join_key(words[slice(*span)])))
    entries = [entry for _, listed in found for entry in listed if entry[1] <= last_form]
    return Match(span, sorted(entries, key=_preference), "misspelled") if entries else None


def guess(
    graph: Backend, words: list[str], span: Span, matches: Sequence[Match], idle: Container[int]
) -> Match | None:
    """The names that a span nearly is. The words at the positions `idle` need not be in them."""
    start, end = span
    if slipped := misspelled(graph, words, span, PART):
        return slipped
    telling = [n for n in range(start, end) if n not in idle and words[n] not in FUNCTION_WORDS]
    inside = {
        entry[0]: entry
        for (first, last), listed, _ in matches
        if start <= first and last <= end and any(first <= n < last for n in telling)
        for entry in listed[:NAMESAKES_COMPARED]
        if entry[1] <= PART
    }
    typed = [words[n] for n in telling]
    entries = [e for n, e in inside.items() if is_within(typed, fold_words(graph.describe(n)[1]))]
    if entries:
        return Match(span, sorted(entries, key=_preference), "loose")
    return _two_slips_away(graph, words, span)


def _two_slips_away(graph: Backend, words: list[str], span: Span) -> Match | None:
    """Only a long name is still telling then, and only one that starts rightly is looked for."""
    typed = join_key(words[slice(*span)])
    if len(typed) < _LONG_NAME or not typed.isalpha():
        return None
    nodes = graph.complete(typed[:_OPENING], NAMESAKES_COMPARED)
    keys = (join_key(fold_words(graph.describe(node)[1])) for node in nodes)
    found = graph.named([key for key in keys if OSA.distance(typed, key) <= 2])
    entries = [entry for _, listed in found for entry in listed if entry[1] <= LAST_WHOLE_FORM]
    return Match(span, sorted(entries, key=_preference), "misspelled") if entries else None


def _preference(entry: NameEntry) -> tuple[int, int]:
    return entry[1], -entry[3]
