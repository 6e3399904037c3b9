"""The benchmark graphs as the peers get them: already parsed, with readable names and types."""

import json

import askgraph
from askgraph.graph.backend import class_links
from askgraph.graph.index import Index


def prepare(source, folder):
    if (folder / "graph.json").exists():
        return
    askgraph.index(source, folder / "index")
    index = Index.open(folder / "index")
    facts = list(_without_edge_properties(index, list(_facts(index))))
    classes = {
        member: index.describe(of)[1]
        for link in class_links(index.schema)
        for member, of in _pairs(index, link)
    }
    used = sorted({end for head, _, tail in facts for end in (head, tail)})
    nodes = {node: _node(index, node, classes.get(node, "entity")) for node in used}
    (folder / "graph.json").write_text(json.dumps({"nodes": nodes, "facts": facts}))


def _pairs(index, link):
    return zip(*(nodes.tolist() for nodes in index.pairs(link)))


def _facts(index):
    """Classes and labels go on the nodes, as in graphwalk's own import."""
    for number, relation in enumerate(index.schema.relations):
        if not (relation.is_schema or 2 * number in class_links(index.schema)):
            for head, tail in _pairs(index, 2 * number):
                is_literal = tail >= index.nodes.first_literal
                if not (is_literal and index.nodes.label(tail) == index.nodes.label(head)):
                    yield head, relation.name, tail


def _without_edge_properties(index, facts):
    """askgraph holds them in unnamed nodes beside the edge, which would only slow a peer."""
    tails = {tail for _, _, tail in facts}
    return (fact for fact in facts if fact[0] in tails or not index.nodes.unnamed[fact[0]])


def _node(index, node, class_name):
    identifier, label = index.describe(node)
    is_literal = node >= index.nodes.first_literal
    is_named = not (is_literal or index.nodes.unnamed[node])
    return {
        "id": identifier,
        "name": label,
        "aliases": index.nodes.names(node)[1:-1] if is_named else [],
        "type": "literal" if is_literal else class_name,
        "is_named": is_named,
    }
