"""The commands that build and inspect an index."""

import json
from pathlib import Path
from typing import Annotated

import typer

from askgraph.api.sources import index as build
from askgraph.api.sources import load
from askgraph.cli import graph_display
from askgraph.cli.app import (
    GraphArgument,
    JsonOption,
    app,
)


@app.command()
def index(
    sources: Annotated[list[Path], typer.Argument(help="Triple tables or RDF files.")],
    out: Annotated[Path, typer.Option(help="The index folder to write.")],
    keep_percent: Annotated[int, typer.Option(help="Drop facts, to study missing ones.")] = 100,
) -> None:
    """Build an index from source files."""
    counts = build(sources, out, keep_percent=keep_percent).info()["counts"]
    typer.echo(f"Indexed {graph_display.describe_counts(counts)} into {out}")


@app.command()
def info(graph: GraphArgument, as_json: JsonOption = False) -> None:
    """Show what a graph holds."""
    details = load(graph).info()
    typer.echo(json.dumps(details) if as_json else graph_display.describe_graph(details))
