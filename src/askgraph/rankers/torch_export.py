import io
import logging
import tempfile
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from askgraph.rankers.cross.inputs import Tokens, pad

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


def export_text_network(module: nn.Module) -> bytes:
    """A module that reads ids, a mask and segments, with int8 weights."""
    from onnxruntime.quantization import quantize_dynamic

    example = pad([Tokens((1,) * length, 2) for length in (6, 9)])
    axes = dict.fromkeys(example, {0: "batch", 1: "tokens"})  # noqa: RUF024
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        whole, small = Path(folder, "whole.onnx"), Path(folder, "small.onnx")
        inputs = tuple(map(torch.from_numpy, example.values()))
        whole.write_bytes(export_onnx(module.eval(), inputs, axes, fold=True))
        # The quantizer logs to the root logger, which would then install a handler for good.
        logging.root.addHandler(silence := logging.NullHandler())
        try:
            # Seven-bit weights cannot overflow on processors without VNNI.
            quantize_dynamic(
                whole, small, ["MatMul", "Gather"], per_channel=True, reduce_range=True
            )
        finally:
            logging.root.removeHandler(silence)
        return small.read_bytes()
