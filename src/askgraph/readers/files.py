"""Opening a user's file, gzipped or not."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from askgraph.errors import AskGraphError


def line_error(path: Path, line: int, cause: str) -> AskGraphError:
    return AskGraphError(f"{path}, line {line}: {cause}")


def format_suffix(path: Path) -> str:
    """The lower-case extension, ignoring a final `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield cast(IO[bytes], file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise AskGraphError(f"{path}: not a whole gzip file ({error})") from None
    except OSError as error:
        raise AskGraphError(f"{path}: {error.strerror or error}") from None


def read_text(path: Path) -> str:
    """The file's text, with every line ending as a line feed."""
    with open_bytes(path) as file:
        data = file.read()
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise line_error(path, line, "not UTF-8 text; save the file as UTF-8") from None
