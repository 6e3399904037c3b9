"""Signs in a question's own words: the relations that it spells out, and what it asks for."""

from collections.abc import Sequence
from functools import lru_cache
from math import log

from askgraph.graph.backend import Backend, Ints
from askgraph.graph.schema import CLASS_RELATIONS
from askgraph.interpreting.branches import Branch
from askgraph.linking.derived import is_plural, unabridged, word_family
from askgraph.linking.linker import Mentions
from askgraph.linking.segmenting import Group
from askgraph.search.scores import Form
from askgraph.text import FUNCTION_WORDS

_ANSWERS_JUDGED = 3
_MANY_ANSWERS = 30


class RelationNames:
    """`words` has the telling words in the name of each relation, as the hops number them."""

    def __init__(self, graph: Backend) -> None:
        schema, self.outline = graph.schema, graph.outline
        names = [relation.name for relation in schema.hop_relations()]
        self.words = [
            frozenset(() if name in CLASS_RELATIONS else name.split()) - FUNCTION_WORDS - {"id"}
            for name in names
        ]
        self._by_form: dict[str, set[str]] = {}
        for word in frozenset().union(*self.words):
            for form in word_family(word) | word_family(unabridged(word)[-1]):
                self._by_form.setdefault(form, set()).add(word)
        self.whole_names = {word for words in self.words if len(words) == 1 for word in words}
        # The things that a relation called "brand" points to are brands.
        self.links_from: dict[str, list[int]] = {}
        for words, name, links in zip(self.words, names, schema.hops[::2]):
            is_noun = len(words) == 1 and name.removeprefix("has ").removesuffix(" id") in words
            if is_noun and schema.relations[links[-1] >> 1].end(links[-1]).kind == "thing":
                self.links_from.setdefault(min(words), []).append(links[-1] ^ 1)
        self.meant = lru_cache(1 << 12)(self._find_meant)

    def _find_meant(self, word: str) -> frozenset[str]:
        """The words of relations' names that this one is a form of."""
        forms = () if word in FUNCTION_WORDS else word_family(word)
        return frozenset().union(*(self._by_form.get(form, ()) for form in forms))


class Wording:
    """Of one question, divided into mentions in one way."""

    def __init__(self, names: RelationNames, mentions: Mentions, groups: Sequence[Group]) -> None:
        self._names = names
        taken = {n for group in groups for n in range(*group.span)}
        meant = {
            n: words
            for n, word in enumerate(mentions.words)
            if n not in taken and (words := names.meant(word))
        }
        self._said = frozenset().union(*meant.values())
        classes = {n for m in mentions.classes if not m.is_guess for n in range(*m.span)}
        self._meant = {n: words for n, words in meant.items() if n not in classes}
        self._asked = asked = None if mentions.asked in taken else mentions.asked
        self._is_plural = asked is not None and is_plural(mentions.words[asked])
        nouns = self._meant.get(asked, ()) if asked is not None else ()
        self._asked_links = {link for noun in nouns for link in names.links_from.get(noun, ())}

    def signs(self, branches: Sequence[Branch], answers: Ints, form: Form) -> dict[str, float]:
        signs = self._of_answers(answers, form) if len(answers) and form <= Form.COUNT else {}
        if not self._said:
            return signs
        followed = [self._names.words[n] for n in {h >> 1 for b in branches for h in b.chain}]
        used = frozenset().union(*followed)
        unused = [
            words
            for n, words in self._meant.items()
            if words.isdisjoint(used) and not (n == self._asked and "like_asked" in signs)
        ]
        if unused:
            whole = sum([not words.isdisjoint(self._names.whole_names) for words in unused])
            signs["relation_unused"], signs["word_unused"] = whole, len(unused) - whole
        if shares := [len(words & self._said) / len(words) for words in followed if words]:
            signs["name_said"] = sum(shares) / len(shares)
        return signs

    def _of_answers(self, answers: Ints, form: Form) -> dict[str, float]:
        signs = {}
        if self._is_plural or form == Form.COUNT:
            signs["plural"] = log(min(len(answers), _MANY_ANSWERS))
        elif self._asked is not None:
            signs["singular"] = log(min(len(answers), _MANY_ANSWERS))
        if self._asked_links:
            links = self._names.outline.links(answers[:_ANSWERS_JUDGED]).tolist()
            signs["unlike_asked" if self._asked_links.isdisjoint(links) else "like_asked"] = 1
        return signs
