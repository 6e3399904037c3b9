"""Reading all of an endpoint's facts once, to index its names and schema."""

from collections.abc import Iterator

import polars as pl

from askgraph.graph.facts import ROLES
from askgraph.graph.remote.endpoint import Endpoint, write_term
from askgraph.progress import track

_COLUMNS = dict.fromkeys(ROLES, pl.String)


def download(endpoint: Endpoint) -> Iterator[pl.DataFrame]:
    """A relation at a time."""
    if not (relations := endpoint.select("?p", "?s ?p ?o")):
        raise endpoint.failure("has no facts in its default graph; try ?default-graph-uri=IRI")
    for (relation,) in track(relations, "Reading the endpoint"):
        pattern = f"?s {write_term(relation)} ?o FILTER (!isBlank(?s) && !isBlank(?o))"
        facts = [(head, relation[1:], tail) for head, tail in endpoint.select("?s ?o", pattern)]
        yield pl.DataFrame(facts, _COLUMNS, orient="row")
    yield pl.DataFrame(list(endpoint.blank_facts()), _COLUMNS, orient="row")
