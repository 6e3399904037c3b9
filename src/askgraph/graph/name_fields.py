"""Which relations hold names. Some always do; others only where their values bear it out."""

import re
from enum import IntEnum
from functools import lru_cache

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
    DESCRIPTION = 9
    ALIAS = 10
    OTHER_NAME = 11
    FAMILY = 12
    GIVEN = 13
    CODE = 14
    KEY = 15
    OPAQUE_ID = 16
    OTHER_CODE = 17
    # "Ship name" names a ship, but not a voyage.
    CLASS_NAME = 18


# These hold nothing but names, so questions do not follow them.
CERTAIN_ROLES = (Role.CHOSEN, Role.PREFERRED, Role.LABEL, Role.NAME, Role.ALIAS)
_PATTERNS = {
    Role.PREFERRED: "pref label",
    Role.LABEL: "label|lbl",
    Role.NAME: "name|nm",
    Role.ALIAS: "alt label|alias(es)?|hidden label",
    Role.GIVEN: "(given|first|fore) ?names?",
    Role.FAMILY: "(family|last|sur) ?name",
    Role.FULL_NAME: "(full|display|common|official|preferred|legal) ?name",
    Role.TITLE: "title|headline",
    Role.DESCRIPTION: "(short )?(desc|descr|description)",
    Role.OTHER_NAME: (
        "(nick|short|long|alt|alternate|alternative|other|former|local|native|original|birth|maiden"
        "|stage|trade|scientific|latin|user|screen) ?(names?|title)|synonyms?|aka|also known as"
    ),
    Role.CODE: "code|symbol|ticker|abbreviation|acronym|notation|sku|isbn",
    Role.KEY: "id|identifier|key|uuid",
    Role.CLASS_NAME: ".+ (name|title)",
    Role.OTHER_CODE: ".+ (code|id|identifier|key|symbol|number|no)",
}


def name_role(relation_id: str, options: Options) -> Role | None:
    """Only the id counts: a relation's label is too often wrong to hide its facts for."""
    if is_listed(options.names, relation_id):
        return Role.CHOSEN
    return None if is_listed(options.not_names, relation_id) else _usual_role(relation_id)


@lru_cache(maxsize=4096)
def _usual_role(relation_id: str) -> Role | None:
    name, owner = describe_relation(relation_id)
    # One class's own property, such as a product's label, names something else.
    matching = (role for role, pattern in _PATTERNS.items() if re.fullmatch(pattern, name))
    return None if owner else next(matching, None)
