"""The HTTP server under load, beside `predict` and `ask` in the same run.

It needs wrk on the PATH, and an idle machine.
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path

import psutil

import askgraph
from askgraph.serving.forms import MAX_BATCH
from benchmarks.setup import parse_options, print_header, print_row
from benchmarks.timing import command, milliseconds

CLIENTS, FLOOD_CLIENTS, ROUND_SECONDS = 32, 800, 4
# Sends the lines of a file in turn, and prints requests, seconds, refusals and socket errors.
_SCRIPT = """
local requests, turn = {}, 0
function init(arguments)
  for body in io.lines(arguments[1]) do
    local headers = {["Content-Type"] = "application/json"}
    table.insert(requests, wrk.format("POST", nil, headers, body))
  end
end
function request()
  turn = turn % #requests + 1
  return requests[turn]
end
function done(summary)
  local e = summary.errors
  local broken = e.connect + e.read + e.write + e.timeout
  local seconds = summary.duration / 1e6
  print(string.format("[%d, %f, %d, %d]", summary.requests, seconds, e.status, broken))
end
"""


class Server:
    def __init__(self, process):
        self.process = process
        self._address = re.search(r"http://(\S+)", process.stderr.readline())[1]
        self._connection = HTTPConnection(self._address)

    def post(self, body, path="/ask"):
        return self._request("POST", path, body)

    def get(self, path):
        return self._request("GET", path)

    def _request(self, method, path, body=None):
        self._connection.request(method, path, body, {"Content-Type": "application/json"})
        reply = self._connection.getresponse()
        reply.read()
        return reply.status

    def reconnect(self):
        self._connection.close()

    def start_load(self, clients, scratch):
        (scratch / "load.lua").write_text(_SCRIPT)
        options = "-t1", f"-c{clients}", f"-d{ROUND_SECONDS}s", "--timeout", "10s"
        target = "-s", scratch / "load.lua", f"http://{self._address}/ask"
        program = "wrk", *options, *target, "--", scratch / "q.jsonl"
        return subprocess.Popen(program, stdout=subprocess.PIPE, text=True)

    def megabytes(self):
        """Of all its processes, with shared pages counted once."""
        parent = psutil.Process(self.process.pid)
        return sum(p.memory_full_info().pss for p in (parent, *parent.children())) / 1e6


def outcome(load):
    return json.loads(load.communicate()[0].splitlines()[-1])


@contextmanager
def serving(index, *options):
    program = sys.executable, "-m", "askgraph", "serve", index, "--port", "0", "--no-teach"
    with subprocess.Popen([*program, *options], stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()


def time_many_clients(server, requests, predict_rate, scratch):
    rounds, memory = [], []
    while sum(done for done, *_ in rounds) < requests:
        rounds.append(outcome(server.start_load(CLIENTS, scratch)))
        memory.append(f"{server.megabytes():.1f}")
    done, seconds, refused, broken = map(sum, zip(*rounds))
    rate = done / seconds
    print_row(f"`POST /ask`, {CLIENTS} clients, /s", f"{rate:.0f} ({rate / predict_rate:.2f}x)")
    print_row("requests, and errors among them", f"{done}, {refused + broken}")
    print_row(f"memory after each {ROUND_SECONDS} s, MB", " ".join(memory))


def time_batches(server, texts, predict_rate):
    body = json.dumps({"questions": list(islice(cycle(texts), MAX_BATCH))}).encode()
    times = milliseconds(lambda _: require_ok(server.post(body, "/ask/batch")), range(3))
    rate = 1000 * MAX_BATCH / statistics.median(times)
    print_row("`POST /ask/batch`, one client, /s", f"{rate:.0f} ({rate / predict_rate:.2f}x)")


def time_one_client(server, graph, texts, bodies):
    graph.predict(texts)
    server.reconnect()
    direct = statistics.median(milliseconds(graph.ask, texts))
    served = statistics.median(milliseconds(lambda body: require_ok(server.post(body)), bodies))
    print_row("`graph.ask`, median ms", f"{direct:.2f}")
    print_row("`POST /ask`, one client, median ms", f"{served:.2f} (+{served - direct:.2f})")


def time_overload(server, bodies, scratch):
    load, times = server.start_load(FLOOD_CLIENTS, scratch), defaultdict(list)
    for body in cycle(bodies):
        if load.poll() is not None:
            break
        started = time.perf_counter()
        times[server.post(body)].append(1000 * (time.perf_counter() - started))
    done, seconds, refused, broken = outcome(load)
    rates = f"{(done - refused) / seconds:.0f}, {refused / seconds:.0f}, {broken}"
    print_row(f"{FLOOD_CLIENTS} clients: answered /s, refused /s, socket errors", rates)
    for status, taken in sorted(times.items()):
        figures = f"{statistics.median(taken):.0f}, {max(taken):.0f} (of {len(taken)})"
        print_row(f"meanwhile a {status}: median and longest ms", figures)


def require_ok(status):
    if status != 200:
        raise RuntimeError(f"the server replied {status}")


def run(bench, requests, predicted):
    index = bench.index("webqsp237")
    texts = [question.text for question in bench.questions("webqsp237/test.jsonl")]
    bodies = [json.dumps({"question": text}).encode() for text in texts]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "q.jsonl").write_bytes(b"\n".join(islice(cycle(bodies), predicted)))
        files = "--questions", scratch / "q.jsonl", "--out", scratch / "out.jsonl"
        predict_rate = predicted / command("predict", "--graph", index, *files)[0]
        print_header("Serving", "measure", "figure")
        print_row(f"`askgraph predict`, {predicted} questions, /s", f"{predict_rate:.0f}")
        with serving(index) as server:
            time_many_clients(server, requests, predict_rate, scratch)
            time_batches(server, texts, predict_rate)
            time_one_client(server, askgraph.load(index), texts, bodies)
            time_overload(server, bodies, scratch)


def add_options(parser):
    parser.add_argument("--requests", type=int, default=50_000, help="from the 32 clients")
    parser.add_argument("--predicted", type=int, default=20_000, help="questions for `predict`")


if __name__ == "__main__":
    bench, options = parse_options(__doc__, add_options)
    run(bench, options.requests, options.predicted)
