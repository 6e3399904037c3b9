"""A real `askgraph serve` process, and a graph whose labels try to be markup."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import httpx2
import psutil

TITAN = "Who discovered Titan?"
TOKEN = "a-secret-of-some-length"
MARKUP = '<img src=x onerror="document.title=1"></svg>&amp;\x1b[2J\u202e'
MARKUP_AS_TEXT = '<img src=x onerror="document.title=1"></svg>&amp;\\x1b[2J\\u202e'
MARKUP_FACTS = [("Ada", "wrote", MARKUP), ("Ada", "born in", "London")]


@dataclass
class Server:
    process: subprocess.Popen
    url: str
    http: httpx2.Client

    def ask(self, question, **fields):
        return self.http.post("/ask", json={"question": question, **fields})

    def labels(self, question):
        return [answer["label"] for answer in self.ask(question).json()["answers"]]

    def metric(self, name):
        text = self.http.get("/metrics").text
        return float(re.search(rf"^askgraph_{re.escape(name)} (\S+)", text, re.MULTILINE)[1])

    def workers(self):
        return psutil.Process(self.process.pid).children()

    @contextmanager
    def stalled(self):
        """As if every worker had a very slow question."""
        workers = self.workers()
        for worker in workers:
            worker.suspend()
        try:
            yield
        finally:
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.resume()


@contextmanager
def serving(*arguments, workers=1, **environment):
    options = *map(str, arguments), "--port", "0", "--workers", str(workers)
    command = sys.executable, "-m", "askgraph", "serve", *options
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        try:
            announced = process.stderr.readline()
            assert announced.startswith("Serving at"), announced + process.stderr.read()
            url = re.search(r"http://\S+", announced)[0]
            with httpx2.Client(base_url=url, trust_env=False, timeout=60) as http:
                http.get("/health")
                yield Server(process, url, http)
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
