"""Where an index's arrays go as they are built: to files, so that they leave memory."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def map_array(folder: Path, name: str, dtype: str) -> Array:
    path = folder / f"{name}.bin"
    if not path.stat().st_size:
        return np.empty(0, dtype)
    # A plain view: the memmap subclass makes every slice several times slower.
    return np.asarray(np.memmap(path, dtype, "r"))


class ArrayStore:
    """Arrays that grow at their end. With no folder, they stay in memory."""

    def __init__(self, folder: Path | None = None) -> None:
        self.dtypes: dict[str, str] = {}
        self._folder = folder
        self._parts: dict[str, list[Array]] = {}
        self._totals: dict[str, int] = {}

    def append(self, name: str, part: Array) -> None:
        part = np.ascontiguousarray(part, self.dtypes.setdefault(name, part.dtype.str))
        if self._folder:
            with (self._folder / f"{name}.bin").open("ab") as file:
                file.write(part.data)
        else:
            self._parts.setdefault(name, []).append(part)

    def extend(self, parts: Mapping[str, Array]) -> None:
        for name, part in parts.items():
            self.append(name, part)

    def append_sizes(self, name: str, sizes: Array, dtype: type = np.uint32) -> None:
        """Extend an array of range bounds, which starts at 0, by ranges of these sizes."""
        if name not in self._totals:
            self.append(name, np.zeros(1, dtype))
        total = self._totals.get(name, 0)
        self.append(name, sizes.cumsum(dtype=np.int64) + total)
        self._totals[name] = total + int(sizes.sum())

    def __getitem__(self, name: str) -> Array:
        if self._folder:
            return map_array(self._folder, name, self.dtypes[name])
        return np.concatenate(self._parts[name])

    def take(self, name: str) -> Array:
        """Remove an array that only the build needed."""
        array = self[name]
        del self.dtypes[name]
        if self._folder:
            (self._folder / f"{name}.bin").unlink()
        return array
