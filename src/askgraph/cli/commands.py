import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from askgraph import api
from askgraph.cli import display
from askgraph.pipeline.batch import available_cores

app = typer.Typer(
    help="Ask your own knowledge graph a question in English.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

_GRAPH_HELP = "An index folder, or a source file to index into the cache."
_ERRORS_SHOWN = 5
GraphArgument = Annotated[Path, typer.Argument(help=_GRAPH_HELP)]
GraphOption = Annotated[Path, typer.Option(help=_GRAPH_HELP)]
QuestionsOption = Annotated[Path, typer.Option(help="A .jsonl, .csv, .tsv or .txt question file.")]
ModelOption = Annotated[
    Path | None, typer.Option(help="A model folder, for the shipped model's place.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
WorkersOption = Annotated[int | None, typer.Option(min=1, help="Processes; by default one a core.")]


class Ranker(StrEnum):
    MATCH = "match"


@app.command()
def index(
    sources: Annotated[list[Path], typer.Argument(help="Triple tables or RDF files.")],
    out: Annotated[Path, typer.Option(help="The index folder to write.")],
) -> None:
    """Build an index from source files."""
    counts = api.index(sources, out).info()["counts"]
    typer.echo(f"Indexed {display.describe_counts(counts)} into {out}")


@app.command()
def ask(
    graph: GraphArgument,
    question: Annotated[str, typer.Argument(help="A question in English.")],
    model: ModelOption = None,
    topic: Annotated[
        list[str] | None, typer.Option(help="The id of the node to start from.")
    ] = None,
    sparql: Annotated[bool, typer.Option("--sparql", help="Also print the query.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Answer a question, and show the facts behind each answer."""
    result = api.load(graph, model=model).ask(question, topics=topic or ())
    typer.echo(result.to_json() if as_json else display.describe_result(result, sparql))


@app.command()
def predict(
    graph: GraphOption,
    questions: QuestionsOption,
    out: Annotated[Path, typer.Option(help="The .jsonl file to write.")],
    model: ModelOption = None,
    workers: WorkersOption = None,
) -> None:
    """Answer a file of questions, one JSON line each."""
    loaded = api.load(graph, model=model)
    errors = loaded.write_predictions(questions, out, workers=workers or available_cores())
    for error in errors[:_ERRORS_SHOWN]:
        typer.echo(f"warning: {display.printable(error)}", err=True)
    typer.echo(f"Wrote {out}" + (f'; rows with an "error": {len(errors):,}' if errors else ""))


@app.command()
def evaluate(
    graph: GraphOption,
    questions: QuestionsOption,
    model: ModelOption = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score the answers to a file of questions whose answers are known."""
    report = api.load(graph, model=model).evaluate(questions, workers=workers or available_cores())
    typer.echo(json.dumps(report) if as_json else display.describe_report(report))


@app.command()
def train(
    graph: GraphOption,
    questions: QuestionsOption,
    out: Annotated[Path, typer.Option(help="The model folder to write.")],
    dev: Annotated[Path | None, typer.Option(help="Questions to stop and calibrate on.")] = None,
    model: Annotated[Path | None, typer.Option(help="A model folder to start from.")] = None,
    ranker: Annotated[Ranker, typer.Option(help="The ranker to train.")] = Ranker.MATCH,
    preset: Annotated[str, typer.Option(help="The training settings.")] = "fast",
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="Same seed, same model.")] = 0,
) -> None:
    """Train a model on questions and their answers."""
    api.load(graph, model=model).train(questions, out, dev=dev, preset=preset, seed=seed)
    typer.echo(f"Saved a {ranker} model; use it with --model {out}")


@app.command()
def info(graph: GraphArgument, as_json: JsonOption = False) -> None:
    """Show what a graph holds."""
    details = api.load(graph).info()
    typer.echo(json.dumps(details) if as_json else display.describe_graph(details))
