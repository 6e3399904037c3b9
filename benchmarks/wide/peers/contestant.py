"""What each system's process does: open a graph, answer a file of questions, and report."""

import json
import sys
from pathlib import Path

from benchmarks.timing import peak_megabytes, timed


def compete(open_system):
    """`open_system(folder, encoder_files)` gives a function from a question to one id or None."""
    folder, *encoder_files = map(Path, sys.argv[1:])
    warming, questions = json.load(sys.stdin)
    answer = open_system(folder, encoder_files)
    for question in warming:
        answer(question)
    times, answers = zip(*(timed(answer, question) for question in questions))
    json.dump({"times": times, "answers": answers, "megabytes": peak_megabytes()}, sys.stdout)


def read_graph(folder):
    """Nodes by number, and facts as a head's number, a relation's name and a tail's number."""
    graph = json.loads((folder / "graph.json").read_bytes())
    return {int(number): node for number, node in graph["nodes"].items()}, graph["facts"]


def backwards(relation):
    return f"{relation} of"
