import json
import subprocess
import sys

import pytest
import schemathesis
from hypothesis import given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance
from servers import TITAN, TOKEN, serving

from askgraph import AskGraphError
from askgraph.serving.access import Access
from askgraph.serving.forms import MAX_BATCH, MAX_BODY_BYTES

JSON = {"content-type": "application/json"}


@pytest.fixture(scope="module")
def server(space_index, tmp_path_factory):
    feedback = tmp_path_factory.mktemp("feedback") / "taught.jsonl"
    options = "--feedback", feedback, "--allow-host", "Graph.example"
    with serving(space_index, *options, workers=2) as server:
        yield server


@pytest.mark.parametrize(
    "fields",
    [{}, {"candidates": ["Christiaan Huygens", "Mars", "Zorro"]}, {"reading": 2}],
    ids=["plain", "candidates", "reading"],
)
def test_the_reply_is_the_python_result(server, space, fields):
    reply = server.ask(TITAN, id=7, **fields)
    assert reply.json() == space.ask(TITAN, **fields).to_dict() | {"id": 7}


def test_a_batch_keeps_its_order_and_reports_a_bad_question_alone(server, space, examples):
    rows = list(map(json.loads, (examples / "questions.jsonl").read_text().splitlines()))
    results = server.http.post("/ask/batch", json={"questions": ["", *rows]}).json()["results"]
    assert results[0]["error"] == "the question is empty"
    assert results[1:] == [r.to_dict() for r in space.predict(examples / "questions.jsonl")]
    assert server.http.post("/ask/batch", json={"questions": []}).json() == {"results": []}


def test_browsing_the_graph(server, space):
    (titan,) = server.http.get("/entities", params={"name": "titan", "limit": 1}).json()
    assert (titan["id"], titan["types"]) == ("http://example.org/space/Titan", ["moon"])
    found = server.http.get("/complete", params={"text": "Where was william hers"}).json()
    assert (found["typed"], found["entities"][0]["label"]) == ("william hers", "William Herschel")
    assert server.http.get("/graph").json()["counts"] == space.info()["counts"]
    examples = server.http.get("/examples").json()
    assert examples
    assert all(map(server.labels, examples))
    assert server.http.get("/health").json() == {"status": "ok", "workers": 2}


def test_metrics_count_requests_and_hold_no_text_of_theirs(server):
    server.ask(TITAN)
    before = server.metric(name := 'requests_total{path="/ask",status="200"}')
    server.ask(TITAN)
    assert server.metric(name) == before + 1
    assert server.http.get("/private-word").status_code == 404
    assert "private-word" not in server.http.get("/metrics").text


