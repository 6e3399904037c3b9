"""Training with no questions: on ones that are written from the graph's own schema and facts."""

from dataclasses import replace
from itertools import islice
from random import Random

import torch

from askgraph.errors import AskGraphError
from askgraph.graph.index import Index
from askgraph.pipeline.engine import Engine
from askgraph.pipeline.generated import QuestionWriter
from askgraph.pipeline.model import Model
from askgraph.rankers.match.export import export_network, import_network
from askgraph.training.lessons import prepare_lessons
from askgraph.training.match.fitting import fit_match
from askgraph.training.presets import Settings

_QUESTIONS = 1500
_DEV_QUESTIONS = 100
# Written questions are stiffer than people's, so the model goes only part of the way.
_SHARE_LEARNED = 0.3


def adapt_model(graph: Index | None, start: Model, seed: int) -> Model:
    """The threshold stays as it is: these questions are too easy to set one by."""
    if not graph:
        raise AskGraphError("give questions to train on, or a graph to adapt to")
    random = Random(seed)
    torch.manual_seed(seed)
    written = QuestionWriter(graph, random, start.synonyms, is_plain=False).questions()
    questions = list(islice(written, _QUESTIONS + _DEV_QUESTIONS))
    if len(questions) <= _DEV_QUESTIONS:
        raise AskGraphError("the graph has too few named facts to write questions from")
    engine = Engine(graph, replace(start, threshold=0.0))
    lessons = prepare_lessons(engine, questions)
    dev, lessons = lessons[:_DEV_QUESTIONS], lessons[_DEV_QUESTIONS:]
    tuned, _ = fit_match(engine, lessons, dev, Settings(rounds=1), random)

    network = import_network(start.parts, start.clue_weights)
    learned = import_network(tuned.parts, start.clue_weights)
    with torch.no_grad():
        for old, new in zip(network.parameters(), learned.parameters()):
            old.lerp_(new, _SHARE_LEARNED)
    record = {"generated_questions": len(lessons), "seed": seed}
    return replace(start, parts=export_network(network)[0], training=record)
