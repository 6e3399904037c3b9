"""Finding each node's label and aliases, and building the table that looks them up."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from askgraph.graph.arrays import run_bounds
from askgraph.graph.backend import Ints
from askgraph.graph.name_keys import Form, hash_keys, join_key, name_forms
from askgraph.graph.schema import describe_relation
from askgraph.graph.terms import BLANK, ENTITY, LITERAL, TAG, name_from_id, term_id

_NAME_RELATIONS = ("pref label", "label", "name", "alt label", "alias", "hidden label")
_FIRST_ALIAS_RANK = _NAME_RELATIONS.index("alt label")
_MAX_VALUE_CHARACTERS = 80
_MAX_NAMESAKES = 256
_MAX_NODES_PER_PART = 6
_OPAQUE_ID = re.compile(r"\S*\d\S*")


def name_rank(relation_id: str) -> int | None:
    """How good a label this relation gives (0 is best), or None if it gives none."""
    name, owner = describe_relation(relation_id)
    # One class's own property, such as a product's label, names something else.
    return _NAME_RELATIONS.index(name) if name in _NAME_RELATIONS and not owner else None


@dataclass
class Names:
    labels: list[str]
    aliases: list[tuple[int, str]]
    labelled: set[int]
    unnamed: list[int]


def find_names(terms: list[str], edges: pl.DataFrame, relation_ids: list[str]) -> Names:
    """Label every node. `edges` has the integer columns head, relation and tail."""
    ranks = {n: rank for n, id_ in enumerate(relation_ids) if (rank := name_rank(id_)) is not None}
    stated: dict[int, list[tuple[bool, bool, int, str]]] = {}
    for head, relation, tail in edges.filter(pl.col("relation").is_in(list(ranks))).iter_rows():
        text, _, tag = terms[tail][1:].rpartition(TAG)
        if terms[tail][0] == LITERAL and text.strip():
            foreign = tag.startswith("@") and tag.partition("-")[0] != "@en"
            rank = ranks[relation]
            stated.setdefault(head, []).append((foreign, rank >= _FIRST_ALIAS_RANK, rank, text))

    # An id such as "x42" is a name only in a graph that does not label most of its things.
    labels_most = 2 * len(stated) > sum(term[0] == ENTITY for term in terms)
    names = Names([], [], set(stated), [])
    for node, term in enumerate(terms):
        label = term_id(term) if term[0] != ENTITY else name_from_id(term[1:])
        if node in stated:
            (_, is_alias, _, best), *others = sorted(stated[node])
            if is_alias and term[0] == ENTITY and not _OPAQUE_ID.fullmatch(label):
                label, best = best, label
            names.aliases += [(node, text) for *_, text in others]
            if term[0] == ENTITY and label != best:
                names.aliases.append((node, label))
            label = best
        elif term[0] == BLANK or (
            labels_most and term[0] == ENTITY and _OPAQUE_ID.fullmatch(label)
        ):
            names.unnamed.append(node)
        names.labels.append(label)
    return names


def build_name_table(terms: list[str], names: Names, degrees: Ints) -> dict[str, Ints]:
    """Sorted key hashes, each with a range of `NameEntry` rows. `degrees` leaves out name facts."""
    askable = degrees.astype(bool).tolist()
    rows, keys = [], []

    def add(node: int, name: str, form: Form) -> None:
        for words, key_form in name_forms(name, form):
            rows.append((node, key_form, len(words)))
            keys.append(join_key(words))
            if terms[node][0] == LITERAL:
                return

    for node, (term, label) in enumerate(zip(terms, names.labels)):
        is_value = term[0] == LITERAL and askable[node] and len(label) <= _MAX_VALUE_CHARACTERS
        if term[0] == ENTITY or is_value or node in names.labelled:
            add(node, label, Form.NAME)
    for node, alias in names.aliases:
        add(node, alias, Form.ALIAS)

    columns = {"node": pl.Int32, "form": pl.Int32, "words": pl.Int32}
    table = pl.DataFrame(rows, schema=columns, orient="row")
    table = table.with_columns(hash=np.fromiter(hash_keys(keys), np.uint64, len(keys)))
    is_whole = pl.col("form") <= Form.SHORTENED
    table = (
        table.with_columns(degree=pl.Series(degrees[table["node"].to_numpy()], dtype=pl.Int32))
        .sort("hash", pl.col("form").clip(0, Form.PART), -pl.col("degree"), "node", "form", "words")
        .unique(["hash", "node"], keep="first", maintain_order=True)
        .filter(
            pl.int_range(pl.len()).over("hash")
            < pl.when(is_whole).then(_MAX_NAMESAKES).otherwise(_MAX_NODES_PER_PART)
        )
    )
    hashes = table["hash"].to_numpy()
    starts = run_bounds(hashes)
    return {
        "key_hashes": hashes[starts[:-1]],
        "key_starts": starts,
        "key_entries": np.ascontiguousarray(table.drop("hash").to_numpy()),
    }
