"""What the readers make of some sources, before any index is built."""

import polars as pl

from askgraph.graph.options import Options
from askgraph.readers.reading import Reading
from askgraph.readers.sources import read_sources


def read_facts(sources, options=None):
    """Head and tail as terms, and the relation's id."""
    facts = read_sources(sources, Reading(options or Options()))
    return pl.concat(
        pl.select(head=facts.terms[heads], relation=pl.lit(relation), tail=facts.terms[tails])
        for relation, (heads, tails) in facts.pairs.items()
    )
