import re

import onnxruntime

from askgraph.errors import AskGraphError

_ERRORS_ONLY = 3
_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


def open_session(model: bytes, device: str = "cpu") -> onnxruntime.InferenceSession:
    """A one-thread session: a question is too short to share, so cores take one question each."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # shapes differ from one question to the next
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
