"""Limits on JSON, Turtle and XML, checked before a parser that could be exhausted sees the file."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from xml.parsers import expat

import numpy as np

from askgraph.errors import AskGraphError
from askgraph.readers.files import MAX_LINE_BYTES, line_error, open_bytes

MAX_DEPTH = 100
MAX_ENTITY_CHARACTERS = 500
TERM_TOO_LONG = f"a term may have {MAX_LINE_BYTES:,} bytes at most"
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep, which is the limit"
_NOT_BRACKETS = bytes(set(range(256)) - set(b'[]{}"'))
_STRINGS = "|".join(
    rf"{q * 3}(?:[^{q}\\]++|\\.|{q}(?!{q * 2}))*+{q * 3}"
    rf"|(?!{q * 3}){q}(?:[^{q}\\\n]++|\\.)*+(?:{q}(?=.)|\n)"
    for q in "\"'"
)
# Turtle's next bracket outside strings, IRIs and comments. It stops before a token that is cut off.
_NEXT_BRACKET = re.compile(
    (
        rf"""(?:[^][(){{}}<"'#\\]++|<(?!<)[^<>\s]*+(?:>|(?=.))|{_STRINGS}|#[^\r\n]*+(?=.)|\\.)*+"""
        r"(?:([\[({])|([\])}])|(<<))?"
    ).encode(),
    re.DOTALL,
)
_OPENING, _CLOSING, _TRIPLE_TERM = 1, 2, 3


def parse_json(path: Path, text: str, first_line: int = 1) -> Any:
    if text.count("[") + text.count("{") > MAX_DEPTH:
        unescaped = text.encode().replace(b"\\\\", b"").replace(b'\\"', b"")
        marks = np.frombuffer(unescaped.translate(None, _NOT_BRACKETS), np.uint8)
        is_quote = marks == ord('"')
        brackets = marks[~is_quote & ~np.logical_xor.accumulate(is_quote)]
        steps = np.where((brackets == ord("[")) | (brackets == ord("{")), np.int8(1), np.int8(-1))
        # A count that overflows has passed the limit on its way.
        if steps.cumsum(dtype=np.int8).max(initial=0) > MAX_DEPTH:
            raise AskGraphError(f"{path}: {_TOO_DEEP}")
    try:
        # Unlike faster parsers, this one keeps long integers and takes the NaN that Python writes.
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise line_error(path, first_line + error.lineno - 1, f"not JSON ({error.msg})") from None
    except ValueError:
        raise line_error(path, first_line, "a number has too many digits") from None


def check_turtle(where: str, blocks: Iterable[bytes]) -> None:
    """Also for TriG, N3 and the line formats. The parser's stack overflows on nested `<<`."""
    depth, data = 0, b""
    for block in blocks:
        data, place = data + block, 0
        while (found := _NEXT_BRACKET.match(data, place)) and found.end() > place:
            place = found.end()
            if found.lastindex == _TRIPLE_TERM:
                raise AskGraphError(f"{where}: facts about facts (RDF-star) are not supported")
            depth += (found.lastindex == _OPENING) - (found.lastindex == _CLOSING)
            if depth > MAX_DEPTH:
                raise AskGraphError(f"{where}: {_TOO_DEEP}")
        data = data[place:]
        if len(data) > MAX_LINE_BYTES:
            raise AskGraphError(f"{where}: {TERM_TOO_LONG}")


def check_xml(path: Path) -> str:
    """Return the root element's name, without its prefix."""
    parser = expat.ParserCreate()
    sizes: dict[str, int] = {}
    open_elements: list[str] = []
    roots: list[str] = []

    def refuse(cause: str) -> AskGraphError:
        return line_error(path, parser.CurrentLineNumber, cause)

    def declare(name: str, _is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None:
            raise refuse(f"the entity {name} refers to another file, which is never opened")
        sizes[name] = len(value) + sum(sizes.get(used, 0) for used in re.findall(r"&(.+?);", value))
        if sizes[name] > MAX_ENTITY_CHARACTERS:
            raise refuse(f"an XML entity may stand for {MAX_ENTITY_CHARACTERS} characters at most")

    def enter(name: str, _attributes: object) -> None:
        if not open_elements:
            roots.append(name)
        open_elements.append(name)
        if len(open_elements) > MAX_DEPTH:
            raise refuse(_TOO_DEEP)

    def comment(text: str) -> None:
        # The RDF parser would act on a declaration even here.
        if "<!ENTITY" in text and "&" in text and not roots:
            raise refuse("a comment holds an XML entity; remove it")

    parser.EntityDeclHandler, parser.CommentHandler = declare, comment
    parser.StartElementHandler, parser.EndElementHandler = enter, lambda _: open_elements.pop()
    with open_bytes(path) as file:
        try:
            parser.ParseFile(file)
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise refuse(f"not XML ({str(error).partition(':')[0]})") from None
    return roots[0].rpartition(":")[2]
