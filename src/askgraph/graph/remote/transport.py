"""One query over HTTP, as the SPARQL 1.1 Protocol has it."""

import os
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cached_property
from importlib import metadata
from typing import TYPE_CHECKING
from urllib.parse import parse_qs

from askgraph.errors import AskGraphError, UnavailableError
from askgraph.graph.remote.address import AUTH_VARIABLE, checked_url, credentials_for

if TYPE_CHECKING:
    import httpx2

TIMEOUT_VARIABLE = "ASKGRAPH_ENDPOINT_TIMEOUT"
_ATTEMPTS = 5
_FIRST_PAUSE = 0.5
_BUSY = (429, 502, 503)
_QUOTED_CHARACTERS = 200


class Transport:
    def __init__(self, url: str) -> None:
        self.url = checked_url(url)
        self.requests = 0
        self._credentials = credentials_for(url)
        self._timeout = _timeout()

    @cached_property
    def _client(self) -> "httpx2.Client":
        import httpx2

        headers = {
            "Accept": "application/sparql-results+json",
            "User-Agent": f"askgraph/{metadata.version('askgraph')}",
        }
        if self._credentials:
            headers["Authorization"] = self._credentials.header
        return httpx2.Client(headers=headers, follow_redirects=False)

    def failure(self, cause: str) -> AskGraphError:
        return UnavailableError(f"the endpoint {self.url} {cause}")

    def send(self, query: str) -> bytes:
        """The time-out covers every attempt and the pauses between them."""
        deadline = time.monotonic() + self._timeout
        for attempt in range(_ATTEMPTS):
            reply, body = self._post(query, deadline)
            if reply.status_code not in _BUSY:
                self._check(reply, body)
                return body
            pause = _pause(reply.headers.get("Retry-After", ""), _FIRST_PAUSE * 2**attempt)
            if attempt + 1 == _ATTEMPTS or time.monotonic() + pause > deadline:
                break
            time.sleep(pause)
        raise self.failure(f"is busy ({reply.status_code}); try again in {max(pause, 1):.0f} s")

    def _post(self, query: str, deadline: float) -> tuple["httpx2.Response", bytes]:
        import httpx2

        self.requests += 1
        address, _, parameters = self.url.partition("?")
        form = {**parse_qs(parameters), "query": [query]}
        left = max(deadline - time.monotonic(), 1e-3)
        try:
            with self._client.stream("POST", address, data=form, timeout=left) as reply:
                parts = []
                for part in reply.iter_bytes():
                    # The client's own limit starts afresh with each part.
                    if time.monotonic() > deadline:
                        raise httpx2.ReadTimeout("")
                    parts.append(part)
                return reply, b"".join(parts)
        except httpx2.TimeoutException:
            cause = f"did not answer in {self._timeout:g} s; {TIMEOUT_VARIABLE} allows it longer"
        except (httpx2.ConnectError, httpx2.InvalidURL, UnicodeError) as error:
            cause = f"cannot be reached: {self._quote(str(error))}"
        except httpx2.HTTPError as error:
            cause = f"broke off its reply: {self._quote(str(error))}"
        raise self.failure(cause)

    def _check(self, reply: "httpx2.Response", body: bytes) -> None:
        status = reply.status_code
        if status in (401, 403):
            if self._credentials:
                raise self.failure(f"refused ({status}) the credentials in {AUTH_VARIABLE}")
            raise self.failure(f"wants credentials ({status}); give them in {AUTH_VARIABLE}")
        if 300 <= status < 400:
            target = reply.headers.get("Location", "").partition("?")[0].rpartition("@")[2]
            raise self.failure(f"redirects to {self._quote(target)}; give the final URL")
        if status != 200:
            raise self.failure(f"failed ({status}): {self._quote(body.decode(errors='replace'))}")
        # Virtuoso ends a slow query early, and then says so only in a header.
        if "X-SQL-State" in reply.headers:
            raise self.failure("stopped the query before it was complete")

    def _quote(self, text: str) -> str:
        for secret in filter(None, self._credentials.secrets if self._credentials else ()):
            text = text.replace(secret, "***")
        return " ".join(text.split())[:_QUOTED_CHARACTERS]


def _timeout() -> float:
    given = os.environ.get(TIMEOUT_VARIABLE) or "60"
    with suppress(ValueError):
        if 0 < float(given) <= 1e6:
            return float(given)
    raise AskGraphError(f"{TIMEOUT_VARIABLE} is a number of seconds above 0, not {given!r}")


def _pause(retry_after: str, otherwise: float) -> float:
    """
    >>> _pause("7", 1.0), _pause("Sun, 06 Nov 1994 08:49:37 GMT", 1.0), _pause("soon", 1.0)
    (7.0, 0.0, 1.0)
    """
    with suppress(ValueError):
        if retry_after.isdecimal():
            return float(retry_after)
        return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0.0)
    return otherwise
