"""Facts as numbers, so that a graph takes twelve bytes a fact plus its distinct terms."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from askgraph.graph.backend import Ints

ROLES = ("head", "relation", "tail")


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
        categories = pl.Categories.random()
        as_codes = pl.col("head", "tail").cast(pl.Categorical(categories))
        parts: dict[str, list[Ints]] = {}
        # The categories are emptied as soon as no column uses them.
        holder = pl.Series(dtype=pl.Categorical(categories))
        for batch in batches:
            coded = batch.lazy().select("relation", as_codes.to_physical().cast(pl.Int32))
            grouped = coded.collect().partition_by("relation", as_dict=True, include_key=False)
            for (relation,), ends in grouped.items():
                parts.setdefault(relation, []).append(np.stack([*map(pl.Series.to_numpy, ends)]))
        terms = categories.to_series()
        del holder
        return cls(terms, {name: np.concatenate(parts.pop(name), 1) for name in sorted(parts)})

    def __len__(self) -> int:
        return sum(pairs.shape[1] for pairs in self.pairs.values())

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
        order = self.terms.arg_sort().to_numpy()
        order = order[used[order]]
        ordered = self.terms.gather(order)
        is_new = ordered.ne_missing(ordered.shift())
        self.terms = ordered.filter(is_new)
        numbers = np.empty(len(used), np.int32)
        numbers[order] = is_new.to_numpy().cumsum(dtype=np.int32) - 1
        filled = sorted(relation for relation, pairs in self.pairs.items() if pairs.size)
        self.pairs = {relation: numbers[self.pairs.pop(relation)] for relation in filled}

    def decode(self) -> pl.DataFrame:
        return pl.concat(
            pl.DataFrame({"head": self.terms[heads], "tail": self.terms[tails]}).select(
                "head", relation=pl.lit(relation), tail="tail"
            )
            for relation, (heads, tails) in self.pairs.items()
        )
