"""The commands that build, change and inspect an index."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from askgraph.api import sources as api
from askgraph.cli import graph_display
from askgraph.cli.app import GraphArgument, GraphCommand, JsonOption, app
from askgraph.errors import AskGraphError
from askgraph.escaping import printable
from askgraph.graph.options import FIELD_OPTIONS, Options


def _guess(description: str, *names: str, metavar: str = "FIELD") -> Any:
    panel = "In place of a guess (FIELD is a relation, a column or table.column; repeat for more)"
    return typer.Option(*names, help=description, metavar=metavar, rich_help_panel=panel)


_Fields = list[str] | None


@app.command()
def index(
    sources: Annotated[
        list[str],
        typer.Argument(help="Graph files, tables, folders of them, or a SPARQL endpoint."),
    ],
    out: Annotated[Path, typer.Option(help="The index folder to write.")],
    keep_percent: Annotated[int, typer.Option(help="Drop facts, to study missing ones.")] = 100,
    language: Annotated[str, _guess("The language of labels.", metavar="TAG")] = "en",
    layout: Annotated[str | None, _guess("What tables hold.", metavar="triples|rows")] = None,
    dates: Annotated[str | None, _guess("The order in 01/02/2024.", metavar="dmy|mdy")] = None,
    decimal: Annotated[str | None, _guess("The decimal mark.", metavar=".|,")] = None,
    name: Annotated[_Fields, _guess("It holds labels.")] = None,
    not_name: Annotated[_Fields, _guess("It holds no names.")] = None,
    types: Annotated[_Fields, _guess("It holds classes.", "--type")] = None,
    key: Annotated[_Fields, _guess("It holds the ids of rows.")] = None,
    text: Annotated[_Fields, _guess("It holds text, to keep as written.")] = None,
    value: Annotated[_Fields, _guess("It holds numbers or dates.")] = None,
    lists: Annotated[_Fields, _guess("Its cells hold several values.", "--list")] = None,
    link: Annotated[_Fields, _guess("It refers to rows of TABLE.", metavar="FIELD=TABLE")] = None,
) -> None:
    """Build an index from source files, or of an endpoint's names and schema."""
    if unpaired := [given for given in link or () if "=" not in given]:
        raise AskGraphError(f"--link takes FIELD=TABLE, not {unpaired[0]!r}")
    listed = (name, not_name, types, key, text, value, lists)
    fields: dict[str, Any] = {option: given or () for option, given in zip(FIELD_OPTIONS, listed)}
    links = dict(given.rsplit("=", 1) for given in link or ())
    options = Options(language, layout, dates, decimal, links=links, **fields)
    details = api.index(sources, out, keep_percent=keep_percent, options=options).info()
    _report(details, f"Indexed {graph_display.describe_counts(details['counts'])} into {out}")


@app.command()
def update(
    folder: Annotated[str, typer.Argument(help="An index folder, or a SPARQL endpoint.")],
    add: Annotated[list[str] | None, typer.Option(help="A source of facts to add.")] = None,
    remove: Annotated[list[str] | None, typer.Option(help="A source of facts to drop.")] = None,
) -> None:
    """Remove facts from an index, and add others; or read an endpoint's names again."""
    details = api.update(folder, add=add or [], remove=remove or []).info()
    _report(details, f"{folder} now has {graph_display.describe_counts(details['counts'])}")


def _report(details: dict[str, Any], outcome: str) -> None:
    new = {part: [n for n in details[part] if "earlier" not in n] for part in ("read", "skipped")}
    for line in graph_display.describe_reading(new):
        typer.echo(line, err=True)
    typer.echo(printable(outcome))


@app.command(cls=GraphCommand)
def info(graph: GraphArgument, as_json: JsonOption = False) -> None:
    """Show what a graph holds, and how its sources were understood."""
    loaded = api.load(graph)
    details = loaded.info() | {"examples": loaded.examples()}
    typer.echo(json.dumps(details) if as_json else graph_display.describe_graph(details))


@app.command(cls=GraphCommand)
def export(
    graph: GraphArgument, out: Annotated[Path, typer.Option(help="The .nt or .nt.gz to write.")]
) -> None:
    """Write the graph as RDF, on which its printed SPARQL gives the same answers."""
    if out.exists() and graph.exists() and out.samefile(graph):
        raise AskGraphError(f"{out} is the graph's own source; export it elsewhere")
    loaded = api.load(graph)
    loaded.export(out)
    typer.echo(printable(f"Wrote {loaded.info()['counts']['facts']:,} facts to {out}"))
