"""What a user can say about their sources, in place of each guess."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from askgraph.errors import AskGraphError
from askgraph.graph.schema import describe_relation, spell_out

_CHOICES = {"layout": ("triples", "rows"), "dates": ("dmy", "mdy"), "decimal": (".", ",")}
FIELD_OPTIONS = ("names", "not_names", "types", "keys", "text", "values", "lists")


@dataclass(frozen=True)
class Options:
    """A *field* is a relation or a column, in any letter case; a column may be `table.column`."""

    language: str = "en"
    layout: str | None = None
    dates: str | None = None
    decimal: str | None = None
    names: Sequence[str] = ()
    not_names: Sequence[str] = ()
    types: Sequence[str] = ()
    keys: Sequence[str] = ()
    text: Sequence[str] = ()
    values: Sequence[str] = ()
    lists: Sequence[str] = ()
    links: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (given := getattr(self, name)) not in (None, *choices):
                raise AskGraphError(f"{name} is {choices[0]!r} or {choices[1]!r}, not {given!r}")
        for name in FIELD_OPTIONS:
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))

    def fields(self) -> list[str]:
        return [*self.links, *(given for name in FIELD_OPTIONS for given in getattr(self, name))]


def is_listed(fields: Iterable[str], identifier: str, table: str = "") -> bool:
    """
    >>> is_listed(["Birth Place"], "http://e.org/birthPlace"), is_listed(["a.id"], "ID", "b")
    (True, False)
    """
    return any(
        given == identifier
        or spell_out(given)
        in (describe_relation(identifier)[0], spell_out(f"{table} {identifier}"))
        for given in fields
    )
