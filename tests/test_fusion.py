"""The `fusion` ranker, and training on candidates, on a real two-layer BERT."""

from dataclasses import replace
from itertools import islice
from math import e
from random import Random

import numpy as np
import pytest
import torch
from candidate_tables import as_text, rows

import askgraph
from askgraph import AskGraphError
from askgraph.indexing.opening import index_facts
from askgraph.question import Subgraph
from askgraph.rankers.fusion.graphormer import Graphormer
from askgraph.rankers.fusion.inputs import Reads, collate, write_inputs
from askgraph.rankers.fusion.interaction import Interaction, Pooling
from askgraph.rankers.fusion.network import Design, FusionNetwork, as_batch, export_members
from askgraph.rankers.fusion.ranker import FusionModel, FusionRanker
from askgraph.rankers.fusion.text import open_text_encoder
from askgraph.readers.questions import read_questions
from askgraph.readers.relation_sentences import RelationSentence
from askgraph.training.fusion import pretraining
from askgraph.training.fusion.stage import frozen_encoder
from askgraph.training.presets import PRESETS, choose_settings
from askgraph.training.threshold import choose_row_threshold

TINY = "google/bert_uncased_L-2_H-128_A-2"
READS = Reads("subgraph", True, 64)
QUESTION = "Who owns the boat?"


@pytest.fixture(scope="module")
def encoder():
    tokenizer, _, network = frozen_encoder(TINY)
    return open_text_encoder(tokenizer, READS.max_tokens, network)


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "ships.tsv"
    path.write_text(as_text(rows("captain") + rows("owner")))
    return read_questions(path)


def network(pooling="attention"):
    torch.manual_seed(0)
    net = FusionNetwork(Design(16, 2, pooling, "similarity", 10, True, 0.0), READS, 128).eval()
    for weight in net.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    return net


def random_subgraph(random, size):
    """With loops, parallel facts, several shortest paths and parts that are not joined."""
    nodes = random.sample(["ann", "boat", "oak", "pier", "sail", "town", "yard"], size)
    facts = [
        (random.choice(nodes), random.choice(["owns", "built"]), random.choice(nodes))
        for _ in range(random.randrange(2 * size))
    ]
    return Subgraph.of_paths(nodes[0], nodes[1:2], [facts], {})


def inputs(encoder, subgraphs):
    return write_inputs(QUESTION, subgraphs, READS, encoder.writer, encoder)


def logits(net, written):
    with torch.no_grad():
        return net(as_batch(written.arrays))[0].numpy()


@pytest.mark.parametrize("pooling", ["attention", "mean", "cls"])
def test_order_and_padding_do_not_change_a_logit(encoder, pooling):
    net, random = network(pooling), Random(0)
    for _ in range(8):
        subgraphs = [random_subgraph(random, size) for size in (1, 4, 6)]
        due = logits(net, inputs(encoder, subgraphs))
        # Nodes are numbered as the facts first mention them.
        mixed = [replace(s, facts=random.sample(s.facts, len(s.facts))) for s in subgraphs[::-1]]
        assert logits(net, inputs(encoder, mixed))[::-1] == pytest.approx(due, abs=1e-4)
        batch = collate([inputs(encoder, s) for s in ([random_subgraph(random, 7)], subgraphs)])
        assert logits(net, batch)[1:] == pytest.approx(due, abs=1e-4)


def test_the_graph_side_sees_roles_directions_and_names(encoder):
    facts = (("ann", "owns", "boat"), ("boat", "built", "oak"))
    plain = Subgraph.of_paths("ann", ["boat"], [facts], {})
    variants = [
        plain,
        replace(plain, candidate="oak"),
        replace(plain, facts=(facts[0][::-1], facts[1])),
        replace(plain, labels=plain.labels | {"oak": "pine"}),
    ]
    pooled = network().graph(as_batch(inputs(encoder, variants).arrays))
    assert torch.pdist(pooled).min() > 1e-3


