"""Wikidata's relations, whose ids are bare numbers and whose labels stand on another node."""

import re

import polars as pl

from askgraph.graph.terms import ENTITY
from askgraph.text import read_listing

_WIKIDATA = "http://www.wikidata.org/entity/"
_PROPERTY = re.compile(
    r"(?:(?P<site>https?://.+/)prop/(?P<way>direct/|statement/|qualifier/)?|(?P<prefix>wdt:))?"
    r"(?P<number>P[0-9]+)"
)
_CLASSING = ("P31", "P279")


def describing_id(relation: str) -> str:
    """The id of the node that holds a relation's label.

    >>> describing_id("http://www.wikidata.org/prop/direct/P19")
    'http://www.wikidata.org/entity/P19'
    """
    match = _PROPERTY.fullmatch(relation)
    # Only the direct form leads from a thing to its class; the others pass through a statement.
    if not match or (match["site"] and match["way"] != "direct/" and match["number"] in _CLASSING):
        return relation
    opening = f"{match['site']}entity/" if match["site"] else "wd:" if match["prefix"] else ""
    return opening + match["number"]


def usual_labels(relations: list[str], terms: pl.Series) -> dict[int, str]:
    """A slice of Wikidata rarely brings its properties. `terms` are the graph's, in order."""
    first, last = terms.search_sorted(pl.Series([f"{ENTITY}Q0", f"{ENTITY}Q:"]))
    # Among things that are not Q42 and the like, "P50" is more likely a median than an author.
    openings = (_WIKIDATA, "wd:", "")[: 2 + (first < last)]
    parts = (re.fullmatch("(.*?)(P[0-9]+)", describing_id(relation)) for relation in relations)
    known = read_listing(__package__, "wikidata_properties.txt")
    return {
        n: known[match[2]]
        for n, match in enumerate(parts)
        if match and match[1] in openings and match[2] in known
    }
