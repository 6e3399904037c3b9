"""Which relations hold names. Some always do; others only where their values bear it out."""

import re
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import lru_cache

import polars as pl

from askgraph.graph.options import Options, is_listed
from askgraph.graph.schema import describe_relation


class Role(IntEnum):
    """Where a name comes from. A node's label is its first name in this order."""

    CHOSEN = 0
    PREFERRED = 1
    LABEL = 2
    NAME = 3
    FULL_NAME = 4
    GIVEN_AND_FAMILY = 5
    TITLE = 6
    WORDED_ID = 7
    OTHER_TITLE = 8
    # The one field such as "club name" in a class that has no better name.
    ONLY_NAME = 9
    DESCRIPTION = 10
    ALIAS = 11
    OTHER_NAME = 12
    FAMILY = 13
    # Where both are stated, the first name is the everyday one and the given name the formal one.
    FIRST = 14
    GIVEN = 15
    CODE = 16
    KEY = 17
    OPAQUE_ID = 18
    OTHER_CODE = 19
    # "Ship name" names a ship, but not a voyage.
    CLASS_NAME = 20


# These hold nothing but names, so questions do not follow them.
CERTAIN_ROLES = (Role.CHOSEN, Role.PREFERRED, Role.LABEL, Role.NAME, Role.ALIAS)
PERSONAL_ROLES = (Role.FIRST, Role.GIVEN, Role.FAMILY)
_PATTERNS = {
    Role.PREFERRED: "pref label",
    Role.LABEL: "label|lbl",
    Role.NAME: "name|nm",
    Role.ALIAS: "alt label|alias(es)?|hidden label|has exact synonym",
    Role.FIRST: "(first|f) ?(names?|nm)",
    Role.GIVEN: "(given|fore) ?(names?|nm)",
    Role.FAMILY: "(family|last|sur|l) ?(name|nm)",
    Role.FULL_NAME: "(full|display|common|official|preferred|legal) ?name",
    Role.TITLE: "title|headline",
    Role.DESCRIPTION: "(short )?(desc|descr|description)",
    Role.OTHER_NAME: (
        "(nick|short|long|alt|alternate|alternative|other|former|local|native|original|birth|maiden"
        "|stage|trade|scientific|latin|user|screen) ?(names?|title)|synonyms?|aka|also known as"
    ),
    Role.CODE: "code|symbol|ticker|abbreviation|acronym|notation|sku|isbn",
    Role.KEY: "id|identifier|key|uuid",
    Role.CLASS_NAME: ".+ (name|nm|title)|.{3,}name",
    Role.OTHER_CODE: ".+ (code|id|identifier|key|symbol|number|no)",
}
_BARE_PAIRS = (
    {"first": Role.FIRST, "last": Role.FAMILY},
    {"given": Role.GIVEN, "family": Role.FAMILY},
)
_PERSONAL_NAME = r"^\p{L}[\p{L}\p{M} .'\u{2019}-]{0,39}$"
_MIN_PERSONAL_SHARE = 0.9


def name_role(relation_id: str, options: Options) -> Role | None:
    """Only the id counts: a relation's label is too often wrong to hide its facts for."""
    if is_listed(options.names, relation_id):
        return Role.CHOSEN
    return None if is_listed(options.not_names, relation_id) else _usual_role(relation_id)


def name_roles(
    fields: Sequence[str], texts: Callable[[int], pl.Series], options: Options
) -> list[Role | None]:
    """Each field's role, knowing the others. `texts` gives values of the field at a position.

    "First" and "last" name a person only together, and only if they hold words.
    """
    roles = [name_role(field, options) for field in fields]
    positions = {
        describe_relation(field)[0]: n
        for n, field in enumerate(fields)
        if roles[n] is None and not is_listed(options.not_names, field)
    }
    for pair in _BARE_PAIRS:
        if all(word in positions and _are_personal(texts(positions[word])) for word in pair):
            for word, role in pair.items():
                roles[positions[word]] = role
    return roles


def _are_personal(texts: pl.Series) -> bool:
    return texts.str.contains(_PERSONAL_NAME).sum() > _MIN_PERSONAL_SHARE * texts.count()


def whose_name(field: str) -> str:
    """What a field of the role `CLASS_NAME` says that it names.

    >>> whose_name("ship name"), whose_name("shipname")
    ('ship', 'ship')
    """
    return re.sub(" ?(name|nm|title)$", "", field)


@lru_cache(maxsize=4096)
def _usual_role(relation_id: str) -> Role | None:
    name, owner = describe_relation(relation_id)
    if name == "fn" and "vcard" in relation_id:
        return Role.NAME
    # One class's own property, such as a product's label, names something else.
    if owner:
        return None
    # "Name first" is a first name, but "name origin" is no origin's name.
    turned = re.sub(r"^name ?(\w{3,})$", r"\1 name", name)
    for role, pattern in _PATTERNS.items():
        if re.fullmatch(pattern, name) or (role < Role.CODE and re.fullmatch(pattern, turned)):
            return role
    return None
