import json
from pathlib import Path
from typing import Annotated

import typer

from askgraph import api
from askgraph.cli import display
from askgraph.pipeline.batch import available_cores
from askgraph.training.presets import PRESETS, choose_settings

app = typer.Typer(
    help="Ask your own knowledge graph a question in English.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

_GRAPH_HELP = "An index folder, or a source file to index into the cache."
_ERRORS_SHOWN = 5
GraphArgument = Annotated[Path, typer.Argument(help=_GRAPH_HELP)]
GraphOption = Annotated[
    Path | None, typer.Option(help=f"{_GRAPH_HELP} Omit it where questions bring their own.")
]
QuestionsOption = Annotated[Path, typer.Option(help="A question file.")]
ModelOption = Annotated[
    Path | None, typer.Option(help="A model folder; by default the shipped model.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
WorkersOption = Annotated[int | None, typer.Option(min=1, help="Processes; by default one a core.")]


@app.command()
def index(
    sources: Annotated[list[Path], typer.Argument(help="Triple tables or RDF files.")],
    out: Annotated[Path, typer.Option(help="The index folder to write.")],
    keep_percent: Annotated[int, typer.Option(help="Drop facts, to study missing ones.")] = 100,
) -> None:
    """Build an index from source files."""
    counts = api.index(sources, out, keep_percent=keep_percent).info()["counts"]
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
    questions: QuestionsOption,
    out: Annotated[Path, typer.Option(help="The .jsonl file to write.")],
    graph: GraphOption = None,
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
    questions: QuestionsOption,
    graph: GraphOption = None,
    model: ModelOption = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score the answers to a file of questions whose answers are known."""
    report = api.load(graph, model=model).evaluate(questions, workers=workers or available_cores())
    typer.echo(json.dumps(report) if as_json else display.describe_report(report))


@app.command()
def compare(
    first: Annotated[Path, typer.Argument(help="A prediction file.")],
    second: Annotated[Path, typer.Argument(help="Another, for the same questions.")],
    questions: QuestionsOption,
    as_json: JsonOption = False,
) -> None:
    """Test whether two prediction files differ by more than chance."""
    comparison = api.compare(questions, first, second)
    typer.echo(json.dumps(comparison) if as_json else display.describe_comparison(comparison))


@app.command()
def train(
    questions: QuestionsOption,
    out: Annotated[Path, typer.Option(help="The model folder to write.")],
    graph: GraphOption = None,
    dev: Annotated[Path | None, typer.Option(help="Questions to stop and calibrate on.")] = None,
    model: Annotated[Path | None, typer.Option(help="A model folder to start from.")] = None,
    ranker: Annotated[str | None, typer.Option(help="match or cross.")] = None,
    preset: Annotated[str, typer.Option(help=" or ".join(PRESETS) + ".")] = "fast",
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a setting.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="Same seed, same model.")] = 0,
) -> None:
    """Train a model on questions and their answers."""
    settings = dict(change.partition("=")[::2] for change in changes or ())
    settings = vars(choose_settings(preset, settings | ({"ranker": ranker} if ranker else {})))
    api.load(graph, model=model).train(questions, out, dev=dev, seed=seed, **settings)
    typer.echo(f"Saved the model; use it with --model {out}")


@app.command()
def info(graph: GraphArgument, as_json: JsonOption = False) -> None:
    """Show what a graph holds."""
    details = api.load(graph).info()
    typer.echo(json.dumps(details) if as_json else display.describe_graph(details))
