"""Moving the network between torch and the ONNX files of a model folder."""

from collections.abc import Mapping

import onnx
import torch
from onnx import numpy_helper

from askgraph.linking.readings import CLUE_WEIGHTS
from askgraph.rankers.match.network import MatchNetwork
from askgraph.rankers.torch_export import export_onnx

_WORDS = {1: "words"}
_RELATIONS = {"vocabulary": {0: "vocabulary"}, "name_words": {0: "name", 1: "relations"}}
_INPUT_AXES: dict[str, dict[str, dict[int, str]]] = {
    "words": {"context": _WORDS, "meanings": _WORDS, "capitals": _WORDS},
    "relations": _RELATIONS | {"edges": {0: "relations"}, "ends": {1: "relations"}},
    "hops": {"words": _WORDS, "meanings": _WORDS, "spans": {1: "spans", 2: "words"}}
    | _RELATIONS
    | {"name_weights": _RELATIONS["name_words"], "probes": {0: "probes"}, "keys": {2: "relations"}},
}


def export_network(network: MatchNetwork) -> tuple[dict[str, bytes], dict[str, float]]:
    """Each part as ONNX, and the linker's clue weights."""
    network.eval()
    width = network.words.meaning.in_features
    meanings = torch.zeros(1, 5, width)
    question = (
        torch.zeros(1, 5, network.words.context.in_features),
        meanings,
        torch.zeros(1, 5, 1),
    )
    names = (torch.zeros(4, width), torch.ones(2, 3, dtype=torch.long))
    relations = (*names, torch.zeros(3, 2, width), torch.zeros(4, 3, width))
    with torch.no_grad():
        read = (network.words(*question)[0], meanings, torch.zeros(1, 1, 5))
        hops = (*read, *names, *network.relations(*relations))

    parts = {
        name: export_onnx(network.get_submodule(name), inputs, _INPUT_AXES[name], fold=False)
        for name, inputs in {"words": question, "relations": relations, "hops": hops}.items()
    }
    return parts, dict(zip(CLUE_WEIGHTS, network.clue_weights.tolist()))


def import_network(parts: Mapping[str, bytes], clue_weights: Mapping[str, float]) -> MatchNetwork:
    state = {
        f"{name}.{weights.name}": torch.tensor(numpy_helper.to_array(weights))
        for name, part in parts.items()
        for weights in onnx.load_from_string(part).graph.initializer
    }
    state["clue_weights"] = torch.tensor([clue_weights[clue] for clue in CLUE_WEIGHTS])
    network = MatchNetwork(*(state[f"words.{n}.weight"].shape[1] for n in ("context", "meaning")))
    network.load_state_dict(state)
    return network
