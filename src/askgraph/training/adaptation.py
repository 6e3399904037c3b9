"""Training with no questions: on ones that are written from the graph's own schema and facts."""

import logging
from dataclasses import replace
from itertools import islice
from random import Random

import numpy as np
import torch

from askgraph.errors import AskGraphError
from askgraph.generating.questions import CHAINS, QuestionWriter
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
_QUESTIONS = 1000
_MOST_LESSONS = 128
_RIGHT_PER_MISREAD = 3
_STEPS = 3
_LEARNING_RATE = 1e-4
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
    right, misread = _try_out(engine, questions)
    log.info("wrote %d questions from the graph, and misread %d", len(questions), len(misread))

    # Some that it reads rightly keep it from unlearning them.
    chosen = misread[: _MOST_LESSONS // (1 + _RIGHT_PER_MISREAD)]
    chosen += right[: _RIGHT_PER_MISREAD * len(chosen)]
    lessons = prepare_lessons(engine, chosen) if chosen else []
    mined = list(filter(None, (Miner(lesson).mine(engine) for lesson in lessons)))
    network = import_network(start.parts, start.clue_weights)
    optimiser = torch.optim.Adam(network.hops.parameters(), _LEARNING_RATE)
    if mined:
        # A few steps on all at once learn what the misreadings share, not each one's accidents.
        batch = collate([_only_ranking(example) for example, _ in mined], mined[0][1])
        for _ in range(_STEPS):
            network.zero_grad()
            descend(network, optimiser, [batch])
    record = {"generated_questions": len(questions), "misread": len(misread), "seed": seed}
    return replace(start, parts=export_network(network)[0], training=record)


def _try_out(engine: Engine, questions: list[Question]) -> tuple[list[Question], list[Question]]:
    """Those that are answered rightly, and chains that are misread from the right start.

    Any other miss is mostly the question's fault: a clumsy frame, or a name that several share.
    """
    right, misread = [], []
    for question in track(questions, "Asking"):
        result = engine.answer(Question(question.text))
        if any(top.id in (question.answers or ()) for top in result.candidates[:1]):
            right.append(question)
        elif question.kind in CHAINS and result.topic and not result.ambiguous:
            misread += [question] * (result.topic.id in question.topics)
    return right, misread


def _only_ranking(example: Example) -> Example:
    """Learning when to decline from these would teach it to decline every other wording."""
    assert example.offsets is not None
    return replace(
        example, offsets=example.offsets + _FAR_ABOVE_NONE, is_near=np.ones_like(example.is_near)
    )
