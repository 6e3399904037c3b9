"""Which nodes a candidate's id or name may mean."""

from collections.abc import Mapping

from askgraph.graph.backend import Backend
from askgraph.graph.name_keys import Form, join_key
from askgraph.question import as_number, by_value
from askgraph.text import fold_words

_TRUTH = {"yes": "true", "no": "false"}


def value_key(text: str) -> str:
    """Equal for two spellings of one value.

    >>> value_key("1,200") == value_key("1200.0"), value_key("Yes")
    (True, 'true')
    """
    folded = text.strip().casefold()
    return _TRUTH.get(folded) or by_value(folded)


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
    return list(dict.fromkeys(nodes))
