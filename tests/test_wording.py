"""Things known by a number, slips in ordinary words, and words that name no node."""

import pytest

import askgraph

ROOMS = """name,floor,seats,use,booked_by,fax_number
Alder,1,12,seminar,Ada King,555 0101
Birch,1,40,lecture,,555 0102
Cedar,2,4,seminar,,555 0103
Dogwood,3,2,office,Alan Holm,555 0104
Elm,3,25,lecture,Mira Osei,555 0105
Fir,4,3,seminar,Mira Osei,555 0106
"""
BOATS = [
    ("Tern", "moored at", "Pier IV"),
    ("Heron", "moored at", "Pier IV"),
    ("Gull", "moored at", "Pier II"),
    ("Skua", "moored at", "6th Wharf"),
    ("Tern", "finished in", "2019"),
    ("Gull", "finished in", "2021"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("numbered")
    (folder / "rooms.csv").write_text(ROOMS)
    for name in ("cowes", "boats"):
        (folder / f"{name}.tsv").write_text("".join("\t".join(fact) + "\n" for fact in BOATS))
    return folder


def answers(source, question):
    return {answer.label for answer in askgraph.load(source).ask(question).answers}


@pytest.mark.parametrize(
    ("question", "due"),
    [
        ("Which rooms are on floor 3?", {"Dogwood", "Elm"}),
        ("Which rooms are on the third floor?", {"Dogwood", "Elm"}),
        ("rooms on the 2nd floor", {"Cedar"}),
        ("Which rooms are above floor 2?", {"Dogwood", "Elm", "Fir"}),
        ("Which room on floor 3 has the most seats?", {"Elm"}),
        ("Which rooms are on the ninth floor?", set()),
        ("What floor is Elm on? I don't remember the floor", {"3"}),
        ("Who bookde Elm?", {"Mira Osei"}),
        ("Fax number of the room that Ada King booked", {"555 0101"}),
        ("Which seminar rooms have not been booked?", {"Cedar"}),
        ("Which seminar rooms have not been booked by Zed Quill?", set()),
    ],
)
def test_rooms(folder, question, due):
    assert answers(folder / "rooms.csv", question) == due


@pytest.mark.parametrize(
    ("place", "due"),
    [
        ("pier 4", {"Tern", "Heron"}),
        ("the second pier", {"Gull"}),
        ("the sixth wharf", {"Skua"}),
        ("pier 3", set()),
        ("the ninth pier", set()),
    ],
)
def test_a_number_in_a_name_may_be_written_another_way(folder, place, due):
    assert answers(folder / "boats.tsv", f"What is moored at {place}?") == due


def test_the_name_of_the_only_file_is_no_unknown_name(folder):
    question = "When did Tern finish at Cowes?"
    assert answers(folder / "cowes.tsv", question) == {"2019"}
    assert answers(folder / "boats.tsv", question) == set()


def test_a_sentence_before_the_question_names_nothing(folder):
    question = "I need to print handouts. How many seats does Elm have?"
    assert answers(folder / "rooms.csv", question) == {"25"}