def test_edges_are_averaged_along_every_shortest_path():
    graphormer = Graphormer(4, 0, 0.0)
    with (
        torch.no_grad()
    ):  # an edge scores its first feature at any step, and its negative backwards
        graphormer.steps.bias.zero_()
        graphormer.steps.weight.zero_()[:, 0] = (
            torch.tensor([1.0, -1.0]).repeat(3).repeat_interleave(4)
        )
    ends = torch.eye(4)[torch.tensor([[0, 1, 0, 3], [1, 3, 2, 2]])].transpose(1, 2)
    edges = torch.tensor([1.0, 2.0, 4.0, 16.0])[None, :, None].expand(1, 4, 4)
    distances = torch.tensor([[[0, 1, 1, 2], [1, 0, 2, 1], [1, 2, 0, 1], [2, 1, 1, 0]]])
    means = graphormer.edge_encoding(edges, ends[:1], ends[1:], distances)[0, 0, 0]
    assert means.tolist() == [0, 1, 4, ((1 + 2) / 2 + (4 - 16) / 2) / 2]


def test_equations_4_to_6_on_a_worked_example():
    text, graph = torch.tensor([[1.0, 0.0]]), torch.tensor([[1.0, 2.0]])
    interaction = Interaction("similarity", 2, heads=1)
    interaction.thetas.data = torch.tensor([[[[2.0, 0], [1, 0]]], [[[1.0, 0], [0, 0.5]]]])
    # theta1 h = (2, 1) and theta2 g = (1, 1), so w_hh = 2, w_hg = 1, w_gg = 3 and w_gh = 4.
    hg, gg = e**1 / (e**2 + e**1), e**3 / (e**3 + e**4)
    assert torch.cat(interaction(text, graph), 1)[0].tolist() == pytest.approx(
        [1, 2 * hg, 1, 2 * gg]
    )
    # A second head of zeros weighs both sides equally, and the heads are averaged.
    interaction.thetas.data = torch.cat([interaction.thetas, torch.zeros(2, 1, 2, 2)], 1)
    assert interaction(text, graph)[0][0, 1].item() == pytest.approx(hg + 0.5)
    assert torch.cat(Interaction("average", 2, 1)(text, graph)).tolist() == [[1, 1], [1, 1]]
    soft = Interaction("soft", 2, 1)
    soft.own_logits.data = torch.tensor([3.0, 1 / 3]).log()
    assert torch.cat(soft(text, graph))[:, 1].tolist() == pytest.approx([0.5, 0.5])


def test_pooling():
    states, present = torch.tensor([[[1.0], [3.0], [99.0]]]), torch.tensor([[1.0, 1.0, 0.0]])
    attention = Pooling("attention", 1)
    attention.query.data.fill_(0.5)
    pooled = [p(states, present).item() for p in (Pooling("cls", 1), Pooling("mean", 1), attention)]
    assert pooled == pytest.approx([1, 2, (1 + 3 * e) / (1 + e)])


def test_onnx_agrees_with_torch_at_other_sizes(encoder):
    net, random, (tokenizer, _, exported) = network(), Random(1), frozen_encoder(TINY)
    example = inputs(encoder, [random_subgraph(random, 3) for _ in range(2)]).arrays
    ranker = FusionRanker(FusionModel(READS, tokenizer, exported, export_members([net], example)))
    for sizes in ([1], [7, 2, 5, 1]):
        subgraphs = [random_subgraph(random, size) for size in sizes]
        due = logits(net, inputs(encoder, subgraphs))
        assert ranker.logits(QUESTION, subgraphs) == pytest.approx(due, abs=1e-3)


