import platform
import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from askgraph.errors import AskGraphError

_ERRORS_ONLY = 3
_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"

Array: TypeAlias = NDArray[Any]


def open_session(
    model: bytes, device: str = "cpu", is_small: bool = False
) -> onnxruntime.InferenceSession:
    """A one-thread session: a question is too short to share, so cores take one question each."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = is_small  # it keeps a plan for each shape of input
    options.log_severity_level = _ERRORS_ONLY
    if device == "cpu":
        return onnxruntime.InferenceSession(model, options, providers=[_CPU])
    if not (named := re.fullmatch(r"cuda(?::([0-9]+))?", device)):
        raise AskGraphError(f"the device must be cpu, cuda or cuda:N, not {device!r}")
    if _CUDA not in onnxruntime.get_available_providers():
        raise AskGraphError(
            f"the device {device} needs onnxruntime-gpu: run "
            "pip uninstall onnxruntime, then pip install onnxruntime-gpu"
        )
    cuda = {"device_id": int(named[1] or 0), "use_tf32": 0}
    session = onnxruntime.InferenceSession(model, options, providers=[(_CUDA, cuda), _CPU])
    # ONNX Runtime would go on without it.
    if _CUDA not in session.get_providers():
        raise AskGraphError(f"cannot use the device {device}; check that GPU, CUDA and cuDNN")
    return session


def is_exact_in_batches(device: str) -> bool:
    """Whether a row's sums run in the same order whatever rows are beside it."""
    return device == "cpu" and platform.machine().lower() in ("x86_64", "amd64")


class Network:
    """A small one, whose inputs are no longer than a question and so come in few shapes."""

    def __init__(self, model: bytes, device: str) -> None:
        self._session = open_session(model, device, is_small=True)
        self._outputs = [output.name for output in self._session.get_outputs()]

    def run(self, inputs: Mapping[str, Array]) -> list[Array]:
        return self._session.run(self._outputs, inputs)

    def run_each(
        self,
        names: Sequence[str],
        items: Sequence[Sequence[Array]],
        shared: Mapping[str, Array],
        batch_size: int,
    ) -> list[Sequence[Array]]:
        """The outputs for each item. Those whose last arrays are of one shape share a pass."""
        if len(items) == 1:
            own = {name: array[None] for name, array in zip(names, items[0])}
            return [[result[0] for result in self.run({**shared, **own})]]
        alike: dict[tuple[int, ...], list[int]] = {}
        for number, arrays in enumerate(items):
            alike.setdefault(arrays[-1].shape, []).append(number)
        outputs: list[Sequence[Array]] = [()] * len(items)
        for numbers in alike.values():
            for first in range(0, len(numbers), batch_size):
                batch = numbers[first : first + batch_size]
                stacked = map(np.array, zip(*[items[number] for number in batch]))
                results = self.run({**shared, **dict(zip(names, stacked))})
                for row, number in enumerate(batch):
                    outputs[number] = [result[row] for result in results]
        return outputs
