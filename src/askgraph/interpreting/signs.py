"""Signs that a query is or is not what was asked, which the ranker cannot see in a schema.

Each counts for its weight in a query's score. The recipe fits the weights on held-out graphs.
"""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from math import log

from askgraph.graph.schema import Schema
from askgraph.interpreting.assembly import Assembled
from askgraph.interpreting.branches import Branch, source_kind
from askgraph.interpreting.interpretation import Interpretation
from askgraph.interpreting.wording import RelationNames, Wording
from askgraph.linking.classes import OPENERS
from askgraph.linking.cues import Extreme
from askgraph.linking.linker import Mentions
from askgraph.linking.readings import overlap
from askgraph.linking.segmenting import Group, Unknown
from askgraph.search.scores import Form

SIGN_WEIGHTS = {
    "query": 1.0,  # any query at all, against "no answer"
    "many_choices": -1.0,  # among many relations, one fits by chance
    "unknown_name": 3.0,  # how good a query would be, were the name in the graph
    "unknown_beside": 0.5,  # and that of the query from the names beside it
    "unknown_nearly": -1.5,  # it is part of a name, or a slip from one
    "unknown_noun": 0.0,
    "unknown_asked": 0.0,
    "choices_said": 0.5,  # but not one that is named in so many words
    "word_unused": -0.5,
    "name_said": 0.5,
    "plural": 0.3,
    "singular": -0.3,
    "like_asked": 1.0,
    "unlike_asked": -1.0,
    "hops": 0.0,
    "left_over": 0.0,
    "generations": 1.5,
    "flag_checked": 2.0,
    "truth_listed": -4.0,
    "plain": 6.0,  # a reading that needs no chain
    "vacant": -3.0,  # finding nothing is more often a misreading than a fact about the graph
    "vacant_check": -1.0,
    "lone_check": -2.0,  # a yes or no about one mention
    "everything": -3.0,  # it starts from no mention
    "further_branches": 1.5,  # of those that are surely mentions
    "same_hop_twice": -2.0,  # other than from part to whole
    "unmarked_turn": -1.5,  # there and back, with no word such as "same" or "fellow"
    "relation_unused": -3.0,  # the question spells out a relation that the query does not follow
    "class_used": 0.5,
    "class_unused": -1.0,
    "class_words": 1.0,  # the ranker's cost for the words that a class explains after all
    "wrong_class": -4.5,
    "wrong_guessed_class": -1.0,
    "widened": -1.5,
    "echo": -4.0,  # the answer is another meaning of the words that were asked about
    "unnamed": -3.0,
    "unlike_alternatives": -2.5,
    "idle": -3.0,  # the best of one
    "all_tied": -2.0,  # a superlative that singles nothing out
    "wrong_scale": -2.5,  # "the tallest" by a date, or "the newest" by a number
}
_SHARING = re.compile("same|other|also|else|too$|shar|together|along|with$|fellow|co|.*mate|like")
_NAMING = OPENERS | {"stand", "stands", "mean", "means", "refer", "refers", "short", "called"}
_STRONGEST = 8.0
_SURE = -1.5
_USUAL_TIES = 3
_USUAL_RELATIONS = 25
_OF_TIME = ("old", "eld", "young", "new", "recent", "first", "last", "earl", "lat", "soon", "final")
_OF_EITHER = ("most", "least", "top", "max", "min", "high", "low")


