"""Questions written from a graph's own schema and facts, with their answers."""

import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from askgraph.graph.backend import Backend
from askgraph.graph.schema import CLASS_RELATIONS, End, Relation
from askgraph.linking.derived import plural
from askgraph.question import Question
from askgraph.rankers.match.descriptions import Synonyms, other_descriptions
from askgraph.search.execution import execute
from askgraph.search.query import Anchor, Best, Every, Measure, Query, follow_all

_PREPOSITIONS = ("by", "of", "in", "on", "at", "to", "for", "from", "with", "after", "as", "into")
_MAX_ANSWERS = 200
_MAX_NAME_CHARACTERS = 50
_ATTEMPTS = 300


class Frames(NamedTuple):
    """For one direction of a relation, with `{}` where the known end stands. The first is best."""

    questions: list[str]
    phrases: list[str]


def frames(name: str, head: str = "thing", tail: str = "thing") -> tuple[Frames, Frames]:
    """Forward and backward, given only a relation's name and the nouns for its ends.

    >>> [side.questions[0] for side in frames("built by", "ship")]
    ['what is {} built by', 'which ships are built by {}']
    """
    name = re.sub(r"^(is an?|is|was|has an?|has) ", "", name)
    heads, tails = plural(head), plural(tail)
    if name.split()[-1] in _PREPOSITIONS:
        forward = Frames(
            [f"what is {{}} {name}", f"which {tail} is {{}} {name}", f"{{}} is {name} what"],
            [f"the {tail} that {{}} is {name}", f"the {tails} {{}} is {name}"],
        )
        asked = [f"which {heads} are {name} {{}}", f"what is {name} {{}}", f"who was {name} {{}}"]
        return forward, Frames(asked, [f"the {heads} {name} {{}}", f"those that are {name} {{}}"])
    forward = Frames(
        [f"what is the {name} of {{}}", f"what is {{}}'s {name}", f"{{}} {name}"],
        [f"the {name} of {{}}", f"{{}}'s {name}"],
    )
    backward = Frames(
        [
            f"which {heads} have the {name} {{}}",
            f"whose {name} is {{}}",
            f"what has {{}} as its {name}",
        ],
        [f"the {heads} with the {name} {{}}", f"the {heads} whose {name} is {{}}"],
    )
    if name.endswith("ed") and tail == "date":
        forward.questions.insert(0, f"when was {{}} {name}")
    elif name.endswith(("s", "ed")) and tail not in ("value", "date", "one"):
        forward.questions.insert(0, f"{{}} {name} which {tails}")
        backward.questions.insert(0, f"which {head} {name} {{}}")
        backward.phrases.insert(0, f"the {head} that {name} {{}}")
    return forward, backward


def _noun(end: End) -> str:
    plain = {"thing": "thing", "unnamed": "thing", "date": "date"}.get(end.kind, "value")
    return next(iter(end.classes), plain)


class QuestionWriter:
    """A plain one asks only in the best frame."""

    def __init__(self, graph: Backend, random: Random, synonyms: Synonyms, is_plain: bool) -> None:
        self._graph, self._random, self._is_plain = graph, random, is_plain
        self._relations = graph.schema.hop_relations()
        self._names = [[relation.name] for relation in self._relations]
        for other in other_descriptions(graph.schema, self._relations, synonyms):
            self._names[other.hop >> 1] += [other.relation.name] * (not other.discount)
        usable = [n for n, relation in enumerate(self._relations) if _is_askable(relation)]
        self._hops = [2 * n + turn for n in usable for turn in (0, 1)]

    def questions(self) -> Iterator[Question]:
        """They end only where the graph yields none."""
        failures = 0
        while self._hops and failures < _ATTEMPTS:
            length = self._random.choices((0, 1, 2), (0.5, 5, 2))[0]
            question = self._chain(length) if length else self._ranking()
            failures = 0 if question else failures + 1
            if question:
                yield question

    def _frames(self, hop: int) -> Frames:
        relation = self._relations[hop >> 1]
        name = self._pick(self._names[hop >> 1])
        return frames(name, _noun(relation.head), _noun(relation.tail))[hop & 1]

    def _pick(self, options: Sequence[str]) -> str:
        return options[0] if self._is_plain else self._random.choice(options)

    def _chain(self, length: int) -> Question | None:
        graph, random = self._graph, self._random
        hop = random.choice(self._hops)
        sources = graph.outline.sources_of(graph.schema.hops[hop][0])
        node = int(sources[random.randrange(len(sources))])
        identifier, text = graph.describe(node)
        is_value = self._relations[hop >> 1].end(hop ^ 1).kind in ("number", "date")
        if is_value or len(text) > _MAX_NAME_CHARACTERS or not text[:1].isalnum():
            return None
        query: Query = Anchor(node)
        for place in range(length):
            said = self._frames(hop)
            # Only "the owner of X" nests without sounding strange.
            if place + 1 < length and not said.phrases[0].endswith(" of {}"):
                return None
            text = self._pick(said.phrases if place + 1 < length else said.questions).replace(
                "{}", text
            )
            query = follow_all(query, graph.schema.hops[hop])
            nodes = execute(graph, query).nodes
            leaving = np.isin(graph.schema.first_links[self._hops], graph.links(nodes))
            onward = [h for h, is_open in zip(self._hops, leaving) if is_open and h != hop ^ 1]
            is_thing = self._relations[hop >> 1].end(hop).kind == "thing"
            if node in nodes or (place + 1 < length and not (onward and is_thing)):
                return None
            hop = random.choice(onward or [hop])
        return self._question(text, query, [identifier], f"{length}-hop")

    def _ranking(self) -> Question | None:
        hop = self._random.choice(self._hops) & ~1
        relation, links = self._relations[hop >> 1], self._graph.schema.hops[hop]
        words = {"number": ("lowest", "highest"), "date": ("earliest", "latest")}
        if relation.tail.kind not in words or not relation.head.classes:
            return None
        is_highest = self._random.random() < 0.5
        word = words[relation.tail.kind][is_highest]
        text = f"which {_noun(relation.head)} has the {word} {relation.name}"
        return self._question(
            text, Best(Every(links[0]), Measure(links), is_highest), [], "ranking"
        )

    def _question(self, text: str, query: Query, topics: list[str], kind: str) -> Question | None:
        nodes = execute(self._graph, query).nodes
        if not 0 < len(nodes) <= _MAX_ANSWERS:
            return None
        answers = [self._graph.describe(node)[0] for node in nodes.tolist()]
        return Question(f"{text[0].upper()}{text[1:]}?", answers=answers, topics=topics, kind=kind)


def _is_askable(relation: Relation) -> bool:
    is_named = bool(relation.name) and relation.name not in CLASS_RELATIONS
    return is_named and "unnamed" not in (relation.head.kind, relation.tail.kind)
