"""What a question wants done, and the readings of those that need no chain."""

import re
from collections.abc import Sequence

from askgraph.graph.backend import Backend
from askgraph.interpreting.assembly import Assembled
from askgraph.interpreting.branches import Branch
from askgraph.interpreting.interpretation import Interpretation, conclude, relate
from askgraph.interpreting.membership import Membership
from askgraph.interpreting.roles import Role
from askgraph.linking.classes import OPENERS
from askgraph.linking.mentions import Mentions
from askgraph.linking.readings import Reading, Span
from askgraph.linking.segmenting import Group, clue_score
from askgraph.search.scores import Floats, Form

_RELATING = re.compile("relat|connect|link|associat|tie|between|common|join|way|exactly")
_LISTING_WORDS = OPENERS | {"count", "number", "total", "exist", "know", "altogether", "graph"}
_BEFORE_A_COUNT = _LISTING_WORDS | {"overall", "combined", "exact", "current", "get", "return"}


def read_form(words: list[str], groups: Sequence[Group], odds: Floats) -> Form:
    """The ranker's choice from `odds` [rows, Form], unless the words say otherwise."""
    if len(groups) == 2 and _only_asks_how_related(words, groups):
        return Form.RELATED
    form = Form(odds.sum(0).argmax())
    if form == Form.COUNT and _asks_for_a_number(words):
        return Form.LIST
    return Form.LIST if form == Form.CHECK and _offers_a_choice(words, groups) else form


def _asks_for_a_number(words: list[str]) -> bool:
    """A "phone number of" something counts nothing."""
    if "number" not in words[1:] or "many" in words:
        return False
    return words[words.index("number", 1) - 1] not in _BEFORE_A_COUNT


def _only_asks_how_related(words: list[str], groups: Sequence[Group]) -> bool:
    (first, after_first), (second, after_second) = (group.span for group in groups)
    rest = set(words[:first] + words[after_first:second] + words[after_second:]) - OPENERS
    return bool(rest) and all(map(_RELATING.match, rest)) and words[0] not in ("is", "are", "was")


def _offers_a_choice(words: list[str], groups: Sequence[Group]) -> bool:
    """A question such as "is it red or green" wants the colour."""
    if len(groups) != 3 or "either" in words or "any" in words:
        return False
    return "or" in words[groups[1].span[1] : groups[2].span[0]]


def only_lists(mentions: Mentions, span: Span) -> bool:
    """As "how many ketches are there" does, whether a ketch is a class or a value."""
    return _LISTING_WORDS.issuperset(mentions.words[: span[0]] + mentions.words[span[1] :])


def how_related(graph: Backend, groups: Sequence[Group], rows: range) -> list[Interpretation]:
    names = [group.options[0] for group in groups]
    branches = [Branch(clue_score(n), n, row, (), Role()) for n, row in zip(names, rows)]
    are_names = all(isinstance(name, Reading) for name in names)
    if not (read := are_names and relate(graph, branches)):
        return []
    read.score, read.signs = sum(branch.score for branch in branches), {"plain": 1}
    return [read]


def whole_class(
    graph: Backend, membership: Membership, mentions: Mentions, form: Form
) -> list[Interpretation]:
    """Where the question names a class and nothing else: "how many moons are there"."""
    for mention in mentions.classes:
        if not mention.is_guess and only_lists(mentions, mention.span):
            members = membership.of(mention.nodes)
            if read := conclude(graph, Assembled(members, members, None, [mention], ()), [], form):
                read.signs = {"plain": 2}
                return [read]
    return []
