"""What linking knows of one graph, between questions."""

from collections.abc import Callable, Mapping, Sequence
from math import log

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.backend import Backend
from askgraph.graph.name_keys import Form, NameEntry, join_key
from askgraph.graph.schema import spell_out
from askgraph.inflection import plural
from askgraph.linking.classes import ClassNames
from askgraph.linking.clues import MAX_RARITY, MIN_RARITY
from askgraph.linking.derived import unabridged
from askgraph.linking.flags import Flags
from askgraph.linking.numbered import Numbering
from askgraph.text import FUNCTION_WORDS, fold_words


class Linker:
    """`aliases` maps a phrase learned in training to a node's id."""

    def __init__(
        self,
        graph: Backend,
        weights: Mapping[str, float],
        aliases: Mapping[str, str],
        meaning: Callable[[str], NDArray[np.float32]],
        parts: Callable[[str], Sequence[str]],
        common_words: Sequence[str],
    ) -> None:
        self.graph = graph
        self.weights, self.meaning, self.parts = weights, meaning, parts
        self.classes = ClassNames(graph, meaning)
        self.flags = Flags(graph, meaning)
        self.numbering = Numbering(graph.schema, meaning)
        forms = [entries[0][1] for _, entries in graph.named(common_words)]
        shares = (sum(other <= form for other in forms) / len(common_words) for form in Form)
        self.rarities = [min(max(-log(s + 1e-9) - 0.5, MIN_RARITY), MAX_RARITY) for s in shares]
        relations = graph.schema.relations
        names = [name for r in relations for name in (r.name, *r.head.classes, *r.tail.classes)]
        known = {
            w
            for name in names
            for word in name.split()
            for w in (word, *unabridged(word), *parts(word))
        } - FUNCTION_WORDS
        self.schema_words = known | set(map(plural, known)) | _subject(graph)
        self.aliases: dict[str, list[NameEntry]] = {}
        for phrase, identifier in aliases.items():
            words = fold_words(phrase)
            for node in graph.find(identifier)[:1]:
                degree = graph.degrees(np.array([node])).item()
                self.aliases[join_key(words)] = [(node, int(Form.ALIAS), len(words), degree)]


def _subject(graph: Backend) -> set[str]:
    """All of "ascot.tsv" is about Ascot, so a question may say that word and name no node."""
    if len(graph.sources) != 1:
        return set()
    words = spell_out(graph.sources[0]["name"].partition(".")[0]).split()
    named = {words[position] for position, _ in graph.named(words)}
    return set(filter(str.isalpha, words)) - named - FUNCTION_WORDS