@pytest.mark.parametrize(
    "settings",
    [
        {"ranker": "fusion", "encoder": TINY, "members": 2, "epochs": 30, "pretrain": 8},
        {"ranker": "match", "rounds": 1},
    ],
    ids=lambda settings: settings["ranker"],
)
def test_a_ranker_learns_a_table_and_answers_from_its_folder(table, tmp_path, settings):
    seen = table[1:-1] if settings["ranker"] == "fusion" else table[6:10]
    askgraph.load(None).train(seen, tmp_path, **settings)
    graph = askgraph.load(None, model=tmp_path)
    assert graph.evaluate([table[0], table[-1]])["all"]["row_f1"] == 100
    assert graph.ask(table[0]).answers[0].paths == [[("S0", "P0", "H0")]]


@pytest.mark.parametrize(
    "settings", [{"ranker": "cross"}, {"preset": "tigformer"}], ids=["cross", "tigformer"]
)
def test_an_encoder_is_tuned_on_a_table(table, tmp_path, settings):
    tuned = {"encoder": TINY, "epochs": 12, "batch_size": 16, "learning_rate": 1e-3}
    graph = askgraph.load(None).train(table[1:8], tmp_path, **settings | tuned)
    assert graph.evaluate(table[:1])["all"]["row_f1"] == 100


def test_fusion_learns_from_a_search_and_checks_names(space, examples, tmp_path, cli, space_index):
    settings = {"encoder": TINY, "members": 1, "rounds": 1}
    trained = space.train(examples / "questions.jsonl", tmp_path, ranker="fusion", **settings)
    moons = trained.ask("Which moons orbit Mars?").answers
    assert {answer.label for answer in moons} == {"Phobos", "Deimos"}
    question, names = (
        "Who discovered Titan?",
        ["--candidate=Saturn", "--candidate=Christiaan Huygens"],
    )
    run = cli("ask", space_index, question, *names, "--model", tmp_path, PYTHONPROFILEIMPORTTIME=1)
    # A model this small sets a rough threshold, so the wrong name is judged by its score.
    wrong, right = trained.ask(question, candidates=["Saturn", "Christiaan Huygens"]).checked
    assert wrong.score < 0.5 < right.score
    assert f"Huygens  supported  {right.score:.2f}" in run.stdout
    assert " torch\n" not in run.stderr


def test_made_up_questions_have_true_labels():
    facts = [("a", "owner", "b"), ("a", "owner", "c"), ("a", "maker", "d"), ("d", "owner", "e")]
    graph = index_facts(facts)
    made = islice(pretraining.from_graphs([(graph, graph.find("a")[0])], Random(0)), 60)
    labels = {
        (candidate.id, label)
        for exercise in made
        if exercise.question == "What is the owner of a?"
        for candidate, label in zip(exercise.candidates, exercise.labels)
    }
    assert labels == {("b", 1), ("c", 1), ("d", 0), ("e", 0)}
    sentences = [
        RelationSentence(f"{h} {r} {t}", h, r, t, True, (h, t)) for h, r, t in ("AxB", "CyD")
    ]
    for exercise in islice(pretraining.from_sentences(sentences, Random(0)), 5):
        right = {c.id for c, label in zip(exercise.candidates, exercise.labels) if label}
        assert (exercise.question, *right) in [("A x what", "B"), ("C y what", "D")]


def test_the_threshold_of_calibrated_scores_is_half_their_f1():
    random = np.random.default_rng(0)
    scores = random.beta(0.3, 2, 4000)
    labels = (random.random(4000) < scores).astype(float)
    cut = choose_row_threshold(scores, labels)
    f1 = 2 * labels[scores >= cut].sum() / ((scores >= cut).sum() + labels.sum())
    assert cut == pytest.approx(f1 / 2, abs=0.03)


def test_settings():
    paper = PRESETS["tigformer"]
    assert (paper.learning_rate, paper.epochs, paper.heads) == (3e-5, 10, 10)
    assert choose_settings("tigformer", {"ranker": "fusion"}) == paper
    for changes in ({"freeze_encoder": "false"}, {"text": "none", "graph_layers": 0}, {"width": 6}):
        with pytest.raises(AskGraphError):
            choose_settings("fast", {"ranker": "fusion", **changes})
