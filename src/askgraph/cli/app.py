"""The application, and the options that its commands share."""

from importlib import metadata
from pathlib import Path
from typing import Annotated

import typer

from askgraph.api.sources import local_path

app = typer.Typer(
    help="Ask your own knowledge graph a question in English.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        typer.echo(f"askgraph {metadata.version('askgraph')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


_GRAPH_HELP = "An index folder; or a source file or SPARQL endpoint, to index into the cache."
GraphArgument = Annotated[
    Path, typer.Argument(help=_GRAPH_HELP, parser=local_path, metavar="GRAPH")
]
GraphOption = Annotated[
    Path | None,
    typer.Option(
        "--graph",
        help=f"{_GRAPH_HELP} Omit it where questions bring their own.",
        parser=local_path,
        metavar="GRAPH",
    ),
]
QuestionsOption = Annotated[Path, typer.Option(help="A question file.")]
ModelOption = Annotated[
    Path | None, typer.Option(help="A model folder; by default the shipped model.")
]
SynonymsOption = Annotated[
    Path | None, typer.Option(help="A file of lines such as 'spouse: wife, husband'.")
]
DeviceOption = Annotated[str, typer.Option(help="Where the model runs: cpu, cuda or cuda:N.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
WorkersOption = Annotated[int | None, typer.Option(min=1, help="Processes; by default one a core.")]
