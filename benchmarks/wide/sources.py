"""The generated graph, written for each reader."""

import json
import pickle
from functools import cached_property

import networkx as nx
import polars as pl
import pyoxigraph
import rdflib

from benchmarks.indexing import generate, source_file

RDF_FILES = {
    "Turtle": "ttl",
    "N-Quads": "nq",
    "RDF/XML": "rdf",
    "JSON-LD": "jsonld",
}
LINK_COLUMNS = ("link_0", "link_1", "link_2")


class Sources:
    def __init__(self, work, facts):
        self._work, self._facts = work, facts

    def __iter__(self):
        """Each reader's name and its source. A `.pickle` holds an object that Python is given."""
        yield "triples, TSV", source_file(self._work, self._facts, "tsv")
        writers = {
            **{name: (f"graph.{ending}", self._write_rdf) for name, ending in RDF_FILES.items()},
            "triples, Parquet": ("triples.parquet", lambda p: self._triples.write_parquet(p)),
            "table, CSV": ("things.csv", lambda path: self._table.write_csv(path)),
            "table, Excel": ("things.xlsx", lambda path: self._table.write_excel(path)),
            "table, JSON Lines": ("things.jsonl", lambda path: self._table.write_ndjson(path)),
            "Neo4j CSV": ("neo4j", self._write_neo4j),
            "GraphML": ("graph.graphml", lambda path: nx.write_graphml(self._network, path)),
            "node-link JSON": ("graph.json", self._write_node_link),
            "Wikidata JSON": ("wikidata.jsonl", self._write_wikidata),
            "Polars frame": ("polars.pickle", _pickling(lambda: self._triples)),
            "NetworkX graph": ("networkx.pickle", _pickling(lambda: self._network)),
            "rdflib graph": (
                "rdflib.pickle",
                _pickling(lambda: rdflib.Graph().parse(self._ntriples)),
            ),
        }
        drafts = self._work / "drafts"
        for folder in (drafts, kept := self._work / str(self._facts)):
            folder.mkdir(exist_ok=True)
        for name, (file, write) in writers.items():
            if not (kept / file).exists():
                write(drafts / file)
                (drafts / file).replace(kept / file)
            yield name, kept / file

    @property
    def _ntriples(self):
        return source_file(self._work, self._facts, "nt")

    @cached_property
    def _triples(self):
        return pl.concat(generate(self._facts)).drop("kind")

    @cached_property
    def _links(self):
        return self._triples.filter(pl.col("relation").str.starts_with("link_"))

    @cached_property
    def _table(self):
        """A row for each entity, with its commonest links."""
        columns = ["label", "type", "founded", "size", *LINK_COLUMNS]
        rows = self._triples.pivot("relation", columns, index="head", aggregate_function="first")
        return rows.rename({"head": "id", "label": "name"})

    @cached_property
    def _network(self):
        network = nx.MultiDiGraph()
        for row in self._table.drop(LINK_COLUMNS).iter_rows(named=True):
            network.add_node(row.pop("id"), **{key: value for key, value in row.items() if value})
        network.add_edges_from((h, t, {"label": r}) for h, r, t in self._links.iter_rows())
        return network

    def _write_rdf(self, path):
        pyoxigraph.serialize(pyoxigraph.parse(path=self._ntriples), path)

    def _write_neo4j(self, folder):
        folder.mkdir(exist_ok=True)
        nodes = {"id": "id:ID", "type": ":LABEL", "founded": "founded:date", "size": "size:int"}
        self._table.drop(LINK_COLUMNS).rename(nodes).write_csv(folder / "nodes.csv")
        edges = {"head": ":START_ID", "relation": ":TYPE", "tail": ":END_ID"}
        self._links.rename(edges).write_csv(folder / "edges.csv")

    def _write_node_link(self, path):
        path.write_text(json.dumps(nx.node_link_data(self._network)))

    def _write_wikidata(self, path):
        def entity(node, name):
            claims = {}
            for _, tail, relation in self._network.out_edges(node, "label"):
                value = {"type": "wikibase-entityid", "value": {"id": f"Q{tail[1:]}"}}
                statements = claims.setdefault(relation.replace("link_", "P"), [])
                statements.append({"mainsnak": {"datavalue": value}})
            labels = {"en": {"language": "en", "value": name}}
            return {"type": "item", "id": f"Q{node[1:]}", "labels": labels, "claims": claims}

        entities = (entity(*named) for named in self._network.nodes("name"))
        path.write_text("".join(f"{json.dumps(item)}\n" for item in entities))


def _pickling(make):
    return lambda path: path.write_bytes(pickle.dumps(make()))
