from collections.abc import Sequence

from askgraph.question import Fact


def walk_order(path: Sequence[Fact], end: str) -> tuple[str, list[tuple[str, bool, str]]]:
    """Where a path starts, and each step's relation, whether it runs as stored, and next node."""
    steps = []
    if path and end not in path[-1][::2]:  # the path is behind a count, a sum, or a yes or no
        head, _, tail = path[-1]
        end = (
            head if len(path) > 1 and tail in path[-2][::2] and head not in path[-2][::2] else tail
        )
    for head, relation, tail in reversed(path):
        steps.append((relation, tail == end, end))
        end = head if tail == end else tail
    return end, steps[::-1]
