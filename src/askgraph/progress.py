"""Progress bars, drawn only when standard error is a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from operator import length_hint
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def bar(
    description: str, total: int | None, *, is_long: bool = True
) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes the amount done so far."""
    if not (is_long and sys.stderr and sys.stderr.isatty()):
        yield lambda done: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(escape(description), total=total)
        yield lambda done: progress.update(task, completed=done)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    with bar(description, total or length_hint(items) or None) as report:
        for done, item in enumerate(items, 1):
            yield item
            report(done)
