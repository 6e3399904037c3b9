"""One way to read a question, and what the graph says under it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from askgraph.graph.backend import Backend
from askgraph.interpreting.assembly import Assembled
from askgraph.interpreting.branches import Branch, source_kind
from askgraph.linking.readings import Reading
from askgraph.search.execution import execute, summarise
from askgraph.search.inference import Inference
from askgraph.search.query import Anchor, Between, Request, Summary, follow_all
from askgraph.search.reached import Reached, intersect
from askgraph.search.scores import Form
from askgraph.search.shortest import ShortestWalks
from askgraph.search.tracing import Walks, trace

_ITEMS_SHOWN = 10
_COUNTEREXAMPLES = 3
_NOTHING = np.zeros(0, np.int64)


class Computed(NamedTuple):
    """An answer that is no node: a count, a sum, true or false, or a relation."""

    id: str
    label: str
    source: Reached
    shown: int = _ITEMS_SHOWN

    def walks(self) -> list[Walks]:
        return trace(self.source, self.source.nodes[: self.shown].tolist(), 1)


@dataclass(slots=True)
class Interpretation:
    """Its answers are the nodes of `reached`, or else the `computed` ones. It may have none.

    `offset` is the part of `score` that the first branch's chain and clues did not give.
    """

    request: Request
    reached: Reached
    branches: Sequence[Branch]
    computed: Sequence[Computed] = ()
    is_vacant: bool = False
    score: float = 0.0
    signs: dict[str, float] = field(default_factory=dict)
    offset: float = 0.0
    inference: Inference | None = None
    obstacle: str | None = None

    @property
    def has_answers(self) -> bool:
        return bool(self.computed or len(self.reached.nodes))

    @property
    def names(self) -> list[Reading]:
        return [b.mention for b in self.branches if isinstance(b.mention, Reading)]


def obstacle(reason: str, branches: Sequence[Branch] = ()) -> Interpretation:
    nothing = Reached(Anchor(0), _NOTHING)
    return Interpretation(nothing.query, nothing, branches, obstacle=reason)


def unknown_name(name: str) -> str:
    return f'nothing in the graph is called "{name}"'


def conclude(
    graph: Backend, assembled: Assembled, branches: Sequence[Branch], form: Form
) -> Interpretation | None:
    """None where the form makes no sense of these nodes."""
    reached, link = assembled.reached, assembled.last_link
    is_vacant = not len(reached.nodes)
    is_number = link is not None and source_kind(graph.schema, link ^ 1) == "number"
    if form == Form.CHECK:
        summary = Summary(reached.query, "exists")
    elif form == Form.MEAN:
        if not is_number:
            return None
        summary = Summary(reached.query, "mean")
    elif form in (Form.COUNT, Form.SUM) and not is_number:
        summary = Summary(reached.query, "count")
    elif form in (Form.COUNT, Form.SUM) and _has_several_owners(reached):
        summary = Summary(reached.query, "sum")
    else:
        return Interpretation(reached.query, reached, branches, is_vacant=is_vacant)

    value = summarise(graph, reached, summary)
    # "No" rests on what the graph says instead.
    grounds = (assembled.spine, _COUNTEREXAMPLES) if value == "false" else (reached, _ITEMS_SHOWN)
    computed = [] if value is None else [Computed(value, value, *grounds)]
    return Interpretation(summary, Reached(reached.query, _NOTHING), branches, computed, is_vacant)


def _has_several_owners(reached: Reached) -> bool:
    return not reached.arrivals or len(reached.arrivals.origin.nodes) > 1


def relate(graph: Backend, branches: Sequence[Branch]) -> Interpretation | None:
    """The relations that join two nodes; failing that, the nodes next on the shortest way."""
    first, second = (Anchor(branch.anchor or 0) for branch in branches)
    walks = ShortestWalks(graph, first.node).to(second.node, _ITEMS_SHOWN)
    if not walks or first == second:
        return None
    if len(walks[0]) == 3:
        computed = []
        for _, link, _ in walks:
            relation = graph.schema.relations[link >> 1]
            fact = intersect(execute(graph, follow_all(first, [link])), execute(graph, second))
            computed.append(Computed(relation.id, relation.name, fact))
        return Interpretation(Between(first, second), Reached(first, _NOTHING), branches, computed)
    # Of the shortest ways, the one through the least connected node says the most.
    links = walks[0][1::2]
    near = execute(graph, follow_all(first, links[:1]))
    reached = intersect(near, execute(graph, follow_all(second, [n ^ 1 for n in links[:0:-1]])))
    return Interpretation(reached.query, reached, branches)
