"""From a question and its candidates' subgraphs to the arrays that the network reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from askgraph.question import Subgraph
from askgraph.rankers.cross.inputs import Tokens
from askgraph.rankers.fusion.clues import PART_CLUES, Clues
from askgraph.rankers.fusion.structure import structure_of
from askgraph.rankers.fusion.text import TextEncoder, TextWriter, linearize

Arrays: TypeAlias = dict[str, NDArray[Any]]
TextSource: TypeAlias = Literal["name", "subgraph", "none"]
PoolingKind: TypeAlias = Literal["attention", "mean", "cls"]
InteractionKind: TypeAlias = Literal["similarity", "average", "soft", "none"]


@dataclass(frozen=True)
class Reads:
    """What a model reads. `clues` include the embeddings of nodes' and relations' names."""

    text: TextSource
    clues: bool
    max_tokens: int


class Inputs(NamedTuple):
    """One question's. Each array has a row for each candidate, but `vectors` one for each name."""

    arrays: Arrays
    texts: list[Tokens]


def write_inputs(
    question: str,
    subgraphs: Sequence[Subgraph],
    reads: Reads,
    writer: TextWriter,
    encoder: TextEncoder | None,
) -> Inputs:
    """There is no `encoder` while it is being trained, and then there are no `states`."""
    structures = list(map(structure_of, subgraphs))
    rows = [structure._asdict() for structure in structures]
    texts, shared = [], {}
    if reads.text != "none":
        seconds = (
            linearize(s) if reads.text == "subgraph" else s.labels[s.candidate] for s in subgraphs
        )
        texts = [writer.tokens(question, second) for second in seconds]
    for row, tokens in zip(rows, texts if encoder else ()):
        assert encoder
        row |= {"states": encoder.states(tokens), "mask": np.ones(len(tokens.ids), np.int64)}
    if reads.clues and encoder:
        clues = Clues(question, subgraphs, structures, encoder)
        names: dict[str, int] = {}
        for number, (row, subgraph) in enumerate(zip(rows, subgraphs)):
            row["clues"] = np.array(clues.of_candidate(number), np.float32)
            for kind, parts in (("node", subgraph.nodes), ("fact", [f[1] for f in subgraph.facts])):
                numbers = [names.setdefault(subgraph.labels[part], len(names)) for part in parts]
                measures = np.array([clues.of_part(subgraph, part) for part in parts], np.float32)
                row[f"{kind}_names"] = np.array(numbers, np.int64)
                row[f"{kind}_clues"] = measures.reshape(-1, PART_CLUES)
        shared["vectors"] = np.array(list(map(encoder.vector, names)))
    arrays = {name: _stack([row[name][None] for row in rows]) for name in rows[0]}
    return Inputs(arrays | shared | {"questions": np.zeros(len(rows), np.int64)}, texts)


def collate(batch: Sequence[Inputs]) -> Inputs:
    """Several questions as one input, in which `questions` tells them apart."""
    parts, names = [], 0
    for number, (arrays, _) in enumerate(batch):
        shifts = {"questions": number, "node_names": names, "fact_names": names}
        parts.append(
            {name: a + shifts[name] if name in shifts else a for name, a in arrays.items()}
        )
        names += len(arrays.get("vectors", ()))
    arrays = {name: _stack([part[name] for part in parts]) for name in parts[0]}
    return Inputs(arrays, [tokens for inputs in batch for tokens in inputs.texts])


def _stack(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Joined along the first axis, and padded with zeros along the others, to at least 1."""
    shape = np.max([array.shape for array in arrays], 0).clip(1)
    stacked = np.zeros((sum(map(len, arrays)), *shape[1:]), arrays[0].dtype)
    row = 0
    for array in arrays:
        stacked[row:][tuple(map(slice, array.shape))] = array
        row += len(array)
    return stacked
