"""Opening a user's file, compressed or not."""

import bz2
import codecs
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from askgraph.errors import AskGraphError
from askgraph.progress import bar

MAX_LINE_BYTES = 1 << 24
NOT_TEXT = "not UTF-8 text; save the file as UTF-8"
_MAX_EXPANSION = 200
_FREE_BYTES = 1 << 26
_LONG_READ_BYTES = 1 << 22
_BLOCK_BYTES = 1 << 23
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


class NotAGraphError(AskGraphError):
    """The file is something else, rather than a graph with a fault. A folder may hold such."""

    def __init__(self, path: Path | str, reason: str) -> None:
        super().__init__(f"{path}: {reason}")
        self.reason = reason


def line_error(path: Path | str, line: int, cause: str) -> AskGraphError:
    return AskGraphError(f"{path}, line {line}: {cause}")


def plain_name(path: Path) -> Path:
    """The file's name without the ending of its compression."""
    return Path(path.stem if path.suffix.lower() in _OPENERS else path.name)


def format_suffix(path: Path) -> str:
    return plain_name(path).suffix.lower()


def check_expansion(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > max(_FREE_BYTES, _MAX_EXPANSION * packed):
        raise AskGraphError(
            f"{path}: it unpacks to over {_MAX_EXPANSION} times its size, which is the limit; "
            "if you trust it, unpack it first"
        )


class _Metered(io.RawIOBase):
    def __init__(self, path: Path, packed: IO[bytes], report: Callable[[int], None]) -> None:
        self._path, self._packed, self._report = path, packed, report
        opener = _OPENERS.get(path.suffix.lower())
        self._stream: Any = opener(packed) if opener else packed
        self._unpacked = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._stream.readinto(buffer)
        self._unpacked += count
        check_expansion(self._path, self._packed.tell(), self._unpacked)
        self._report(self._packed.tell())
        return count


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The unpacked content, after any byte-order mark. It cannot seek."""
    try:
        size = path.stat().st_size
        progress = bar(f"Reading {path.name!a}", size, is_long=size > _LONG_READ_BYTES)
        with path.open("rb") as packed, progress as report:
            file = io.BufferedReader(_Metered(path, packed, report), 1 << 16)
            if file.peek().startswith(codecs.BOM_UTF8):
                file.read(len(codecs.BOM_UTF8))
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error, lzma.LZMAError) as error:
        kind = path.suffix.lower()[1:].replace("gz", "gzip")
        raise AskGraphError(f"{path}: not a whole {kind} file ({error})") from None
    except OSError as error:
        raise AskGraphError(f"{path}: {error.strerror or error}") from None


def text_blocks(path: Path, size: int = _BLOCK_BYTES) -> Iterator[tuple[int, str]]:
    """Runs of whole lines, each with the number of its first. Every line ending is a line feed."""
    line, rest = 1, b""
    with open_bytes(path) as file:
        while (read := file.read(size)) or rest:
            data = rest + read
            # A final carriage return may be half of a line ending.
            end = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1 if read else len(data)
            lines, rest = _with_line_feeds(data[:end]), data[end:]
            if lines:
                yield line, _decode(path, line, lines)
            line += int(np.count_nonzero(np.frombuffer(lines, np.uint8) == ord("\n")))
            if len(rest) > MAX_LINE_BYTES:
                raise line_error(path, line, f"a line may have {MAX_LINE_BYTES:,} bytes at most")


def read_text(path: Path) -> str:
    """The file's text, with every line ending as a line feed."""
    with open_bytes(path) as file:
        data = file.read()
    return _decode(path, 1, _with_line_feeds(data))


def _with_line_feeds(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _decode(path: Path, first_line: int, data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = first_line + data.count(b"\n", 0, error.start)
        raise line_error(path, line, NOT_TEXT) from None
