"""Conditions that are easy to misread: flags, choices, decades, ranges and inexact names."""

from pathlib import Path

import pytest

import askgraph
from askgraph import AskGraphError

CASES = {
    "a flag that is true": ("Is Rye Round vegan?", "true"),
    "a flag that is false": ("Is Walnut Twist vegan?", "false"),
    "a flag of yes and no": ("Does Honey Plait have nuts?", "false"),
    "a flag alone": ("Which loaves are vegan?", "Rye Round|Seeded Tin|Almond Knot"),
    "a flag beside a name": ("Which loaves from Millstone are vegan?", "Rye Round|Seeded Tin"),
    "a flag counted": ("How many loaves have nuts?", "2"),
    "a flag denied": ("Which loaves from Millstone are not vegan?", "Walnut Twist"),
    "a choice": ("Is Seeded Tin made of spelt or rye?", "spelt"),
    "or within a condition": (
        "Which loaves from Millstone have rye or spelt flour?",
        "Rye Round|Seeded Tin",
    ),
    "a decade": ("Which loaves were launched in the 1970s?", "Rye Round|Walnut Twist|Honey Plait"),
    "a range": ("Which loaves have a price of 4 to 5?", "Rye Round|Dark Pumpernickel"),
    "top and a number": ("top 2 loaves by price", "Honey Plait|Walnut Twist"),
    "a number that is no condition": (
        "Which two loaves have spelt flour?",
        "Seeded Tin|Almond Knot",
    ),
    "no before a name": ("Which loaves from Millstone have no rye?", "Walnut Twist|Seeded Tin"),
    "and for an ampersand": ("How many loaves does Oven and Hearth make?", "3"),
    "two slips": ("What is the price of Dark Pumpernikle?", "4.9"),
    "a value for its holder": ("What is the price of knot@example.org?", "2.8"),
}


@pytest.fixture(scope="module")
def loaves():
    return askgraph.load(Path(__file__).with_name("loaves.csv"))


@pytest.mark.parametrize(("question", "due"), CASES.values(), ids=CASES)
def test_condition(loaves, question, due):
    result = loaves.ask(question)
    assert {answer.label for answer in result.answers} == set(due.split("|")), result.readings
    assert all(answer.paths for answer in result.answers)


def test_no_rests_on_the_stored_flag(loaves):
    ((fact,),) = loaves.ask("Is Walnut Twist vegan?").answers[0].paths
    assert fact[1:] == ("is_vegan", "false")


@pytest.mark.parametrize(
    ("question", "due"),
    [
        ("Is Rye Round vegan?", "true"),
        ("Is Seeded Tin vegan?", "true"),
        ("Is Honey Plait vegan?", "false"),
        ("Is Rye Round not vegan?", "false"),
        ("Is Honey Plait not vegan?", "true"),
        ("Isn't Rye Round vegan?", "true"),
        ("Is Rye Round frozen?", "false"),
        ("Which loaves are vegan?", "Rye Round|Seeded Tin"),
    ],
)
def test_flags_in_any_case_or_never_true(write, question, due):
    rows = "name,vegan,frozen\nRye Round,Yes,no\nSeeded Tin,yes,no\nHoney Plait,NO,no"
    answers = askgraph.load(write("loaves.csv", rows)).ask(question).answers
    assert {answer.label for answer in answers} == set(due.split("|"))
    assert all(answer.paths for answer in answers)


def test_a_flag_that_the_graph_lacks_is_not_passed_over(loaves):
    result = loaves.ask("Which loaves from Millstone are organic?")
    assert not result.answers
    assert "organic" in result.reason


@pytest.mark.parametrize(
    ("question", "candidate"),
    [
        ("When was the Lantern opened?", "8 March 2022"),
        ("What is the rent of the Lantern?", "£71,000"),
        ("How many rooms does the Lantern have?", "eight"),
        ("Who is the manager of the Lantern?", "Priya Raman"),
    ],
)
def test_a_candidate_as_people_write_it(write, question, candidate):
    rows = "opened,2022-03-08", "rent,71000", "rooms,8", "manager,Dr. Priya Raman"
    graph = askgraph.load(write("inn.csv", "".join(f"Lantern,{row}\n" for row in rows)))
    assert graph.ask(question, candidates=[candidate]).checked[0].verdict == "supported"


def test_a_name_may_open_with_a_denial(write):
    graph = askgraph.load(write("boats.tsv", "Don't Sink\towner\tAnn\nGull\towner\tBea\n"))
    assert [answer.label for answer in graph.ask("Don't Sink has which owner?").answers] == ["Ann"]


def test_a_label_is_not_taken_for_a_topics_id(write):
    graph = askgraph.load(write("pets.tsv", "p1\tlabel\tMilo\np1\tbreed\tbeagle\n"))
    with pytest.raises(AskGraphError, match="not the id"):
        graph.ask("What breed is it?", topics="Milo")


@pytest.mark.parametrize(
    ("question", "due"),
    [
        ("Who shadows Bea?", "Ann"),
        ("Who does Bea shadow?", "Cy"),
        ("Who is shadowed by Bea?", "Cy"),
        ("Who is Bea shadowed by?", "Ann"),
    ],
)
@pytest.mark.parametrize(
    "rows", ["Ann,shadows,Bea\nBea,shadows,Cy", "Bea,shadowed by,Ann\nCy,shadowed by,Bea"]
)
def test_word_order_gives_the_direction(write, rows, question, due):
    answers = askgraph.load(write("staff.csv", rows)).ask(question).answers
    assert [answer.label for answer in answers] == [due]
