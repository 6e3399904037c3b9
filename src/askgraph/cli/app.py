"""The application, and the options that its commands share."""

from importlib import metadata
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from askgraph.api.sources import local_path
from askgraph.errors import AskGraphError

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


class GraphCommand(TyperCommand):
    """Some commands take GRAPH first and others after --graph, so a mix-up is shown the form."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        is_option = any("--graph" in parameter.opts for parameter in self.params)
        if is_option:
            given, left_over, _ = self.make_parser(ctx).parse_args(list(args))
            is_mixed_up = bool(left_over) and "graph" not in given and "help" not in given
        else:
            is_mixed_up = any(argument.partition("=")[0] == "--graph" for argument in args)
        if is_mixed_up:
            place, form = ("after", "--graph GRAPH") if is_option else ("without", "GRAPH")
            raise AskGraphError(
                f"{self.name} takes the graph {place} --graph: {ctx.command_path} {form} ..."
            )
        return super().parse_args(ctx, args)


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
