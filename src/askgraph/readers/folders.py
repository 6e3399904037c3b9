"""Which files may be graphs, by their names alone. Opening a cached index needs no more."""

import os
import re
from pathlib import Path

from askgraph.readers.files import NotAGraphError, format_suffix, plain_name

TEXT_SUFFIXES = (".tsv", ".csv", ".txt", ".psv", ".tab", "")
_SUFFIXES = (
    *TEXT_SUFFIXES,
    *(".xlsx", ".xlsm", ".parquet", ".json", ".jsonl", ".ndjson", ".graphml", ".xml"),
    *(".ttl", ".nt", ".nq", ".trig", ".n3", ".rdf", ".owl", ".jsonld"),
)
_ABOUT_THE_DATA = re.compile(
    r"(readme|licen[cs]e|copying|notice|changelog|citation)\b", re.IGNORECASE
)


def files_in(folder: Path) -> list[Path]:
    """The files at any depth, without hidden ones, indexes or models."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        if any(re.fullmatch(r"askgraph-\w+\.(json|lock)", name) for name in names):
            folders.clear()
            continue
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        found += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    return sorted(path for path in found if path.is_file())


def check_suffix(path: Path, *, is_chosen: bool) -> None:
    """A file that the user chose gets more benefit of the doubt than one found in a folder."""
    suffix = format_suffix(path)
    if is_chosen and suffix not in _SUFFIXES:
        known = " ".join(filter(None, _SUFFIXES))
        raise NotAGraphError(path, f"cannot read {suffix} files as a graph; use one of {known}")
    is_note = suffix == ".txt" and _ABOUT_THE_DATA.match(plain_name(path).name)
    if not is_chosen and (not suffix or suffix not in _SUFFIXES or is_note):
        raise NotAGraphError(path, "it is not a graph file")
