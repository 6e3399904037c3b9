"""Training with no questions: on ones that are written from the graph's own schema and facts."""

import logging
from dataclasses import replace
from itertools import islice
from random import Random

import numpy as np
import torch

from askgraph.errors import AskGraphError
from askgraph.evaluation.metrics import examine, measure
from askgraph.generating.questions import QuestionWriter
from askgraph.graph.index import Index
from askgraph.pipeline.engine import Engine
from askgraph.pipeline.model import Model
from askgraph.progress import track
from askgraph.question import Question
from askgraph.rankers.match.export import export_network, import_network
from askgraph.training.lessons import prepare_lessons
from askgraph.training.match.examples import Example, collate
from askgraph.training.match.loss import descend
from askgraph.training.match.mining import Miner

log = logging.getLogger("askgraph")
_QUESTIONS = 2000
_BATCH_SIZE = 16
_LEARNING_RATE = 2e-4
_FAR_ABOVE_NONE = 20.0


def adapt_model(graph: Index | None, start: Model, seed: int) -> Model:
    """The threshold stays as it is: these questions are too easy to set one by."""
    if not graph:
        raise AskGraphError("give questions to train on, or a graph to adapt to")
    torch.manual_seed(seed)
    engine = Engine(graph, start)
    written = QuestionWriter(graph, Random(seed), start.synonyms, is_plain=False).questions()
    if not (questions := list(islice(written, _QUESTIONS))):
        raise AskGraphError("the graph has too few named facts to write questions from")
    # Those that it reads rightly have nothing to teach but their stiff wording.
    missed = [q for q in track(questions, "Asking") if not _is_understood(engine, q)]
    lessons = prepare_lessons(engine, missed) if missed else []
    mined = list(filter(None, (Miner(lesson).mine(engine) for lesson in lessons)))
    log.info("wrote %d questions from the graph, and misread %d", len(questions), len(missed))

    network, learner = (import_network(start.parts, start.clue_weights) for _ in range(2))
    # Only what is particular to this schema is learned: how its relations are described.
    optimiser = torch.optim.Adam(learner.relations.parameters(), _LEARNING_RATE)
    for first in range(0, len(mined), _BATCH_SIZE):
        examples = [_only_ranking(example) for example, _ in mined[first : first + _BATCH_SIZE]]
        learner.zero_grad()
        descend(learner, optimiser, [collate(examples, mined[0][1])])
    # Written questions are stiffer than people's, so the model moves only as far as it was wrong.
    with torch.no_grad():
        for old, new in zip(network.parameters(), learner.parameters()):
            old.lerp_(new, len(missed) / len(questions))
    record = {"generated_questions": len(questions), "misread": len(missed), "seed": seed}
    return replace(start, parts=export_network(network)[0], training=record)


def _is_understood(engine: Engine, question: Question) -> bool:
    outcome = examine(engine, replace(question, topics=()))
    return bool(measure(question.answers or (), outcome)["hits@1"])


def _only_ranking(example: Example) -> Example:
    """Learning when to decline from these would teach it to decline every other wording."""
    assert example.offsets is not None
    return replace(
        example, offsets=example.offsets + _FAR_ABOVE_NONE, is_near=np.ones_like(example.is_near)
    )
