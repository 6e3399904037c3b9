"""Turning facts into an index. The result does not depend on the order of the facts.

Only the distinct terms and the facts' numbers are ever held whole. The rest is built a relation or
a batch of nodes at a time, and written out as it is made.
"""

import json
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
from askgraph.graph.index import INDEX_FORMAT, Index
from askgraph.graph.name_fields import Role
from askgraph.graph.name_table import add_names, finish_names
from askgraph.graph.naming import Naming, literal_parts, one_class_each
from askgraph.graph.nodes import Nodes
from askgraph.graph.options import Options
from askgraph.graph.profiling import Profiler
from askgraph.graph.schema import CLASS_RELATIONS
from askgraph.graph.values import term_values
from askgraph.graph.vocabulary import Vocabulary, relation_names

_NODES_AT_ONCE = 1 << 17
_MAX_VALUE_CHARACTERS = 80
_CLASSES_LISTED = 200


def write_index(
    facts: pl.DataFrame | FactTable, folder: Path, sources: list[dict[str, Any]]
) -> None:
    """A frame of `facts` has the string columns head and tail (terms) and relation (an id)."""
    with INDEX_FORMAT.write(folder) as generation:
        fill_generation(generation, facts, sources, Options(), {})


def fill_generation(
    generation: Path,
    facts: pl.DataFrame | FactTable,
    sources: list[dict[str, Any]],
    options: Options,
    notes: Mapping[str, Any],
) -> None:
    """`notes` are what the readers understood. A `FactTable` is emptied, to free its memory."""
    manifest = _build(facts, ArrayStore(generation), options)
    manifest["sources"] = sources
    manifest["reading"] |= notes
    (generation / "manifest.json").write_text(json.dumps(manifest))


def index_in_memory(
    facts: pl.DataFrame | FactTable,
    options: Options | None = None,
    notes: Mapping[str, Any] | None = None,
) -> Index:
    manifest = _build(facts, store := ArrayStore(), options or Options())
    manifest["reading"] |= notes or {}
    return Index(store, manifest)


def _build(facts: pl.DataFrame | FactTable, store: ArrayStore, options: Options) -> dict[str, Any]:
    table = FactTable.encode([facts]) if isinstance(facts, pl.DataFrame) else facts
    if not 0 < len(table) <= MAX_FACTS:
        raise AskGraphError(f"an index holds 1 to {MAX_FACTS:,} facts, not {len(table):,}")
    table.sort_terms()
    terms, ids = table.terms, list(table.pairs)
    table.terms = terms.clear()
    store_adjacency(map(table.pairs.pop, ids), len(terms), store)
    graph = Adjacency(store)

    classing = [
        n for n, name in enumerate(relation_names(ids, {}, options)) if name in CLASS_RELATIONS
    ]
    naming = Naming(terms, graph, ids, one_class_each(graph, classing, len(terms)), options)
    labelled = _store_things(terms, graph, naming, classing, store)
    gives_names = [naming.gives_names(relation) for relation in range(len(ids))]
    degrees = np.array(store["degrees"])
    for link in np.repeat(gives_names, 2).nonzero()[0].tolist():
        degrees[graph.sources_of(link)] -= graph.sizes(link)
    _store_literals(terms, naming.first_literal, degrees, store)
    name_fields = {
        ids[relation]: role.name.lower().replace("_", " ")
        for relation, role in naming.roles.items()
    }
    del terms, naming
    finish_names(degrees, store)

    graph, nodes = Adjacency(store), Nodes(store)
    declared = Vocabulary(graph, nodes, ids, options.language)
    labels = {n: nodes.label(node) for n, node in declared.node_of.items() if labelled[node]}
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
        "schema": asdict(schema),
        "reading": {"options": asdict(options), "name_fields": name_fields, "types": classes},
    }


def _store_things(
    terms: pl.Series, graph: Adjacency, naming: Naming, classing: list[int], store: ArrayStore
) -> Array:
    """Store the nodes that are not literals, and return which of them have a stated label."""
    roles = np.full(len(terms), -1, np.int8)
    for nodes in _batches(0, naming.first_literal):
        names = naming.names(nodes)
        labels = names.filter("is_label")
        roles[labels["node"].to_numpy()] = labels["role"].to_numpy()
        sizes = np.bincount(names["node"].to_numpy() - nodes[0], minlength=len(nodes))
        store.append_sizes("node_names", sizes)
        _store_strings("name", names["text"], store)
        _store_strings("term", terms[nodes], store)
        add_names(names, store, are_values=False)
    labelled = ~np.isin(roles, (-1, Role.WORDED_ID, Role.OPAQUE_ID))
    unnamed = (roles == -1) & (np.arange(len(terms)) < naming.first_entity)
    # An id such as "x42" is a name only in a graph that does not label most of its things.
    if 2 * labelled.sum() > naming.first_literal - naming.first_entity:
        opaque = roles == Role.OPAQUE_ID
        for relation in classing:
            opaque[graph.sources_of(2 * relation + 1)] = False
        unnamed |= opaque
    store.append("unnamed", unnamed)
    return labelled


def _store_literals(terms: pl.Series, first: int, degrees: Ints, store: ArrayStore) -> None:
    store.append("values", np.empty(0))
    for nodes in _batches(first, len(terms)):
        _store_strings("term", terms[nodes], store)
        store.append("values", term_values(terms[nodes]))
        askable = nodes[degrees[nodes] > 0]
        texts = literal_parts(terms[askable]).with_columns(node=askable, is_label=True)
        short = texts.filter(pl.col("text").str.len_chars() <= _MAX_VALUE_CHARACTERS)
        add_names(short, store, are_values=True)


def _batches(first: int, last: int) -> Iterator[Ints]:
    for start in range(first, last, _NODES_AT_ONCE):
        yield np.arange(start, min(start + _NODES_AT_ONCE, last), dtype=np.int32)


def _store_strings(name: str, strings: pl.Series, store: ArrayStore) -> None:
    joined = strings.str.join("").cast(pl.Binary).item()
    store.append(f"{name}_bytes", np.frombuffer(joined, np.uint8))
    store.append_sizes(f"{name}_offsets", strings.str.len_bytes().to_numpy(), np.int64)
