"""Moving the network between torch and the ONNX files of a model folder."""

from collections.abc import Mapping

import onnx
import torch
from onnx import numpy_helper

from askgraph.linking.readings import CLUE_WEIGHTS
from askgraph.rankers.match.inputs import KINDS, SHAPES
from askgraph.rankers.match.network import MatchNetwork
from askgraph.rankers.torch_export import export_onnx

_WORDS = {0: "questions", 1: "words"}
_NAMES = {0: "name", 1: "relations"}
_QUESTION = {"meanings": _WORDS, "shapes": _WORDS}
_VOCABULARY = {"vocabulary": {0: "vocabulary"}}
_INPUT_AXES: dict[str, dict[str, dict[int, str]]] = {
    "words": {"context": _WORDS, **_QUESTION, **_VOCABULARY},
    "relations": {
        **_VOCABULARY,
        "name_words": _NAMES,
        "edges": {0: "relations"},
        "ends": {1: "relations"},
        "kinds": {1: "relations"},
    },
    "hops": {
        "words": _WORDS,
        **_QUESTION,
        "word_similarity": {0: "questions", 1: "vocabulary", 2: "words"},
        "marks": {0: "questions", 1: "rows", 2: "words"},
        "name_words": _NAMES,
        "class_words": {0: "classes", 2: "relations"},
        "name_weights": _NAMES,
        "probes": {0: "probes"},
        "senses": {0: "relations"},
        "keys": {2: "relations"},
    },
}


def export_network(network: MatchNetwork) -> tuple[dict[str, bytes], dict[str, float]]:
    """Each part as ONNX, and the linker's clue weights."""
    network.eval()
    width = network.words.meaning.in_features
    question = torch.zeros(1, 5, width), torch.zeros(1, 5, SHAPES)
    vocabulary, name_words = torch.zeros(4, width), torch.ones(2, 3, dtype=torch.long)
    words = (torch.zeros(1, 5, network.words.context.in_features), *question, vocabulary)
    ends = (
        torch.zeros(3, 2, words[0].shape[2]),
        torch.zeros(4, 3, width),
        torch.zeros(2, 3, len(KINDS)),
    )
    relations = (vocabulary, name_words, *ends)
    with torch.no_grad():
        states, similarity, _ = network.words(*words)
        marks, classes = torch.ones(1, 2, 5, dtype=torch.long), torch.ones(2, 2, 3).long()
        described = (name_words, classes, *network.relations(*relations))
        hops = (states, *question, similarity, marks, *described)

    parts = {
        name: export_onnx(network.get_submodule(name), inputs, _INPUT_AXES[name], fold=False)
        for name, inputs in {"words": words, "relations": relations, "hops": hops}.items()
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
