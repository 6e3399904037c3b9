"""A made-up table in the form of TextGraphs-17."""

import csv
import io

COLUMNS = [
    *("sample_id", "question", "questionEntity", "answerEntity", "groundTruthAnswerEntity"),
    *("answerEntityId", "questionEntityId", "groundTruthAnswerEntityId", "correct", "graph"),
]
RELATIONS = ("captain", "builder", "owner")
SHIPS = ("Heron", "Petrel", "Gannet", "Fulmar", "Skua", "Puffin", "Osprey", "Curlew")
PEOPLE = ("Ana Reis", "Bo Lind", "Cy O'Hara", "Di Moss", "Ed Voss")


def rows(asked="captain"):
    """For each ship, a candidate by each relation, and one that is two steps away."""
    table = []
    for number, ship in enumerate(SHIPS):
        for place, relation in enumerate((*RELATIONS, "friend")):
            person = (number + place) % len(PEOPLE)
            nodes = [
                {"type": "QUESTIONS_ENTITY", "name_": f"S{number}", "id": 0, "label": ship},
                {"type": "ANSWER_CANDIDATE_ENTITY", "name_": f"H{person}", "id": 1, "label": None},
            ]
            links = [{"name_": f"P{place}", "source": 0, "target": 1, "label": relation}]
            if relation == "friend":
                nodes.append({"type": "INTERNAL", "name_": "X", "id": 2, "label": None})
                links = [links[0] | {"source": 2}, {"source": 0, "target": 2, "label": "cook"}]
            cells = [f"r{len(table)}", f"Who is the {asked} of the {ship}?", ship, PEOPLE[person]]
            cells += ["secret", f"H{person}", f"S{number}", "secret", relation == asked]
            table.append(dict(zip(COLUMNS, [*cells, {"nodes": nodes, "links": links}])))
    return table


def as_text(table, without=(), **dialect):
    text = io.StringIO()
    columns = [column for column in COLUMNS if column not in without]
    writer = csv.DictWriter(text, columns, extrasaction="ignore", **{"delimiter": "\t"} | dialect)
    writer.writeheader()
    writer.writerows(table)
    return text.getvalue()
