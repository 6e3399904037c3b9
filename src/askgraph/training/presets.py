"""Training settings, and the named sets of them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from math import inf
from os import PathLike
from typing import Any, Literal, get_args, get_origin

from askgraph.errors import AskGraphError
from askgraph.rankers.cross.inputs import Markers
from askgraph.rankers.fusion.inputs import InteractionKind, PoolingKind, TextSource

TASKS = ("extraction", "matching", "reasoning")


@dataclass(frozen=True)
class Settings:
    """`docs/training.md` explains each one."""

    ranker: Literal["match", "cross", "fusion"] = "match"
    candidates: Literal["search", "pagerank", "weighted-pagerank"] = "search"
    infer: bool = False
    dev_questions: int = 1500
    rounds: int = 8
    patience: int = 3

    # For the `cross` ranker; some also for `fusion`.
    encoder: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    entities: int = 500
    markers: Markers = "none"
    max_paths: int = 2
    max_tokens: int = 64
    epochs: int = 1
    max_steps: int = 0
    batch_size: int = 32
    learning_rate: float = 5e-5
    dropout: float = 0.1
    negatives: int = 0
    hard_negatives: int = 1
    tasks: Sequence[str] = ()
    schedule: Literal["pre-train", "joint"] = "joint"
    relation_data: Sequence[str | PathLike[str]] = ()

    # For the `fusion` ranker.
    text: TextSource = "name"
    freeze_encoder: bool = True
    graph_layers: int = 1
    width: int = 32
    pooling: PoolingKind = "attention"
    interaction: InteractionKind = "similarity"
    heads: int = 10
    clues: bool = True
    compete: bool = True
    restraint: float = 350.0
    members: int = 1
    pretrain: int = 0

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            if get_origin(setting.type) is Literal and value not in get_args(setting.type):
                raise _refusal(setting.name, value, " or ".join(get_args(setting.type)))
            least = int(bool(setting.default) and setting.name != "graph_layers")
            if setting.type is int and value < least:
                raise _refusal(setting.name, value, f"at least {least}")
        if not set(self.tasks) <= set(TASKS):
            raise _refusal("tasks", self.tasks, f"among {', '.join(TASKS)}")
        if not (0 <= self.dropout < 1 and self.learning_rate > 0 and 16 <= self.max_tokens <= 512):
            raise AskGraphError(
                "dropout must be 0 to 1, learning_rate above 0, and max_tokens 16 to 512"
            )
        if self.ranker != "cross" and (self.tasks or self.candidates != "search"):
            raise AskGraphError("relation tasks and PageRank candidates need the cross ranker")
        if self.infer and self.candidates != "search":
            raise AskGraphError("inferring missing facts needs candidates from search")
        if {"extraction", "matching"} & set(self.tasks) and not self.relation_data:
            raise AskGraphError("the extraction and matching tasks need relation_data files")
        self._check_fusion()

    def _check_fusion(self) -> None:
        if self.ranker != "fusion" and (self.pretrain or self.members > 1):
            raise AskGraphError("pretrain and members need the fusion ranker")
        if self.text == "none" and not self.graph_layers:
            raise AskGraphError("with text=none and graph_layers=0, fusion has nothing to read")
        if not self.freeze_encoder and (self.clues or self.members > 1):
            raise AskGraphError("to train the encoder, set clues=false and members=1")
        if self.width % 4 or self.width > 1024:
            raise _refusal("width", self.width, "a multiple of 4, up to 1024")
        if not 0 <= self.restraint < inf:
            raise _refusal("restraint", self.restraint, "at least 0")


def _refusal(name: str, value: object, allowed: str) -> AskGraphError:
    return AskGraphError(f"{name} must be {allowed}, not {value!r}")


# What `ranker=fusion` changes in a preset that is not already for it.
_FUSION: dict[str, Any] = {
    "encoder": "sentence-transformers/all-MiniLM-L6-v2",
    "epochs": 10,
    "max_steps": 0,
    "batch_size": 88,
    "learning_rate": 1e-3,
    "dropout": 0.3,
    "members": 5,
}
PRESETS = {
    "fast": Settings(),
    "best": Settings(
        ranker="cross", infer=True, patience=2, epochs=4, max_steps=1200, learning_rate=1e-4
    ),
    "yan2021": Settings(
        ranker="cross",
        candidates="pagerank",
        dev_questions=250,
        encoder="google-bert/bert-base-uncased",
        markers="head-tail",
        max_paths=10,
        max_tokens=128,
        epochs=3,
        batch_size=128,
        learning_rate=2e-5,
        dropout=0.2,
    ),
    "tigformer": Settings(
        ranker="fusion",
        encoder="google-t5/t5-small",
        max_tokens=256,
        epochs=10,
        learning_rate=3e-5,
        text="subgraph",
        freeze_encoder=False,
        graph_layers=2,
        width=64,
        clues=False,
        compete=False,
        restraint=0.0,
    ),
}


def choose_settings(preset: str, changes: dict[str, Any]) -> Settings:
    """A preset with some settings changed. Text is read as the setting's type; lists by commas."""
    if preset not in PRESETS:
        raise _refusal("the preset", preset, " or ".join(PRESETS))
    defaults = vars(PRESETS[preset])
    changes = {name.replace("-", "_"): value for name, value in changes.items()}
    for name, value in changes.items():
        if name not in defaults:
            raise AskGraphError(f"there is no setting {name!r}; use {', '.join(defaults)}")
        kind = type(defaults[name])
        try:
            if kind is tuple:
                changes[name] = tuple(
                    filter(None, value.split(",")) if isinstance(value, str) else value
                )
            elif kind is bool:
                changes[name] = {"true": True, "false": False}[str(value).lower()]
            else:
                changes[name] = kind(value)
        except (ValueError, KeyError, TypeError):
            raise _refusal(name, value, f"like {defaults[name]!r}") from None
    if changes.get("ranker") == "fusion" != defaults["ranker"]:
        changes = _FUSION | changes
    return replace(PRESETS[preset], **changes)
