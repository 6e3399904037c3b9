"""What is kept of an endpoint's facts: which links leave each node, and each node's classes."""

import json
from collections.abc import Mapping
from pathlib import Path

from askgraph.graph.adjacency import Adjacency
from askgraph.graph.array_store import ArrayStore
from askgraph.graph.arrays import expand_ranges
from askgraph.graph.backend import Ints, class_links
from askgraph.graph.index import Index


def reduce_to_outline(generation: Path, url: str) -> None:
    """Turn an index of all of an endpoint's facts, while it is being written, into its outline."""
    index, store = Index.map(generation), ArrayStore(generation)
    for link in class_links(index.schema):
        store.extend(dict(zip((f"members_{link}", f"classes_{link}"), index.pairs(link))))
    (generation / "targets.bin").unlink()
    (generation / "targets.bin").touch()
    manifest = json.loads((generation / "manifest.json").read_bytes())
    manifest |= {"endpoint": url, "arrays": manifest["arrays"] | store.dtypes}
    (generation / "manifest.json").write_text(json.dumps(manifest))


class StoredOutline:
    """A node that the endpoint gained after indexing has no links here."""

    def __init__(self, arrays: Mapping[str, Ints], node_count: int) -> None:
        self._arrays, self._node_count = arrays, node_count
        self._adjacency = Adjacency(arrays)

    def links(self, nodes: Ints) -> Ints:
        return self._adjacency.links(nodes[nodes < self._node_count])

    def sources_of(self, link: int) -> Ints:
        return self._adjacency.sources_of(link)

    def classes(self, nodes: Ints, link: int) -> Ints:
        members = self._arrays[f"members_{link}"]
        wanted = nodes.astype(members.dtype)
        firsts = members.searchsorted(wanted)
        places = expand_ranges(firsts, members.searchsorted(wanted, "right") - firsts)[1]
        return self._arrays[f"classes_{link}"][places]
