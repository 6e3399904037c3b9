"""askgraph with the shipped model. As for Hits@1 everywhere, its answer is its top candidate."""

import askgraph
from benchmarks.wide.peers.contestant import compete


def open_system(folder, _):
    graph = askgraph.load(folder / "index")
    return lambda question: next((c.id for c in graph.ask(question).candidates), None)


if __name__ == "__main__":
    compete(open_system)
