"""Chains among things of one kind, where only the grammar says which step comes first."""

from itertools import permutations, product
from random import Random

import pytest

import askgraph
from askgraph import Question

FIRST_NAMES = ("Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo")
PEOPLE = [" ".join(name) for name in product(FIRST_NAMES, ("Holm", "Lind", "Berg", "Dahl"))]
ROLES, NEAR_ROLES = ("mentor", "deputy", "landlord"), ("guardian", "ward", "heir")
HOLDERS = {
    role: dict(zip(PEOPLE, Random(role).sample(PEOPLE, len(PEOPLE)))) for role in ROLES + NEAR_ROLES
}


def graph_of(roles):
    return askgraph.load([(a, role, b) for role in roles for a, b in HOLDERS[role].items()])


@pytest.fixture(scope="module")
def people():
    return graph_of(ROLES)


def questions(frame, chains):
    """`frame` numbers the roles in the order that they are taken."""
    for roles, start in product(chains, PEOPLE[:3]):
        end = start
        for role in roles:
            end = HOLDERS[role][end]
        yield Question(frame.format(*roles, name=start), answers=[end])


@pytest.mark.parametrize(
    "frame",
    [
        "Who is {name}'s {0}'s {1}?",
        "Who is the {1} of {name}'s {0}?",
        "Who is the {1} of the {0} of {name}?",
        "Who is the {2} of the {1} of {name}'s {0}?",
        "Who is the {2} of {name}'s {0}'s {1}?",
    ],
)
def test_possessives_are_taken_before_the_phrases_round_them(people, frame):
    asked = list(questions(frame, permutations(ROLES, 2 + ("{2}" in frame))))
    assert people.evaluate(asked)["all"]["correct"] >= 90


def test_adapting_helps_with_long_chains_of_near_relations(tmp_path):
    frames = ("Who is the {2} of {name}'s {0}'s {1}?", "What is {name}'s {0}'s {1}'s {2}?")
    asked = [q for frame in frames for q in questions(frame, product(NEAR_ROLES, repeat=3))]
    people = graph_of(NEAR_ROLES)
    adapted = people.train(None, tmp_path / "model")
    assert adapted.evaluate(asked)["all"]["correct"] > people.evaluate(asked)["all"]["correct"]
