"""The four ways to keep a graph open and ask it, behind one call.

Each opens a new process. It gives a function from requests to the milliseconds of each. A request
holds the arguments of `ask`, or the `name` of `find_entities`.
"""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from statistics import median
from urllib.parse import urlencode

import psutil
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from benchmarks.serving import require_ok, serving
from benchmarks.timing import command, fresh_process, milliseconds, peak_megabytes, timed
from benchmarks.wide import calls

WARM_UP = {"question": "Is the model loaded?"}


def _model_option(model):
    return ["--model", str(model)] if model else []


@contextmanager
def python(index, model):
    with fresh_process() as process:
        yield lambda requests: process.submit(calls.serve, index, model, requests).result()


@contextmanager
def command_line(index, model):
    """Questions are piped to the prompt. Candidates are options, so they take a process each."""
    arguments = "ask", index, "--json", *_model_option(model)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "askgraph", *arguments], **pipes) as prompt:

        def ask(request):
            print(request["question"], file=prompt.stdin, flush=True)
            if not prompt.stdout.readline():
                raise RuntimeError("the prompt ended early")

        def time_each(requests):
            if "name" in (first := requests[0]):
                return []
            if "candidates" in first:
                candidates = (f"--candidate={name}" for name in first["candidates"])
                return [1000 * command(*arguments, first["question"], *candidates)[0]]
            return milliseconds(ask, requests)

        yield time_each


@contextmanager
def http(index, model):
    with serving(index, "--workers", "1", *_model_option(model)) as server:

        def send(request):
            if "name" in request:
                require_ok(server.get(f"/entities?{urlencode(request)}"))
            else:
                require_ok(server.post(json.dumps(request).encode()))

        yield lambda requests: milliseconds(send, requests)


@contextmanager
def mcp(index, model):
    arguments = ["-m", "askgraph", "mcp", str(index), *_model_option(model)]
    program = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    with (
        start_blocking_portal() as loop,
        loop.wrap_async_context_manager(Client(program)) as client,
    ):

        def call(request):
            tool = "check_candidates" if "candidates" in request else "ask"
            reply = loop.call(
                client.call_tool, "find_entities" if "name" in request else tool, request
            )
            if reply.is_error:
                raise RuntimeError(reply.content[0].text)

        yield lambda requests: milliseconds(call, requests)


INTERFACES = {"Python": python, "command line": command_line, "HTTP": http, "MCP": mcp}


class Session:
    """What one interface took to start, for each group of requests, and in memory."""

    def __init__(self, interface, index, model, groups):
        others = set(psutil.Process().children(recursive=True))
        with ExitStack() as stack:
            opening, time_each = timed(stack.enter_context, interface(index, model))
            self.start = opening + timed(time_each, [WARM_UP])[0]
            self.times = {name: time_each(requests) for name, requests in groups.items()}
            own = set(psutil.Process().children(recursive=True)) - others
            self.megabytes = sum(peak_megabytes(p.pid) for p in own if not _is_tracker(p))


def _is_tracker(process):
    """Whether the Python interface starts one depends on what this benchmark ran before."""
    return process.ppid() == os.getpid() and "resource_tracker" in process.cmdline()[-1]


def through_each(index, model, groups):
    return [Session(interface, index, model, groups) for interface in INTERFACES.values()]


def medians(sessions, group):
    return [f"{median(s.times[group]):,.2f}" if s.times[group] else "" for s in sessions]
