import json
from random import Random

import pytest
import torch

import askgraph
from askgraph import AskGraphError, Question
from askgraph.evaluation.metrics import Outcome
from askgraph.graph.index import Index
from askgraph.pipeline.engine import Engine
from askgraph.pipeline.model import Model
from askgraph.rankers.match.export import import_network
from askgraph.training.lessons import prepare_lessons
from askgraph.training.match.examples import collate
from askgraph.training.match.loss import loss, score_chains
from askgraph.training.match.mining import Miner
from askgraph.training.threshold import choose_threshold

NAMES = [
    f"{a}{b}"
    for a in ("Bar", "Kel", "Mor", "Tav", "Zin", "Pol")
    for b in ("dan", "mira", "lo", "wick", "ven")
]


@pytest.fixture(scope="module")
def coded(tmp_path_factory):
    """A graph whose relation names mean nothing, so that only training can explain them."""
    folder, random = tmp_path_factory.mktemp("coded"), Random(0)
    mentor = dict(zip(NAMES, NAMES[7:] + NAMES[:7]))
    town = {name: random.choice(["Leeds", "Perth", "Quito", "Turin", "Osaka"]) for name in NAMES}
    rival = dict(zip(NAMES, NAMES[11:] + NAMES[:11]))
    facts = [(n, f"c{r}", t[n]) for r, t in enumerate([mentor, town, rival]) for n in NAMES]
    (folder / "g.tsv").write_text("\n".join(map("\t".join, facts)))
    questions = [
        Question(text.format(name), answers=(answer,))
        for name in NAMES
        for text, answer in [
            ("Who taught {}?", mentor[name]),
            ("Who is the enemy of {}?", rival[name]),
            ("Where does the teacher of {} live?", town[mentor[name]]),
        ]
    ]
    nickname = Question("Who taught Sparky?", answers=(mentor["Bardan"],), topics=("Bardan",))
    graph = askgraph.load(folder / "g.tsv")
    train, test = [*questions[:66], nickname], questions[66:]
    graph.train(train, folder / "model")
    return folder, train, test


def test_training_teaches_relations_from_answers_alone(coded):
    folder, _, test = coded
    assert askgraph.load(folder / "g.tsv").evaluate(test)["all"]["correct"] < 60
    trained = askgraph.load(folder / "g.tsv", model=folder / "model")
    assert trained.evaluate(test)["all"]["correct"] == 100
    assert trained.ask("Who taught Nobody Atall?").answers == []


def test_training_learns_aliases(coded):
    folder, *_ = coded
    trained = askgraph.load(folder / "g.tsv", model=folder / "model")
    assert trained.ask("Who is the enemy of Sparky?").topic.id == "Bardan"


def test_the_command_with_the_same_seed_gives_the_same_model(coded, cli, write, tmp_path):
    folder, train, _ = coded
    rows = ({"question": q.text, "answers": q.answers, "topics": q.topics} for q in train)
    file = write("q.jsonl", "\n".join(map(json.dumps, rows)))
    run = cli("train", "--graph", folder / "g.tsv", "--questions", file, "--out", tmp_path / "m")
    assert "round 1" in run.stderr
    assert "round 8" not in run.stderr, "dev stopped improving long before"
    assert Model.load(tmp_path / "m").parts == Model.load(folder / "model").parts


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (Question("Who taught Bardan?"), 'has no "answers"'),
        (Question("Who taught him?", answers=("x",), topics=("y",)), "'y' is not the id"),
        (Question("Who taught Bardan?", answers=("not a node",)), "no query"),
    ],
)
def test_a_failed_training_leaves_the_old_model(coded, question, message):
    folder, *_ = coded
    before = Model.load(folder / "model").parts
    with pytest.raises(AskGraphError, match=message):
        askgraph.load(folder / "g.tsv").train([question], folder / "model")
    assert Model.load(folder / "model").parts == before


def test_training_does_not_overwrite_an_index(space, space_index, examples):
    with pytest.raises(AskGraphError, match="is not an askgraph model"):
        space.train(examples / "questions.jsonl", space_index)


def test_a_padded_torch_batch_scores_queries_as_onnx_and_search_do(space_index):
    model = Model.load()
    engine = Engine(Index.open(space_index), model)
    texts = ["Titan discoverer", "Which moons of Saturn did Herschel find?", "largest moon of Mars"]
    lessons = prepare_lessons(engine, [Question(text, answers=()) for text in texts])
    examples, (relations, *_) = zip(*(Miner(lesson).mine(engine) for lesson in lessons))
    network = import_network(model.parts, model.clue_weights).eval()
    with torch.no_grad():
        scores = score_chains(network, collate(examples, relations)).chains
    for row, lesson in zip(scores, lessons):
        best = lesson.link(engine).rank_queries().interpretations[0]
        # Search leaves the unlikeliest sets of mentions out of its total.
        assert row[0].item() == pytest.approx(best.score, abs=0.15)


def test_the_threshold_separates_right_from_wrong_answers():
    questions = [Question("q", answers=("a",)), Question("q", answers=())]
    outcomes = [Outcome(["a"], [0.32], "a"), Outcome(["b"], [0.2], "b")]
    assert choose_threshold(questions, outcomes) == 0.3


def test_only_questions_with_no_answer_can_justify_a_low_threshold():
    questions, outcomes = [Question("q", answers=("y",))], [Outcome(["y"], [0.12])]
    assert choose_threshold(questions, outcomes) >= 0.3
    questions, outcomes = (
        [*questions, Question("q", answers=())],
        [*outcomes, Outcome(["n"], [0.06])],
    )
    assert choose_threshold(questions, outcomes) == 0.1


def test_the_loss_stays_positive_however_sure_the_spans_are(space_index):
    model = Model.load()
    engine = Engine(Index.open(space_index), model)
    asked = engine.answer(Question("Who discovered Titan?"))
    question = Question(asked.question, answers=[asked.answers[0].id], topics=[asked.topic.id])
    example, relations = Miner(*prepare_lessons(engine, [question])).mine(engine)
    network = import_network(model.parts, model.clue_weights).eval()
    network.words.register_forward_hook(lambda _, __, out: (*out[:2], out[2] + 500))
    assert loss(network, collate([example], relations)).item() >= 0


def test_a_few_corrections_leave_other_questions_as_they_were(space, examples, tmp_path):
    corrections = [
        {"question": "What is the girth of Titan?", "answers": ["2575"]},
        {"question": "Who gets the credit for Triton?", "answers": ["William Lassell"]},
    ]
    trained = space.train(corrections, tmp_path / "model")
    before, after = (g.evaluate(examples / "questions.jsonl")["all"] for g in (space, trained))
    assert trained.evaluate(corrections)["all"]["hits@1"] == 100
    assert after["correct"] >= before["correct"] - 4
