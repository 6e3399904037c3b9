"""Credentials, busy and slow servers, and replies that are capped or cut."""

import logging
import re
import traceback
from base64 import b64encode
from contextlib import suppress

import pytest
from endpoints import MockEndpoint
from servers import serving

import askgraph
from askgraph.errors import AskGraphError
from askgraph.graph.remote import transport
from askgraph.graph.remote.address import AUTH_VARIABLE
from askgraph.graph.remote.endpoint import Endpoint, is_safe_to_send, write_term
from askgraph.graph.remote.transport import TIMEOUT_VARIABLE

SECRET = "s3cret-Value"
TURTLE = "@prefix : <http://example.org/> ." + "".join(
    f":Moon_{letter} :orbits :Saturn ." for letter in "ABCDEFGHIJ"
)
QUESTION = "What orbits Saturn?"


@pytest.fixture
def server():
    with MockEndpoint(TURTLE) as mock:
        yield mock


@pytest.fixture
def pauses(monkeypatch):
    monkeypatch.setattr(transport.time, "sleep", (taken := []).append)
    return taken


def moons(server):
    return Endpoint(server.url).select("?s", "?s ?p ?o")


def failure(call, *arguments):
    """The message, which is one line. Nothing in a traceback shows the secret."""
    with pytest.raises(AskGraphError) as caught:
        call(*arguments)
    assert SECRET not in "".join(traceback.format_exception(caught.value))
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        (f"Bearer {SECRET}", f"Bearer {SECRET}"),
        (f"Basic zoë:{SECRET} :", "Basic " + b64encode(f"zoë:{SECRET} :".encode()).decode()),
    ],
)
def test_credentials_reach_the_server_and_nothing_else(
    server, given, sent, monkeypatch, tmp_path, caplog
):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv(AUTH_VARIABLE, f"https://other.invalid Bearer x\n{server.origin} {given}")
    graph = askgraph.index(server.url, tmp_path)
    assert len(graph.ask(QUESTION).answers) == 10
    assert set(server.authorizations) == {sent}
    files = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    kept = files.decode(errors="replace") + caplog.text + str(graph.info())
    assert server.url in caplog.text and SECRET not in kept and sent.split()[1] not in kept


def test_credentials_go_only_to_the_server_that_they_name(server, monkeypatch):
    with MockEndpoint(TURTLE) as other:
        others = (other.origin, server.origin.replace("http:", "https:"))
        monkeypatch.setenv(AUTH_VARIABLE, "\n".join(f"{o} Bearer {SECRET}" for o in others))
        assert len(moons(server)) == 10 and server.authorizations == [None]
        other.script = [lambda h: h.reply(307, headers={"Location": f"{server.url}?k={SECRET}"})]
        assert f"redirects to {server.url};" in failure(moons, other)
        assert server.authorizations == [None]


def test_a_refusal_says_what_to_do_and_repeats_no_secret(server, monkeypatch):
    echoes = [lambda h, s=s: h.reply(s, str(h.headers).encode()) for s in (401, 403)]
    server.script = [*echoes, lambda h: h.reply(500, f"bad\n{h.headers['Authorization']}".encode())]
    assert f"wants credentials (401); give them in {AUTH_VARIABLE}" in failure(moons, server)
    monkeypatch.setenv(AUTH_VARIABLE, f"{server.origin} Bearer {SECRET}")
    assert "refused (403)" in failure(moons, server)
    assert failure(moons, server).endswith("failed (500): bad Bearer ***")


@pytest.mark.parametrize(
    "value",
    ["{secret}", "Bearer {secret}", "{origin} Basic {secret}", "{origin} Bearer {secret}\rA: b"],
)
def test_malformed_credentials(server, value, monkeypatch):
    monkeypatch.setenv(AUTH_VARIABLE, value.format(secret=SECRET, origin=server.origin))
    assert f"each line of {AUTH_VARIABLE}" in failure(moons, server)
    assert not server.authorizations


@pytest.mark.parametrize(
    "url", ["http://me:{secret}@{host}/", "http://{host}/?key={secret}", "http://{host}{secret}/"]
)
def test_a_url_may_hold_no_secret(server, url):
    url = url.format(secret=SECRET, host=server.origin.removeprefix("http://"))
    assert "the endpoint's URL" in failure(askgraph.load, url)
    assert not server.authorizations


def test_a_busy_server_is_asked_again_when_it_says(server, pauses):
    server.script = [lambda h: h.reply(429, headers={"Retry-After": 7}), lambda h: h.reply(503)]
    assert len(moons(server)) == 10
    assert pauses == [7, 1]