class SignReader:
    """For one question."""

    def __init__(
        self, schema: Schema, names: RelationNames, mentions: Mentions, outward: Sequence[int]
    ) -> None:
        self._nesting = {hop ^ turn for hop in outward for turn in (0, 1)}
        self._schema, self._names, self._mentions = schema, names, mentions
        choices = log(max(len(names.words) / _USUAL_RELATIONS, 1))
        self.always = {"query": 1.0, "many_choices": choices}

    def of_unknown(self, unknown: Unknown, strength: float) -> dict[str, float]:
        """`strength` is the score of the best query that does without it."""
        mentions = self._mentions
        return {
            "unknown_name": 1,
            "unknown_beside": unknown.has_company * min(strength, _STRONGEST),
            "unknown_nearly": unknown.has_meanings,
            "unknown_noun": mentions.is_common_noun(unknown.span),
            "unknown_asked": unknown.span[0] == mentions.asked,
        }

    def read(
        self,
        read: Interpretation,
        assembled: Assembled,
        groups: Sequence[Group],
        form: Form,
        wording: Wording,
    ) -> dict[str, float]:
        branches, signs = read.branches, self.always.copy()
        if read.is_vacant:
            signs["vacant_check" if form == Form.CHECK else "vacant"] = 1
        if len(branches) > 1:
            chances = (self._mentions.lattice.chance(group.span) for group in groups)
            signs["further_branches"] = max(sum(chance > _SURE for chance in chances) - 1, 0)
            signs["unlike_alternatives"] = any(
                later.role.is_alternative and earlier.chain != later.chain
                for earlier, later in pairwise(branches)
            )
        elif form == Form.CHECK:
            signs["lone_check"] = 1
        for branch, group in zip_longest(branches, groups):
            if branch.mention is None:
                signs["everything"] = 1
            elif isinstance(cue := branch.mention, Extreme):
                signs["wrong_scale"] = self._is_off_scale(branch, cue)
                signs["idle"] = assembled.is_idle
                signs["all_tied"] = len(read.reached.nodes) > cue.top + _USUAL_TIES
            elif len(group.options) > 1 and len(assembled.spine.nodes) <= 2:
                signs["echo"] = self._is_echo(branch, group, assembled)
            if len(branch.chain) > 1 and self._turns(branch):
                signs["unmarked_turn"] = not any(map(_SHARING.match, self._mentions.words))
            if branch.is_widened:
                signs["widened"] = 1
            if len(set(branch.chain)) < len(branch.chain) and self._nesting.isdisjoint(
                branch.chain
            ):
                is_marked = any(word.startswith("grand") for word in self._mentions.words)
                signs["generations" if is_marked else "same_hop_twice"] = 1
        if self._mentions.classes:
            signs |= self._of_classes(assembled, groups)
        signs |= wording.signs(branches, assembled.reached.nodes, form)
        signs["choices_said"] = signs["many_choices"] * signs.get("name_said", 0)
        signs["hops"] = sum([len(branch.chain) - 1 for branch in branches if branch.chain])
        if form == Form.LIST and self._answer_kind(assembled) == "unnamed":
            signs["unnamed"] = 1
        return signs

    def _turns(self, branch: Branch) -> bool:
        return any(first == second ^ 1 for first, second in pairwise(branch.links(self._schema)))

    def _answer_kind(self, assembled: Assembled) -> str:
        link = assembled.last_link
        return "thing" if link is None else source_kind(self._schema, link ^ 1)

    def _of_classes(self, assembled: Assembled, groups: Sequence[Group]) -> dict[str, float]:
        named = [
            mention
            for mention in self._mentions.classes
            if not mention.is_guess and not any(overlap(mention.span, g.span) for g in groups)
        ]
        used = sum(mention in assembled.used for mention in named)
        signs = {"class_used": float(used), "class_unused": len(named) - used}
        # A value is of no class, and "which city" may well be answered by a text.
        if self._answer_kind(assembled) in ("thing", "unnamed"):
            for mention in assembled.missed:
                signs["wrong_guessed_class" if mention.is_guess else "wrong_class"] = 1
        return signs

    def _is_echo(self, branch: Branch, group: Group, assembled: Assembled) -> bool:
        """Unless the question names the relation, or nothing else but the class of the answer."""
        meanings = {getattr(option, "node", None) for option in group.options}
        if len(branch.chain) != 1 or meanings.isdisjoint(assembled.spine.nodes.tolist()):
            return False
        spans = [group.span, *(mention.span for mention in assembled.used)]
        words = self._mentions.words
        rest = [word for n, word in enumerate(words) if not any(s <= n < e for s, e in spans)]
        return not _NAMING.issuperset(rest) and self._names.words[branch.chain[0] >> 1].isdisjoint(
            rest
        )

    def _is_off_scale(self, branch: Branch, cue: Extreme) -> bool:
        if not branch.chain or cue.sense.word.startswith(_OF_EITHER):
            return False
        is_age = "age" in self._names.words[branch.chain[0] >> 1]
        is_date = source_kind(self._schema, self._schema.hops[branch.chain[0]][0]) == "date"
        return (is_date or is_age) != cue.sense.word.startswith(_OF_TIME)
