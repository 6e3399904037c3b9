"""Packages that only some uses need."""

from collections.abc import Iterator
from contextlib import contextmanager

from askgraph.errors import AskGraphError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import into the command that mends it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise AskGraphError(
            f'this needs {error.name}: run pip install ".[{extra}]" in the askgraph checkout'
        ) from None
