"""Asking one question after another, with the graph kept open."""

import sys
from collections.abc import Callable, Iterator

import typer
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory
from prompt_toolkit.output import create_output

from askgraph.api.graph import Graph
from askgraph.errors import AskGraphError
from askgraph.escaping import printable
from askgraph.storage import cache_folder


def converse(graph: Graph, reply: Callable[[str], str]) -> None:
    """Print the reply to each line that is typed or piped in. A bad one does not end the rest."""
    for line in _typed_lines(graph) if sys.stdin.isatty() else _piped_lines():
        if question := line.strip():
            try:
                typer.echo(reply(question))
            except AskGraphError as error:
                typer.echo(f"error: {printable(str(error))}", err=True)


def _piped_lines() -> Iterator[str]:
    return (line.decode("utf-8-sig", errors="replace") for line in sys.stdin.buffer)


def _typed_lines(graph: Graph) -> Iterator[str]:
    history = cache_folder() / "history"
    history.parent.mkdir(parents=True, exist_ok=True)
    history.touch(mode=0o600)
    typer.echo("Ask a question. Tab completes a name, and Ctrl-D leaves.", err=True)
    for example in graph.examples(1):
        typer.echo(f"For example: {printable(example)}", err=True)
    prompt: PromptSession[str] = PromptSession(
        "? ",
        history=FileHistory(history),
        completer=_Names(graph),
        complete_while_typing=False,
        output=create_output(always_prefer_tty=True),
    )
    while True:
        try:
            yield prompt.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


class _Names(Completer):
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def get_completions(self, document: Document, _: CompleteEvent) -> Iterator[Completion]:
        found = self._graph.complete(document.text_before_cursor)
        for entity in found.entities:
            types = printable(", ".join(entity.types))
            yield Completion(printable(entity.label), -len(found.typed), display_meta=types)
