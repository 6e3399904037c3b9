"""Facts as numbers, so that a graph takes eight bytes a fact plus its distinct terms."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from askgraph.graph.arrays import run_bounds
from askgraph.graph.backend import Ints
from askgraph.graph.dictionary import MAX_BATCH, Dictionary, sort_distinct
from askgraph.graph.threads import map_ahead

ROLES = ("head", "relation", "tail")
_FACTS_AT_ONCE = MAX_BATCH // 32


@dataclass
class FactTable:
    """`pairs` maps a relation's id to its heads and tails, [2, facts] positions in `terms`.

    A term or a fact may be repeated, and a term unused, until `sort_terms` has run.
    """

    terms: pl.Series
    pairs: dict[str, Ints]

    @classmethod
    def encode(cls, batches: Iterable[pl.DataFrame]) -> "FactTable":
        """Each batch has the string columns head and tail (terms) and relation (an id)."""
        dictionary = Dictionary()

        def encode(batch: pl.DataFrame) -> dict[str, Ints]:
            pairs = dictionary.numbers(pl.concat([batch["head"], batch["tail"]])).reshape(2, -1)
            relations = batch["relation"].cast(pl.Categorical(pl.Categories.random()))
            codes = relations.to_physical().to_numpy()
            order = codes.astype(np.min_scalar_type(codes.max())).argsort(kind="stable")
            bounds = run_bounds(codes[order])
            names = relations[order[bounds[:-1]]].to_list()
            return {n: pairs.take(rows, 1) for n, rows in zip(names, np.split(order, bounds[1:-1]))}

        parts: dict[str, list[Ints]] = {}
        for encoded in map_ahead(encode, _evened(batches), threads=1):
            for relation, pairs in encoded.items():
                parts.setdefault(relation, []).append(pairs)
        joined = {relation: np.concatenate(parts.pop(relation), 1) for relation in sorted(parts)}
        return cls(dictionary.strings(), joined)

    def __len__(self) -> int:
        return sum(pairs.shape[1] for pairs in self.pairs.values())

    def head_mask(self) -> NDArray[np.bool_]:
        """Which terms are the head of some fact."""
        is_head = np.zeros(len(self.terms), bool)
        for heads, _ in self.pairs.values():
            is_head[heads] = True
        return is_head

    def add_terms(self, terms: pl.Series) -> Ints:
        """Append terms, and return their positions."""
        self.terms = pl.concat([self.terms, terms.rename(self.terms.name)])
        return np.arange(len(self.terms) - len(terms), len(self.terms), dtype=np.int32)

    def extend(self, other: "FactTable") -> None:
        positions = self.add_terms(other.terms)
        for relation, pairs in other.pairs.items():
            held = self.pairs.get(relation, pairs[:, :0])
            self.pairs[relation] = np.concatenate([held, positions[pairs]], 1)

    def sort_terms(self) -> None:
        """Keep each used term once, in order, and the relations in order."""
        used = np.zeros(len(self.terms), bool)
        for pairs in self.pairs.values():
            used[pairs[0]] = used[pairs[1]] = True
        terms, self.terms = self.terms.filter(used), self.terms.clear()
        numbers = np.empty(len(used), np.int32)
        self.terms, numbers[used] = sort_distinct(terms)
        filled = sorted(relation for relation, pairs in self.pairs.items() if pairs.size)
        self.pairs = {relation: numbers[self.pairs.pop(relation)] for relation in filled}


def _evened(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Each batch costs a pass over the recent terms, so small ones are joined."""
    waiting: list[pl.DataFrame] = []
    for batch in batches:
        waiting += [batch.select(ROLES)] if len(batch) else []
        if sum(map(len, waiting)) >= _FACTS_AT_ONCE // 2:
            yield from pl.concat(waiting).iter_slices(_FACTS_AT_ONCE)
            waiting = []
    if waiting:
        yield pl.concat(waiting)
