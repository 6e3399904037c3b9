"""Domains made from the public relation-learning sets."""

import gzip
import json
import re
from collections import Counter, defaultdict
from itertools import chain

from askgraph.graph.schema import spell_out
from askgraph.inflection import plural
from recipe.domain import Domain, Kind, Wording
from recipe.grammar import alias_templates

PERSON, PLACE = "people.person", "location.location"
_MIN_WHO_SHARE = 0.2


def _lines(path):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return file.read().splitlines()


def _wikidata_rows(folder):
    return map(json.loads, _lines(folder / "wikidata_properties.jsonl.gz"))


def _wikidata_properties(folder):
    """Each property's datatype and short plain names, its label first."""
    properties = {}
    for row in _wikidata_rows(folder):
        names = [n for n in (row["label"], *row["aliases"]) if re.fullmatch(r"([a-z]+ ?){1,4}", n)]
        if names:
            properties[row["id"]] = row["datatype"], names
    return properties


def read_definitions(folder):
    """Wikidata's plainly named properties, each as its label and its description."""
    return [
        ([row["label"]], [row["description"]])
        for row in _wikidata_rows(folder)
        if row["datatype"] != "external-id"
        and row.get("description")
        and re.fullmatch(r"([a-z]+ ?){1,3}", row["label"])
    ]


def _wikidata_names(folder, questions):
    """Wikidata's names for Freebase relations, through the questions that both editions hold."""
    relation_of = {spell_out(row["question"]): row["relation"] for row in questions}
    votes = defaultdict(Counter)
    for line in _lines(folder / "simplequestions_wikidata_train.tsv.gz"):
        _, wikidata, _, question = line.split("\t")
        if relation := relation_of.get(spell_out(question)):
            votes[relation][wikidata] += 1
    properties = _wikidata_properties(folder)
    for relation, counts in votes.items():
        wikidata = counts.most_common(1)[0][0]
        if known := properties.get(f"P{wikidata[1:]}"):
            yield relation, wikidata[0] == "R", known[1][:6]


def _last_segment(path):
    return spell_out(path.rpartition(".")[2])


def read_freebase(folder):
    """SimpleQuestions on Freebase's schema. A property and its reverse are one relation."""
    questions = list(map(json.loads, _lines(folder / "simplequestions.jsonl.gz")))
    roles = (line.split() for line in _lines(folder / "freebase_roles.txt.gz"))
    ends = {role[1]: (role[0], role[2]) for role in roles if len(role) == 3}
    reverse = dict(map(str.split, _lines(folder / "freebase_reverse_properties.txt.gz")))
    reverse |= {inverse: relation for relation, inverse in reverse.items()}

    sides, wordings, names, openings = {}, [], defaultdict(list), defaultdict(Counter)
    for row in questions:
        relation = row["relation"]
        template = re.sub(r"\bX\b", "{}", re.sub(r"[{}]", "", row["masked"])).strip(" ?.")
        if relation not in ends or template.count("{}") != 1:
            continue
        subject, target = ends[relation]
        if relation not in sides:
            wordings.append(wording := Wording(subject, target, [_last_segment(relation)]))
            sides[relation] = wording.forward, wording.names, wording.inverse_names
            if (inverse := reverse.get(relation, relation)) != relation:
                wording.inverse_names.append(_last_segment(inverse))
                sides[inverse] = wording.backward, wording.inverse_names, wording.names
        sides[relation][0].append(template)
        names[subject].append(row["subject_text"].title())
        openings[target][template.split()[0]] += 1

    for relation, is_inverse, aliases in _wikidata_names(folder, questions):
        if relation in sides:
            sides[relation][2 if is_inverse else 1].extend(aliases)
    kinds = {}
    for wording in wordings:
        wording.weight = min(len(wording.forward) + len(wording.backward), 400) ** 0.6
        for name in (wording.subject, wording.object):
            is_person = openings[name]["who"] > _MIN_WHO_SHARE * openings[name].total()
            parent = PERSON if is_person else PLACE if name.startswith("location.") else None
            noun = _last_segment(name)
            wh = "who" if is_person else "what"
            known = list(dict.fromkeys(names[name])) or names[parent][:500]
            kinds[name] = Kind(
                [noun], [plural(noun)], wh, known, None if parent == name else parent
            )
    return Domain("freebase", kinds, wordings)


def read_wikidata(folder):
    """Untyped properties, asked about by one of their names and stored under another."""
    values = {
        "time": Kind(["date"], ["dates"], "when", ["1987", "2004-05-17", "1911-11-02", "2020"]),
        "quantity": Kind(["amount"], ["amounts"], "amount", ["12", "4500", "0.75", "310", "88.2"]),
    }
    wordings = []
    for datatype, names in _wikidata_properties(folder).values():
        if datatype in ("wikibase-item", *values) and len(names) > 1:
            templates = (list(chain(*side)) for side in zip(*map(alias_templates, names)))
            target = datatype if datatype in values else "thing"
            weight = len(names) ** 0.7
            wordings.append(Wording("thing", target, names, [], *templates, weight=weight))
    return Domain("wikidata", values | {"thing": Kind(["thing"], ["things"], "what", [])}, wordings)
