"""Finding and scoring the best interpretations of a question.

A score is log-odds against "no answer". It adds how likely the mentions are, the linker's clues,
each branch's chain, and a cost for the words that the query leaves unexplained.
"""

from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest
from itertools import pairwise, product, repeat, zip_longest
from math import exp, inf, log, prod
from operator import mul
from typing import NamedTuple

from askgraph.graph.arrays import holds
from askgraph.graph.backend import Backend
from askgraph.interpreting.assembly import Assembled, Assembly
from askgraph.interpreting.branches import Branch, BranchFinder, HopKinds
from askgraph.interpreting.conditions import UnknownUnitError
from askgraph.interpreting.containment import Containment
from askgraph.interpreting.forms import how_related, read_form, whole_class
from askgraph.interpreting.interpretation import (
    Interpretation,
    conclude,
    obstacle,
    unknown_name,
)
from askgraph.interpreting.membership import Membership
from askgraph.interpreting.roles import read_roles
from askgraph.interpreting.signs import SignReader
from askgraph.interpreting.wording import RelationNames, Wording
from askgraph.linking.linker import Linker
from askgraph.linking.mentions import Mentions
from askgraph.linking.readings import Reading, overlap
from askgraph.linking.segmenting import Group, Segmentation, Segmented, Unknown
from askgraph.rankers.match.inputs import mark_row
from askgraph.search.beam import Beam
from askgraph.search.peers import Peers
from askgraph.search.reached import intersect, without
from askgraph.search.scores import Chain, Form, HopScores
from askgraph.search.walker import Walker

_COMBINATIONS_TRIED = 12
_BRANCHES_COMBINED = (0, 0, 10, 6, 4)
_WIDENED_BRANCHES = 2
_MAX_SCORE = 30
# About the most that signs add to a score.
_SLACK = 2.0
_BRANCH_BONUS = 2.0
_SHOWN_ANYWAY = 2


class Rows(NamedTuple):
    """The ranker's rows: one for each mention of each segmentation, from `firsts[n]` on."""

    segmentations: Sequence[Segmentation]
    unknown: Unknown | None
    firsts: list[int]
    marks: list[list[int]]

    @classmethod
    def of(cls, segmented: Segmented, words: int) -> "Rows":
        firsts: list[int] = []
        marks: list[list[int]] = []
        for _, groups in segmented.segmentations:
            firsts.append(len(marks))
            spans = [(group.span, group.is_hidden) for group in groups]
            marks += [mark_row(words, spans, own) for own in range(len(spans) or 1)]
        return cls(segmented.segmentations, segmented.unknown, firsts, marks)


class Interpreter:
    """What is worth keeping about one graph between questions."""

    def __init__(self, graph: Backend, weights: Mapping[str, float], linker: Linker) -> None:
        self.weights, self.true_nodes = weights, linker.flags.true_nodes
        self.peers = Peers(graph)
        self.kinds = HopKinds(graph.schema)
        self.names = RelationNames(graph, linker.meaning, linker.parts)
        self.membership = Membership(graph)
        self.containment = Containment(self.peers)


class _Fitted(NamedTuple):
    read: Interpretation
    assembled: Assembled | None
    scores: list[float]  # of each branch's chain, less what it leaves unexplained
    total: float  # with the linker's clues
    weighed: float = 0.0  # its signs


