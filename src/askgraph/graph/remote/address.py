"""An endpoint's URL, and the credentials that may be sent to it."""

import os
import re
from base64 import b64encode
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from askgraph.errors import AskGraphError

AUTH_VARIABLE = "ASKGRAPH_ENDPOINT_AUTH"
# A URL is stored and shown, and any other parameter could be a key.
_PARAMETERS = ("default-graph-uri", "named-graph-uri", "infer", "reasoning")
_USUAL_PORTS = {"http": 80, "https": 443}


class Credentials(NamedTuple):
    """`secrets` are the forms in which a server might repeat them."""

    header: str
    secrets: tuple[str, ...]

    def __repr__(self) -> str:
        return "Credentials(...)"


def is_url(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


def checked_url(url: str) -> str:
    """No message repeats the URL, which may hold a secret."""
    if "@" in url.partition("?")[0]:
        raise AskGraphError(f"the endpoint's URL holds credentials; put them in {AUTH_VARIABLE}")
    if not _origin(url) or " " in url or not url.isprintable():
        raise AskGraphError("the endpoint's URL is malformed; write it as https://host:port/path")
    if any(name not in _PARAMETERS for name, _ in parse_qsl(urlsplit(url).query, True)):
        raise AskGraphError(
            f"the endpoint's URL may have only the parameters {', '.join(_PARAMETERS)}; "
            f"put credentials in {AUTH_VARIABLE}"
        )
    return url.partition("#")[0]


def credentials_for(url: str) -> Credentials | None:
    """Each line of the variable names its server, so that no index folder can send it elsewhere."""
    for line in filter(str.strip, os.environ.get(AUTH_VARIABLE, "").split("\n")):
        entry = re.fullmatch(
            r"(\S+) +(?:Basic +([^:]*:.*)|(?!Basic )(\w+) +([!-~]+))", line.strip()
        )
        if not entry or not _origin(entry[1]) or not line.strip().isprintable():
            raise AskGraphError(
                f'each line of {AUTH_VARIABLE} must be "https://host Bearer TOKEN" '
                'or "https://host Basic USER:PASSWORD"'
            )
        server, login, scheme, token = entry.groups()
        if _origin(server) == _origin(url):
            if login is None:
                return Credentials(f"{scheme} {token}", (token,))
            encoded = b64encode(login.encode()).decode()
            return Credentials(f"Basic {encoded}", (encoded, login.partition(":")[2] or login[:-1]))
    return None


def _origin(url: str) -> tuple[str, str, int] | None:
    try:
        parts = urlsplit(url)
        port = parts.port or _USUAL_PORTS[parts.scheme]
    except (ValueError, KeyError):
        return None
    return (parts.scheme, parts.hostname, port) if parts.hostname else None
