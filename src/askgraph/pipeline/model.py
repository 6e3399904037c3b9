"""A model folder: everything that answering needs besides the graph and the encoder."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from askgraph.interpreting.sign_weights import SIGN_WEIGHTS
from askgraph.pipeline.cascade import Blend
from askgraph.rankers.cross.inputs import Layout
from askgraph.rankers.cross.ranker import CrossModel
from askgraph.rankers.encoder import load_encoder
from askgraph.rankers.encoder_files import EncoderSpec
from askgraph.rankers.fusion.inputs import Reads
from askgraph.rankers.fusion.ranker import FusionModel
from askgraph.rankers.match.inputs import Vectoriser
from askgraph.rankers.match.ranker import PARTS
from askgraph.search.inference import RuleSet
from askgraph.search.pagerank import Retrieval
from askgraph.storage import FolderFormat

MODEL_FORMAT = FolderFormat("model", 2, "copy it or train it again")
SHIPPED_MODEL = Path(__file__).parent.parent / "shipped_model"
_PLAIN_SETTINGS = (
    "clue_weights",
    "threshold",
    "sign_weights",
    "aliases",
    "synonyms",
    "inferred_threshold",
    "guesses_last",
    "training",
)


@dataclass(frozen=True)
class Checking:
    """How a model that was trained on candidates judges them."""

    ranker: Literal["match", "cross", "fusion"]
    threshold: float


@dataclass(frozen=True)
class Model:
    """Every model has the `match` parts, because they also find the topic's name.

    With `retrieval`, `cross` ranks a PageRank subgraph. With `blend`, it re-scores the best of
    `match`. Inferred answers are never accepted without an `inferred_threshold`. With
    `guesses_last`, `rules` run only where no stored query fits. `training` is a record for people.
    Without `checking`, a caller's candidate is supported only if the search finds it.
    """

    encoder: EncoderSpec
    piece_meanings: NDArray[np.int8] = field(repr=False)
    parts: dict[str, bytes] = field(repr=False)
    clue_weights: dict[str, float]
    threshold: float
    aliases: dict[str, str] = field(default_factory=dict)
    sign_weights: dict[str, float] = field(default_factory=SIGN_WEIGHTS.copy)
    synonyms: dict[str, list[str]] = field(default_factory=dict)
    cross: CrossModel | None = None
    retrieval: Retrieval | None = None
    blend: Blend | None = None
    rules: dict[str, RuleSet] = field(default_factory=dict, repr=False)
    inferred_threshold: float | None = None
    guesses_last: bool = False
    training: dict[str, Any] = field(default_factory=dict)
    checking: Checking | None = None
    fusion: FusionModel | None = None

    def vectoriser(self) -> Vectoriser:
        return Vectoriser(load_encoder(self.encoder), self.piece_meanings)

    def save(self, folder: Path) -> None:
        settings = {
            name: getattr(self, name)
            for name in ("encoder", "retrieval", "blend", *_PLAIN_SETTINGS)
        }
        settings["cross"] = self.cross and self.cross.layout
        files = {f"{name}.onnx": part for name, part in self.parts.items()}
        files["settings.json"] = f"{json.dumps(settings, default=asdict, indent=1)}\n".encode()
        files["rules.json"] = json.dumps(self.rules, default=asdict).encode()
        if self.cross:
            files["cross.onnx"] = self.cross.network
            files["cross_tokenizer.json"] = self.cross.tokenizer.encode()
        if self.checking:
            checking = asdict(self.checking) | {"fusion": self.fusion and self.fusion.reads}
            files["checking.json"] = json.dumps(checking, default=asdict, indent=1).encode()
        if self.fusion:
            files["fusion.onnx"] = self.fusion.network
            files["fusion_encoder.onnx"] = self.fusion.encoder
            files["fusion_tokenizer.json"] = self.fusion.tokenizer.encode()
        with MODEL_FORMAT.write(folder) as generation:
            np.save(generation / "piece_meanings.npy", self.piece_meanings)
            for name, content in files.items():
                (generation / name).write_bytes(content)

    @classmethod
    def load(cls, folder: Path | None = None) -> "Model":
        """The model in `folder`, or the shipped one."""
        return MODEL_FORMAT.read(folder or SHIPPED_MODEL, cls._read)

    @classmethod
    def _read(cls, generation: Path) -> "Model":
        def content(name: str) -> bytes:
            return (generation / name).read_bytes()

        settings = json.loads(content("settings.json"))
        cross = None
        if settings["cross"]:
            tokenizer = content("cross_tokenizer.json").decode()
            cross = CrossModel(Layout(**settings["cross"]), tokenizer, content("cross.onnx"))
        checking, fusion = None, None
        if (generation / "checking.json").exists():
            recorded = json.loads(content("checking.json"))
            checking = Checking(recorded["ranker"], recorded["threshold"])
            fusion = recorded["fusion"] and FusionModel(
                Reads(**recorded["fusion"]),
                content("fusion_tokenizer.json").decode(),
                content("fusion_encoder.onnx"),
                content("fusion.onnx"),
            )
        return cls(
            EncoderSpec(**settings["encoder"]),
            np.asarray(np.load(generation / "piece_meanings.npy", mmap_mode="r")),
            {name: content(f"{name}.onnx") for name in PARTS},
            cross=cross,
            checking=checking,
            fusion=fusion,
            retrieval=settings["retrieval"] and Retrieval(**settings["retrieval"]),
            blend=settings["blend"] and Blend(**settings["blend"]),
            rules={k: RuleSet(**v) for k, v in json.loads(content("rules.json")).items()},
            **{name: settings[name] for name in _PLAIN_SETTINGS},
        )
