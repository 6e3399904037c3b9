"""Who may call the server."""

import secrets
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from askgraph.errors import AskGraphError

TOKEN_VARIABLE = "ASKGRAPH_TOKEN"
_MIN_TOKEN_LENGTH = 16


@dataclass(frozen=True)
class Access:
    """`host` is the address listened on, and `names` are other names that reach it."""

    host: str
    names: tuple[str, ...] = ()
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.token is None and not _is_loopback(self.host):
            raise AskGraphError(
                f"{self.host!r} is not a loopback address, so others could connect; "
                f"set {TOKEN_VARIABLE} to a secret that they must send"
            )
        if self.token is not None and not _is_sound(self.token):
            raise AskGraphError(
                f"{TOKEN_VARIABLE} must be at least {_MIN_TOKEN_LENGTH} ASCII characters, "
                "with no spaces"
            )
        if any(_host_name(f"//{name}") != name.lower() for name in self.names):
            raise AskGraphError("--allow-host takes a bare host name, with no scheme or port")

    def allows_host(self, host: str) -> bool:
        """A web page can point its own name at loopback. Elsewhere the token stops it."""
        if not self.names and not _is_loopback(self.host):
            return True
        name = _host_name(f"//{host}")
        return _is_loopback(name) or name == self.host or self._is_named(name)

    def allows_origin(self, origin: str | None, host: str) -> bool:
        """Only the server's own page may call it from a browser."""
        if origin is None or origin in (f"http://{host}", f"https://{host}"):
            return True
        return self._is_named(_host_name(origin))

    def allows_credentials(self, authorization: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        return self.token is None or (
            scheme.lower() == "bearer"
            and secrets.compare_digest(given.encode(), self.token.encode())
        )

    def _is_named(self, name: str) -> bool:
        return name in map(str.lower, self.names)


def _is_sound(token: str) -> bool:
    return len(token) >= _MIN_TOKEN_LENGTH and all("!" <= character <= "~" for character in token)


def _is_loopback(name: str) -> bool:
    try:
        return name == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False


def _host_name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
