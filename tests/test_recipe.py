from random import Random

import pytest

from askgraph.pipeline.model import Model
from askgraph.rankers.match.export import import_network
from recipe.annotation import parse_question
from recipe.calibration import HELD_OUT as HELD_OUT_GRAPHS
from recipe.calibration import calibrate
from recipe.composing import Composer
from recipe.corpus import HELD_OUT, read_benchmark_questions
from recipe.domain import Kind, Wording, read_written_domains
from recipe.episodes import ANYTHING, Episode
from recipe.examples import episode_batches
from recipe.glossary import read_glossary
from recipe.grammar import as_phrase, enrich
from recipe.lookalikes import Lookalikes
from recipe.pretraining import held_out_accuracy
from recipe.realising import realise

DOMAINS = {domain.name: enrich(domain) for domain in read_written_domains()}


def test_composed_questions_follow_the_schema():
    random, glossary = Random(0), list(map(enrich, read_glossary()))
    lookalikes = Lookalikes(glossary, Model.load().vectoriser().phrase)
    for domain in (*DOMAINS.values(), *glossary):
        schema = lookalikes.added_to(domain.kinds, domain.relations, random)
        episode = Episode(random, *schema, ["Spare Name"])
        composer = Composer(episode, random, domain.questions, None)
        for question in filter(
            None, (realise(composer.compose(), episode, random) for _ in range(60))
        ):
            for mention in question.mentions:
                assert mention.span is None or question.words[slice(*mention.span)]
                kind = mention.slot.kind
                for step in mention.steps or ():
                    assert kind == ANYTHING or step in episode.steps_from[kind], question.words
                    kind = episode.target(step)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("who makes {bottled>}", "first name"),
        ("who makes {made_from> produced_by>}", "starts from a wine"),
        ("{produced_by>} and {made_from>}", "different types"),
    ],
)
def test_a_wrong_annotation_is_refused(line, message):
    with pytest.raises(ValueError, match=message):
        parse_question(line, DOMAINS["wine"].kinds, DOMAINS["wine"].relations)


def test_a_question_becomes_a_phrase():
    assert as_phrase("which hives does {} tend") == "the hives {} tend"
    assert as_phrase("tell me about {}") is None


def test_benchmark_questions_are_kept_out_of_training(tmp_path):
    (tmp_path / "suite").mkdir()
    (tmp_path / "suite/test.jsonl").write_text('{"question": "Who juggles Spare Name?"}')
    kinds = {"ball": Kind(["ball"], ["balls"], "what", [])}
    lines = ["who juggles {tossed_by>}", "who throws {tossed_by>}"]
    wordings = [Wording("ball", "ball", ["tossed by"])]
    questions, random = [parse_question(line, kinds, wordings) for line in lines], Random(0)
    vectoriser, seen = Model.load().vectoriser(), set()
    read = vectoriser.question
    vectoriser.question = lambda words: seen.add(" ".join(words).lower()) or read(words)
    episode = Episode(random, kinds, wordings, ["Spare Name"])
    composer = Composer(episode, random, questions, None, only_whole=True)
    episode_batches(episode, composer, vectoriser, random, read_benchmark_questions(tmp_path))
    assert "who throws spare name" in seen
    assert "who juggles spare name" not in seen


def test_the_shipped_model_reads_domains_that_it_never_saw():
    model, random, batches = Model.load(), Random(0), []
    for domain in map(DOMAINS.get, HELD_OUT):
        episode = Episode(random, domain.kinds, domain.relations, ["Spare Name"])
        composer = Composer(episode, random, domain.questions, None, only_whole=True)
        batches += episode_batches(episode, composer, model.vectoriser(), random)
    assert held_out_accuracy(import_network(model.parts, model.clue_weights), batches) > 0.55


def test_calibration_on_a_held_out_graph():
    model, scores = calibrate(Model.load(), HELD_OUT_GRAPHS[:1])
    assert 0 < model.threshold <= 0.5
    assert scores["correct"] > 80
