"""Saving a run's weights and optimiser, so that it resumes to the same result."""

from collections.abc import Iterable
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn
from xxhash import xxh3_64

from askgraph.storage import cache_folder, checksum, replacing
from askgraph.training.presets import Settings
from askgraph.training.processes import on_main


def checkpoint_path(settings: Settings, seed: object, examples: Iterable[object]) -> Path:
    """Named by what decides the result, so that only the same run resumes from it."""
    data = [checksum(Path(path)) for path in settings.relation_data]
    digest = xxh3_64(ascii((settings, seed, data)).encode())
    for example in examples:
        digest.update(ascii(example).encode())
    return cache_folder() / "checkpoints" / f"{digest.hexdigest()}.safetensors"


def save_checkpoint(
    path: Path, module: nn.Module, optimiser: torch.optim.Optimizer, step: int
) -> None:
    weights = module.state_dict().items()
    tensors = {f"weights/{name}": tensor.to("cpu", copy=True) for name, tensor in weights}
    for number, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{number}/{name}": tensor.cpu() for name, tensor in state.items()}
    with replacing(path) as file:
        file.write(safetensors.torch.save(tensors | {"run/step": torch.tensor(step)}))


def resume(path: Path, module: nn.Module, optimiser: torch.optim.Optimizer) -> int:
    """Restore the checkpoint at `path`, if there is one, and return how many steps are done."""
    if not (content := on_main(lambda: path.read_bytes() if path.exists() else b"")):
        return 0
    groups: dict[str, dict[str, Tensor]] = {}
    for key, tensor in safetensors.torch.load(content).items():
        group, _, name = key.partition("/")
        groups.setdefault(group, {})[name] = tensor.clone()
    module.load_state_dict(groups.pop("weights"))
    step = int(groups.pop("run")["step"])
    state = {int(number): tensors for number, tensors in groups.items()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return step
