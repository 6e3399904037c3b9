"""Questions written from a graph's own schema and facts, with their answers."""

import re
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from askgraph.generating.frames import Frames, frames
from askgraph.graph.backend import Backend
from askgraph.graph.schema import CLASS_RELATIONS, End, Relation
from askgraph.inflection import singular
from askgraph.question import Question
from askgraph.rankers.match.descriptions import Synonyms, other_descriptions
from askgraph.search.execution import execute
from askgraph.search.query import Anchor, Best, Every, Measure, Query, follow_all
from askgraph.text import FUNCTION_WORDS

CHAINS = ("2-hop", "3-hop")
_CODE_OR_FLAG = re.compile(r"^(is|was) \w+$|\b(id|uuid|guid)\b|key$")
_MIN_WORD_LETTERS = 3
_MAX_ANSWERS = 200
_MAX_NAME_CHARACTERS = 50
_ATTEMPTS = 300
# How often a question ranks things, or follows one, two or three hops.
_LENGTHS, _PLAIN_LENGTHS = (0.3, 4, 3, 3), (0.5, 5, 2, 0)


def is_worded(name: str) -> bool:
    """Whether a thing's name is more than a serial number, bare or after its table's name."""
    return not re.fullmatch(r"([^\s/]+/)?[\d\W]*", name)


def _noun(end: End) -> str:
    plain = {"thing": "thing", "unnamed": "thing", "date": "date"}.get(end.kind, "value")
    return singular(next(iter(end.classes), plain))


class QuestionWriter:
    """A plain one writes for people to read: in the best frame, and of what reads well."""

    def __init__(self, graph: Backend, random: Random, synonyms: Synonyms, is_plain: bool) -> None:
        self._graph, self._random, self._is_plain = graph, random, is_plain
        self._relations = graph.schema.hop_relations()
        self._names = [[relation.name] for relation in self._relations]
        for other in other_descriptions(graph.schema, self._relations, synonyms):
            self._names[other.hop >> 1] += [other.relation.name] * (not other.discount)
        usable = [n for n, relation in enumerate(self._relations) if _is_askable(relation)]
        if is_plain:
            direct = [n for n in usable if len(graph.schema.hops[2 * n]) == 1]
            usable = [n for n in direct if _reads_well(self._relations[n])] or usable
        self._hops = [2 * n + turn for n in usable for turn in (0, 1)]

    def questions(self) -> Iterator[Question]:
        """They end only where the graph yields none."""
        failures = 0
        while self._hops and failures < _ATTEMPTS:
            shares = _PLAIN_LENGTHS if self._is_plain else _LENGTHS
            length = self._random.choices(range(len(shares)), shares)[0]
            # A long chain seldom works out at once.
            tries = (self._chain(length) if length else self._ranking() for _ in range(3**length))
            question = next(filter(None, tries), None)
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
        if self._is_plain and not is_worded(text):
            return None
        query: Query = Anchor(node)
        for place in range(length):
            said = self._frames(hop)
            # Only "the owner of X" nests without sounding strange.
            if place + 1 < length and (hop & 1 or not said.phrases[0].endswith(" of {}")):
                return None
            # "Which ships have the port the port of X" takes a name, not a phrase.
            if place and hop & 1:
                return None
            options = said.phrases if place + 1 < length else said.questions
            # Nor does a frame that leaves out its small words.
            options = [frame for frame in options if not (place and frame.startswith("{} "))]
            # In "the owner of X's port", the port would come first.
            if place and text.startswith("the "):
                options = [frame for frame in options if "{}'s" not in frame]
            text = self._pick(options).replace("{}", text)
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
        # A name that opens the question keeps its own case.
        text = re.sub(r"^wh(?=(at|ich|o|ose|en) )", "Wh", text)
        return Question(f"{text}?", answers=answers, topics=topics, kind=kind)


def _reads_well(relation: Relation) -> bool:
    """No frame fits a flag, and an id or an abbreviation means little to a newcomer."""
    words = (word for word in relation.name.split() if word not in FUNCTION_WORDS)
    is_spelled = all(word.isalpha() and len(word) >= _MIN_WORD_LETTERS for word in words)
    return is_spelled and not (relation.is_flag or _CODE_OR_FLAG.search(relation.name))


def _is_askable(relation: Relation) -> bool:
    is_named = bool(relation.name) and relation.name not in CLASS_RELATIONS
    return is_named and "unnamed" not in (relation.head.kind, relation.tail.kind)
