"""Turning a table of facts into an index. The result does not depend on the order of the rows."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from askgraph.graph.arrays import run_bounds
from askgraph.graph.backend import Ints
from askgraph.graph.index import INDEX_FORMAT, Index
from askgraph.graph.naming import Names, build_name_table, find_names
from askgraph.graph.profiling import profile_schema
from askgraph.graph.schema import Schema
from askgraph.graph.terms import LITERAL, term_id
from askgraph.graph.values import term_values

_FACTS_IN_LABEL = 3


def write_index(facts: pl.DataFrame, folder: Path, sources: list[dict[str, Any]]) -> None:
    """`facts` has the string columns head and tail (terms) and relation (an id)."""
    arrays, manifest = _build(facts)
    with INDEX_FORMAT.write(folder) as generation:
        for name, array in arrays.items():
            np.save(generation / f"{name}.npy", array)
        (generation / "manifest.json").write_text(json.dumps(manifest | {"sources": sources}))


def index_in_memory(facts: pl.DataFrame) -> Index:
    return Index(*_build(facts))


def _build(facts: pl.DataFrame) -> tuple[dict[str, Ints], dict[str, Any]]:
    term_column = pl.concat([facts["head"], facts["tail"]]).unique().sort()
    relation_column = facts["relation"].unique().sort()
    edges = facts.select(
        pl.col("head", "tail").cast(pl.Enum(term_column)).to_physical().cast(pl.Int32),
        pl.col("relation").cast(pl.Enum(relation_column)).to_physical().cast(pl.Int32),
    ).unique()["head", "relation", "tail"]
    terms, relation_ids = term_column.to_list(), relation_column.to_list()

    names = find_names(terms, edges, relation_ids)
    schema = profile_schema(terms, edges, relation_ids, names)
    naming = [n for n, relation in enumerate(schema.relations) if relation.gives_names]
    followed = edges.filter(~pl.col("relation").is_in(naming))
    ends = np.concatenate([followed["head"].to_numpy(), followed["tail"].to_numpy()])
    name_table = build_name_table(terms, names, np.bincount(ends, minlength=len(terms)))
    _label_unnamed(names, followed)
    labels = ["" if label == term_id(term) else label for term, label in zip(terms, names.labels)]

    arrays: dict[str, Any] = (
        _adjacency(edges, len(terms), schema)
        | name_table
        | _pack_strings("term", terms)
        | _pack_strings("label", labels)
    )
    literals = int(term_column.str.starts_with(LITERAL).sum())
    arrays["values"] = term_values(term_column.tail(literals))
    counts = {
        "facts": len(edges),
        "entities": len(terms) - literals,
        "literals": literals,
        "relations": len(relation_ids),
        "labelled": len(names.labelled),
    }
    return arrays, {"counts": counts, "sources": [], "arrays": [*arrays], "schema": asdict(schema)}


def _label_unnamed(names: Names, edges: pl.DataFrame) -> None:
    """Show an unnamed node as the values that it holds."""
    held = edges.filter(pl.col("head").is_in(names.unnamed), ~pl.col("tail").is_in(names.unnamed))
    first = pl.col("tail").sort_by("relation", "tail").head(_FACTS_IN_LABEL)
    for node, tails in held.group_by("head").agg(first).iter_rows():
        names.labels[node] = f"[{', '.join(names.labels[tail] for tail in tails)}]"


def _adjacency(edges: pl.DataFrame, node_count: int, schema: Schema) -> dict[str, Ints]:
    link_count = 2 * len(schema.relations)

    def direction(source: str, target: str, backward: int) -> pl.DataFrame:
        link = 2 * pl.col("relation") + backward
        return edges.select(key=pl.col(source).cast(pl.Int64) * link_count + link, target=target)

    both = pl.concat([direction("head", "tail", 0), direction("tail", "head", 1)])
    both = both.sort("key", "target")
    keys = both["key"].to_numpy()
    starts = run_bounds(keys)
    group_keys = keys[starts[:-1]]
    return {
        "group_keys": group_keys,
        "group_starts": starts,
        "node_groups": group_keys.searchsorted(np.arange(node_count + 1) * link_count),
        "targets": both["target"].to_numpy(),
    }


def _pack_strings(name: str, strings: list[str]) -> dict[str, Ints]:
    encoded = [string.encode() for string in strings]
    return {
        f"{name}_bytes": np.frombuffer(b"".join(encoded), np.uint8),
        f"{name}_offsets": np.cumsum([0, *map(len, encoded)]),
    }
