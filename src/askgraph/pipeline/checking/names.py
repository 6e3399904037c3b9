"""Which nodes a candidate's id or name may mean."""

import re
from collections.abc import Mapping

import numpy as np

from askgraph.graph.backend import Backend
from askgraph.graph.name_keys import Form, join_key
from askgraph.graph.terms import LITERAL
from askgraph.linking.cues import is_cue_word
from askgraph.linking.quantities import Quantity, find_quantities
from askgraph.question import TRUTHS, as_number, by_value
from askgraph.text import TITLES, fold_words


def value_key(text: str) -> str:
    """Equal for two spellings of one value.

    >>> value_key("1,200") == value_key("1200.0"), value_key("Yes")
    (True, 'true')
    """
    folded = text.strip().casefold()
    return TRUTHS.get(folded) or by_value(_as_stored(folded))


def _as_stored(text: str) -> str:
    """
    >>> _as_stored("8 March 2022"), _as_stored("£71,000"), _as_stored("eight"), _as_stored("8 km")
    ('2022-03-08', '71000', '8', '8 km')
    """
    bare = text.strip("$£€ ")
    if not any(map(is_cue_word, words := fold_words(bare))):
        return text
    match find_quantities(bare, words):
        case [Quantity((0, end), number, period, None, "")] if end == len(words):
            if number is not None:
                return f"{number:.15g}"
            year, month, day = re.findall(r"\d+(?=\.)|\d\d", f"{period[0]:.4f}" if period else "")
            return text if day == "00" else f"{year}-{month}-{day}"
    return text


def nodes_called(graph: Backend, name: str, aliases: Mapping[str, str]) -> list[int]:
    """The nodes with this id, label or alias, the best known first.

    A part of a name is not enough, since "Virginia" would then pass for "West Virginia".
    """
    name, words = name.strip(), fold_words(name)
    spellings = [words, words[1:]] if words[:1] == ["the"] else [words]
    found = graph.named([join_key(spelling) for spelling in spellings if spelling])
    entries = [entry for _, listed in found for entry in listed]
    named = [entry[0] for entry in entries if entry[1] <= Form.ALIAS]
    if as_number(name) is not None:  # name keys drop signs and decimal points
        named = [node for node in named if by_value(graph.describe(node)[1]) == by_value(name)]
    learned = aliases.get(" ".join(words))
    nodes = [*graph.find(name), *named, *(graph.find(learned)[:1] if learned else ())]
    if not nodes and as_number(name) is None:
        nodes = [entry[0] for entry in entries if entry[1] == Form.SHORTENED]
        nodes += [e[0] for e in entries if e[1] == Form.PART and _is_titled(graph, e[0], words)]
    return list(dict.fromkeys(nodes or graph.find(_as_stored(name))))


def _is_titled(graph: Backend, node: int, words: list[str]) -> bool:
    return [word for word in fold_words(graph.describe(node)[1]) if word not in TITLES] == words


def is_only_a_name(graph: Backend, node: int) -> bool:
    """A name is a node too, but no question leads to it or from it."""
    if graph.term(node)[0] != LITERAL:
        return False
    links = graph.outline.links(np.array([node])).tolist()
    return bool(links) and all(graph.schema.relations[link >> 1].gives_names for link in links)
