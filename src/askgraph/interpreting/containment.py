"""What lies in a part of something lies in the whole, though a question names only one step."""

import re
from collections.abc import Iterator
from dataclasses import replace

from askgraph.interpreting.branches import Branch, source_kind
from askgraph.search.peers import Peers
from askgraph.search.scores import MAX_HOPS
from askgraph.search.walker import Walker

_INSIDE = re.compile(
    r"(is |lies )?(in|within|inside)|(is )?part of|(located|contained|situated|based) (in|within).*"
    r"|(is )?sub ?\w+ of|broader.*|parent (region|area|category|location|place|unit)|belongs to"
)
_AROUND = re.compile(r"contains.*|includes|has (part|sub ?\w+)s?|narrower.*|sub(region|area)s?")


class Containment:
    """`outward` are the hops from a part to its whole that can be taken again from there."""

    def __init__(self, peers: Peers) -> None:
        self._schema = schema = peers.graph.schema
        links = [
            2 * number + bool(_AROUND.fullmatch(relation.name))
            for number, relation in enumerate(schema.relations)
            if _INSIDE.fullmatch(relation.name) or _AROUND.fullmatch(relation.name)
        ]
        self.outward = [int(schema.link_hops[n]) for n in links if peers.links_after(n)[n]]

    def repeated(self, branch: Branch) -> Branch:
        """With every step of containment taken any number of times."""
        hops = [hop for hop in branch.chain if hop in self.outward or hop ^ 1 in self.outward]
        return replace(branch, repeated=(*branch.repeated, *hops)) if hops else branch

    def widened(self, walker: Walker, branch: Branch) -> Iterator[Branch]:
        """Starting from the anchor's parts, or going on to the wholes round its answers."""
        node, chain, hops = branch.anchor, branch.chain, self._schema.hops
        if node is None or not 0 < len(chain) < MAX_HOPS:
            return
        # The parts' own numbers and names are not those of the whole.
        is_to_things = source_kind(self._schema, hops[chain[0]][-1] ^ 1) == "thing"
        for hop in self.outward:
            if (
                is_to_things
                and chain[0] & 1
                and chain[0] >> 1 != hop >> 1
                and hop ^ 1 in walker.open_hops(node, ())
            ):
                yield replace(branch, chain=(hop ^ 1, *chain), repeated=(hop ^ 1,), is_widened=True)
            if chain[-1] >> 1 != hop >> 1 and hop in walker.open_hops(node, chain):
                yield replace(branch, chain=(*chain, hop), repeated=(hop,), is_widened=True)
