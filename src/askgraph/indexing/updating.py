"""Changing an index without its original sources."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from askgraph.errors import AskGraphError
from askgraph.graph.facts import ROLES, FactTable
from askgraph.graph.index import INDEX_FORMAT, Index
from askgraph.graph.options import Options
from askgraph.graph.remote.address import is_url
from askgraph.graph.remote.index import RemoteIndex
from askgraph.indexing.building import index_endpoint, write_generation
from askgraph.indexing.changes import are_held, facts_of, remove_facts
from askgraph.indexing.origins import describe_sources
from askgraph.indexing.sharing import with_added, without_removed
from askgraph.readers.reading import Reading
from askgraph.readers.sources import read_sources

log = logging.getLogger("askgraph")


def update_index(folder: Path, add: Sequence[Any], remove: Sequence[Any]) -> Index:
    """Removals come first, so a changed row may be in both. An endpoint is read again."""
    if isinstance(old := Index.open(folder), RemoteIndex):
        if add or remove:
            raise AskGraphError(f"the facts are at {old.endpoint.url}; change them on that server")
        return index_endpoint(old.endpoint.url, folder, Options(**old.reading["options"]))
    if any(map(is_url, [*add, *remove])):
        raise AskGraphError("an endpoint cannot be added to an index or removed from one")
    if not add and not remove:
        raise AskGraphError("give something to add or to remove")
    described = describe_sources([*add, *remove])
    # Reading under the lock keeps two updates from each starting at the same old index.
    with INDEX_FORMAT.write(folder) as generation:
        old = Index.open(folder)
        facts, reading = facts_of(old), Reading.resume(old)
        if remove:
            _remove(remove, facts, Reading.resume(old), reading)
        if add:
            _add(add, facts, reading)
        if not len(facts):
            raise AskGraphError("the update would leave no facts; delete the index instead")
        write_generation(generation, facts, old.sources + described[: len(add)], reading)
    return Index.open(folder)


def _add(sources: Sequence[Any], facts: FactTable, reading: Reading) -> None:
    claims, reading.shared_facts = reading.shared_facts, reading.shared_facts.clear()
    added = read_sources(sources, reading)
    reading.shared_facts = with_added(claims, reading.shared_facts, facts)
    facts.extend(added)


def _remove(sources: Sequence[Any], facts: FactTable, removal: Reading, reading: Reading) -> None:
    """The sources have a `removal` reading of their own, so that `reading` gains no rows."""
    removal.shared_facts = removal.shared_facts.clear()
    unwanted = read_sources(sources, removal)
    claims = without_removed(reading.shared_facts, removal.shared_facts)
    if len(spared := removal.shared_facts.join(claims, ROLES, "semi")):
        count, _ = remove_facts(unwanted, FactTable.encode([spared]), set(removal.untyped))
        log.info("%d of the facts to remove stay, because other rows state them too", count)
    found, missing = remove_facts(facts, unwanted, set(removal.untyped))
    reading.shared_facts = claims.filter(are_held(facts, claims))
    reading.forget_rows(facts)
    if missing:
        log.warning("%d of the %d facts to remove were not there", missing, found + missing)
