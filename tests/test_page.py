"""The page, in Chromium."""

import shutil
from dataclasses import replace
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright
from servers import MARKUP, MARKUP_AS_TEXT, MARKUP_FACTS, TITAN, TOKEN, serving, wait_until

import askgraph
from askgraph.pipeline.model import Model
from askgraph.readers.questions import read_questions
from askgraph.training.rule_mining import mine_rules

PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    path = shutil.which("chromium") or shutil.which("google-chrome")
    assert path, "these tests need chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page, faults, addresses = context.new_page(), [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: addresses.append(request.url))
        yield page
    assert faults == []
    assert all(address.startswith("http://127.0.0.1:") for address in addresses)


@pytest.fixture(scope="module")
def server(space_index, tmp_path_factory):
    feedback = tmp_path_factory.mktemp("feedback") / "taught.jsonl"
    with serving(space_index, "--feedback", feedback) as server:
        yield server


def open_question(page, server, question):
    page.goto(f"{server.url}/#{urlencode({'q': question})}")


def answers(page):
    return page.locator("#answers strong")


def tab_to(page, target):
    for _ in range(30):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail("the keyboard cannot reach it")


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_everything_works_by_keyboard(page, server, space):
    page.goto(server.url)
    expect(page.locator("#examples a").first).to_be_visible()
    page.keyboard.type("Who discovered tita")
    expect(page.get_by_role("option").first).to_have_text("Titanmoon")
    for key in ("ArrowDown", "Enter", "?", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("combobox")).to_have_value(TITAN)
    expect(answers(page)).to_have_text(["Christiaan Huygens"])
    result = space.ask(TITAN)
    expect(page.locator("#answers .confidence")).to_have_text(f"{result.answers[0].score:.0%}")
    drawn = page.locator("#evidence .wide text")
    expect(drawn).to_have_text(["discovered by", "Titan", "Christiaan Huygens"])

    tab_to(page, second := page.locator("#reading-2"))
    page.keyboard.press("Enter")
    expect(second).to_have_attribute("aria-pressed", "true")
    expect(second).to_be_focused()
    other = space.ask(TITAN, reading=2)
    expect(answers(page).first).to_have_text(other.answers[0].label)

    tab_to(page, page.get_by_role("button", name="Copy"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == other.sparql
    page.go_back()
    expect(answers(page)).to_have_text(["Christiaan Huygens"])


def test_an_example_is_answered_at_phone_width(page, server):
    page.set_viewport_size(PHONE)
    page.goto(server.url)
    (example := page.locator("#examples a").first).click()
    expect(answers(page).first).to_have_text(server.labels(example.text_content())[0])
    expect(page.locator("#evidence .narrow svg")).to_be_visible()
    expect(page.locator("#evidence .wide")).to_be_hidden()
    assert not overflows(page)


def test_no_answer_and_a_bad_question_say_why(page, server):
    open_question(page, server, "Who discovered Tatooine?")
    expect(page.locator("#no-answer")).to_contain_text("The graph does not say.")
    expect(answers(page)).to_have_count(0)
    open_question(page, server, "?")
    expect(page.get_by_role("alert")).to_have_text("Sorry, the question is empty.")


def test_markup_stays_text_behind_a_token(page, tmp_path):
    askgraph.index(MARKUP_FACTS, tmp_path / "index")
    with serving(tmp_path / "index", ASKGRAPH_TOKEN=TOKEN) as server:
        page.set_viewport_size(PHONE)
        open_question(page, server, "What did Ada write?")
        for token, problems in (("wrong", 1), (TOKEN, 0)):
            page.get_by_label("Token").fill(token)
            page.keyboard.press("Enter")
            expect(page.get_by_role("alert")).to_have_count(problems)
        expect(answers(page)).to_have_text([MARKUP_AS_TEXT])
        expect(page.locator(".narrow .answer title")).to_have_text(MARKUP_AS_TEXT)
        assert not overflows(page)
        page.get_by_role("combobox").fill("Who wrote img")
        expect(page.get_by_role("option")).to_have_text([MARKUP_AS_TEXT])
        open_question(page, server, f"Who wrote {MARKUP}?")
        expect(page).to_have_title(f"Who wrote {MARKUP_AS_TEXT}? · askgraph")
        expect(page.locator("#result")).to_have_attribute("aria-busy", "false")
        expect(page.locator("main img")).to_have_count(0)


def test_an_inferred_answer_is_marked(page, tmp_path):
    people = [f"{first}{last}" for first in ("Ba", "Ke", "Mo", "Zi") for last in "rlnvdtks"]
    places = [("Turin", "Italian"), ("Osaka", "Japanese")] * 16
    facts = [(person, "lives in", town) for person, (town, _) in zip(people, places)]
    facts += [(person, "speaks", tongue) for person, (_, tongue) in zip(people[:-1], places)]
    rules = mine_rules(askgraph.index(facts, tmp_path / "index")._index, 0)
    replace(Model.load(), rules=rules, inferred_threshold=0.0).save(tmp_path / "model")
    with serving(tmp_path / "index", "--model", tmp_path / "model") as server:
        open_question(page, server, f"What does {people[-1]} speak?")
        expect(answers(page)).to_have_text(["Japanese"])
        expect(page.locator("#answers .badge")).to_have_text("inferred")
        expect(page.locator("#answers .notice")).to_contain_text("does not store this")
        expect(page.locator(".wide .inferred .label")).to_have_text("Japanese")


def test_a_wrong_answer_is_corrected_by_teaching(page, tmp_path):
    ships = ["Heron", "Petrel", "Osprey", "Curlew"]
    crews = {"zq1": ["Ana", "Ben", "Cyd", "Dev"], "zq2": ["Eli", "Fay", "Gus", "Hal"]}
    facts = [(ship, code, name) for code in crews for ship, name in zip(ships, crews[code])]
    graph = askgraph.index(facts, tmp_path / "ships")
    Model.load().save(model := tmp_path / "model")
    questions = [f"Who is the captain of {ship}?" for ship in ships]
    # No model can know what the codes mean, so the one that it does not pick is declared right.
    guess = graph.ask(questions[-1]).candidates[0].label
    captains = crews["zq2" if guess in crews["zq1"] else "zq1"]

    with serving(tmp_path / "ships", "--model", model) as server:
        assert captains[-1] not in server.labels(questions[-1])
        for question, captain in zip(questions[:2], captains):
            open_question(page, server, question)
            readings = range(1, len(graph.ask(question).readings) + 1)
            pinned = {graph.ask(question, reading=n).answers[0].label: n for n in readings[::-1]}
            expect(page).to_have_title(f"{question} · askgraph")
            expect(page.locator("#result")).to_have_attribute("aria-busy", "false")
            page.locator(f"#reading-{pinned[captain]}").click()
            expect(page.locator("#result")).to_have_attribute("aria-busy", "false")
            expect(answers(page)).to_have_text([captain])
            page.get_by_role("button", name="This is right").click()
            expect(page.locator("#teaching")).to_contain_text("Saved in ships.feedback.jsonl")

        lessons = tmp_path / "ships.feedback.jsonl"
        assert [q.answers for q in read_questions(lessons)] == [(name,) for name in captains[:2]]
        graph.train(lessons, model, rounds=1)
        wait_until(lambda: server.metric("reloads") == 1)
        open_question(page, server, questions[-1])
        expect(answers(page)).to_have_text([captains[-1]])

        page.get_by_text("Pick the one right answer").click()
        page.locator("#teaching").get_by_role("button", name=guess).click()
        expect(page.locator("#teaching")).to_contain_text("Saved")
        assert read_questions(lessons)[-1].answers == (guess,)
