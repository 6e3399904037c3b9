"""Running the HTTP server."""

import logging
import socket
from contextlib import suppress
from pathlib import Path

import uvicorn
import uvloop

from askgraph.errors import AskGraphError
from askgraph.escaping import printable
from askgraph.serving.access import Access
from askgraph.serving.app import create_app
from askgraph.serving.pool import MAX_WAIT_SECONDS, Pool

log = logging.getLogger("askgraph")


def serve(pool: Pool, access: Access, port: int, feedback: Path | None) -> None:
    """Until Ctrl-C or SIGTERM, after which the requests already taken are answered."""
    config = uvicorn.Config(
        create_app(pool, access, feedback),
        http="httptools",
        ws="none",
        lifespan="off",
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2 * MAX_WAIT_SECONDS,
    )

    async def run(listener: socket.socket) -> None:
        async with pool.running():
            host = f"[{access.host}]" if ":" in access.host else access.host
            log.info("Serving at http://%s:%d (Ctrl-C stops it)", host, listener.getsockname()[1])
            if feedback:
                log.info("What you teach it is saved in %s", printable(str(feedback)))
            await uvicorn.Server(config).serve([listener])

    with _listen(access.host, port, config.backlog) as listener, suppress(KeyboardInterrupt):
        uvloop.run(run(listener))


def _listen(host: str, port: int, backlog: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=backlog)
    except OSError as error:
        raise AskGraphError(f"{error.strerror}; choose another --port or --host") from None
