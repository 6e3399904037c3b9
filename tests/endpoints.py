"""A small SPARQL server on loopback that can be told to misbehave."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

from pyoxigraph import QueryResultsFormat, RdfFormat, Store


class MockEndpoint(ThreadingHTTPServer):
    """`script` holds functions that take the next requests' handlers in place of answering.

    `cap` cuts every result silently, and `rewrite` changes each query before it is run.
    """

    def __init__(self, turtle):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.store = Store()
        self.store.load(turtle, RdfFormat.TURTLE)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/query"
        self.script, self.authorizations = [], []
        self.cap, self.rewrite = None, lambda query: query
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def server_close(self):
        self.closing.set()
        self.shutdown()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.query = form["query"][0]
        self.server.authorizations.append(self.headers["Authorization"])
        if self.server.script:
            self.server.script.pop(0)(self)
        else:
            self.reply(200, self.results())

    def results(self):
        solutions = self.server.store.query(self.server.rewrite(self.query))
        results = json.loads(solutions.serialize(format=QueryResultsFormat.JSON))
        rows = results["results"]["bindings"] = results["results"]["bindings"][: self.server.cap]
        # As many servers do, it labels blank nodes afresh in each reply.
        labels = {}
        for cell in (cell for row in rows for cell in row.values() if cell["type"] == "bnode"):
            cell["value"] = labels.setdefault(cell["value"], f"b{len(labels)}")
        return json.dumps(results).encode()

    def reply(self, status, body=b"", headers=()):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
