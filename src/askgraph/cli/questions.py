"""The commands that ask, score and train."""

import json
from pathlib import Path
from typing import Annotated

import typer

from askgraph.api.graph import compare as compare_predictions
from askgraph.api.sources import load
from askgraph.cli import display, tables
from askgraph.cli.app import (
    DeviceOption,
    GraphArgument,
    GraphCommand,
    GraphOption,
    JsonOption,
    ModelOption,
    QuestionsOption,
    SynonymsOption,
    WorkersOption,
    app,
)
from askgraph.escaping import printable
from askgraph.pipeline.batch import available_cores
from askgraph.training.presets import PRESETS, choose_settings

_ERRORS_SHOWN = 5


@app.command(cls=GraphCommand)
def ask(
    graph: GraphArgument,
    question: Annotated[
        str | None, typer.Argument(help="A question in English. Without one, a prompt opens.")
    ] = None,
    model: ModelOption = None,
    synonyms: SynonymsOption = None,
    topic: Annotated[
        list[str] | None, typer.Option(help="The id of the node to start from.")
    ] = None,
    candidate: Annotated[
        list[str] | None, typer.Option(help="An answer to check, by name or id; repeat for more.")
    ] = None,
    reading: Annotated[int | None, typer.Option(min=1, help="Use this one of --readings.")] = None,
    readings: Annotated[bool, typer.Option("--readings", help="List the ways to read it.")] = False,
    sparql: Annotated[bool, typer.Option("--sparql", help="Also print the query.")] = False,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Answer a question, and show the facts behind each answer."""
    loaded = load(graph, model=model, synonyms=synonyms, device=device)

    def reply(text: str) -> str:
        result = loaded.ask(text, topics=topic or (), candidates=candidate or (), reading=reading)
        return result.to_json() if as_json else display.describe_result(result, sparql, readings)

    if question is None:
        from askgraph.cli.prompt import converse

        converse(loaded, reply)
    else:
        typer.echo(reply(question))


@app.command(cls=GraphCommand)
def predict(
    questions: QuestionsOption,
    out: Annotated[Path, typer.Option(help="The .jsonl file to write, or a .tsv of verdicts.")],
    graph: GraphOption = None,
    model: ModelOption = None,
    synonyms: SynonymsOption = None,
    workers: WorkersOption = None,
    device: DeviceOption = "cpu",
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Answer on this Ray cluster.")
    ] = None,
) -> None:
    """Answer a file of questions, one JSON line each, or check their candidates."""
    loaded = load(graph, model=model, synonyms=synonyms, device=device)
    errors = loaded.write_predictions(questions, out, workers=workers or available_cores(), ray=ray)
    for error in errors[:_ERRORS_SHOWN]:
        typer.echo(f"warning: {printable(error)}", err=True)
    typer.echo(f"Wrote {out}" + (f'; rows with an "error": {len(errors):,}' if errors else ""))


@app.command(cls=GraphCommand)
def evaluate(
    questions: QuestionsOption,
    graph: GraphOption = None,
    model: ModelOption = None,
    synonyms: SynonymsOption = None,
    workers: WorkersOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Score the answers to a file of questions whose answers are known."""
    report = load(graph, model=model, synonyms=synonyms, device=device).evaluate(
        questions, workers=workers or available_cores()
    )
    typer.echo(json.dumps(report) if as_json else tables.describe_report(report))


@app.command()
def compare(
    first: Annotated[Path, typer.Argument(help="A prediction file.")],
    second: Annotated[Path, typer.Argument(help="Another, for the same questions.")],
    questions: QuestionsOption,
    as_json: JsonOption = False,
) -> None:
    """Test whether two prediction files differ by more than chance."""
    comparison = compare_predictions(questions, first, second)
    typer.echo(json.dumps(comparison) if as_json else tables.describe_comparison(comparison))


@app.command(cls=GraphCommand)
def train(
    out: Annotated[Path, typer.Option(help="The model folder to write.")],
    questions: Annotated[Path | None, typer.Option(help="Without any, it writes its own.")] = None,
    graph: GraphOption = None,
    dev: Annotated[Path | None, typer.Option(help="Questions to stop and calibrate on.")] = None,
    model: Annotated[Path | None, typer.Option(help="A model folder to start from.")] = None,
    synonyms: SynonymsOption = None,
    ranker: Annotated[str | None, typer.Option(help="match, cross or fusion.")] = None,
    preset: Annotated[str, typer.Option(help=" or ".join(PRESETS) + ".")] = "fast",
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a setting.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="Same seed, same model.")] = 0,
) -> None:
    """Train a model on questions and their answers, or adapt one to a graph."""
    settings = dict(change.partition("=")[::2] for change in changes or ())
    settings = vars(choose_settings(preset, settings | ({"ranker": ranker} if ranker else {})))
    load(graph, model=model, synonyms=synonyms).train(
        questions, out, dev=dev, seed=seed, **settings
    )
    typer.echo(f"Saved the model; use it with --model {out}")
