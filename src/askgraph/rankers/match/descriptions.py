"""Other names for a graph's relations: the user's synonyms, and what its schema says of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import NamedTuple, TypeAlias

from askgraph.errors import AskGraphError
from askgraph.graph.schema import SUBCLASS_RELATIONS, Relation, Schema, spell_out
from askgraph.inflection import singular_forms
from askgraph.text import FUNCTION_WORDS, fold_words

# A relation's id or name, and what else people call it.
Synonyms: TypeAlias = Mapping[str, Sequence[str]]

_COMMENT_WORDS = 4
_COMMENT_DISCOUNT = 1.0
_MAX_COMMENTS = 200
_ALIAS_DISCOUNT = 0.7
_MAX_ALIASES = 500
# What people say for the hierarchies of RDFS and SKOS.
_USUAL_ALIASES = dict.fromkeys((*SUBCLASS_RELATIONS, "broader"), ("kind of", "type of", "parent"))


class Description(NamedTuple):
    hop: int
    relation: Relation
    discount: float


def other_descriptions(
    schema: Schema, described: Sequence[Relation], synonyms: Synonyms
) -> list[Description]:
    """`described` has one relation for each pair of hops."""
    by_name = {spell_out(name): listed for name, listed in synonyms.items()}
    classes = {
        w for r in described for name in r.head.classes + r.tail.classes for w in name.split()
    }
    has_few_comments = sum(bool(r.comment) for r in schema.relations) <= _MAX_COMMENTS
    has_few_aliases = sum(len(r.aliases) for r in schema.relations) <= _MAX_ALIASES
    others = []
    for number, relation in enumerate(described):
        links = schema.hops[2 * number]
        stored = schema.relations[links[-1] >> 1]
        listed = by_name.get(spell_out(stored.id)) or by_name.get(stored.name, ())
        names = [(spell_out(name), 0.0) for name in listed]
        aliases = _USUAL_ALIASES.get(stored.name, ()) + stored.aliases * has_few_aliases
        if len(links) == 1:
            names += [(name, _ALIAS_DISCOUNT) for name in map(spell_out, aliases) if name]
        if len(links) == 1 and has_few_comments and (gist := _gist(stored.comment, classes)):
            names += [(gist, _COMMENT_DISCOUNT)] * (gist != relation.name)
        others += [Description(2 * number, replace(relation, name=n), d) for n, d in names]
    return others


def respaced(
    described: Sequence[Relation], parts: Callable[[str], Sequence[str]]
) -> list[Description]:
    """Some databases fold "UnitPrice" to "unitprice"."""
    names = (" ".join(part for word in r.name.split() for part in parts(word)) for r in described)
    return [
        Description(2 * number, replace(relation, name=name), 0.0)
        for number, (relation, name) in enumerate(zip(described, names))
        if name != relation.name
    ]


def check_synonyms(schema: Schema, synonyms: Synonyms) -> None:
    known = {spell_out(text): r.name for r in schema.relations for text in (r.id, r.name)}
    for name in synonyms:
        if spell_out(name) not in known:
            near = get_close_matches(spell_out(name), known.values(), 1)
            hint = f"did you mean {near[0]!r}?" if near else "`askgraph info` lists them"
            raise AskGraphError(f"the graph has no relation {name!r} to give synonyms to; {hint}")


def _gist(comment: str, classes: set[str]) -> str:
    """
    >>> _gist("The launch date of a ship. Not its order date.", {"ship"})
    'launch date'
    """
    words = [
        word
        for word in fold_words(comment.partition(". ")[0])
        if word not in FUNCTION_WORDS and classes.isdisjoint((word, *singular_forms(word)))
    ]
    return " ".join(words[:_COMMENT_WORDS])
