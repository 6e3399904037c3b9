"""A schema, with the ways to name its relations and to ask about them."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from recipe.annotation import Annotated, parse_question


@dataclass
class Kind:
    """A type of thing. It also has the relations of its `parent`."""

    nouns: list[str]
    plurals: list[str]
    wh: str
    names: list[str]
    parent: str | None = None

    @property
    def is_value(self):
        return self.wh in ("when", "amount")

    @property
    def is_category(self):
        return not self.is_value and bool(self.names) and all(map(str.islower, self.names[:8]))


@dataclass
class Wording:
    """One relation. `domains/README.md` explains the fields."""

    subject: str
    object: str
    names: list[str]
    inverse_names: list[str] = field(default_factory=list)
    forward: list[str] = field(default_factory=list)
    backward: list[str] = field(default_factory=list)
    forward_phrases: list[str] = field(default_factory=list)
    backward_phrases: list[str] = field(default_factory=list)
    same_object: list[str] = field(default_factory=list)
    same_subject: list[str] = field(default_factory=list)
    weight: float = 1.0


@dataclass
class Domain:
    name: str
    kinds: dict[str, Kind]
    relations: list[Wording]
    questions: list[Annotated] = field(default_factory=list)


def read_domain(path):
    data = tomllib.loads(path.read_text(encoding="utf-8"))
    kinds = {name: Kind(**fields) for name, fields in data["types"].items()}
    domain = Domain(path.stem, kinds, [Wording(**row) for row in data["relations"]])
    ends = {end for wording in domain.relations for end in (wording.subject, wording.object)}
    faults = [f"there is no type {name}" for name in ends - kinds.keys()]
    listing = path.with_suffix(".txt")
    for line in listing.read_text(encoding="utf-8").splitlines() if listing.exists() else ():
        try:
            domain.questions.append(parse_question(line, kinds, domain.relations))
        except ValueError as error:
            faults.append(f"{line}\n    {error}")
    if faults:
        raise SystemExit("\n".join([f"{path}:", *faults]))
    return domain


def read_written_domains():
    return list(map(read_domain, sorted(Path(__file__).with_name("domains").glob("*.toml"))))
