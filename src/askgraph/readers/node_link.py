"""Property graphs given as nodes and edges: GraphML, node-link JSON and NetworkX."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import polars as pl

from askgraph.errors import AskGraphError
from askgraph.graph.terms import ENTITY
from askgraph.readers.cells import ValueReader
from askgraph.readers.files import open_bytes
from askgraph.readers.frames import cell_text, records_frame
from askgraph.readers.list_cells import bracket_mark, split_cells
from askgraph.readers.properties import edge_facts, held_classes, held_values, with_heads
from askgraph.readers.reading import Reading

Node = tuple[Any, Mapping[Any, Any]]
Edge = tuple[Any, Any, Mapping[Any, Any]]
_CLASS_FIELDS = ("labelv", "labels", "~label", "entitytype")
_RELATION_FIELDS = (
    "labele",
    "relation",
    "relationship",
    "relationtype",
    "predicate",
    "~label",
    "label",
    "type",
    "rel",
)
_NODE_TYPES, _EDGE_TYPES = ("node", "entity"), ("relationship", "relation", "edge")
_EDGE_FIELDS = ("source", "target", "from", "to", "key", *_RELATION_FIELDS)
_UNNAMED_RELATION = "links to"


def read_nodes_and_edges(
    where: str, nodes: Sequence[Node], edges: Sequence[Edge], is_directed: bool, reading: Reading
) -> Iterator[pl.DataFrame]:
    def terms(ids: Iterator[Any]) -> pl.Series:
        texts = pl.Series(list(map(cell_text, ids)), dtype=pl.String)
        if texts.has_nulls() or (texts == "").any():
            raise AskGraphError(f"{where}: a node or an end of an edge has no id")
        return ENTITY + texts

    def holdings(columns: list[pl.Series]) -> pl.DataFrame:
        return held_values(columns, ValueReader(where, columns.copy, reading), reading)

    columns = _columns([properties for _, properties in nodes])
    classes = [columns.pop(name) for name in list(columns) if name.lower() in _CLASS_FIELDS]
    # Beside a name, a label is the node's class.
    if (
        "label" in columns
        and "name" in columns
        and columns["label"].drop_nulls().is_duplicated().any()
    ):
        classes.append(columns.pop("label"))
    parts = [held_classes(split_cells(cells, bracket_mark(cells) or ":")) for cells in classes]
    held = pl.concat([holdings(list(columns.values())), *parts])
    yield with_heads(held, terms(node for node, _ in nodes))

    columns = _columns([properties for *_, properties in edges])
    spelled = {name.lower(): name for name in columns}
    named = next((columns.pop(spelled[f]) for f in _RELATION_FIELDS if f in spelled), None)
    ends = pl.DataFrame({"head": terms(e[0] for e in edges), "tail": terms(e[1] for e in edges)})
    facts = ends.with_columns(relation=pl.lit(named, pl.String).fill_null(_UNNAMED_RELATION))
    yield from edge_facts(facts, holdings(list(columns.values())), reading, is_directed=is_directed)


def _columns(records: list[Mapping[Any, Any]]) -> dict[str, pl.Series]:
    return {
        cells.name: cells.str.strip_chars().replace("", None) for cells in records_frame(records)
    }


def read_networkx(graph: Any, reading: Reading) -> Iterator[pl.DataFrame]:
    edges = list(graph.edges(data=True))
    if graph.is_multigraph():
        edges = [
            (a, b, _with_key(key, data)) for a, b, key, data in graph.edges(keys=True, data=True)
        ]
    nodes = list(graph.nodes(data=True))
    return read_nodes_and_edges("the graph", nodes, edges, graph.is_directed(), reading)


def _with_key(key: Any, data: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """A multigraph's key is its relation, unless it is a serial number."""
    is_named = any(str(name).lower() in _RELATION_FIELDS for name in data)
    return {**data, "relation": key} if isinstance(key, str) and not is_named else data


def read_node_link(path: Path, data: dict[str, Any], reading: Reading) -> Iterator[pl.DataFrame]:
    listed: tuple[Any, Any] = data["nodes"], data.get("links", data.get("edges"))
    if not all(
        isinstance(items, list) and all(isinstance(i, dict) for i in items) for items in listed
    ):
        raise AskGraphError(f"{path}: nodes and links must be lists of objects")
    nodes: list[Node] = [(node.pop("id", number), node) for number, node in enumerate(listed[0])]
    edges: list[Edge] = []
    for edge in listed[1]:
        ends = edge.pop("source", edge.pop("from", None)), edge.pop("target", edge.pop("to", None))
        edge.pop("id", None)
        edges.append((*ends, _with_key(edge.pop("key", None), edge)))
    is_directed = data.get("directed") is not False
    return read_nodes_and_edges(str(path), nodes, edges, is_directed, reading)


