"""Opening and asking generated graphs of several sizes, hubs included. Use an idle machine."""

import argparse
from pathlib import Path
from random import Random
from statistics import median, quantiles

import numpy as np
import polars as pl

import askgraph
from askgraph.graph.index import INDEX_FORMAT, Index
from askgraph.storage import checksum
from benchmarks.indexing import FACTS_PER_ENTITY, RELATIONS, generate, measure
from benchmarks.setup import print_header, print_row
from benchmarks.timing import timed

ROLES = """
owner supplier founder partner director sponsor designer publisher customer manager author
builder operator insurer auditor editor producer distributor advisor tenant landlord lender
mentor rival successor predecessor architect engineer curator treasurer secretary captain coach
agent broker carrier contractor donor examiner guardian host inspector investor judge landscaper
mechanic narrator organiser painter photographer pilot printer reviewer sculptor surveyor tailor
translator trustee tutor witness
""".split()  # noqa: SIM905
HUB, HUB_EDGES = "Norway", 1_000_000
HUB_QUESTIONS = (
    f"Whose country is {HUB}?",
    f"How many things have the country {HUB}?",
    "Who has the same country as {member}?",
    f"Who are the owners of things whose country is {HUB}?",
)
QUESTIONS_OF_A_KIND = 200
REPEATS = 3


def hub_edges(facts):
    return min(HUB_EDGES, facts // FACTS_PER_ENTITY)


def write_source(path, facts):
    """The graph of the indexing benchmark with relations named in English, and one hub more."""
    names = {f"link_{number}": ROLES[number] for number in range(RELATIONS)}
    with path.open("wb") as file:

        def write(table):
            table.write_csv(file, include_header=False, separator="\t", quote_style="never")

        for batch in generate(facts):
            write(batch.drop("kind").with_columns(pl.col("relation").replace(names)))
        members = "n" + pl.int_range(hub_edges(facts)).cast(pl.String)
        write(pl.select(head=members, relation=pl.lit("country"), tail=pl.lit("hub")))
        file.write(f"hub\tlabel\t{HUB}\n".encode())


def build(folder, facts):
    source = folder.with_suffix(".tsv")
    write_source(source, facts)
    try:
        return measure("tsv", facts, ["-m", "askgraph", "index", source, "--out"], folder)
    finally:
        source.unlink()


def misspell(name, random):
    """Two letters of the last word change places."""
    place = len(name) - random.randint(2, 4)
    return name[:place] + name[place + 1] + name[place] + name[place + 2 :]


def write_questions(index, facts, seed=0):
    """Each kind's questions about entities drawn evenly, with the ids that answer them."""
    random = Random(seed)
    links = {r.id: 2 * number for number, r in enumerate(index.schema.relations) if r.id in ROLES}
    kinds = {"one hop": (1, False), "one hop, misspelt": (1, True), "two hops": (2, False)}
    for kind, (hops, is_misspelt) in kinds.items():
        questions = []
        while len(questions) < QUESTIONS_OF_A_KIND:
            nodes = np.array(index.find(f"n{random.randrange(facts // FACTS_PER_ENTITY)}"))
            name = index.describe(nodes.item())[1]
            phrase = misspell(name, random) if is_misspelt else name
            for _ in range(hops):
                leaving = set(index.links(nodes).tolist())
                role = random.choice([r for r in ROLES if links[r] in leaving] or ROLES)
                phrase, nodes = f"the {role} of {phrase}", index.edges(nodes, links[role])[1]
            if len(nodes):
                questions.append((f"Who is {phrase}?", {index.describe(n)[0] for n in nodes}))
        yield kind, questions


def opened(folder):
    """The milliseconds that opening took, and the graph with its model loaded."""
    milliseconds, graph = timed(askgraph.load, folder)
    graph.ask("Who is the owner of nothing?")
    return milliseconds, graph


def fill_page_cache(folder):
    for path in folder.glob("*/*"):
        checksum(path)


def report_questions(folders):
    print_header("Questions", "facts", "open ms", "kind", "median ms", "95% ms", "right")
    for facts, folder in folders.items():
        fill_page_cache(folder)
        opening, graph = opened(folder)
        for kind, questions in write_questions(Index.open(folder), facts):
            times, results = zip(*(timed(graph.ask, text) for text, _ in questions))
            right = np.mean(
                [{a.id for a in r.answers} == due for r, (_, due) in zip(results, questions)]
            )
            figures = (f"{median(times):.2f}", f"{quantiles(times, n=20)[-1]:.1f}", f"{right:.0%}")
            print_row(f"{facts:,}", f"{opening:.0f}", kind, *figures)


def report_hub(facts, folder):
    title = f"A hub of {hub_edges(facts):,} edges among {facts:,} facts"
    print_header(title, "question", "median ms", "shown", "answer_count", "first")
    index = Index.open(folder)
    member = index.describe(*index.find(f"n{hub_edges(facts) - 1}"))[1]
    for text in (question.format(member=member) for question in HUB_QUESTIONS):
        # Opened afresh, so that no name is remembered from the last time.
        times, (result, *_) = zip(*(timed(opened(folder)[1].ask, text) for _ in range(REPEATS)))
        counts = (f"{count:,}" for count in (len(result.answers), result.answer_count))
        first = result.answers[0].label if result.answers else result.reason
        print_row(text, f"{median(times):.0f}", *counts, first)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("millions", type=float, nargs="*", default=[1, 5])
    parser.add_argument(
        "--work", type=Path, default=Path("build/benchmarks/scale"), help="keeps the indexes"
    )
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    sizes = [round(millions * 1e6) for millions in options.millions]
    folders = {facts: options.work / str(facts) for facts in sizes}
    if missing := [f for f in sizes if not INDEX_FORMAT.pointer(folders[f]).exists()]:
        print_header("Indexing", "facts", "run", "seconds", "M facts/s", "peak MB", "disk MB")
        for facts in missing:
            print_row(*build(folders[facts], facts))
    report_questions(folders)
    report_hub(max(sizes), folders[max(sizes)])


if __name__ == "__main__":
    main()
