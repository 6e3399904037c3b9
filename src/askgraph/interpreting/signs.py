"""Signs that a query is or is not what was asked, which the ranker cannot see in a schema."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from math import expm1, log1p

from askgraph.interpreting.assembly import Assembled
from askgraph.interpreting.branches import Branch, source_kind
from askgraph.interpreting.forms import only_lists
from askgraph.interpreting.interpretation import Interpretation
from askgraph.interpreting.wording import RelationNames, Wording
from askgraph.linking.classes import OPENERS
from askgraph.linking.cues import Extreme
from askgraph.linking.mentions import Mentions
from askgraph.linking.readings import Reading, overlap
from askgraph.linking.segmenting import Group, Unknown
from askgraph.search.peers import Peers
from askgraph.search.scores import Form

_SHARING = re.compile("same|other|also|else|too$|shar|together|along|with$|fellow|co|.*mate|like")
_NAMING = OPENERS | {"stand", "stands", "mean", "means", "refer", "refers", "short", "called"}
_STRONGEST = 8.0
_SURE = -1.5
_USUAL_TIES = 3
_USUAL_DEGREE, _HIGHEST_DEGREE = 20, 400
_OF_TIME = ("old", "eld", "young", "new", "recent", "first", "last", "earl", "lat", "soon", "final")
_OF_EITHER = ("most", "least", "top", "max", "min", "high", "low")


class SignReader:
    """For one question."""

    def __init__(
        self, peers: Peers, names: RelationNames, mentions: Mentions, outward: Sequence[int]
    ) -> None:
        self._nesting = {hop ^ turn for hop in outward for turn in (0, 1)}
        self._peers, self._schema = peers, peers.graph.schema
        self._names, self._mentions = names, mentions

    def of_unknown(self, unknown: Unknown, strength: float) -> dict[str, float]:
        """`strength` is the score of the best query that does without it."""
        return {
            "unknown_name": 1,
            "unknown_beside": (unknown.has_company and not unknown.has_meanings)
            * min(strength, _STRONGEST),
            "unknown_nearly": unknown.has_meanings,
            "unknown_meant": max(
                similarity
                for word in self._mentions.words[slice(*unknown.span)]
                for similarity in (0, *self._names.read(word).near.values())
            ),
            "unknown_asked": unknown.span[0] == self._mentions.asked,
        }

    def read(
        self,
        read: Interpretation,
        assembled: Assembled,
        groups: Sequence[Group],
        form: Form,
        wording: Wording,
    ) -> dict[str, float]:
        branches, signs = read.branches, wording.of_answers(assembled.reached.nodes, form)
        hops = tuple([hop for branch in branches for hop in branch.chain])
        signs |= wording.of_hops(hops, "like_asked" in signs)
        if groups and signs["name_unsaid"]:
            signs["hub"] = _fame(groups[0])
        if signs["name_far"] and (link := assembled.last_link) is not None:
            signs["lopsided"] = self._schema.relations[link >> 1].end(link).top_share ** 2
        if form == Form.COUNT and read.computed:
            signs["counted"] = 1
        if read.is_vacant:
            signs["vacant_check" if form == Form.CHECK else "vacant"] = 1
        if len(branches) > 1:
            chances = (self._mentions.lattice.chance(group.span) for group in groups)
            signs["further_branches"] = max(sum(chance > _SURE for chance in chances) - 1, 0)
            signs["unlike_alternatives"] = any(
                later.role.is_alternative and earlier.chain != later.chain
                for earlier, later in pairwise(branches)
            )
            signs["bare_check"] = form == Form.CHECK and not hops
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
                is_last = branch.chain[-1] == branch.chain[-2] ^ 1
                is_unmarked = not any(map(_SHARING.match, self._mentions.words))
                signs["unmarked_turn" if is_last else "inner_turn"] = is_unmarked
            if branch.anchor is not None and branch.chain:
                agrees = wording.agrees(group.span, branch.chain[0])
                if agrees is not None:
                    signs["with_grammar" if agrees else "against_grammar"] = 1
            if branch.is_widened:
                signs["widened"] = 1
            if len(set(branch.chain)) < len(branch.chain) and self._nesting.isdisjoint(
                branch.chain
            ):
                is_marked = any(word.startswith("grand") for word in self._mentions.words)
                signs["generations" if is_marked else "same_hop_twice"] = 1
        if assembled.last_link in self._peers.to_truths:
            signs["flag_checked" if form == Form.CHECK else "truth_listed"] = 1
        if len(hops) == 1 and hops[0] & 1 and self._lists_a_category(groups):
            signs["plain"] = 0.5
        if self._mentions.repeating:
            signs["repeated"] = any(map(self._can_repeat, branches))
        if self._mentions.classes:
            signs |= self._of_classes(assembled, groups)
        if form == Form.LIST and self._answer_kind(assembled) == "unnamed":
            signs["unnamed"] = 1
        return signs

    def _lists_a_category(self, groups: Sequence[Group]) -> bool:
        if len(groups) != 1 or groups[0].span[0] != self._mentions.asked:
            return False
        name = groups[0].options[0]
        is_plural = isinstance(name, Reading) and "derived" in name.clues
        return is_plural and only_lists(self._mentions, name.span)

    def _can_repeat(self, branch: Branch) -> bool:
        links = branch.links(self._schema)
        counts = Counter(link >> 1 for link in links)
        return any(counts[n >> 1] == 1 and self._peers.links_after(n)[n] for n in links)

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


def _fame(group: Group) -> float:
    """Of the best known meaning, so that an obscure namesake gains nothing."""
    degrees = (o.clues.get("degree", 0) for o in group.options if isinstance(o, Reading))
    return log1p(min(expm1(max(degrees, default=0)), _HIGHEST_DEGREE) / _USUAL_DEGREE)
