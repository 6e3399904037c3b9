import onnxruntime

_ERRORS_ONLY = 3


def open_session(model: bytes) -> onnxruntime.InferenceSession:
    """A one-thread session: a question is too short to share, so cores take one question each."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # shapes differ from one question to the next
    options.log_severity_level = _ERRORS_ONLY
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
