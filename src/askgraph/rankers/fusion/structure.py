"""A subgraph as the numbers that a Graphormer reads."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from askgraph.question import Subgraph

# A role is a sum of these, so that the candidate can be a topic too. 0 is padding.
NODE, TOPIC, CANDIDATE = 1, 1, 2
ROLES = NODE + TOPIC + CANDIDATE + 1
# The distance between nodes that are at least this far apart, or not joined at all.
FAR = 5
RELATION_KINDS = 1024


class Structure(NamedTuple):
    """Node 0 is the candidate."""

    roles: NDArray[np.int64]  # [nodes]
    distances: NDArray[np.int64]  # [nodes, nodes], ignoring direction
    ends: NDArray[np.int64]  # [facts, 2], the head's and the tail's node
    kinds: NDArray[np.int64]  # [facts], a hash of the relation's name; 0 is padding


def structure_of(subgraph: Subgraph) -> Structure:
    numbers = {node: number for number, node in enumerate(subgraph.nodes)}
    ends = np.array([[numbers[h], numbers[t]] for h, _, t in subgraph.facts], np.int64)
    ends = ends.reshape(-1, 2)
    within = np.eye(len(numbers), dtype=np.float32)
    step = within.copy()
    step[ends[:, 0], ends[:, 1]] = step[ends[:, 1], ends[:, 0]] = 1
    distances = np.zeros(within.shape, np.int64)
    for _ in range(FAR):
        distances += within == 0
        within = within @ step
    roles = [
        NODE + TOPIC * (node in subgraph.topics) + CANDIDATE * (node == subgraph.candidate)
        for node in numbers
    ]
    names = (subgraph.labels[relation].encode() for _, relation, _ in subgraph.facts)
    kinds = [1 + xxh3_64_intdigest(name) % (RELATION_KINDS - 1) for name in names]
    return Structure(np.array(roles), distances, ends, np.array(kinds, np.int64))
