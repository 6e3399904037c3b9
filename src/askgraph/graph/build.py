"""Turning facts into an index. The result does not depend on the order of the facts.

Only the distinct terms and the facts' numbers are ever held whole. The rest is built a relation or
a batch of nodes at a time, and written out as it is made.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from askgraph.errors import AskGraphError
from askgraph.graph.adjacency import MAX_FACTS, Adjacency, store_adjacency
from askgraph.graph.array_store import Array, ArrayStore
from askgraph.graph.backend import Ints
from askgraph.graph.facts import FactTable
from askgraph.graph.index import Index
from askgraph.graph.name_fields import Role
from askgraph.graph.name_table import Parts, finish_names, loose_keys
from askgraph.graph.naming import Naming, literal_parts, one_class_each
from askgraph.graph.nodes import FROM_ID, Nodes
from askgraph.graph.options import Options
from askgraph.graph.profiling import Profiler
from askgraph.graph.schema import CLASS_RELATIONS
from askgraph.graph.string_blocks import store_strings
from askgraph.graph.terms import LITERAL
from askgraph.graph.threads import map_ahead
from askgraph.graph.values import term_values
from askgraph.graph.vocabulary import Vocabulary, relation_names
from askgraph.graph.wikibase import usual_labels
from askgraph.progress import track

_NODES_AT_ONCE = 1 << 17
_MAX_VALUE_CHARACTERS = 80
_CLASSES_LISTED = 200


def fill_generation(
    generation: Path,
    facts: FactTable,
    sources: list[dict[str, Any]],
    options: Options,
    notes: Mapping[str, Any],
) -> None:
    """`notes` are what the readers understood. `facts` is emptied, to free its memory."""
    manifest = _build(facts, ArrayStore(generation), options)
    manifest["sources"] = sources
    manifest["reading"] |= notes
    (generation / "manifest.json").write_text(json.dumps(manifest))


def index_in_memory(
    facts: pl.DataFrame | FactTable,
    options: Options | None = None,
    notes: Mapping[str, Any] | None = None,
) -> Index:
    """A frame of `facts` has the string columns head and tail (terms) and relation (an id)."""
    table = FactTable.encode([facts]) if isinstance(facts, pl.DataFrame) else facts
    manifest = _build(table, store := ArrayStore(), options or Options())
    manifest["reading"] |= notes or {}
    return Index(store, manifest)


def _build(table: FactTable, store: ArrayStore, options: Options) -> dict[str, Any]:
    if not 0 < len(table) <= MAX_FACTS:
        raise AskGraphError(f"an index holds 1 to {MAX_FACTS:,} facts, not {len(table):,}")
    table.sort_terms()
    terms, ids = table.terms, list(table.pairs)
    table.terms = terms.clear()
    store_adjacency(map(table.pairs.pop, ids), len(terms), store)
    graph = Adjacency(store)

    labels = usual_labels(ids, terms)
    classing = [
        n for n, name in enumerate(relation_names(ids, labels, options)) if name in CLASS_RELATIONS
    ]
    naming = Naming(terms, graph, ids, one_class_each(graph, classing, len(terms)), options)
    store_strings("term", terms, store, are_sorted=True)
    labelled, labels_given = _store_things(len(terms), graph, naming, classing, store)
    gives_names = [naming.gives_names(n, labels_given[n]) for n in range(len(ids))]
    degrees = np.array(store["degrees"])
    for link in np.repeat(gives_names, 2).nonzero()[0].tolist():
        degrees[graph.sources_of(link)] -= graph.sizes(link)
    first_literal = naming.first_literal
    _store_literals(terms, first_literal, degrees, store)
    name_fields = {ids[n]: role.name.lower().replace("_", " ") for n, role in naming.roles.items()}
    del terms, naming, graph
    finish_names(degrees, first_literal, store)

    graph, nodes = Adjacency(store), Nodes(store)
    declared = Vocabulary(graph, nodes, ids, options.language)
    labels |= {n: nodes.label(node) for n, node in declared.node_of.items() if labelled[node]}
    profiler = Profiler(graph, nodes, relation_names(ids, labels, options), gives_names)
    schema = profiler.schema(ids, declared)
    classes = [[nodes.label(cls), size] for cls, size in profiler.class_sizes()[:_CLASSES_LISTED]]
    counts = {
        "facts": sum(relation.facts for relation in schema.relations),
        "entities": nodes.first_literal,
        "literals": len(nodes.terms) - nodes.first_literal,
        "relations": len(ids),
        "labelled": int(labelled.sum()),
    }
    return {
        "counts": counts,
        "sources": [],
        "arrays": store.dtypes,
        "schema": schema.to_json(),
        "reading": {"options": asdict(options), "name_fields": name_fields, "types": classes},
    }


def _store_things(
    node_count: int, graph: Adjacency, naming: Naming, classing: list[int], store: ArrayStore
) -> tuple[Array, Counter[int]]:
    """Return which nodes have a stated label, and how many labels each relation gave."""

    def name(nodes: Ints) -> tuple[Ints, pl.DataFrame, Parts]:
        names = naming.names(nodes)
        completes = pl.col("is_label") | (pl.col("role") != Role.OPAQUE_ID)
        return nodes, names, loose_keys(names.with_columns(completes=completes), are_values=False)

    roles = np.full(node_count, -1, np.int8)
    labels_given: Counter[int] = Counter()
    composed = pl.Series("text", dtype=pl.String)
    for nodes, names, keys in map_ahead(name, _batches(0, naming.first_literal, "Naming")):
        store.extend(keys)
        labels = names.filter("is_label")
        roles[labels["node"].to_numpy()] = labels["role"].to_numpy()
        labels_given.update(dict(labels["relation"].value_counts().rows()))
        # The id is a name of every entity, so it is listed only to put it before others.
        leads = pl.col("is_label") & pl.col("node").eq_missing(pl.col("node").shift(-1))
        listed = names.filter(pl.col("source").ne_missing(FROM_ID) | leads)
        is_composed = listed["source"].is_null()
        numbers = FROM_ID - len(composed) - is_composed.cum_sum().cast(pl.Int32)
        composed.append(listed["text"].filter(is_composed))
        store.append("name_sources", listed["source"].fill_null(numbers).to_numpy())
        sizes = np.bincount(listed["node"].to_numpy() - nodes[0], minlength=len(nodes))
        store.append_sizes("node_names", sizes)
    store_strings("composed", composed, store, are_sorted=False)

    labelled = (roles >= 0) & (roles != Role.WORDED_ID) & (roles != Role.OPAQUE_ID)
    unnamed = roles == -1
    unnamed[naming.first_entity :] = False
    # An id such as "x42" is a name only in a graph that does not label most of its things.
    if 2 * labelled.sum() > naming.first_literal - naming.first_entity:
        opaque = roles == Role.OPAQUE_ID
        for relation in classing:
            opaque[graph.sources_of(2 * relation + 1)] = False
        unnamed |= opaque
    store.append("unnamed", unnamed)
    return labelled, labels_given


def _store_literals(terms: pl.Series, first: int, degrees: Ints, store: ArrayStore) -> None:
    first_value, last_value = terms.search_sorted(pl.Series([f"{LITERAL}+", f"{LITERAL}:"]))
    store.extend({"first_value": np.array([first_value]), "values": np.empty(0)})

    def read(nodes: Ints) -> Parts:
        askable = nodes[degrees[nodes] > 0]
        text = pl.col("text")
        names = literal_parts(terms[askable]).with_columns(
            node=askable, is_label=True, completes=text.str.contains(r"\p{L}")
        )
        short = names.filter(text.str.len_chars() <= _MAX_VALUE_CHARACTERS)
        parts = loose_keys(short, are_values=True) if len(short) else {}
        if len(numeric := nodes[(nodes >= first_value) & (nodes < last_value)]):
            parts["values"] = term_values(terms[numeric])
        return parts

    for parts in map_ahead(read, _batches(first, len(terms), "Reading values")):
        store.extend(parts)


def _batches(first: int, last: int, description: str) -> Iterator[Ints]:
    starts = range(first, last, _NODES_AT_ONCE)
    for start in track(starts, description) if len(starts) > 1 else starts:
        yield np.arange(start, min(start + _NODES_AT_ONCE, last), dtype=np.int32)
