"""Interpretations that guess at a fact which the graph lacks."""

from collections.abc import Sequence

import numpy as np

from askgraph.interpreting.branches import Branch
from askgraph.interpreting.interpretation import Interpretation
from askgraph.interpreting.interpreter import Search
from askgraph.interpreting.roles import Role
from askgraph.linking.readings import Reading
from askgraph.linking.segmenting import clue_score
from askgraph.search.inference import Reasoner
from askgraph.search.query import Anchor, Follow
from askgraph.search.reached import Reached
from askgraph.search.scores import Form

_GUESSED_HOPS = 3


def guess(search: Search, reasoner: Reasoner, floor: float) -> list[Interpretation]:
    """One for each well-scored hop that a lone name lacks, and that the rules can supply."""
    schema, scores = search.walker.graph.schema, search.scores
    inferable = schema.link_hops[list(reasoner.rules)]
    missing: list[tuple[float, float, Branch]] = []
    for (prior, groups), row in zip(search.rows.segmentations, search.rows.firsts):
        is_plain = len(groups) == 1 and scores.forms[row].argmax() == Form.LIST
        names: Sequence[object] = groups[0].options if is_plain else ()
        for name in (name for name in names if isinstance(name, Reading)):
            hops = np.setdiff1d(inferable, search.walker.open_hops(name.node, ()), True)
            costs = scores.unexplained[hops >> 1] @ scores.need[row]
            totals = prior + clue_score(name) + scores.hops[row, 0, hops] - costs
            for n in (-totals).argsort(kind="stable")[: 2 * _GUESSED_HOPS].tolist():
                branch = Branch(0.0, name, row, (hops.item(n),), Role())
                signs = search.worded(row, branch.chain)
                if (score := totals.item(n) + signs) >= floor:
                    missing.append((score, prior + signs, branch))
    found = []
    for score, offset, branch in sorted(missing, key=lambda pair: -pair[0])[:_GUESSED_HOPS]:
        node, link = branch.anchor or 0, schema.hops[branch.chain[0]][0]
        if inference := reasoner.infer(node, link):
            reached = Reached(Follow(Anchor(node), link), inference.nodes)
            found.append(
                Interpretation(
                    reached.query,
                    reached,
                    [branch],
                    score=score,
                    offset=offset,
                    inference=inference,
                )
            )
    return found
