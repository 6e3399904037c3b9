"""The Python side of each measurement. It runs in new processes, so it imports little."""

import pickle
from functools import cache

import askgraph
from askgraph.graph.index import Index
from askgraph.pipeline.engine import Engine
from askgraph.pipeline.model import Model
from benchmarks.timing import milliseconds, timed


def index(source, out):
    given = pickle.loads(source.read_bytes()) if source.suffix == ".pickle" else source
    return timed(askgraph.index, given, out)[0]


def update(folder, add):
    return timed(askgraph.update, folder, add=add)[0]


def export(folder, out):
    return timed(askgraph.load(folder).export, out)[0]


def train(folder, questions, out, settings):
    return timed(askgraph.load(folder).train, questions, out, **settings)[0]


def predict(folder, questions, out, workers):
    return timed(askgraph.load(folder).write_predictions, questions, out, workers=workers)[0]


def link(folder, texts):
    engine = Engine(Index.open(folder), Model.load())
    return milliseconds(engine.link, map(askgraph.Question, texts))


_load = cache(askgraph.load)


def serve(folder, model, requests):
    graph = _load(folder, model=model)
    return milliseconds(
        lambda r: (graph.find_entities if "name" in r else graph.ask)(**r), requests
    )


def serve_warm(folder, model, requests):
    # A question with no words is refused, but only once the model has been loaded.
    _load(folder, model=model).predict([askgraph.Question("", facts=())])
    return serve(folder, model, requests)
