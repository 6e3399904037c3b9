"""One reading of some sources: what the readers are told, and what they note for the user."""

import copy
import io
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import polars as pl

from askgraph.errors import AskGraphError
from askgraph.graph.facts import ROLES, FactTable
from askgraph.graph.index import Index
from askgraph.graph.options import Options, is_listed
from askgraph.readers.table_plans import Plan

_LOOKUPS = "lookups.parquet"
_SHARED = "shared_facts.parquet"
_NOTHING_SHARED = pl.DataFrame(schema=dict.fromkeys(("row", *ROLES), pl.String))


@dataclass
class Reading:
    """An update resumes the reading that built its index, so that new rows are read like the old.

    `lookups` says, for a table and a column, which row's term each cell stands for.
    `shared_spaces` are the Neo4j id spaces whose ids clash. `kinds` has the kind of each indexed
    relation's tails. `untyped` has the relations whose tails came as bare text, each with its first
    source and that source's separator. `fields` are the properties that were seen. `habits` has
    the date orders and the decimal marks in which each column was written. `shared_facts` has the
    facts that several rows may state, once for each such row: an index holds a fact only once.
    """

    options: Options = field(default_factory=Options)
    plans: dict[str, Plan] = field(default_factory=dict)
    lookups: dict[tuple[str, str], pl.DataFrame] = field(default_factory=dict)
    shared_spaces: set[str] = field(default_factory=set)
    kinds: dict[str, str] = field(default_factory=dict)
    untyped: dict[str, tuple[str, str]] = field(default_factory=dict)
    fields: set[str] = field(default_factory=set)
    habits: dict[str, list[str]] = field(default_factory=dict)
    shared_facts: pl.DataFrame = field(default_factory=_NOTHING_SHARED.clone)
    read: list[dict[str, Any]] = field(default_factory=list)
    skipped: list[dict[str, Any]] = field(default_factory=list)

    @property
    def is_update(self) -> bool:
        return bool(self.kinds)

    def note(self, source: object, layout: str) -> None:
        self.read.append({"source": Path(str(source)).name, "as": layout})

    def skip(self, source: object, reason: str) -> None:
        self.skipped.append({"source": Path(str(source)).name, "reason": reason})

    def check_options(self, relations: Iterable[str]) -> None:
        """An option that names no field is a slip, and would silently do nothing."""
        known = [(name, "") for name in (*relations, *self.fields)]
        known += [(column, table) for table, plan in self.plans.items() for column in plan.columns]
        for given in self.options.fields():
            if not any(is_listed([given], *place) for place in known):
                close = get_close_matches(given, [name for name, _ in known], 1)
                hint = f"; did you mean {close[0]!r}?" if close else ""
                raise AskGraphError(f"no relation or column is called {given!r}{hint}")

    def share(self, holdings: pl.DataFrame, heads: pl.Series, row_ids: pl.Series) -> None:
        """Note what rows hold about their `heads`, which other rows may state as well.

        A row's id is its node's term. Where it has no node, it is "#" and a digest.
        """
        rows = holdings["row"]
        facts = holdings.select(
            row=row_ids[rows], head=heads[rows], relation="relation", tail="tail"
        )
        self.shared_facts = pl.concat([self.shared_facts, facts.drop_nulls()])

    def forget_rows(self, facts: FactTable) -> None:
        """Drop from the lookups the rows of which nothing is said any more."""
        if self.lookups:
            is_left = pl.col("term").is_in(facts.terms.filter(facts.head_mask()).implode())
            self.lookups = {place: rows.filter(is_left) for place, rows in self.lookups.items()}

    def save(self, generation: Path | None) -> dict[str, Any]:
        """Write the frames, and return the rest for the manifest."""
        if generation and self.lookups:
            parts = (
                lookup.with_columns(table=pl.lit(table), column=pl.lit(column)).sort("cell", "term")
                for (table, column), lookup in sorted(self.lookups.items())
            )
            _write_frame(pl.concat(parts), generation / _LOOKUPS)
        if generation and len(self.shared_facts):
            _write_frame(self.shared_facts, generation / _SHARED)
        return {
            "plans": {name: asdict(plan) for name, plan in self.plans.items()},
            "shared_spaces": sorted(self.shared_spaces),
            "habits": dict(sorted(self.habits.items())),
            "read": self.read,
            "skipped": self.skipped,
        }

    @classmethod
    def resume(cls, index: Index) -> "Reading":
        saved = copy.deepcopy(index.reading)
        reading = cls(
            Options(**saved["options"]),
            {name: Plan(**plan) for name, plan in saved.get("plans", {}).items()},
            shared_spaces=set(saved.get("shared_spaces", ())),
            kinds={relation.id: relation.tail.kind for relation in index.schema.relations},
            habits=saved.get("habits", {}),
            read=[note | {"earlier": True} for note in saved.get("read", [])],
            skipped=[note | {"earlier": True} for note in saved.get("skipped", [])],
        )
        if index.generation and (path := index.generation / _LOOKUPS).exists():
            lookups = pl.read_parquet(path.read_bytes())
            parts = lookups.partition_by("table", "column", as_dict=True, include_key=False)
            reading.lookups = {(table, column): part for (table, column), part in parts.items()}
        if index.generation and (path := index.generation / _SHARED).exists():
            reading.shared_facts = pl.read_parquet(path.read_bytes())
        return reading


def _write_frame(frame: pl.DataFrame, path: Path) -> None:
    """Python writes the file, so that a full disk is an `OSError`."""
    frame.write_parquet(content := io.BytesIO())
    path.write_bytes(content.getbuffer())
