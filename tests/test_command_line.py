import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from askgraph.pipeline.model import Model
from askgraph.rankers.encoder_files import ENCODER_FILE, TOKENIZER_FILE, fetch_encoder

TITAN = "Who discovered Titan?"


def assert_one_line(run, message):
    assert run.returncode == 1
    assert run.stderr.count("\n") == 1
    assert message in run.stderr


def test_index_info_and_ask(cli, write, tmp_path):
    source = write("g.csv", 'Ada,wrote,"Notes \x1b[2J [b]é"\nAda,born in,London\n')
    assert "2 facts" in cli("index", source, "--out", tmp_path / "out").stdout
    assert "born in" in cli("info", tmp_path / "out").stdout
    asked = cli(
        "ask", tmp_path / "out", "What did Ada write?", "--sparql", LC_ALL="C", PYTHONUTF8=0
    )
    assert "Ada ─wrote→ Notes \\x1b[2J [b]é" in asked.stdout
    assert "<Ada> <wrote> ?answer" in asked.stdout


def test_json_is_the_python_result(cli, space, space_index):
    assert json.loads(cli("ask", space_index, TITAN, "--json").stdout) == space.ask(TITAN).to_dict()


def test_no_answer_is_not_an_error(cli, space_index):
    run = cli("ask", space_index, "Who discovered Tatooine?")
    assert (run.returncode, run.stdout[:10]) == (0, "No answer:")


def test_predict_and_evaluate(cli, space_index, write, tmp_path):
    rows = [
        {"id": 7, "question": "In what year was Titan discovered?", "answers": [1655]},
        {"id": 8, "question": TITAN, "answers": ["someone else"]},
        {"id": 9, "question": "", "answers": ["x"]},
        {"id": 10, "question": "Who discovered Tatooine?", "answers": []},
    ]
    options = (
        "--graph",
        space_index,
        "--questions",
        write("q.jsonl", "\n".join(map(json.dumps, rows))),
    )
    assert cli("predict", *options, "--out", tmp_path / "out.jsonl").returncode == 0
    results = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    assert [(r["id"], bool(r["error"])) for r in results] == [(7, 0), (8, 0), (9, 1), (10, 0)]
    scores = json.loads(cli("evaluate", *options, "--json").stdout)["all"]
    due = {"n": 4, "hits@1": 33.3, "correct": 50, "f1": 50, "wrong": 25, "errors": 25}
    assert {name: scores[name] for name in due} == due
    assert_one_line(cli("predict", *options, "--out", options[-1]), "is the question file")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ask", "missing.ttl", TITAN], "missing.ttl: no such file"),
        (["ask", "{index}", ""], "the question is empty"),
        (["ask", "{index}", TITAN, "--topic", "x"], "'x' is not the id"),
        (["ask", "{index}", TITAN, "--model", "{index}"], "is not an askgraph model"),
        (["evaluate", "--graph", "{index}", "--questions", "q.csv"], "q.csv: No such file"),
        (["ask", "--graph", "{index}", TITAN], "askgraph ask GRAPH ..."),
        (["serve", "--graph={index}"], "askgraph serve GRAPH ..."),
        (["evaluate", "{index}", "--questions", "q.csv"], "askgraph evaluate --graph GRAPH ..."),
    ],
)
def test_bad_input_gets_one_line(cli, space_index, arguments, message):
    assert_one_line(cli(*(part.format(index=space_index) for part in arguments)), message)


def test_a_model_for_another_encoder_is_refused(cli, space_index, tmp_path):
    model = Model.load()
    replace(model, encoder=replace(model.encoder, checksum="0" * 16)).save(tmp_path)
    assert_one_line(cli("ask", space_index, TITAN, "--model", tmp_path), "made for another encoder")


def test_offline(cli, space, space_index, tmp_path):
    space.ask(TITAN)
    offline = {"HF_HUB_OFFLINE": 1, "HF_HOME": tmp_path / "hub"}
    assert "Huygens" in cli("ask", space_index, TITAN, **offline).stdout

    offline["ASKGRAPH_CACHE"] = tmp_path / "cache"
    assert_one_line(cli("ask", space_index, TITAN, **offline), "set ASKGRAPH_ENCODER")
    (tmp_path / "onnx").mkdir()
    for source, name in zip(fetch_encoder(Model.load().encoder), (ENCODER_FILE, TOKENIZER_FILE)):
        shutil.copy(source, tmp_path / name)
    assert "Huygens" in cli("ask", space_index, TITAN, **offline, ASKGRAPH_ENCODER=tmp_path).stdout


def test_answering_imports_nothing_heavy(space, space_index):
    space.ask(TITAN)
    script = (
        f"import askgraph, sys; askgraph.load({str(space_index)!r}).ask({TITAN!r})\n"
        "print({'torch', 'transformers', 'polars', 'onnx', 'huggingface_hub'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_training_without_torch_says_what_to_install(space_index, examples, tmp_path):
    script = "import sys; sys.modules['torch'] = None; from askgraph.cli import main; main()"
    options = "--graph", space_index, "--questions", examples / "questions.jsonl", "--out", tmp_path
    command = [sys.executable, "-c", script, "train", *options]
    assert_one_line(subprocess.run(command, capture_output=True, text=True, check=False), "[train]")


def test_version(cli):
    assert cli("--version").stdout.startswith("askgraph 0.")


def test_a_model_is_not_taken_for_a_graph(cli, tmp_path):
    Model.load().save(tmp_path / "model")
    assert_one_line(cli("ask", tmp_path / "model", TITAN), "is a model; give a graph first")
