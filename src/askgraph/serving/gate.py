"""What every request passes through: the checks on its caller, safe headers, and the metrics."""

import time
from collections.abc import Container, Mapping
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from askgraph.escaping import printable
from askgraph.question import encodable
from askgraph.serving.access import Access
from askgraph.serving.forms import MAX_BODY_BYTES
from askgraph.serving.metrics import Metrics

_SAFE_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return JSONResponse({"error": printable(encodable(message))}, status, headers)


@dataclass
class Gate:
    """`open_paths` need no token. Only `known_paths` are named in the metrics."""

    app: ASGIApp
    access: Access
    metrics: Metrics
    known_paths: Container[str]
    open_paths: Container[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, path = time.perf_counter(), scope["path"]

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_SAFE_HEADERS]
                name = path if path in self.known_paths else "other"
                self.metrics.record(name, message["status"], time.perf_counter() - started)
            await send(message)

        await (self._refuse(path, Headers(scope=scope)) or self.app)(scope, receive, send_safely)

    def _refuse(self, path: str, headers: Headers) -> Response | None:
        host = headers.get("host", "")
        if not self.access.allows_host(host):
            return refusal(403, "this Host is not served; name it with --allow-host")
        if not self.access.allows_origin(headers.get("origin"), host):
            return refusal(403, "pages from another origin may not call this server")
        has_token = self.access.allows_credentials(headers.get("authorization", ""))
        if not has_token and path not in self.open_paths:
            message = "send the token, as Authorization: Bearer TOKEN"
            return refusal(401, message, {"www-authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return refusal(413, f"the body is over the limit of {MAX_BODY_BYTES:,} bytes")
        return None
