"""Fetching a text encoder, and keeping the layers that a model uses in the cache."""

import contextlib
import os
import shutil
from dataclasses import dataclass
from logging import ERROR
from pathlib import Path

from askgraph.errors import AskGraphError
from askgraph.storage import FolderFormat, cache_folder, checksum

ENCODER_FILE = "onnx/model_quantized.onnx"
TOKENIZER_FILE = "tokenizer.json"
ENCODER_FORMAT = FolderFormat("encoder", 1, "delete that folder")


@dataclass(frozen=True)
class EncoderSpec:
    """The encoder that a model was trained on. `layers` is how many it uses, from the bottom."""

    name: str
    revision: str
    checksum: str
    layers: int


def fetch_encoder(spec: EncoderSpec) -> tuple[Path, Path]:
    """The whole encoder and its tokenizer: from `ASKGRAPH_ENCODER` if set, else from the hub."""
    if folder := os.environ.get("ASKGRAPH_ENCODER"):
        model, tokenizer = Path(folder, ENCODER_FILE), Path(folder, TOKENIZER_FILE)
        for path in (model, tokenizer):
            if not path.is_file():
                raise AskGraphError(f"ASKGRAPH_ENCODER is {folder}, but there is no {path}")
    else:
        model, tokenizer = _download(spec, ENCODER_FILE), _download(spec, TOKENIZER_FILE)
    if (found := checksum(model)) != spec.checksum:
        raise AskGraphError(
            f"the model was made for another encoder: it needs {spec.name} with checksum "
            f"{spec.checksum}, but {model} has {found}; use that encoder, or train the model again"
        )
    return model, tokenizer


def _download(spec: EncoderSpec, name: str) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity(ERROR)
    try:
        return Path(hf_hub_download(spec.name, name, revision=spec.revision))
    except Exception as error:  # the hub client raises its own errors and its transport's
        raise AskGraphError(
            f"cannot download the encoder {spec.name} ({type(error).__name__}); run once with "
            f"access to huggingface.co, or copy its {ENCODER_FILE} and {TOKENIZER_FILE} into a "
            "folder and set ASKGRAPH_ENCODER to that folder"
        ) from None
    finally:
        logging.set_verbosity(verbosity)


def cached_encoder(spec: EncoderSpec) -> Path:
    """A folder in `ENCODER_FORMAT` that holds the encoder, cut to `spec.layers`."""
    folder = cache_folder() / "encoders" / f"{spec.checksum}-{spec.layers}"
    if os.environ.get("ASKGRAPH_ENCODER"):
        fetch_encoder(spec)  # a wrong folder is reported even when the cache could answer
    with contextlib.suppress(AskGraphError):
        return ENCODER_FORMAT.read(folder, lambda _: folder)
    model, tokenizer = fetch_encoder(spec)
    with ENCODER_FORMAT.write(folder) as generation:
        _cut(model, generation / "encoder.onnx", spec.layers)
        shutil.copyfile(tokenizer, generation / TOKENIZER_FILE)
    return folder


def _cut(source: Path, target: Path, layers: int) -> None:
    import onnx.utils

    model = onnx.load(source)
    block = f"/encoder/layer.{layers - 1}/output/LayerNorm/" if layers else "/embeddings/LayerNorm/"
    output = [n for n in model.graph.node if n.name.startswith(block) and n.op_type == "Add"][-1]
    inputs = ["input_ids", "token_type_ids", "attention_mask"]
    onnx.save(onnx.utils.Extractor(model).extract_model(inputs, list(output.output)), target)
