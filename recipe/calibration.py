"""Fitting the weights of the signs on graphs that training never saw."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from askgraph.evaluation.metrics import Outcome, examine, measure, report
from askgraph.indexing.opening import open_graph
from askgraph.interpreting.sign_weights import SIGN_WEIGHTS
from askgraph.pipeline.engine import Engine
from askgraph.readers.questions import read_questions

HELD_OUT = sorted(Path(__file__).with_name("held_out").glob("*.ttl"))
# These graphs are all small, so they cannot show what a large graph costs.
_FIXED = ("query", "many_choices", "name_unsaid", "lopsided", "hub", "chain_score", "inner_turn")
_RIGHT_F1 = 0.7
_DRIFT_COST = 4.0
# The fit makes scores chances. From here up, answering pays where a wrong answer costs three
# quarters of what a right one gains.
_THRESHOLD = 0.43


def calibrate(model, paths=HELD_OUT):
    """The model with its weights and its threshold, and its scores on these graphs."""
    suites = [(open_graph([path]), read_questions(path.with_suffix(".jsonl"))) for path in paths]
    model = replace(model, sign_weights=SIGN_WEIGHTS, threshold=0.0)
    cases = []
    for graph, questions in suites:
        engine = Engine(graph, model)
        cases += [_case(engine, question) for question in questions]
    model = replace(model, sign_weights=_fit(cases), threshold=_THRESHOLD)

    asked, outcomes = [], []
    for graph, questions in suites:
        engine = Engine(graph, model)
        asked += questions
        outcomes += [examine(engine, question) for question in questions]
    return model, report(asked, outcomes)["all"]


def _case(engine, question):
    """A row for "no answer" and for each interpretation: its score, rightness and signs."""
    found = engine.link(question).rank_queries().interpretations
    rights = []
    for read in found:
        ids = [engine.graph.describe(node)[0] for node in read.reached.nodes.tolist()]
        outcome = Outcome(ids + [value.id for value in read.computed])
        rights.append(read.has_answers and measure(question.answers, outcome)["f1"] >= _RIGHT_F1)
    should_decline = not any(rights)
    rows = [[0.0, should_decline, *[0.0] * len(SIGN_WEIGHTS)]]
    for read, is_right in zip(found, rights):
        signs = [read.signs.get(name, 0.0) for name in SIGN_WEIGHTS]
        rows.append([read.score, is_right or (should_decline and not read.has_answers), *signs])
    return torch.tensor(np.array(rows, float))


def _fit(cases):
    table = torch.nn.utils.rnn.pad_sequence(cases, batch_first=True)
    is_padding = torch.arange(table.shape[1]) >= torch.tensor(list(map(len, cases)))[:, None]
    change = torch.zeros(len(SIGN_WEIGHTS), dtype=torch.double, requires_grad=True)
    is_free = torch.tensor([name not in _FIXED for name in SIGN_WEIGHTS])
    optimiser = torch.optim.LBFGS([change], max_iter=200, line_search_fn="strong_wolfe")

    def cost():
        optimiser.zero_grad()
        scores = (table[..., 0] + table[..., 2:] @ (change * is_free)).masked_fill(is_padding, -1e9)
        right = (scores.softmax(1) * table[..., 1]).sum(1)
        # The floor keeps a few hopeless questions from setting the weights.
        value = -(right + 0.02).log().sum() + _DRIFT_COST * change.square().sum()
        value.backward()
        return value

    optimiser.step(cost)
    return {n: round(w + c, 2) for (n, w), c in zip(SIGN_WEIGHTS.items(), change.tolist())}
