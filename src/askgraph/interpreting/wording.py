"""Signs in a question's own words: the relations that it speaks of, and what it asks for."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np

from askgraph.graph.backend import Backend, Ints
from askgraph.graph.schema import CLASS_RELATIONS, SUBCLASS_RELATIONS
from askgraph.inflection import is_plural, word_family
from askgraph.interpreting.voice import stands_at_tail
from askgraph.linking.classes import KINDS_OF, OPENERS
from askgraph.linking.derived import unabridged
from askgraph.linking.mentions import Mentions
from askgraph.linking.readings import Span
from askgraph.linking.segmenting import Group
from askgraph.search.scores import Chain, Floats, Form
from askgraph.text import FUNCTION_WORDS

_RELATED = 0.25
_USUAL_RELATIONS = 25
_ANSWERS_JUDGED = 3
_MANY_ANSWERS = 30
_NO_WORDS: frozenset[str] = frozenset()
_SILENT = FUNCTION_WORDS | {"id"}


class _Word(NamedTuple):
    """The schema's words that a question's word is a form of, and its similarity to near ones."""

    spelled: frozenset[str]
    near: dict[str, float]


class RelationNames:
    """`words` has the telling words in the name of each relation, as the hops number them.

    `subjects` has those and the words of the classes at its ends.
    """

    def __init__(
        self,
        graph: Backend,
        meaning: Callable[[str], Floats],
        parts: Callable[[str], Sequence[str]],
    ) -> None:
        schema, self.outline, self._meaning = graph.schema, graph.outline, meaning
        relations = schema.hop_relations()
        self.choices = log(max(sum(r.is_followed for r in schema.relations) / _USUAL_RELATIONS, 1))
        self.words = [
            frozenset(() if r.name in CLASS_RELATIONS else r.name.split()) - _SILENT
            for r in relations
        ]
        self.subjects = [
            words.union(" ".join(r.head.classes + r.tail.classes).split())
            for words, r in zip(self.words, relations)
        ]
        self.between_things = {
            n: relation.name.split()
            for n, (relation, links) in enumerate(zip(relations, schema.hops[::2]))
            if relation.head.kind == relation.tail.kind == "thing" and len(links) == 1
        }
        self.whole_names = {word for words in self.words if len(words) == 1 for word in words}
        self._vocabulary = sorted(frozenset().union(*self.subjects)) or [""]
        self._meanings = np.array(list(map(meaning, self._vocabulary)))
        self._by_form: dict[str, set[str]] = {}
        for word in frozenset().union(*self.words):
            meant = (word, *(unabridged(part)[-1] for part in parts(word)))
            for form in frozenset().union(*map(word_family, meant)):
                self._by_form.setdefault(form, set()).add(word)
        # The things that a relation called "brand" points to are brands.
        self.links_from: dict[str, list[int]] = {}
        for relation, links in zip(relations, schema.hops[::2]):
            if relation.tail.kind == "thing":
                noun = relation.name.removeprefix("has ").removesuffix(" id")
                self.links_from.setdefault(noun, []).append(links[-1] ^ 1)
        self.read = lru_cache(1 << 13)(self._read)

    def _read(self, word: str) -> _Word:
        spelled = frozenset().union(*(self._by_form.get(form, ()) for form in word_family(word)))
        similarity = self._meanings @ self._meaning(word)
        near = np.flatnonzero(similarity >= _RELATED).tolist()
        return _Word(spelled, {self._vocabulary[n]: similarity.item(n) for n in near})


class Wording:
    """Of one question, divided into mentions in one way."""

    def __init__(self, names: RelationNames, mentions: Mentions, groups: Sequence[Group]) -> None:
        self._names, self._words = names, mentions.words
        taken = {n for group in groups for n in range(*group.span)}
        words = {
            n: names.read(word)
            for n, word in enumerate(mentions.words)
            if n not in taken and word not in OPENERS
        }
        self._said = frozenset().union(*[word.spelled for word in words.values()])
        self._nears = [word.near for word in words.values()]
        classes = {n for m in mentions.classes if not m.is_guess for n in range(*m.span)}
        # Each with the word before it, since in "postal code" the first says which code.
        self._rest = [
            (word, words.get(n - 1, word)) for n, word in words.items() if n not in classes
        ]
        # In "Ada's hives", the noun comes after the name.
        place = (
            next((n for n in words if n >= mentions.asked), -1)
            if mentions.asked is not None
            else -1
        )
        is_noun = place == mentions.asked or (place > 0 and is_plural(mentions.words[place]))
        self._asked = asked = words[place] if is_noun else None
        self._noun = mentions.words[place] if asked else ""
        nouns = asked.spelled if asked and place not in classes else ()
        self._asked_links = {link for noun in nouns for link in names.links_from.get(noun, ())}

    def of_hops(self, hops: Chain, is_like_asked: bool = False) -> dict[str, float]:
        names, said = self._names, self._said
        followed = subjects = _NO_WORDS
        for hop in hops:
            followed |= names.words[hop >> 1]
            subjects |= names.subjects[hop >> 1]
        whole = partial = stray = 0
        for word, modifier in self._rest:
            if not followed.isdisjoint(word.spelled) or (is_like_asked and word is self._asked):
                continue
            stray += word.near.keys().isdisjoint(subjects)
            if word.spelled and followed.isdisjoint(modifier.spelled):
                is_whole = not word.spelled.isdisjoint(names.whole_names)
                whole, partial = whole + is_whole, partial + (not is_whole)
        nearest = dict.fromkeys(followed, 0.0)
        for near in self._nears:
            for name in near.keys() & followed:
                nearest[name] = max(nearest[name], near[name])
        meant = sorted(nearest.values())  # since a set's order varies
        return {
            "query": 1,
            "many_choices": names.choices,
            "name_meant": sum(meant) / (len(meant) or 1),
            "name_unsaid": log(1 + len(followed - said)),
            "name_far": log(1 + meant.count(0.0)),
            "relation_unused": whole,
            "word_unused": partial,
            "stray_word": stray,
        }

    def agrees(self, span: Span, hop: int) -> bool | None:
        """Whether the grammar has the name at `span` take `hop`, if it says."""
        names = self._names
        own = names.words[hop >> 1]
        name, at_tail = names.between_things.get(hop >> 1, []), None
        if " ".join(name) in SUBCLASS_RELATIONS and not KINDS_OF.isdisjoint(self._words):
            at_tail = stands_at_tail(self._words, span, ["kind", "of"], KINDS_OF.__contains__)
        elif own and own <= self._said and name:
            at_tail = stands_at_tail(
                self._words, span, name, lambda word: not own.isdisjoint(names.read(word).spelled)
            )
        return None if at_tail is None else at_tail == bool(hop & 1)

    def of_answers(self, answers: Ints, form: Form) -> dict[str, float]:
        signs: dict[str, float] = {}
        if not len(answers) or form > Form.COUNT:
            return signs
        if self._asked or form == Form.COUNT:
            wants_many = is_plural(self._noun) or form == Form.COUNT
            signs["plural" if wants_many else "singular"] = log(min(len(answers), _MANY_ANSWERS))
        if self._asked_links:
            links = self._names.outline.links(answers[:_ANSWERS_JUDGED]).tolist()
            signs["unlike_asked" if self._asked_links.isdisjoint(links) else "like_asked"] = 1
        return signs
