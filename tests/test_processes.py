"""Training on several processes and on other devices. Run as a script, it trains every ranker."""

import logging
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from candidate_tables import as_text, rows

import askgraph
from askgraph import AskGraphError, Question
from askgraph.graph.index import Index
from askgraph.pipeline.engine import Engine
from askgraph.pipeline.model import Model
from askgraph.rankers.match import network as match_network
from askgraph.rankers.match.export import import_network
from askgraph.readers.questions import read_questions
from askgraph.training.lessons import prepare_lessons
from askgraph.training.match import fitting
from askgraph.training.match.examples import collate
from askgraph.training.match.loss import weighted_loss
from askgraph.training.match.mining import Miner

EXAMPLES = Path(__file__).parent.parent / "examples"
TINY = {"encoder": "google/bert_uncased_L-2_H-128_A-2", "dropout": 0, "learning_rate": 1e-3}
# Batches that two processes cannot share evenly, and some that leave one with nothing.
ON_TABLE = {
    "cross": TINY | {"batch_size": 7, "max_steps": 6, "epochs": 2},
    "fusion": TINY | {"batch_size": 12, "epochs": 3, "members": 2},
}


def train_all(folder, patch):
    """Dropout and bfloat16 are off, since their noise depends on what shares a batch."""
    patch.setattr(match_network, "_DROPOUT", 0.0)
    patch.setattr(torch.cpu, "get_capabilities", dict)
    patch.setattr(torch.cuda, "is_bf16_supported", lambda **_: False)
    patch.setattr(fitting, "_MIN_STEPS_PER_ROUND", 4)
    own_graphs = [
        Question(f"Who taught {n}?", answers=("b",), facts=((n, "c1", "a"), (n, "c2", "b")))
        for n in ("Ann", "Bob")
    ]
    questions = read_questions(EXAMPLES / "questions.jsonl")[:19] + own_graphs
    graph = askgraph.load(EXAMPLES / "solar_system.ttl")
    # A tie on dev keeps the trained network, so the test does not hang on a gain in eight steps.
    graph.train(questions, folder / "match", dev=questions[:3], rounds=2)
    table = read_questions(folder.parent / "ships.tsv")
    for ranker, settings in ON_TABLE.items():
        graph.train(table, folder / ranker, ranker=ranker, **settings)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Where there is a GPU, the single process uses it, so that it is compared with the CPU."""
    folder = tmp_path_factory.mktemp("runs")
    (folder / "ships.tsv").write_text(as_text(rows("captain")))
    with pytest.MonkeyPatch.context() as patch:
        train_all(folder / "one", patch)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = f"accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port {port}"
    command = [sys.executable, "-m", *launch.split(), __file__, folder / "two"]
    hidden = {"CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": socket.if_indextoname(1)}
    run = subprocess.run(command, capture_output=True, text=True, env=os.environ | hidden)
    assert run.returncode == 0, run.stderr
    return folder, run


def test_two_processes_take_part_and_one_reports(runs):
    _, run = runs
    assert sorted(run.stdout.split()) == ["0/2", "1/2"]
    assert run.stderr.count("round 1:") == 1


def test_two_processes_fit_match_as_one_does(runs):
    def weights(folder):
        model = Model.load(folder)
        network = import_network(model.parts, model.clue_weights)
        return torch.nn.utils.parameters_to_vector(network.parameters())

    one, two = (weights(runs[0] / name / "match") for name in ("one", "two"))
    learned = (one - weights(None)).norm()
    assert learned > 0.1
    assert (two - one).norm() < 0.01 * learned


@pytest.mark.parametrize("ranker", ON_TABLE)
def test_two_processes_fit_a_checker_as_one_does(runs, ranker):
    def scores(name):
        results = askgraph.load(None, model=runs[0] / name / ranker).predict(runs[0] / "ships.tsv")
        return [entry.score for result in results for entry in result.checked]

    one = scores("one")
    assert max(one) - min(one) > 0.05
    assert scores("two") == pytest.approx(one, abs=0.01)


def test_the_match_loss_leaves_no_tensor_on_the_cpu(space_index):
    """Like a GPU, the meta device refuses to mix with the CPU."""
    model = Model.load()
    engine = Engine(Index.open(space_index), model)
    lessons = prepare_lessons(engine, [Question("Who discovered Titan?", answers=())])
    example, relations = Miner(lessons[0]).mine(engine)
    network = import_network(model.parts, model.clue_weights).to("meta")
    assert weighted_loss(network, [collate([example], relations)], [1.0]).is_meta


@pytest.mark.parametrize(("device", "message"), [("gpu", "cuda:N"), ("cuda:99", "device cuda:99")])
def test_a_device_that_cannot_be_used_is_refused(space_index, device, message):
    with pytest.raises(AskGraphError, match=message):
        askgraph.load(space_index, device=device).ask("Who discovered Titan?")


if __name__ == "__main__":
    from askgraph.training.processes import accelerator

    logging.basicConfig()
    logging.getLogger("askgraph").setLevel(logging.INFO)
    train_all(Path(sys.argv[1]), pytest.MonkeyPatch())
    sys.stdout.write(f"{accelerator().process_index}/{accelerator().num_processes}\n")
