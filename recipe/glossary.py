"""The glossary's sections as domains: one kind of thing, and its fields."""

from pathlib import Path

from askgraph.inflection import plural
from recipe.domain import Domain, Kind, Wording
from recipe.grammar import alias_templates

_NOUNS = {"who": "person", "where": "place"}


def read_glossary():
    paths = sorted(Path(__file__).with_suffix("").glob("*.txt"))
    texts = ("\n" + path.read_text(encoding="utf-8") for path in paths)
    return [_section(section) for text in texts for section in text.split("\n[")[1:]]


def _section(text):
    heading, *lines = filter(None, text.splitlines())
    nouns, wh, names = heading.removesuffix("]").split("|")
    nouns = _items(nouns, ",")
    domain = Domain(nouns[0], {nouns[0]: _kind(nouns, wh, names)}, [])
    for line in lines:
        names, wh, values, forward, backward = line.split("|")
        names = _items(names.lower().replace("_", " "), ",")
        field = f"{nouns[0]}'s {names[0]}"
        domain.kinds[field] = _kind([_NOUNS.get(wh.strip(), names[0])], wh, values)
        texts = _items(forward, ";"), _items(backward, ";"), *alias_templates(names[0])[2:]
        domain.relations.append(Wording(nouns[0], field, names, [], *texts))
    return domain


def _kind(nouns, wh, names):
    return Kind(nouns, list(map(plural, nouns)), wh.strip(), _items(names, ","))


def _items(text, mark):
    return [item.strip() for item in text.split(mark) if item.strip()]
