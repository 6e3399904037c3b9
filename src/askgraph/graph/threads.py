"""Using several cores. NumPy and Polars let go of the interpreter while they work."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")
# Each thread holds a batch in memory.
_THREADS = min(os.cpu_count() or 1, 4)


def map_ahead(
    function: Callable[[T], U], items: Iterable[T], threads: int = _THREADS
) -> Iterator[U]:
    """`map`, in order, with only a few results waiting. `items` is read in the caller's thread."""
    items = iter(items)
    opening = list(islice(items, 2))
    if len(opening) < 2:
        yield from map(function, opening)
        return
    waiting: deque[Future[U]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in chain((opening.pop(0) for _ in range(2)), items):
            waiting.append(pool.submit(function, item))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
