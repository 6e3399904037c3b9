"""Working out a graph's schema from its facts."""

import re
from bisect import bisect_left
from statistics import mode

import numpy as np
import polars as pl

from askgraph.graph.naming import Names, name_rank
from askgraph.graph.schema import (
    CLASS_RELATIONS,
    End,
    Relation,
    Schema,
    describe_relation,
    spell_out,
)
from askgraph.graph.terms import ENTITY, LITERAL, term_id
from askgraph.graph.values import DATE, NUMBER

_SAMPLES = 12
_SAMPLE_CHARACTERS = 60
_CLASSES = 2
_MIN_CLASS_SHARE = 0.2
_MAX_BRIDGES = 500


def profile_schema(
    terms: list[str], edges: pl.DataFrame, relation_ids: list[str], names: Names
) -> Schema:
    """`edges` has the integer columns head, relation and tail."""
    described = [_describe(identifier, terms, names) for identifier in relation_ids]
    to_nodes = (
        edges.filter(pl.col("tail") < bisect_left(terms, LITERAL))["relation"].unique().to_list()
    )
    naming = [
        name_rank(id_) is not None and n not in to_nodes for n, id_ in enumerate(relation_ids)
    ]
    classing = [n for n, (name, _) in enumerate(described) if name in CLASS_RELATIONS]
    arrivals = pl.concat(
        [
            edges.select(link=2 * pl.col("relation"), node="tail"),
            edges.select(link=2 * pl.col("relation") + 1, node="head"),
        ]
    ).unique()
    class_facts = edges.filter(pl.col("relation").is_in(classing))
    classes = _usual_classes(arrivals, class_facts.select(node="head", cls="tail"))
    samples = _sample_nodes(arrivals.filter(~pl.col("node").is_in(names.unnamed)))

    kinds = _usual_kinds(arrivals, terms, names)

    def end(link: int, implied_class: str = "") -> End:
        found = [spell_out(names.labels[node]) for node in classes.get(link, [])]
        return End(
            tuple(filter(None, dict.fromkeys([*found, implied_class]))),
            tuple(names.labels[node][:_SAMPLE_CHARACTERS] for node in samples.get(link, [])),
            kinds[link],
        )

    counts = np.bincount(edges["relation"].to_numpy()).tolist()
    relations = (
        Relation(relation_ids[n], name, end(2 * n + 1, cls), end(2 * n), counts[n], naming[n])
        for n, (name, cls) in enumerate(described)
    )
    skipped = [*classing, *(n for n, gives_names in enumerate(naming) if gives_names)]
    at_unnamed = pl.col("node").is_in(names.unnamed) & ~(pl.col("link") // 2).is_in(skipped)
    return Schema(tuple(relations), _bridges(arrivals.filter(at_unnamed)))


def _describe(relation_id: str, terms: list[str], names: Names) -> tuple[str, str]:
    name, implied_class = describe_relation(relation_id)
    node = bisect_left(terms, ENTITY + relation_id)
    if node in names.labelled and terms[node] == ENTITY + relation_id:
        name = spell_out(names.labels[node])
    return name, implied_class


def _usual_classes(arrivals: pl.DataFrame, memberships: pl.DataFrame) -> dict[int, list[int]]:
    ranked = (
        arrivals.with_columns(ends=pl.len().over("link"))
        .join(memberships, on="node")
        .group_by("link", "cls")
        .agg(share=pl.len() / pl.first("ends"))
        .filter(pl.col("share") >= _MIN_CLASS_SHARE)
        .sort(-pl.col("share"), "cls")
    )
    return dict(ranked.group_by("link").agg(pl.col("cls").head(_CLASSES)).iter_rows())


def _usual_kinds(arrivals: pl.DataFrame, terms: list[str], names: Names) -> dict[int, str]:
    unnamed = set(names.unnamed)

    def kind(node: int) -> str:
        if terms[node][0] != LITERAL:
            return "unnamed" if node in unnamed else "thing"
        text = term_id(terms[node])
        if re.fullmatch(f"{DATE}|1[0-9]{{3}}|20[0-9]{{2}}", text):
            return "date"
        return "number" if re.fullmatch(NUMBER, text) else "text"

    return {link: mode(map(kind, nodes)) for link, nodes in _sample_nodes(arrivals).items()}


def _sample_nodes(arrivals: pl.DataFrame) -> dict[int, list[int]]:
    """Evenly spaced nodes, so that the sample does not depend on the order of the rows."""
    step = (pl.len() // _SAMPLES).clip(1)
    spaced = pl.col("node").sort().filter(pl.int_range(pl.len()) % step == 0).head(_SAMPLES)
    return dict(arrivals.group_by("link").agg(spaced).iter_rows())


def _bridges(arrivals: pl.DataFrame) -> tuple[tuple[int, int], ...]:
    """The commonest ways to arrive at an unnamed node by one link and leave by another."""
    pairs = (
        arrivals.join(arrivals, on="node", suffix="_other")
        .filter(pl.col("link") < pl.col("link_other"))
        .group_by("link", "link_other")
        .len()
        .sort("len", "link", "link_other", descending=[True, False, False])
        .head(_MAX_BRIDGES)
    )
    # Of a bridge's two directions, the one that ends along a stored fact reads more naturally.
    return tuple(
        (other, link ^ 1) if link & 1 and not other & 1 else (link, other ^ 1)
        for link, other, _ in pairs.iter_rows()
    )
