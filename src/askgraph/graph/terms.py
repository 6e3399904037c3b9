"""A node is stored as a term: one letter for its kind, then its id.

A literal's term ends with NUL and its tag (`@language`, a datatype IRI, or nothing), so that equal
text of different types stays apart, and apart from an entity with the same id.
"""

import re
from urllib.parse import unquote

ENTITY = "e"
BLANK = "b"
LITERAL = "l"
TAG = "\0"

# Relative IRIs are resolved against this while parsing, and it is taken off again afterwards.
ORIGIN = "askgraph://graph"
BASE = f"{ORIGIN}/base/"

XSD = "http://www.w3.org/2001/XMLSchema#"

ABSOLUTE_IRI = r"(?:[a-z][a-z0-9+.-]*://|urn:|tag:)\S+"
_ABSOLUTE_IRI = re.compile(ABSOLUTE_IRI)
# As in "dbo:Sailor", but not "nginx:latest".
PREFIXED = r"^[a-z]{2,12}:([A-Z][^\s:]*)$"
# CIDOC CRM numbers its classes and relations, as in "E21_Person".
_CRM_CODE = r"^[A-Z]{1,2}[0-9]+[a-z]?_"


def literal(text: str, tag: str = "") -> str:
    return f"{LITERAL}{text}{TAG}{tag}"


def term_id(term: str) -> str:
    """The id that results show: as the source spells it, or a literal's lexical form."""
    return term[1 : term.rindex(TAG)] if term[0] == LITERAL else term[1:]


def is_absolute_iri(identifier: str) -> bool:
    return _ABSOLUTE_IRI.fullmatch(identifier) is not None


def name_from_id(identifier: str) -> str:
    """
    >>> name_from_id("http://example.org/people#Zo%C3%AB_Holm"), name_from_id("AC/DC")
    ('Zoë Holm', 'AC/DC')
    """
    if " " in identifier:
        return identifier
    name = identifier
    if is_absolute_iri(name):
        name = re.split(r"[/#]" if "://" in name else ":", name.rstrip("/#"))[-1]
        if "cidoc-crm" in identifier:
            name = re.sub(_CRM_CODE, "", name)
    else:
        name = re.sub(PREFIXED, r"\1", name)
    return unquote(name.lstrip("#")).replace("_", " ").strip() or identifier
