import io
import warnings

import torch
from torch import Tensor, nn

_OPSET = 17


def export_onnx(
    module: nn.Module, inputs: tuple[Tensor, ...], axes: dict[str, dict[int, str]], fold: bool
) -> bytes:
    """`axes` names each input and its variable axes. Unfolded weights keep their names."""
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        # The newer exporter takes many seconds, and training exports after every round.
        torch.onnx.export(
            module,
            inputs,
            buffer,  # type: ignore[arg-type]
            input_names=list(axes),
            dynamic_axes=axes,
            opset_version=_OPSET,
            do_constant_folding=fold,
            dynamo=False,
        )
    return buffer.getvalue()
