from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Iterate under a progress bar, drawn only when standard error is a terminal."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    yield from progress.track(
        items, description, total, console=console, transient=True, disable=not console.is_terminal
    )