class Search:
    """For one question."""

    def __init__(
        self, shared: Interpreter, mentions: Mentions, rows: Rows, scores: HopScores, beam: Beam
    ) -> None:
        self.walker = Walker(shared.peers, wants_first="first" in mentions.words)
        self.rows, self.scores = rows, scores
        self._shared, self._mentions, self._beam = shared, mentions, beam
        self._best = -inf
        self._need = scores.need.tolist()
        self._finder = BranchFinder(self.walker, shared.kinds, mentions, scores, beam)
        self._wordings = [
            wording
            for _, groups in rows.segmentations
            for wording in [Wording(shared.names, mentions, groups)] * (len(groups) or 1)
        ]
        self._signs = SignReader(shared.peers, shared.names, mentions, shared.containment.outward)

    def worded(self, row: int, chain: Chain) -> float:
        """What the question's words add to a chain's score, whatever it reaches."""
        return self._weigh(self._wordings[row].of_hops(chain))

    def interpretations(self) -> list[Interpretation]:
        """Best first."""
        found: list[Interpretation] = []
        strength = 0.0
        for (prior, groups), first in zip(self.rows.segmentations, self.rows.firsts):
            rows = range(first, first + (len(groups) or 1))
            listed = self._of_segmentation(groups, rows, prior)
            for read in listed:
                read.score += prior
                read.offset += prior
            found += listed
            strength = max([strength, *(read.score - prior for read in listed)])
            self._best = max([self._best, *(read.score for read in listed if read.has_answers)])
        if self.rows.unknown:
            read = obstacle(unknown_name(self._mentions.quote(self.rows.unknown.span)))
            read.signs = self._signs.of_unknown(self.rows.unknown, strength)
            read.score = self.rows.unknown.chance + self._weigh(read.signs)
            found.append(read)
        return sorted(found, key=lambda read: -read.score)

    def _of_segmentation(
        self, groups: Sequence[Group], rows: range, prior: float
    ) -> list[Interpretation]:
        graph, mentions = self.walker.graph, self._mentions
        form = read_form(mentions.words, groups, self.scores.forms[rows.start : rows.stop])
        if form == Form.RELATED and len(groups) == 2:
            return self._with_signs(how_related(graph, groups, rows))
        listed = self._queries(groups, rows, form, prior)
        if not groups:
            listed += self._with_signs(whole_class(graph, self._shared.membership, mentions, form))
        return listed

    def _with_signs(self, listed: list[Interpretation]) -> list[Interpretation]:
        for read in listed:
            read.offset = self._weigh(read.signs)
            read.score += read.offset
        return listed

    def _left_over(self, branches: Sequence[Branch]) -> list[list[float]]:
        """For each branch, what each word that the query does not explain costs it."""
        table = self.scores.unexplained
        each = [table[hop >> 1].tolist() for branch in branches for hop in branch.chain]
        unexplained = list(map(min, zip(*each))) or repeat(1.0)
        return [list(map(mul, self._need[branch.row], unexplained)) for branch in branches]

    def _weigh(self, signs: Mapping[str, float]) -> float:
        return sum(map(mul, map(self._shared.weights.__getitem__, signs), signs.values()))

    def _queries(
        self, groups: Sequence[Group], rows: range, form: Form, prior: float
    ) -> list[Interpretation]:
        finder = self._finder
        roles = read_roles(
            self._mentions.words_for_roles, groups, self.scores.traits[rows.start : rows.stop]
        )
        options = [
            finder.find(group, row, role, len(groups) < 2)
            for group, row, role in zip_longest(groups, rows, roles)
        ]
        floor = self._best - self._beam.margin - prior - _SLACK
        if not all(options) or self._ceiling([branches[0] for branches in options]) < floor:
            return []
        fitted = self._combine(options, groups, form, floor)
        best = max(fitted, key=lambda fit: fit.total, default=None)
        if groups and (
            not best or (best.assembled and (best.assembled.missed or best.read.is_vacant))
        ):
            tried = [[(b.anchor, b.chain) for b in fit.read.branches] for fit in fitted]
            more = self._combine(self._repairs(options, groups, rows), groups, form, floor)
            fitted += [
                f for f in more if [(b.anchor, b.chain) for b in f.read.branches] not in tried
            ]
        # Every branch must be right, so the weakest limits the whole.
        either = 0.0
        if len(groups) > 1 and fitted:
            bests = [exp(min(max(own), _MAX_SCORE)) for own in zip(*(f.scores for f in fitted))]
            either = log(prod(1 + best for best in bests) - prod(bests))
        for fit in fitted:
            fit.read.score = fit.total - either + fit.weighed
            fit.read.offset = fit.read.score - fit.scores[0] - fit.read.branches[0].clue
        return [fit.read for fit in fitted]

    def _ceiling(self, branches: Sequence[Branch]) -> float:
        """About the best score of a query that has these branches, or weaker ones."""
        weakest = min([branch.score - branch.clue for branch in branches])
        return weakest + sum([b.clue for b in branches]) + (len(branches) - 1) * _BRANCH_BONUS

    def _repairs(
        self, options: Sequence[list[Branch]], groups: Sequence[Group], rows: range
    ) -> list[list[Branch]]:
        """Where the best query finds nothing or the wrong class, a step may have gone unsaid."""
        asked = next((mention for mention in self._mentions.classes if mention.is_asked), None)
        repaired = []
        for branches, group, row in zip(options, groups, rows):
            best = branches[:_WIDENED_BRANCHES]
            more = [w for b in best for w in self._shared.containment.widened(self.walker, b)]
            if (
                asked
                and best
                and best[0].anchor is not None
                and not overlap(asked.span, group.span)
            ):
                members = self._shared.membership.of(asked.nodes).nodes
                more += self._finder.into(group, row, best[0].role, members)
            repaired.append(more if len(groups) == 1 else more + branches[: 1 if more else None])
        return repaired

    def _combine(
        self, options: Sequence[Sequence[Branch]], groups: Sequence[Group], form: Form, floor: float
    ) -> list[_Fitted]:
        """The best choices that fit together, as long as one could still come near the best."""
        combinations: Iterable[Sequence[Branch]] = ([branch] for branch in options[0])
        spared = _SHOWN_ANYWAY if floor == -inf else 0
        if len(options) > 1:
            every = product(*(listed[: _BRANCHES_COMBINED[len(options)]] for listed in options))
            combinations, spared, floor = nlargest(_COMBINATIONS_TRIED, every, key=_total), 0, -inf
        fitted: list[_Fitted] = []
        for branches in combinations:
            if len(fitted) >= self._beam.queries or (
                len(fitted) >= spared and _total(branches) < floor
            ):
                break
            if fit := self._fit(branches, groups, form):
                fitted.append(fit)
                doubts = min(fit.weighed - _SLACK, 0.0)
                floor = max(floor, fit.total + doubts - self._beam.margin)
        return fitted

    def _fit(
        self, branches: Sequence[Branch], groups: Sequence[Group], form: Form
    ) -> _Fitted | None:
        costs = self._left_over(branches)
        scores = [branch.score - branch.clue - sum(own) for branch, own in zip(branches, costs)]
        total = sum(scores) + sum([branch.clue for branch in branches])
        try:
            assembled = self._assemble(branches, form)
        except UnknownUnitError as error:
            return _Fitted(obstacle(str(error), branches), None, scores, total)
        if assembled and form == Form.CHECK and len(branches) == 1:
            assembled = self._affirmed(assembled)
        if not (assembled and (read := conclude(self.walker.graph, assembled, branches, form))):
            return None
        read.signs = self._signs.read(
            read, assembled, groups, form, self._wordings[branches[0].row]
        )
        read.signs["chain_score"] = min(scores)
        if assembled.used:
            read.signs["class_words"] = sum([sum(costs[0][slice(*m.span)]) for m in assembled.used])
        return _Fitted(read, assembled, scores, total, self._weigh(read.signs))

    def _assemble(self, branches: Sequence[Branch], form: Form) -> Assembled | None:
        main = max(branches, key=lambda branch: (branch.anchor is not None, len(branch.chain)))
        keeps_anchor = self.scores.keep_anchor.item(main.row, len(main.chain) - 1) > 0
        classes, shared = self._mentions.classes, self._shared
        is_plain = not (classes or main.repeated or any(main.role))
        if len(branches) == 1 and main.anchor is not None and is_plain:
            reached = self.walker.answers(main.anchor, main.chain, keeps_anchor)
            link = self.walker.graph.schema.hops[main.chain[-1]][-1]
            return Assembled(reached, reached, link, (), ())
        if len(branches) > 1 and _repeats_itself(branches):
            return None
        if shared.containment.outward and self._sees_through_parts(main, form):
            branches = list(map(shared.containment.repeated, branches))
        return Assembly(self.walker, shared.membership, branches, classes).build(keeps_anchor)

    def _affirmed(self, assembled: Assembled) -> Assembled:
        """That a flag is stored does not make it true."""
        if (link := assembled.last_link) is None or link not in self._shared.true_nodes:
            return assembled
        hop = self.walker.graph.schema.link_hops[link ^ 1]
        said = (flag.node for flag in self._mentions.flags if flag.hop == hop)
        stored = assembled.reached
        if (node := next(said, self._shared.true_nodes[link])) is None:  # it is true of nothing
            return assembled._replace(reached=without(stored, stored))
        return assembled._replace(reached=intersect(stored, self.walker.reach(node, ())))

    def _sees_through_parts(self, main: Branch, form: Form) -> bool:
        """Not in "which areas are in this area", where only the next level may be meant."""
        if form == Form.CHECK or main.anchor is None:
            return form == Form.CHECK
        others = [
            mention
            for mention in self._mentions.classes
            if not holds(self._shared.membership.of(mention.nodes).nodes, main.anchor)
        ]
        return bool(others) and not any(word.startswith("direct") for word in self._mentions.words)


def _total(branches: Sequence[Branch]) -> float:
    return sum([branch.score for branch in branches])


def _repeats_itself(branches: Sequence[Branch]) -> bool:
    """Two parts of one name as two conditions, or the 3 of a "top 3" as a mention of its own."""
    named = [(branch.anchor, branch.chain) for branch in branches if branch.anchor is not None]
    spans = [branch.mention.span for branch in branches if branch.mention]
    tops = (getattr(branch.mention, "top_span", None) for branch in branches)
    names = [branch.mention for branch in branches if isinstance(branch.mention, Reading)]
    parts = [name.span for name in names if "nested" in name.clues]
    is_split = any(first[1] == second[0] for first, second in pairwise(parts))
    return len(set(named)) < len(named) or is_split or any(span in spans for span in tops)
