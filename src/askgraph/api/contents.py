"""What a graph holds, whichever model answers over it."""

import copy
import re
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from askgraph.errors import AskGraphError
from askgraph.graph.index import Index
from askgraph.graph.schema import CLASS_RELATIONS
from askgraph.question import MAX_CHARACTERS
from askgraph.text import FUNCTION_WORDS, fold_words

MAX_ENTITIES = 100
_UNDERSTOOD = ("read", "skipped", "types", "name_fields")
_TYPES_LISTED = 3
_WORDS_COMPLETED = 5


@dataclass
class Entity:
    """Up to three of its `types`, and the number of its `facts`, tell namesakes apart."""

    id: str
    label: str
    types: list[str]
    facts: int


@dataclass
class Completion:
    """`typed` is the end of the text, which the label of any of `entities` could replace."""

    typed: str
    entities: list[Entity]


class Contents:
    def __init__(self, index: Index | None) -> None:
        self._index = index

    def __repr__(self) -> str:
        return f"<askgraph.Graph: {self._index.counts['facts'] if self._index else 0:,} facts>"

    def info(self) -> dict[str, Any]:
        """Counts, how each source was read, what was skipped, types, name fields and relations."""
        index = self._loaded()
        relations = sorted(index.schema.relations, key=lambda relation: -relation.facts)
        return {
            "counts": dict(index.counts),
            "sources": [source["name"] for source in index.sources],
            **{part: copy.deepcopy(index.reading.get(part, [])) for part in _UNDERSTOOD},
            "relations": [asdict(relation) for relation in relations],
        }

    def find_entities(self, name: str, limit: int = 10) -> list[Entity]:
        """Entities with a name, or a word in one, that starts with `name`; best connected first."""
        if not 1 <= limit <= MAX_ENTITIES:
            raise AskGraphError(f"the limit must be from 1 to {MAX_ENTITIES}, not {limit}")
        if len(name) > MAX_CHARACTERS:
            raise AskGraphError(
                f"the name has {len(name):,} characters; the limit is {MAX_CHARACTERS:,}"
            )
        index = self._loaded()
        return [_entity(index, node) for node in index.complete(name, limit)]

    def complete(self, text: str, limit: int = 10) -> Completion:
        """The entities that the longest fitting end of an unfinished question could be naming."""
        text = text[-MAX_CHARACTERS:]
        starts = [word.start() for word in re.finditer(r"\b\w\S*", text)]
        for start in starts[-_WORDS_COMPLETED:] if text[-1:].isalnum() else ():
            typed = text[start:]
            words = fold_words(typed)
            could_name = len(typed) > 1 and not FUNCTION_WORDS.issuperset(words)
            if could_name and (entities := self.find_entities(typed, limit)):
                return Completion(typed, entities)
        return Completion("", [])

    def export(self, out: str | PathLike[str]) -> None:
        """Write N-Triples on which the SPARQL of each result gives the same answers."""
        from askgraph.indexing.export import export

        export(self._loaded(), Path(out))

    def _loaded(self) -> Index:
        if not self._index:
            raise AskGraphError("no graph was loaded")
        return self._index


def _entity(index: Index, node: int) -> Entity:
    nodes, relations = np.array([node]), index.schema.relations
    classes = [
        member_of
        for link in index.links(nodes).tolist()
        if not link & 1 and relations[link >> 1].name in CLASS_RELATIONS
        for member_of in index.edges(nodes, link)[1][:_TYPES_LISTED].tolist()
    ]
    types = [index.describe(member_of)[1] for member_of in classes[:_TYPES_LISTED]]
    return Entity(*index.describe(node), types, int(index.degrees(nodes)[0]))
