"""Folders and files that are replaced whole or not at all.

A folder holds immutable generations and one pointer file, which names the current generation and
its checksums. Replacing the pointer is the only step that a reader can see.
"""

import hashlib
import json
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TypeVar

import platformdirs
import xxhash

from askgraph.errors import AskGraphError

T = TypeVar("T")
_LARGE_BYTES = 1 << 26
_GENERATION = re.compile(r"data-[0-9a-f]{16}")


def cache_folder() -> Path:
    return Path(os.environ.get("ASKGRAPH_CACHE") or platformdirs.user_cache_dir("askgraph"))


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is complete."""
    if path.is_dir():
        raise AskGraphError(f"{path} is a folder; give the name of a file")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with draft.open("wb") as file:
            yield file
        sync(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@dataclass(frozen=True)
class FolderFormat:
    kind: str
    version: int
    remedy: str

    def pointer(self, folder: Path) -> Path:
        return folder / f"askgraph-{self.kind}.json"

    def _lock(self, folder: Path) -> Path:
        return self.pointer(folder).with_suffix(".lock")

    def is_folder(self, folder: Path) -> bool:
        """Whether a folder of this kind was ever begun here."""
        return self.pointer(folder).exists() or self._lock(folder).exists()

    def check_writable(self, folder: Path) -> None:
        """Refuse a path that holds anything other than an earlier folder of this kind."""
        if not folder.exists() or self.is_folder(folder):
            return
        if not folder.is_dir() or any(folder.iterdir()):
            raise AskGraphError(
                f"{folder} exists and is not an askgraph {self.kind}; choose a new or empty folder"
            )

    @contextmanager
    def write(self, folder: Path) -> Iterator[Path]:
        """Yield an empty generation to fill, and make it current on success."""
        from filelock import FileLock

        self.check_writable(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._lock(folder)):
            self._remove_unfinished(folder)
            generation = folder / f"data-{secrets.token_hex(8)}"
            draft = generation / "pointer"
            try:
                generation.mkdir()
                yield generation
                files = {path.name: _known_checksum(path) for path in sorted(generation.iterdir())}
                pointer = {"version": self.version, "generation": generation.name, "files": files}
                draft.write_text(json.dumps(pointer, indent=1) + "\n")
                for path in (*generation.iterdir(), generation):
                    sync(path)
            except BaseException as error:
                shutil.rmtree(generation, ignore_errors=True)
                if isinstance(error, OSError):
                    cause = f"{error.strerror or error}; nothing was changed"
                    raise AskGraphError(
                        f"cannot write the {self.kind} in {folder}: {cause}"
                    ) from None
                raise
            draft.replace(self.pointer(folder))
            sync(folder)
            _remove_generations(folder, keep=generation.name)

    def _remove_unfinished(self, folder: Path) -> None:
        """What a killed writer left could fill the disk before a later one succeeds."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            is_new = not self.pointer(folder).exists()
            current = "" if is_new else json.loads(self.pointer(folder).read_bytes())["generation"]
            _remove_generations(folder, keep=current)

    def read(self, folder: Path, load: Callable[[Path], T]) -> T:
        """Verify the current generation and open it with `load`."""
        if not folder.exists():
            raise AskGraphError(f"{folder}: no such {self.kind} folder")
        if not self.pointer(folder).is_file():
            raise AskGraphError(f"{folder} is not an askgraph {self.kind}")
        while True:
            pointer = self.pointer(folder).read_bytes()
            try:
                return load(self._verified(folder, pointer))
            except FileNotFoundError as error:
                # Otherwise a writer has just retired this generation: read the new one.
                if self.pointer(folder).read_bytes() == pointer:
                    raise self._damaged(folder, f"{Path(error.filename).name} is missing") from None

    def _verified(self, folder: Path, pointer_text: bytes) -> Path:
        try:
            pointer = json.loads(pointer_text)
            if pointer["version"] != self.version:
                remedy = "upgrade askgraph" if pointer["version"] > self.version else self.remedy
                raise AskGraphError(
                    f"{folder} has {self.kind} format {pointer['version']}, and this askgraph "
                    f"reads format {self.version}; {remedy}"
                )
            generation: Path = folder / pointer["generation"]
            files = dict(pointer["files"])
        except (ValueError, KeyError, TypeError):
            raise self._damaged(folder, f"{self.pointer(folder).name} is unreadable") from None
        held = {path.name for path in generation.iterdir() if not path.name.startswith(".")}
        if unlisted := held - files.keys():
            raise self._damaged(folder, f"{min(unlisted)} does not belong")
        for name, expected in files.items():
            if _known_checksum(generation / name) != expected:
                raise self._damaged(folder, f"{name} has changed")
        return generation

    def _damaged(self, folder: Path, cause: str) -> AskGraphError:
        return AskGraphError(f"the {self.kind} in {folder} is damaged ({cause}); {self.remedy}")


def _remove_generations(folder: Path, keep: str) -> None:
    for old in folder.iterdir():
        if old.name != keep and _GENERATION.fullmatch(old.name):
            shutil.rmtree(old, ignore_errors=True)


def _known_checksum(path: Path) -> str:
    """A large file is read again only if the file system says that it has been touched."""
    status = path.stat()
    if status.st_size < _LARGE_BYTES:
        return checksum(path)
    state = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    note = cache_folder() / "checksums" / "-".join(map(str, state))
    with suppress(OSError):
        return note.read_text()
    found = checksum(path)
    with suppress(OSError), replacing(note) as file:
        file.write(found.encode())
    return found


def sync(path: Path) -> None:
    """Put a file, or a folder's list of names, on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
