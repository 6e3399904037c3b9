"""Question files from a spreadsheet: answers by name, yes and no, day numbers and totals."""

from datetime import date

import pytest
import xlsxwriter

import askgraph
from askgraph import AskGraphError, Question
from askgraph.readers.questions import read_questions

BOATS = """Boat ID,Name,Launch date,Price,Insured,Colour
B1,Tern,2022-03-08,44629,No,Red
B2,Gull,2022-03-09,500,Yes,Red
B3,Skua,2019-01-20,700,Yes,Blue
B4,Skua,2018-05-20,900,No,Green
"""


@pytest.fixture(scope="module")
def boats(tmp_path_factory):
    (path := tmp_path_factory.mktemp("boats") / "boats.csv").write_text(BOATS)
    return askgraph.load(path)


@pytest.mark.parametrize(
    ("text", "given", "meant"),
    [
        ("Which boat is cheapest?", "Gull", ["B2"]),
        ("Which boat is cheapest?", "B2", ["B2"]),
        ("Which boats are red?", "tern, Gull", ["B1", "B2"]),
        ("What colour is Tern?", "red", ["Red"]),
        ("Is Tern red?", "Yes", ["true"]),
        ("Is Tern blue?", "FALSE", ["false"]),
        ("What does it say under insured for Tern?", "No", ["No"]),
        ("When was Tern launched?", 44628, ["2022-03-08"]),
        ("When was Gull launched?", 44629, ["2022-03-09"]),
        ("Launch of Tern?", "44628", ["2022-03-08"]),
        ("What is the price of Tern?", 44629, ["44629"]),
        ("What is the total price of some boats?", 44628, ["44628"]),
        ("What is the mean price?", "11682.333333333334", ["11682.333333333334"]),
    ],
)
def test_an_answer_is_taken_as_a_result_would_give_it(boats, text, given, meant):
    assert boats.answer_ids(Question(text, answers=given)) == meant


def test_a_name_that_fits_several_things_is_refused(boats):
    with pytest.raises(AskGraphError, match=r"question 'q': the answer 'Skua' .* 'B3' or 'B4'"):
        boats.evaluate([Question("Which boat is blue?", "q", ["Skua"])])


def test_an_answer_that_the_graph_lacks_is_named(boats, caplog):
    assert boats.evaluate([{"question": "Which boat is blue?", "answer": "Auk"}])["all"]["f1"] == 0
    assert "question '1': the graph has no id or whole name 'Auk'" in caplog.text


def test_compare_takes_names_too(boats, write, tmp_path):
    questions = write("q.csv", "question,answer\n" + 'Which boats are red?,"Tern, Gull"\n' * 2)
    boats.write_predictions(questions, out := tmp_path / "out.jsonl")
    assert askgraph.compare(questions, out, out)["f1"]["first"] == 100


@pytest.mark.parametrize(
    "margin", [",Total,2", "Total,2,", "Grand total:,,2", "id,question,answer"]
)
def test_a_row_of_totals_or_a_repeated_header_is_no_question(write, margin):
    path = write("q.csv", f"id,question,answer\nsum,Total price?,1\n{margin}\n2,Who?,1\n")
    assert [question.text for question in read_questions(path)] == ["Total price?", "Who?"]


def test_a_workbook_of_questions(boats, tmp_path):
    rows = [
        ["Checks"],
        ["Question", "Answer", "Expected answer"],
        ["What is the launch date of Tern?", "never", date(2022, 3, 8)],
        ["Is the colour of Tern red?", "maybe", True],
        ["What is the price of Gull?", "", 500],
        ["Total", "", 3],
    ]
    path = tmp_path / "q.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        book.add_worksheet("Notes").write(0, 0, "See the next sheet")
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    meant = [boats.answer_ids(question) for question in read_questions(path)]
    assert meant == [["2022-03-08"], ["true"], ["500"]]


@pytest.mark.parametrize("fields", [{"text": None}, {"text": "Who?", "topics": [["a"]]}])
def test_a_question_of_the_wrong_types_is_refused(fields):
    with pytest.raises(AskGraphError, match="not"):
        Question(**fields)