def test_a_server_that_stays_busy_is_an_error(server, pauses):
    server.script = [lambda h: h.reply(429, headers={"Retry-After": 3600})]
    assert "is busy (429); try again in 3600 s" in failure(moons, server) and not pauses
    server.script = [lambda h: h.reply(429)] * 9
    assert "is busy (429)" in failure(moons, server) and pauses == [0.5, 1, 2, 4]


def drip(handler):
    handler.reply(200, headers={"Content-Length": 1 << 20})
    with suppress(OSError):
        while not handler.server.closing.wait(0.01):
            handler.wfile.write(b" ")


@pytest.mark.parametrize("slow", [lambda h: h.server.closing.wait(), drip])
def test_a_slow_server_is_an_error(server, slow, monkeypatch):
    monkeypatch.setenv(TIMEOUT_VARIABLE, "0.1")
    server.script = [slow]
    assert "did not answer in 0.1 s" in failure(moons, server)
    monkeypatch.setenv(TIMEOUT_VARIABLE, "nan")
    assert "a number of seconds" in failure(moons, server)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda h: h.reply(200, h.results()[:99], {"Content-Length": 9999}), "broke off"),
        (lambda h: None, "broke off"),
        (lambda h: h.reply(200, h.results()[:-3]), "other than complete"),
        (lambda h: h.reply(200, b"<html>Sign in</html>"), "other than complete"),
        (lambda h: h.reply(200, b'{"results": {"bindings": []}}'), "did not count"),
        (lambda h: h.reply(200, h.results(), {"X-SQL-State": "S1TAT"}), "before it was complete"),
    ],
)
def test_a_cut_reply_is_an_error(server, fault, message):
    server.script = [fault] * 2
    assert message in failure(moons, server)


@pytest.mark.parametrize("cap", [1, 3, 10, 11])
def test_capped_results_are_read_in_pages(server, cap, tmp_path):
    server.cap = cap
    graph = askgraph.index(server.url, tmp_path)
    assert graph.info()["counts"]["facts"] == len(graph.ask(QUESTION).answers) == 10


@pytest.mark.parametrize("instead", ["", "OFFSET 99"])
def test_pages_that_repeat_or_end_early_are_an_error(server, instead):
    server.cap, server.rewrite = 3, lambda query: re.sub(r"OFFSET [1-9]\d*", instead, query)
    assert "counts 10 rows, but its pages" in failure(moons, server)


def test_a_change_between_pages_is_an_error(server):
    def add_a_fact(query):
        if "OFFSET 3" in query:
            server.store.update("INSERT DATA { <urn:z> <urn:p> 1 }")
        return query

    server.cap, server.rewrite = 3, add_a_fact
    assert "changed while being read" in failure(moons, server)


def test_blank_nodes_are_never_pieced_together_from_pages(server, tmp_path):
    server.store.update("INSERT DATA { [] <urn:p> 1, 2, 3 . [] <urn:p> 4, 5 }")
    server.cap = 3
    assert "must come in one reply" in failure(askgraph.index, server.url, tmp_path)


def test_a_failure_marks_its_question_and_spoils_no_other(server, tmp_path):
    graph = askgraph.index(server.url, tmp_path)
    server.script = [lambda h: h.reply(500, b"out of memory")]
    failed, answered = graph.predict([QUESTION, QUESTION])
    assert "out of memory" in failed.error and not failed.answers
    assert len(answered.answers) == 10


def test_the_http_api_blames_a_failure_on_the_endpoint_and_not_the_request(server, tmp_path):
    askgraph.index(server.url, tmp_path / "index")
    with serving(tmp_path / "index") as api:
        server.script = [lambda h: h.reply(500, b"out of memory")]
        assert api.ask(QUESTION).status_code == 503
        assert len(api.labels(QUESTION)) == 10


def test_a_failed_update_keeps_the_index(server, tmp_path):
    askgraph.index(server.url, tmp_path)
    server.script = [lambda h: h.reply(200, h.results()), lambda h: h.reply(500)]
    assert "failed (500)" in failure(askgraph.update, tmp_path)
    assert len(askgraph.load(tmp_path).ask(QUESTION).answers) == 10


@pytest.mark.parametrize("term", ["eurn:a> } #", "lx\0urn:a> } #"])
def test_an_iri_cannot_end_itself_in_a_query(term):
    assert "cannot name" in failure(write_term, term)
    assert not is_safe_to_send(term)
