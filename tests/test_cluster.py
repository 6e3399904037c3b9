"""Answering on a real Ray cluster of two nodes, on loopback."""

import os
import shutil
import signal
import time
from dataclasses import replace

import pytest

import askgraph
from askgraph import AskGraphError, Question
from askgraph.pipeline.batch import answer_line
from askgraph.readers.questions import read_questions

# Ray reads these on import. The second keeps every server on 127.0.0.1.
os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
import ray
from ray.cluster_utils import Cluster

CHUNK, QUESTIONS = 10, 120


@pytest.fixture(scope="module")
def cluster(cache):
    assert not ray._private.ray_constants.ENABLE_RAY_CLUSTER, "Ray was imported too early"
    with pytest.MonkeyPatch.context() as patch:
        # Even with the dashboard and statistics off, that server asks the network about clouds.
        patch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
        patch.setattr("askgraph.pipeline.cluster._CHUNK", CHUNK)
        started = Cluster(enable_token_auth=False)
        quiet = {"include_dashboard": False, "no_monitor": True, "include_log_monitor": False}
        prompt = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
        try:
            started.add_node(node_ip_address="127.0.0.1", _system_config=prompt, **quiet)
            yield started
        finally:
            ray.shutdown()
            started.shutdown()


def test_a_node_killed_midway_loses_and_repeats_nothing(
    cluster, space, examples, tmp_path, monkeypatch
):
    listed = [*read_questions(examples / "questions.jsonl")[:39], Question("")] * 3
    questions = [replace(question, id=number) for number, question in enumerate(listed)]
    errors = space.write_predictions(questions, tmp_path / "local.jsonl")
    node = cluster.add_node(node_ip_address="127.0.0.1")
    victim, raylet = node.node_id, node.all_processes["raylet"][0].process.pid
    killed = tmp_path / "killed"

    def answer_or_die(engine, question):
        if question.id >= QUESTIONS // 2 and question.id % CHUNK == CHUNK // 2:
            if ray.get_runtime_context().get_node_id() == victim:
                killed.touch()
                os.kill(raylet, signal.SIGKILL)
                os.kill(os.getpid(), signal.SIGKILL)
            deadline = time.monotonic() + 60
            while not killed.exists() and time.monotonic() < deadline:
                time.sleep(0.05)
        return answer_line(engine, question)

    monkeypatch.setattr("askgraph.api.graph.answer_line", answer_or_die)
    assert space.write_predictions(questions, tmp_path / "ray.jsonl", ray=cluster.address) == errors
    assert killed.exists() and len(errors) == 3
    assert (tmp_path / "ray.jsonl").read_bytes() == (tmp_path / "local.jsonl").read_bytes()
    assert not ray.is_initialized()


def test_an_index_that_a_worker_lacks_is_named(cluster, space_index, tmp_path):
    graph = askgraph.load(shutil.copytree(space_index, tmp_path / "index"))
    shutil.rmtree(tmp_path / "index")
    out = tmp_path / "out.jsonl"
    with pytest.raises(AskGraphError, match="every machine"):
        graph.write_predictions(["Who discovered Titan?"], out, ray=cluster.address)
    assert not out.exists() and not ray.is_initialized()


def test_what_cannot_run_on_a_cluster_is_refused(space):
    with pytest.raises(AskGraphError, match="need an index folder"):
        askgraph.load([("a", "knows", "b")]).predict(["Who knows b?"], ray="local")
    with pytest.raises(AskGraphError, match="a running Ray cluster"):
        space.predict(["Who discovered Titan?"], ray="local")


def test_the_command_writes_what_it_does_locally(
    cluster, cli, space, space_index, examples, tmp_path
):
    questions, out = examples / "questions.jsonl", tmp_path / "ray.jsonl"
    space.write_predictions(questions, tmp_path / "local.jsonl")
    files = "--graph", space_index, "--questions", questions, "--out", out
    run = cli("predict", *files, "--ray", cluster.address)
    assert run.returncode == 0, run.stderr
    assert out.read_bytes() == (tmp_path / "local.jsonl").read_bytes()
