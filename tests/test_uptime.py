"""What the server does under change, overload and kills."""

import asyncio
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event

import httpx2
import psutil
import pytest
from servers import TITAN, serving, wait_until

import askgraph
from askgraph.readers.questions import read_questions
from askgraph.serving import pool
from askgraph.serving.feedback import append_lesson, feedback_file
from askgraph.serving.served import Served

BORN = "Where was Ada born?"


@contextmanager
def steady_asking(server, question):
    """Yields the set of first answers seen. Any failed request fails the test."""
    seen, done = set(), Event()

    def keep_asking():
        while not done.wait(0.002):
            seen.add(server.labels(question)[0])

    with ThreadPoolExecutor() as threads:
        clients = [threads.submit(keep_asking) for _ in range(3)]
        try:
            wait_until(lambda: seen)
            yield seen
        finally:
            done.set()
        for client in clients:
            client.result()


def test_an_updated_index_is_picked_up_with_no_failed_request(tmp_path):
    askgraph.index([("Ada", "born in", "London")], folder := tmp_path / "index")
    with serving(folder, workers=2) as server, steady_asking(server, BORN) as seen:
        moved = {"remove": [("Ada", "born in", "London")], "add": [("Ada", "born in", "Paris")]}
        askgraph.update(folder, **moved)
        wait_until(lambda: "Paris" in seen and len(server.workers()) == 2)
        assert seen == {"London", "Paris"}


def test_a_broken_source_leaves_the_last_good_graph_answering(write):
    source = write("people.ttl", "<Ada> <bornIn> <London> .")
    with serving(source) as server, steady_asking(server, BORN) as seen:
        source.write_text("<Ada> <bornIn")
        wait_until(lambda: server.http.get("/health").json()["status"] == "stale")
        source.write_text("<Ada> <bornIn> <Paris> .")
        wait_until(lambda: "Paris" in seen)
        assert server.http.get("/health").json()["status"] == "ok"


def test_overload_is_refused_and_a_killed_worker_is_replaced(space_index):
    with serving(space_index, "--queue", 12) as server, ThreadPoolExecutor(12) as threads:
        with server.stalled():
            taken = [threads.submit(server.ask, TITAN, id=n) for n in range(12)]
            wait_until(lambda: server.metric("waiting") == 12)
            refused = server.ask(TITAN)
            assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
            assert server.http.get("/health").status_code == 200
        assert [reply.result().json()["id"] for reply in taken] == list(range(12))

        with server.stalled():
            lost = threads.submit(server.ask, TITAN)
            wait_until(lambda: server.metric("waiting") == 1)
            server.workers()[0].kill()
        assert lost.result().status_code == 503
        wait_until(lambda: server.metric("reloads") == 1)
        assert server.labels(TITAN) == ["Christiaan Huygens"]

        with server.stalled():
            last = threads.submit(server.ask, TITAN)
            wait_until(lambda: server.metric("waiting") == 1)
            server.process.terminate()
        assert last.result().status_code == 200
        assert server.process.wait() == -signal.SIGTERM


def test_a_question_does_not_wait_for_ever(space_index, monkeypatch):
    monkeypatch.setattr(pool, "MAX_WAIT_SECONDS", 0.5)

    async def ask_twice():
        others = set(psutil.Process().children())
        async with pool.Pool(Served(space_index), 1, 10).running() as workers:
            (worker,) = set(psutil.Process().children()) - others
            worker.suspend()
            asks = (workers.run(askgraph.Graph.ask, TITAN) for _ in range(2))
            taken, queued = map(asyncio.create_task, asks)
            with pytest.raises(askgraph.AskGraphError, match="no worker was free"):
                await queued
            worker.resume()
            assert (await taken).answers

    asyncio.run(ask_twice())


def test_acknowledged_feedback_survives_a_kill_and_other_writers(space_index, tmp_path):
    path, acknowledged = tmp_path / "taught.jsonl", []

    def teach(server, writer):
        with suppress(httpx2.TransportError):
            for number in range(10_000):
                lesson = {"question": f"Question {writer} {number}?", "answers": ["1930"] * 700}
                assert server.http.post("/feedback", json=lesson).status_code == 200
                acknowledged.append(lesson["question"])

    with (
        serving(space_index, "--feedback", path) as first,
        serving(space_index, "--feedback", path) as second,
        ThreadPoolExecutor(6) as threads,
    ):
        workers = first.workers() + second.workers()
        writers = [threads.submit(teach, (first, second)[n % 2], n) for n in range(6)]
        wait_until(lambda: len(acknowledged) > 100)
        first.process.kill()
        second.process.kill()
    assert [writer.exception() for writer in writers] == [None] * 6
    wait_until(lambda: not any(map(is_running, workers)))
    append_lesson(path, "One more?", {"answers": []})
    questions = read_questions(path)
    assert not any(question.error for question in questions)
    assert set(acknowledged) <= {question.text for question in questions}


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_line_torn_anywhere_is_dropped_and_the_rest_kept(tmp_path):
    append_lesson(path := tmp_path / "taught.jsonl", "First?", {"answers": ["é"]})
    line = path.read_bytes()
    for cut in range(len(line)):
        path.write_bytes(line + line[:cut])
        append_lesson(path, "Next?", {"answers": []})
        whole = 1 + (cut == len(line) - 1)
        assert [q.text for q in read_questions(path)] == ["First?"] * whole + ["Next?"]


def test_a_line_that_someone_else_left_unfinished_is_kept(write):
    append_lesson(path := write("taught.jsonl", '{"question": "Mine'), "Next?", {"answers": []})
    assert path.read_text().splitlines()[0] == '{"question": "Mine'


def test_feedback_is_kept_out_of_the_graph_and_the_cache(tmp_path, cache):
    assert feedback_file(cache / "graphs/remote", None) == Path("remote.feedback.jsonl")
    assert feedback_file(tmp_path / "data", None) == tmp_path / "data.feedback.jsonl"
    for graph in ("data", "data/rows.jsonl"):
        with pytest.raises(askgraph.AskGraphError, match="part of the graph"):
            feedback_file(tmp_path / graph, tmp_path / "data/rows.jsonl")
    with pytest.raises(askgraph.AskGraphError, match=r"ends in \.jsonl"):
        feedback_file(tmp_path / "data", tmp_path / "questions.csv")