def test_workers_map_the_same_index_files(server, space_index):
    first, second = (
        {region.path for region in worker.memory_maps() if str(space_index) in region.path}
        for worker in server.workers()
    )
    assert first == second != set()


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        ("/ask", b"{", 422, "send a JSON object"),
        ("/ask", b"[" * 100_000, 400, "parsing the body"),
        ("/ask", b"{}", 422, "question: Field required"),
        ("/ask", b'{"question": NaN}', 422, "question: "),
        ("/ask", b'{"question": " ?"}', 422, "the question is empty"),
        ("/ask", b'{"question": "%b"}' % (b"a" * 1001), 422, "the limit is 1,000"),
        ("/ask", b'{"question": "a", "candidate": ["b"]}', 422, "candidate: Extra"),
        ("/ask", b'{"question": "a", "\\u001b[2J": 1}', 422, "\\x1b[2J: Extra"),
        ("/ask", b'{"question": "a", "topics": ["b"]}', 422, "'b' is not the id"),
        ("/ask", b'{"question": "a", "topics": ["\\ud800"]}', 422, "topics.0: "),
        ("/ask", b'{"question": "a", "id": "\\ud800"}', 422, "id"),
        ("/ask", b'{"question": "Who discovered Titan?", "reading": 99}', 422, "reading"),
        ("/ask", b" " * (MAX_BODY_BYTES + 1), 413, "1,048,576 bytes"),
        ("/ask/batch", json.dumps({"questions": ["a"] * (MAX_BATCH + 1)}), 422, "at most 256"),
        ("/feedback", b'{"question": "a", "answers": [], "topics": ["b"]}', 422, "is not the id"),
        ("/feedback", b'{"question": "a", "answers": ["Zorro"]}', 422, "no id or whole name"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_input_gets_one_clear_line(server, path, body, status, message):
    reply = server.http.post(path, content=body, headers=JSON)
    assert reply.status_code == status
    assert message in reply.json()["error"]


def test_a_body_of_unstated_length_is_limited_too(server):
    chunks = iter([b" " * MAX_BODY_BYTES, b"{}"])
    assert server.http.post("/ask", content=chunks, headers=JSON).status_code == 413


def test_a_form_post_is_told_to_send_json(server):
    reply = server.http.post("/ask", content=json.dumps({"question": TITAN}))
    assert "Content-Type: application/json" in reply.json()["error"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:1234", "origin": "http://localhost:1234"}, 200),
        ({"host": "[::1]:1234"}, 200),
        ({"host": "graph.example"}, 200),
        ({"origin": "https://graph.example"}, 200),
        ({"host": "other.example", "origin": "http://other.example"}, 403),
        ({"host": "localhost.other.example"}, 403),
        ({"host": "[broken"}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://localhost:1"}, 403),
        ({"origin": "null"}, 403),
    ],
    ids=str,
)
def test_host_and_origin_are_checked(server, headers, status):
    assert server.http.post("/ask", json={"question": TITAN}, headers=headers).status_code == status


def test_a_token_guards_all_but_the_page_and_health(space_index):
    with serving(space_index, "--no-teach", ASKGRAPH_TOKEN=TOKEN) as server:
        bearer = {"authorization": f"Bearer {TOKEN}"}
        document = server.http.get("/openapi.json", headers=bearer).json()
        assert document["security"] == [{"token": []}]
        for path in {*document["paths"], "/openapi.json"} - {"/health"}:
            for headers in ({}, {"authorization": f"Bearer {TOKEN}x"}, {"authorization": b"\xe9"}):
                assert server.http.get(path, headers=headers).status_code == 401
        assert [server.http.get(path).status_code for path in ("/", "/health")] == [200, 200]
        server.http.headers.update(bearer)
        assert server.labels(TITAN) == ["Christiaan Huygens"]
        taught = server.http.post("/feedback", json={"question": TITAN, "answers": []})
        assert (taught.status_code, taught.json()["error"][:15]) == (403, "teaching is off")


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "graph.example"])
def test_any_other_address_needs_a_token(host):
    with pytest.raises(AskGraphError, match="set ASKGRAPH_TOKEN"):
        Access(host)
    with pytest.raises(AskGraphError, match="at least 16"):
        Access(host, token="")
    assert Access(host, token=TOKEN).allows_host("graph.example:8000")
    assert not Access(host, ("graph.example",), TOKEN).allows_host("other.example")


def test_it_listens_on_loopback(server):
    assert server.url.startswith("http://127.0.0.1:")


def test_what_stops_it_starting_gets_one_line(cli, server, space_index):
    faults = {
        "missing.ttl: no such file": ("missing.ttl", "--port", 0, "--workers", 1),
        "choose another --port": (space_index, "--port", server.url.rpartition(":")[2]),
    }
    for message, arguments in faults.items():
        run = cli("serve", *arguments)
        assert (run.returncode, run.stderr.count("\n")) == (1, 1)
        assert message in run.stderr


def test_a_missing_extra_says_what_to_install(space_index):
    script = "import sys; sys.modules['uvicorn'] = None; from askgraph.cli import main; main()"
    command = [sys.executable, "-c", script, "serve", space_index]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (run.returncode, run.stderr.count("\n")) == (1, 1)
    assert 'pip install ".[serve]"' in run.stderr


def test_other_commands_import_no_server():
    script = (
        "import sys, askgraph.cli.questions, askgraph.cli.serving\n"
        "print({'asyncio', 'fastapi', 'mcp', 'prompt_toolkit', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_generated_requests_get_documented_replies(server):
    api = schemathesis.openapi.from_url(f"{server.url}/openapi.json")
    checks = [not_a_server_error, status_code_conformance, response_schema_conformance]

    @settings(max_examples=50)
    @given(st.one_of([api.as_strategy(generation_mode=mode) for mode in GenerationMode]))
    def check(case):
        case.call_and_validate(checks=checks)

    check()
