"""The `askgraph` command."""

import io
import logging
import sys

from askgraph.errors import AskGraphError


def main() -> None:
    from askgraph.cli import graphs, questions, serving  # noqa: F401  # each adds its commands
    from askgraph.cli.app import app
    from askgraph.escaping import printable

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    log = logging.getLogger("askgraph")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        app(prog_name="askgraph")
    except (AskGraphError, OSError) as error:
        sys.exit(f"error: {printable(str(error))}")