def is_element(record: Any) -> bool:
    """A line of a file that mixes nodes and edges, as APOC's JSON does."""
    if not isinstance(record, dict):
        return False
    if record.get("type") in _NODE_TYPES:
        return "labels" in record or "entityType" in record
    has_ends = isinstance(record.get("start"), dict) or "relationType" in record
    return has_ends and record.get("type") in _EDGE_TYPES


def as_node_link(path: Path, records: Iterable[Any]) -> dict[str, Any]:
    nodes, edges = [], []
    for number, record in enumerate(records, 1):
        kind = record.pop("type", None) if isinstance(record, dict) else None
        if kind not in _NODE_TYPES + _EDGE_TYPES:
            raise AskGraphError(f'{path}: the "type" of record {number} is no node and no edge')
        inner = record.pop("properties", None)
        inner = inner if isinstance(inner, dict) else {}
        # A property must not be taken for the file's own field of that name.
        taken = {*record, *(_EDGE_FIELDS if kind in _EDGE_TYPES else ())}
        fields = {f"own {k}" if k.lower() in taken else k: v for k, v in inner.items()}
        if kind in _NODE_TYPES:
            nodes.append({"id": record.get("name"), **record, **fields})
            continue
        for end, name in (("start", "source"), ("end", "target")):
            if isinstance(record.get(end), dict):
                record[name] = record.pop(end).get("id")
        edges.append(record | fields)
    return {"nodes": nodes, "links": edges}


def from_cytoscape(data: dict[str, Any]) -> dict[str, Any]:
    def items(kind: str) -> Any:
        listed = data["elements"].get(kind, [])
        is_wrapped = isinstance(listed, list) and all(isinstance(item, dict) for item in listed)
        return [item.get("data") for item in listed] if is_wrapped else None

    return {"nodes": items("nodes"), "links": items("edges"), "directed": data.get("directed")}


def read_graphml(path: Path, reading: Reading) -> Iterator[pl.DataFrame]:
    """`check_xml` must have passed the file."""
    with open_bytes(path) as file:
        try:
            root = ElementTree.parse(file).getroot()
        except ElementTree.ParseError as error:
            raise AskGraphError(f"{path}: not XML ({error})") from None
    if root.find(".//{*}hyperedge") is not None:
        raise AskGraphError(f"{path}: hyperedges are not supported")
    keys = {key.get("id", ""): key for key in root.iterfind("{*}key")}
    names = {identifier: key.get("attr.name", identifier) for identifier, key in keys.items()}
    defaults = {
        kind: {
            names[identifier]: key.findtext("{*}default")
            for identifier, key in keys.items()
            if key.get("for", "all") in (kind, "all") and len(key)
        }
        for kind in ("node", "edge")
    }

    def properties(element: ElementTree.Element, kind: str) -> dict[str, str | None]:
        found = defaults[kind].copy()
        # Faster than a path with a wildcard, which is matched in Python.
        for data in element:
            if data.tag.rpartition("}")[2] != "data":
                continue
            identifier = data.get("key", "")
            if not len(data):
                found[names.get(identifier) or data.get("attr.name", identifier)] = data.text
            # yEd keeps the label inside its drawing instructions.
            elif label := data.findtext(f".//{{*}}{kind.title()}Label"):
                found["label"] = label
        return found

    nodes = [(node.get("id"), properties(node, "node")) for node in root.iterfind(".//{*}node")]
    by_direction: dict[bool, list[Edge]] = {True: [], False: []}
    for graph in root.iterfind(".//{*}graph"):
        usual = str(graph.get("edgedefault") != "undirected").lower()
        for edge in graph.iterfind("{*}edge"):
            found = edge.get("source"), edge.get("target"), properties(edge, "edge")
            by_direction[edge.get("directed", usual) in ("true", "1")].append(found)
    yield from read_nodes_and_edges(str(path), nodes, by_direction[True], True, reading)
    yield from read_nodes_and_edges(str(path), [], by_direction[False], False, reading)
