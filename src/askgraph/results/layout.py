"""Arranging a result's evidence in layers, so that every fact joins one layer to the next."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal, NamedTuple

from askgraph.results.paths import walk_order
from askgraph.results.result import Answer, Checked, Result

Role = Literal["fact", "answer", "inferred", "rejected"]


class Stop(NamedTuple):
    """A node, and how many steps before the end of a path it comes."""

    remaining: int
    id: str


class Step(NamedTuple):
    source: Stop
    target: Stop
    is_forward: bool


@dataclass
class Layout:
    """`layers` run from the start of the longest path. `steps` gives the relations along each."""

    layers: list[list[Stop]] = field(default_factory=list)
    steps: dict[Step, dict[str, None]] = field(default_factory=dict)
    roles: dict[str, Role] = field(default_factory=dict)
    paths_left_out: int = 0


def arrange(result: Result, breadth: int) -> Layout:
    """As many paths as fit with at most `breadth` nodes in a layer, best answer first."""
    layout = Layout()
    layers: dict[int, dict[Stop, None]] = defaultdict(dict)
    for entry, role in _shown(result):
        layout.roles.setdefault(entry.id or "", role)
        for path in entry.paths:
            start, walk = walk_order(path, entry.id or "")
            ids = [start, *(node for _, _, node in walk)]
            stops = [Stop(len(walk) - place, node) for place, node in enumerate(ids)]
            if any(len(layers[stop.remaining].keys() | {stop}) > breadth for stop in stops):
                layout.paths_left_out += 1
                continue
            for stop in stops:
                layers[stop.remaining][stop] = None
            for source, target, (relation, is_forward, _) in zip(stops, stops[1:], walk):
                layout.steps.setdefault(Step(source, target, is_forward), {})[relation] = None
    for remaining in sorted(filter(layers.get, layers)):
        layout.layers.insert(0, _untangled(list(layers[remaining]), layout))
    return layout


def _shown(result: Result) -> Iterator[tuple[Answer | Checked, Role]]:
    for answer in result.answers:
        yield answer, "inferred" if answer.inferred else "answer"
    if result.checked:
        yield from ((e, "rejected") for e in result.checked if e.verdict == "unsupported")
    elif not result.answers:
        yield from ((nearest, "rejected") for nearest in result.candidates[:1])


def _untangled(layer: list[Stop], layout: Layout) -> list[Stop]:
    """Each node goes level with those that it leads to, which are already placed."""
    if not layout.layers:
        return layer
    following = layout.layers[0]
    return sorted(
        layer,
        key=lambda stop: fmean(following.index(s.target) for s in layout.steps if s.source == stop),
    )
