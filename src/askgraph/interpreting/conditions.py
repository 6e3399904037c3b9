"""Applying a cue to a set of nodes: keeping the best, or those on one side of a bound."""

import numpy as np

from askgraph.graph.schema import Relation
from askgraph.interpreting.branches import Branch
from askgraph.linking.cues import Absence, Bound, Extreme, Side
from askgraph.linking.quantities import Quantity
from askgraph.linking.readings import Reading
from askgraph.linking.units import convert
from askgraph.search.execution import keep_best, keep_passing
from askgraph.search.peers import Peers
from askgraph.search.query import Anchor, Comparison, Measure, Operator
from askgraph.search.reached import Reached, without

_MILLION = 1e6
_OPERATORS: dict[tuple[bool, bool], Operator] = {
    (True, False): ">",
    (True, True): ">=",
    (False, False): "<",
    (False, True): "<=",
}


class UnknownUnitError(Exception):
    """The message is the reason that there is no answer."""


def apply_cue(
    peers: Peers, source: Reached, branch: Branch, measure: Measure, link: int
) -> Reached | None:
    """`link` arrives at what is measured. None where the cue cannot apply to that."""
    graph, cue = peers.graph, branch.mention
    relation = graph.schema.relations[link >> 1]
    is_date = not measure.counts and relation.end(link).kind == "date"
    name = "" if measure.counts else relation.name
    comparisons: list[Comparison] | None
    match cue:
        case Extreme():
            is_highest = cue.sense.rises(is_date, name)
            kept = keep_best(graph, source, measure, is_highest, cue.top)
            if cue.skipped:
                kept = without(kept, keep_best(graph, source, measure, is_highest, cue.skipped))
            return kept
        case Absence():
            comparisons = [Comparison("=", 0)]
        case Bound() if is_date:
            comparisons = _within_periods(cue, name)
        case Bound():
            stored = None if measure.counts else relation
            comparisons = _within_numbers(
                cue, name, *(_number(peers, q, cue, stored, link) for q in (cue.first, cue.last))
            )
        case Reading() if branch.role.side:
            comparisons = [Comparison(_operator(branch.role.side, is_date, name), Anchor(cue.node))]
        case _:
            return None
    if not comparisons:
        return None
    kept = keep_passing(graph, source, measure, comparisons)
    return (
        without(source, kept) if branch.role.is_negated and not isinstance(cue, Absence) else kept
    )


def _operator(side: Side, is_date: bool, name: str) -> Operator:
    return _OPERATORS[side.sense.rises(is_date, name), side.is_inclusive]


def _within_periods(bound: Bound, name: str) -> list[Comparison] | None:
    if not (bound.first.period and bound.last.period):
        return None
    start, end = bound.first.period[0], bound.last.period[1]
    if not bound.side:
        return [Comparison(">=", start), Comparison("<", end)]
    if bound.side.sense.rises(True, name):
        return [Comparison(">=", start if bound.side.is_inclusive else end)]
    return [Comparison("<", end if bound.side.is_inclusive else start)]


def _within_numbers(
    bound: Bound, name: str, first: float | None, last: float | None
) -> list[Comparison] | None:
    if first is None or last is None:
        return None
    if bound.side:
        return [Comparison(_operator(bound.side, False, name), first)]
    if first == last:
        return [Comparison("=", first)]
    return [Comparison(">=", min(first, last)), Comparison("<=", max(first, last))]


def _number(
    peers: Peers, quantity: Quantity, bound: Bound, relation: Relation | None, link: int
) -> float | None:
    if quantity.number is None or not relation:
        return quantity.number
    unit = quantity.unit or bound.last.unit
    number, is_stated = convert(quantity.number, unit, f"{relation.comment} {relation.name}")
    if unit and not is_stated:
        # With no unit stated, a bound below every stored value is probably in another one.
        values = peers.graph.values(peers.sample(link))
        if unit == "m" and np.nanmax(values, initial=0) > _MILLION / 2:
            return number * _MILLION
        if 0 < 5 * number < np.nanmin(values, initial=np.inf):
            raise UnknownUnitError(f'the graph does not say whether "{relation.name}" is in {unit}')
    return number
