"""A model folder: everything that answering needs besides the graph and the encoder."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askgraph.errors import AskGraphError
from askgraph.rankers.encoder import load_encoder
from askgraph.rankers.encoder_files import EncoderSpec
from askgraph.rankers.match.inputs import Vectoriser
from askgraph.rankers.match.ranker import PARTS
from askgraph.storage import FolderFormat

MODEL_FORMAT = FolderFormat("model", 1, "copy it or train it again")
SHIPPED_MODEL = Path(__file__).parent.parent / "shipped_model"
_STAGES = {"candidates": "search", "ranker": "match"}


@dataclass(frozen=True)
class Model:
    """`training` is a record for people; nothing reads it."""

    encoder: EncoderSpec
    piece_meanings: NDArray[np.int8] = field(repr=False)
    parts: dict[str, bytes] = field(repr=False)
    clue_weights: dict[str, float]
    threshold: float
    aliases: dict[str, str] = field(default_factory=dict)
    training: dict[str, Any] = field(default_factory=dict)

    def vectoriser(self) -> Vectoriser:
        return Vectoriser(load_encoder(self.encoder), self.piece_meanings)

    def save(self, folder: Path) -> None:
        settings = _STAGES | {
            "encoder": asdict(self.encoder),
            "clue_weights": self.clue_weights,
            "threshold": self.threshold,
            "aliases": self.aliases,
            "training": self.training,
        }
        with MODEL_FORMAT.write(folder) as generation:
            (generation / "settings.json").write_text(json.dumps(settings, indent=1) + "\n")
            np.save(generation / "piece_meanings.npy", self.piece_meanings)
            for name, part in self.parts.items():
                (generation / f"{name}.onnx").write_bytes(part)

    @classmethod
    def load(cls, folder: Path | None = None) -> "Model":
        """The model in `folder`, or the shipped one."""

        def read(generation: Path) -> Model:
            settings = json.loads((generation / "settings.json").read_bytes())
            if (stages := {stage: settings.pop(stage) for stage in _STAGES}) != _STAGES:
                raise AskGraphError(f"the model in {folder} needs {stages}; upgrade askgraph")
            return cls(
                EncoderSpec(**settings.pop("encoder")),
                np.asarray(np.load(generation / "piece_meanings.npy", mmap_mode="r")),
                {name: (generation / f"{name}.onnx").read_bytes() for name in PARTS},
                **settings,
            )

        return MODEL_FORMAT.read(folder or SHIPPED_MODEL, read)
