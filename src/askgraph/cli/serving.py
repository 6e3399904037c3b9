"""The commands that keep a graph open for other programs."""

import os
from pathlib import Path
from typing import Annotated

import typer

from askgraph.cli.app import (
    GraphArgument,
    GraphCommand,
    ModelOption,
    SynonymsOption,
    WorkersOption,
    app,
)
from askgraph.extras import needs_extra
from askgraph.pipeline.batch import available_cores


@app.command(cls=GraphCommand)
def serve(
    graph: GraphArgument,
    model: ModelOption = None,
    synonyms: SynonymsOption = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Beyond loopback, set ASKGRAPH_TOKEN.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(help="A name that a proxy serves it under; repeat for more.")
    ] = None,
    workers: WorkersOption = None,
    queue: Annotated[
        int, typer.Option(min=1, help="Questions that may wait; further requests get a 503.")
    ] = 512,
    feedback: Annotated[
        Path | None,
        typer.Option(help="The .jsonl file that teaching appends to; by default beside the graph."),
    ] = None,
    teach: Annotated[bool, typer.Option(help="Accept corrections.")] = True,
) -> None:
    """Serve a web page and an HTTP API."""
    with needs_extra("serve"):
        from askgraph.serving import server
    from askgraph.serving.access import TOKEN_VARIABLE, Access
    from askgraph.serving.feedback import feedback_file
    from askgraph.serving.pool import Pool
    from askgraph.serving.served import Served

    access = Access(host, tuple(allow_host or ()), os.environ.get(TOKEN_VARIABLE))
    pool = Pool(Served(graph, model, synonyms), workers or available_cores(), queue)
    server.serve(pool, access, port, feedback_file(graph, feedback) if teach else None)


@app.command(cls=GraphCommand)
def mcp(graph: GraphArgument, model: ModelOption = None, synonyms: SynonymsOption = None) -> None:
    """Serve an agent over the Model Context Protocol, on standard input and output."""
    with needs_extra("mcp"):
        from askgraph.serving.mcp_server import serve_stdio
    from askgraph.serving.served import Served

    serve_stdio(Served(graph, model, synonyms))
