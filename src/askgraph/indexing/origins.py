"""What an index records of its sources, so that a change in them is noticed."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_hexdigest

from askgraph.errors import AskGraphError
from askgraph.graph.index import INDEX_FORMAT
from askgraph.graph.remote.address import checked_url, is_url
from askgraph.readers.folders import files_in
from askgraph.storage import checksum


def endpoint_among(sources: Sequence[Any]) -> str | None:
    if not any(map(is_url, sources)):
        return None
    if len(sources) > 1:
        raise AskGraphError("an endpoint cannot be joined with other sources; give it alone")
    return checked_url(sources[0])


def describe_sources(sources: Sequence[Any]) -> list[dict[str, Any]]:
    if not sources:
        raise AskGraphError("give at least one source file")
    return [
        {
            "name": source.resolve().name if source.is_dir() else source.name,
            "checksum": _checksum(source),
        }
        if isinstance(source, Path)
        else {"name": type(source).__name__, "checksum": None}
        for source in sources
    ]


def _checksum(path: Path) -> str:
    if path.is_file():
        return checksum(path)
    if not path.is_dir():
        raise AskGraphError(
            f"{path}: {'not a regular file' if path.exists() else 'no such file or folder'}"
        )
    if INDEX_FORMAT.is_folder(path):
        raise AskGraphError(f"{path} is an index, not a source; add to it with `askgraph update`")
    files = [(str(file.relative_to(path)), checksum(file)) for file in files_in(path)]
    return xxh3_64_hexdigest(ascii(files).encode())
