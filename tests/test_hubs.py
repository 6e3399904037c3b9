"""Questions through a node with very many edges."""

import polars as pl
import pytest

import askgraph
from askgraph.cli.display import describe_result
from askgraph.search.beam import CROWD

SIZE = CROWD + 1


@pytest.fixture(scope="module")
def crowded():
    ships = pl.select(head="s" + pl.int_range(SIZE).cast(pl.String), relation=pl.lit("country"))
    facts = ships.with_columns(tail=pl.lit("Norway"))
    return askgraph.load([facts, [("s77777", "owner", "Ann"), ("other", "owner", "Bob")]])


def test_a_cut_list_says_so_and_starts_with_the_best_connected(crowded):
    result = crowded.ask("Whose country is Norway?")
    assert (len(result.answers), result.answer_count) == (1000, SIZE)
    assert result.answers[0].id == "s77777"
    assert "--json lists the first 1,000" in describe_result(result, False, False)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many things have the country Norway?", str(SIZE)),
        ("Who are the owners of things whose country is Norway?", "Ann"),
    ],
)
def test_a_hub_is_read_whole(crowded, question, answer):
    assert [found.id for found in crowded.ask(question).answers] == [answer]
