"""Running a query on a graph."""

import operator
import sys
from collections.abc import Sequence
from math import fsum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askgraph.graph.arrays import distinct, join, locate
from askgraph.graph.backend import Backend, Ints
from askgraph.search import query as steps
from askgraph.search.query import Anchor, Best, Comparison, Filter, Measure, Query, Summary
from askgraph.search.reached import Reached, follow, intersect, repeat, subset, unite, without

_OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}


def execute(graph: Backend, query: Query) -> Reached:
    match query:
        case Anchor(node):
            return Reached(query, np.array([node]))
        case steps.Every(link):
            return Reached(query, graph.sources_of(link))
        case steps.Follow(source, link):
            return follow(graph, execute(graph, source), link)
        case steps.Repeat(source, link):
            return repeat(graph, execute(graph, source), link)
        case steps.And(source, required):
            return intersect(execute(graph, source), execute(graph, required))
        case steps.Or(first, second):
            return unite(execute(graph, first), execute(graph, second))
        case steps.Without(source, excluded):
            return without(execute(graph, source), execute(graph, excluded))
        case Filter(source, measure, comparisons):
            return keep_passing(graph, execute(graph, source), measure, comparisons)
        case Best(source, measure, is_highest, top):
            return keep_best(graph, execute(graph, source), measure, is_highest, top)


class _Measured(NamedTuple):
    """Each value with its owner's position, and each path's end with its owner's."""

    owners: Ints
    values: NDArray[np.float64]
    end_owners: Ints
    ends: Ints


def _measure(graph: Backend, nodes: Ints, measure: Measure) -> _Measured:
    owners: Ints = np.arange(len(nodes))
    ends = nodes
    for step, link in enumerate(measure.path):
        if not step:
            owners, ends = graph.edges(nodes, link)
            continue
        reached = distinct(ends)
        parents, targets = graph.edges(reached, link)
        earlier, edges = join(ends, reached[parents], sys.maxsize)
        pairs = distinct(owners[earlier].astype(np.int64) << 32 | targets[edges])
        owners, ends = pairs >> 32, pairs & 0xFFFFFFFF
    if measure.counts:
        if measure.among:
            counted = locate(execute(graph, measure.among).nodes, ends)[0]
            owners, ends = owners[counted], ends[counted]
        counts = np.bincount(owners, minlength=len(nodes)).astype(np.float64)
        return _Measured(np.arange(len(nodes)), counts, owners, ends)
    values = graph.values(ends)
    known = ~np.isnan(values)
    return _Measured(owners[known], values[known], owners[known], ends[known])


def _keep(
    graph: Backend,
    source: Reached,
    query: Filter | Best,
    measured: _Measured,
    passes: NDArray[np.bool_],
) -> Reached:
    """The owners of the values that pass, with the walks back from those values as evidence."""
    kept = distinct(measured.owners[passes])
    shown = locate(kept, measured.end_owners)[0] if query.measure.counts else passes
    side = Reached(query, distinct(measured.ends[shown]))
    for link in reversed(query.measure.path):
        side = follow(graph, Reached(query, side.nodes, sides=(side,)), link ^ 1)
    return subset(source, kept, query, side)


def keep_passing(
    graph: Backend, source: Reached, measure: Measure, comparisons: Sequence[Comparison]
) -> Reached:
    measured = _measure(graph, source.nodes, measure)
    passes = np.ones(len(measured.values), bool)
    for comparison in comparisons:
        bounds = comparison.bound
        if isinstance(bounds, Anchor):
            rival = _measure(graph, np.array([bounds.node]), measure).values
            passes &= _OPERATORS[comparison.operator](measured.values[:, None], rival).any(1)
        else:
            passes &= _OPERATORS[comparison.operator](measured.values, bounds)
    return _keep(graph, source, Filter(source.query, measure, tuple(comparisons)), measured, passes)


def keep_best(
    graph: Backend, source: Reached, measure: Measure, is_highest: bool, top: int
) -> Reached:
    measured = _measure(graph, source.nodes, measure)
    merits = measured.values if is_highest else -measured.values
    best = np.full(len(source.nodes), -np.inf)
    np.maximum.at(best, measured.owners, merits)
    cut = np.sort(best)[-top:][:1]
    return _keep(
        graph, source, Best(source.query, measure, is_highest, top), measured, merits >= cut
    )


def summarise(graph: Backend, reached: Reached, summary: Summary) -> str | None:
    """The value as an answer's id. A sum or mean of nothing has none."""
    if summary.kind == "exists":
        return "true" if len(reached.nodes) else "false"
    if summary.kind == "count":
        return str(len(reached.nodes))
    values = graph.values(reached.nodes)
    values = values.repeat(reached.arrivals.counts) if reached.arrivals else values
    if not len(values := values[~np.isnan(values)]):
        return None
    total = fsum(values.tolist()) / (len(values) if summary.kind == "mean" else 1)
    return f"{total:.15g}"
