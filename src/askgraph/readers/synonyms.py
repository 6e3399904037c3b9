"""A file of other names for relations: `relation: name, name` on each line."""

import re
from pathlib import Path

from askgraph.readers.files import line_error, read_text

MAX_SYNONYMS = 1000
# A colon inside an IRI or a prefixed name is not followed by a space.
_SEPARATOR = re.compile(r":\s|:$|[=\t,;|]")


def read_synonyms(path: Path) -> dict[str, list[str]]:
    synonyms: dict[str, list[str]] = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        cells = [text for cell in _SEPARATOR.split(line) if (text := cell.strip('" '))]
        if not cells or cells[0].startswith("#"):
            continue
        if len(cells) < 2:
            raise line_error(path, number, 'expected a line such as "spouse: wife, husband"')
        synonyms.setdefault(cells[0], []).extend(cells[1:])
        if sum(map(len, synonyms.values())) > MAX_SYNONYMS:
            raise line_error(path, number, f"the limit is {MAX_SYNONYMS:,} synonyms")
    return synonyms
