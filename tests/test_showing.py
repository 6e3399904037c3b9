"""A result as a drawing and as a frame, and the prompt."""

import json
import os
import pty
import select
import subprocess
import sys
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from servers import MARKUP, MARKUP_AS_TEXT, MARKUP_FACTS, TITAN

import askgraph
from askgraph import Answer, Result
from askgraph.results.drawing import NARROW, WIDE, draw

SVG = "{http://www.w3.org/2000/svg}"
NODES = st.sampled_from("abcdefghijkl")
LABELS = st.text(st.characters(codec="utf-8"), max_size=40)


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def test_a_result_draws_itself_and_saves_the_drawing(space, tmp_path):
    result = space.ask("Where was the discoverer of Triton born?")
    result.save_svg(tmp_path / "evidence.svg")
    assert (tmp_path / "evidence.svg").read_text(encoding="utf-8") == result._repr_svg_()
    drawn = {"Triton", "discovered by", "William Lassell", "birth place", "United Kingdom"}
    assert set(texts(result._repr_svg_())) == drawn


def test_the_drawing_states_a_computed_answer_and_a_missing_one(space):
    count = Answer("1", "1", 0.9, False, [[("a", "r", "b")]])
    counted = Result(None, "How many?", [count], labels={"a": "A", "r": "has", "b": "B"})
    assert texts(draw(counted)) == ["has", "A", "B", "Answer: 1"]
    assert "No answer: " in " ".join(texts(draw(space.ask("Who discovered Tatooine?"))))


def test_markup_stays_text_in_a_drawing():
    root = ElementTree.fromstring(draw(askgraph.load(MARKUP_FACTS).ask("What did Ada write?")))
    assert MARKUP_AS_TEXT in [title.text for title in root.iter(f"{SVG}title")]
    tags = {element.tag.removeprefix(SVG) for element in root.iter()}
    assert tags == {"svg", "title", "rect", "path", "polygon", "text", "g"}


@st.composite
def results(draw):
    answers = []
    for nodes in draw(st.lists(st.lists(NODES, min_size=2, max_size=4), min_size=1, max_size=12)):
        steps = [(near, draw(st.sampled_from("rs")), far) for near, far in pairwise(nodes)]
        path = [step[::-1] if draw(st.booleans()) else step for step in steps]
        answers.append(Answer(nodes[-1], nodes[-1], 0.5, draw(st.booleans()), [path]))
    labels = {name: draw(LABELS) for name in "abcdefghijklrs"}
    return Result(None, "?", answers, labels=labels)


@settings(max_examples=40)
@given(results(), st.sampled_from([WIDE, NARROW]))
def test_nodes_lie_apart_inside_the_drawing_and_only_true_facts_are_drawn(result, shape):
    root = ElementTree.fromstring(draw(result, shape))
    boxes = [
        [float(box.get(name)) for name in ("x", "y", "width", "height")]
        for box in root.iterfind(f"{SVG}g/{SVG}rect")
    ]
    left, _, width, height = map(float, root.get("viewBox").split())
    assert all(left < x < x + w < left + width and 0 < y < y + h < height for x, y, w, h in boxes)
    for (x, y, w, h), (x2, y2, w2, h2) in combinations(boxes, 2):
        assert x + w < x2 or x2 + w2 < x or y + h < y2 or y2 + h2 < y

    result.labels = {name: name for name in result.labels}
    told = ElementTree.fromstring(draw(result, shape))[0].text.split("; ")
    stored = {" → ".join(fact) for answer in result.answers for fact in answer.paths[0]}
    assert stored >= {fact for fact in told if "→" in fact} != set()


def test_a_result_as_a_frame(space):
    result = space.ask(TITAN)
    assert result.to_frame().to_dicts() == [
        {
            "id": "http://example.org/space/Christiaan_Huygens",
            "label": "Christiaan Huygens",
            "score": result.answers[0].score,
            "inferred": False,
            "evidence": "Titan → discovered by → Christiaan Huygens",
        }
    ]
    empty = space.ask("Who discovered Tatooine?").to_frame()
    assert (empty.height, empty.schema) == (0, result.to_frame().schema)
    checked = space.ask(TITAN, candidates=["Zorro", "Christiaan Huygens"]).to_frame()
    assert checked["verdict"].to_list() == ["not_in_graph", "supported"]


@pytest.mark.parametrize("text", ["", "Who is", "Who discovered Titan?", "Who discovered zzz"])
def test_nothing_is_suggested_where_no_name_is_being_typed(space, text):
    assert space.complete(text).entities == []


def test_piped_questions_are_answered_past_a_bad_one(space_index):
    command = [sys.executable, "-m", "askgraph", "ask", space_index, "--json"]
    lines = f"?\n\n{TITAN}\n".encode() + b"\xff Mars\n"
    run = subprocess.run(command, input=lines, capture_output=True, check=True)
    assert run.stderr == b"error: the question is empty\n"
    assert [json.loads(line)["question"][-4:] for line in run.stdout.splitlines()] == [
        "tan?",
        "Mars",
    ]


def test_the_prompt_completes_names_and_remembers_questions(tmp_path, cache):
    askgraph.index(MARKUP_FACTS, tmp_path)

    def converse(*turns):
        """Each turn waits for some text, and then types."""
        keyboard, terminal = pty.openpty()
        command = [sys.executable, "-m", "askgraph", "ask", tmp_path]
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        environment = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        with subprocess.Popen(command, **streams, env=environment) as process:
            os.close(terminal)
            screen, place = b"", 0
            try:
                for awaited, typed in turns:
                    while awaited.encode() not in screen[place:]:
                        assert select.select([keyboard], [], [], 60)[0], screen
                        screen += os.read(keyboard, 4096)
                    place = screen.index(awaited.encode(), place)
                    os.write(keyboard, typed.encode())
                assert process.wait(60) == 0
            finally:
                process.kill()
                os.close(keyboard)
        return screen.decode()

    ready, up, leave = "\x1b[?2004h", "\x1b[A", "\x04"
    converse((ready, "Who was born in lond\t"), ("London", "?\r"), ("Ada", ""), (ready, leave))
    assert "+Who was born in London?" in (cache / "history").read_text()
    assert (cache / "history").stat().st_mode & 0o077 == 0
    screen = converse(
        (ready, "What did Ada write?\r"),
        (MARKUP_AS_TEXT, ""),
        (ready, ""),
        ("?", up + up),
        ("London", "\x03"),
        (ready, leave),
    )
    assert MARKUP not in screen
