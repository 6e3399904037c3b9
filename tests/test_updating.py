import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import askgraph
from askgraph import AskGraphError

BOATS = "Tern\tbuilt by\tOslo Yards\nTern\tlength\t31\nGull\tlength\t12\n"
# Polars' threads do not survive a fork, so each child is forked before anything has used them.
KILLER = """
import json, os, random, signal, sys, time
import askgraph, askgraph.indexing.updating
out, old, new = sys.argv[1:]

def run(step, seconds=None):
    started = time.perf_counter()
    if not (child := os.fork()):
        step()
        os._exit(0)
    if seconds is not None:
        time.sleep(seconds)
        os.kill(child, signal.SIGKILL)
    was_killed = os.waitpid(child, 0)[1] == signal.SIGKILL
    return time.perf_counter() - started, was_killed

def facts():
    return askgraph.load(out).info()["counts"]["facts"]

steps = {
    3: [lambda: askgraph.index([old, new], out), lambda: askgraph.update(out, add=new)],
    4: [lambda: askgraph.index(old, out), lambda: askgraph.update(out, remove=new)],
}
whole, chance, outcomes = run(steps[4][0])[0], random.Random(0), []
while len(outcomes) < 50:
    if run(chance.choice(steps[facts()]), chance.uniform(0, 1.2 * whole))[1]:
        outcomes.append(facts())
run(steps[4][0])
print(json.dumps(outcomes))
"""


def arrays(folder):
    return {path.name: path.read_bytes() for path in folder.glob("data-*/*.bin")}


def test_an_update_gives_the_index_of_the_changed_source(write, tmp_path, caplog):
    askgraph.index(write("g.tsv", BOATS), tmp_path / "updated")
    added = "Heron\tlength\t8\nHeron\tcaptain\tAda King\n"
    gone = write("gone.tsv", "Gull\tlength\t12\nGull\tlength\t99\n")
    graph = askgraph.update(tmp_path / "updated", add=write("new.tsv", added), remove=gone)
    askgraph.index(write("g.tsv", BOATS.replace("Gull\tlength\t12\n", added)), tmp_path / "fresh")
    assert arrays(tmp_path / "updated") == arrays(tmp_path / "fresh")
    assert "1 of the 2 facts to remove were not there" in caplog.text
    assert graph.ask("Who is the captain of Heron?").answers[0].id == "Ada King"


def test_new_rows_link_to_the_indexed_tables(write, tmp_path):
    header = "id,name,yard_id,tags\n"
    yards = write("yards.csv", "id,name\n1,Oslo Yards\n2,Bergen Yards\n")
    kept, gone, added = "1,Tern,1,a;b\n", "2,Gull,1,a;c\n", "3,Heron,2,b;d\n"
    askgraph.index([yards, write("boats.csv", header + kept + gone)], tmp_path / "updated")
    changes = {"add": write("new.csv", header + added), "remove": write("old.csv", header + gone)}
    askgraph.update(tmp_path / "updated", **changes)
    askgraph.index([yards, write("boats.csv", header + kept + added)], tmp_path / "fresh")
    assert arrays(tmp_path / "updated") == arrays(tmp_path / "fresh")


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        (
            "id,name,city,season,wins",
            "T1,Terns,Oslo,2022,7 T1,Terns,Oslo,2023,9 T1,Terns,Oslo,2024,4",
        ),
        ("name,season,wins", "Terns,2022,7 Terns,2023,9 Terns,2024,4"),
        ("id,name,city,coach,wins", "T1,Terns,Oslo,, T1,Terns,,Ada, T1,Terns,Oslo,,4"),
        ("source,target,season,wins", "Terns,Oslo,2022,7 Terns,Oslo,2023,9 Terns,Oslo,2024,4"),
    ],
    ids=["a repeated key", "a repeated name", "rows that fill gaps", "a repeated edge"],
)
def test_removing_a_row_keeps_what_other_rows_state(write, tmp_path, header, rows):
    terns = rows.split()
    others = [
        row.replace("T1", t).replace("Terns", t + "s") for t in ("Auk", "Emu") for row in terns
    ]

    def table(rows):
        return write("teams.csv", "\n".join([header, *rows]))

    askgraph.index(table(others + terns), updated := tmp_path / "updated")
    while terns:
        askgraph.update(updated, remove=table([terns.pop()]))
        askgraph.index(table(others + terns), tmp_path / "fresh")
        assert arrays(updated) == arrays(tmp_path / "fresh")


def test_an_old_row_can_be_removed_after_its_successor_was_added(write, tmp_path):
    old, new = (f"id,name,captain\nS1,Heron,{name}\n" for name in ("Ada King", "Alan Holm"))
    askgraph.index(write("ships.csv", old), updated := tmp_path / "updated")
    askgraph.update(updated, add=write("ships.csv", new))
    askgraph.update(updated, remove=write("ships.csv", old))
    askgraph.index(write("ships.csv", new), tmp_path / "fresh")
    assert arrays(updated) == arrays(tmp_path / "fresh")


def test_updates_at_once_lose_nothing(write, tmp_path):
    askgraph.index(write("g.tsv", BOATS), out := tmp_path / "out")
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda n: askgraph.update(out, add=[(f"b{n}", "near", "Tern")]), range(6)))
    assert askgraph.load(out).info()["counts"]["facts"] == 9


def test_a_bad_update_changes_nothing(write, tmp_path):
    askgraph.index(source := write("g.tsv", BOATS), out := tmp_path / "out")
    before = arrays(out)
    for changes in ({}, {"remove": source}, {"add": write("bad.ttl", "<a> <b>")}):
        with pytest.raises(AskGraphError):
            askgraph.update(out, **changes)
    assert arrays(out) == before


def test_fifty_kills_leave_the_old_index_or_the_new(write, tmp_path):
    opened = askgraph.index(old := write("g.tsv", BOATS), out := tmp_path / "out")
    new = write("new.tsv", "Heron\tlength\t8\n")
    command = [sys.executable, "-c", KILLER, out, old, new]
    outcomes = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert len(outcomes) == 50
    assert set(outcomes) <= {3, 4}
    assert len(list(out.glob("data-*"))) == 1
    assert opened.ask("What is the length of Tern?").answers[0].id == "31"


def test_a_full_disk_leaves_the_old_index(write, tmp_path):
    askgraph.index(write("g.tsv", BOATS), out := tmp_path / "out")
    before = arrays(out)
    large = write("large.tsv", "".join(f"b{n}\tnear\tTern\n" for n in range(2000)))
    script = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))\n"
    script += "from askgraph.cli import main; main()"
    command = [sys.executable, "-Bc", script, "update", out, "--add", large]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.stderr.endswith("File too large; nothing was changed\n")
    assert (run.returncode, run.stderr.count("\n"), arrays(out)) == (1, 1, before)


def test_the_commands_work_in_an_ascii_locale(write, tmp_path, cli):
    plain = {"LC_ALL": "C", "PYTHONUTF8": 0, "PYTHONCOERCECLOCALE": 0}
    table, out = write("båter.csv", "name;bygd\nTærna;02/03/1990\n"), tmp_path / "ø"
    assert "--dates dmy" in cli("index", table, "--out", out, **plain).stderr
    assert cli("index", table, "--out", out, "--dates", "dmy", **plain).returncode == 0
    assert "date, e.g. 1990-03-02" in cli("info", out, **plain).stdout
    assert cli("export", out, "--out", tmp_path / "g.nt", **plain).returncode == 0
    exported = (tmp_path / "g.nt").read_text(encoding="utf-8")
    assert '"Tærna"' in exported
    assert "<urn:class:bater>" in exported


def test_new_rows_are_read_as_their_columns_were_written(write, tmp_path):
    header = "id;name;launched;weight\n"
    askgraph.index(write("boats.csv", f"{header}1;Tern;25/12/2001;12,5\n"), out := tmp_path / "out")
    graph = askgraph.update(out, add=write("new.csv", f"{header}2;Gull;03/04/2002;1,250\n"))
    graph.export(exported := tmp_path / "g.nt")
    assert all(f'"{value}"' in exported.read_text() for value in ("2002-04-03", "1.250"))


def test_an_update_names_no_option_that_it_lacks(write, tmp_path):
    askgraph.index(write("boats.csv", "id,name,sold\n1,Tern,2001-12-25\n"), out := tmp_path / "out")
    with pytest.raises(AskGraphError, match="month first; write dates as"):
        askgraph.update(out, add=write("new.csv", "id,name,sold\n2,Gull,03/04/2002\n"))


def test_the_next_year_continues_a_log_and_a_repeated_row_is_told(write, tmp_path, cli):
    header = "Trip #,Date,Boat,Fare\n"
    first = write("Trips 2023.csv", f"{header}71,2023-05-01,Tern,5\n72,2023-06-01,Gull,6\n")
    askgraph.index(first, out := tmp_path / "out")
    second = write("Trips 2024.csv", f"{header}72,2024-05-01,Tern,5\n73,2024-06-01,Gull,6\n")
    (line,) = cli("update", out, "--add", second).stderr.splitlines()
    assert line.startswith("Read Trips 2024.csv as a row for each trip, keyed by Trip #")
    assert "such as 72 keep their old facts too" in line
    assert [list(pair) for pair in askgraph.load(out).info()["types"]] == [["trip", 3]]


# A file's name and header, a row that is always there, and three that share some facts.
REPEATED = {
    "key": (
        "boats.csv",
        "Boat ID,Name,Port,Crew",
        "B1,Tern,Oslo,4",
        ["B2,Gull,Oslo,5", "B2,Gull,Bergen,5", "B2,Gull,Bergen,6"],
    ),
    "edge": (
        "facts.csv",
        "head,relation,tail,fare",
        "Tern,sails to,Oslo,4",
        ["Gull,sails to,Oslo,5", "Gull,sails to,Oslo,6", "Gull,sails to,Oslo,7"],
    ),
    "value": (
        "facts.csv",
        "head,relation,tail,source",
        "Tern,length,31,log",
        ["Gull,length,12,yard", "Gull,length,12,owner", "Gull,length,12,survey"],
    ),
    "typed ends": (
        "facts.csv",
        "head,head type,relation,tail,tail type",
        "Tern,ferry,sails to,Kiel,city",
        [f"Gull,yacht,sails to,{place},port" for place in ("Oslo", "Bergen", "Narvik")],
    ),
    "neo4j": (
        "sailings.csv",
        ":START_ID,:TYPE,:END_ID,fare:int",
        "Tern,SAILS_TO,Oslo,4",
        ["Gull,SAILS_TO,Oslo,5", "Gull,SAILS_TO,Oslo,6", "Gull,SAILS_TO,Oslo,7"],
    ),
}


@pytest.mark.parametrize("shape", REPEATED)
@pytest.mark.parametrize("steps", ["+1 -1 -0", "+1 -0 -1", "+0 -0", "+1 +2 +0 -1 -0 -2", "+12 -01"])
def test_a_fact_stays_until_the_last_row_that_states_it_goes(shape, steps, write, tmp_path):
    name, header, constant, rows = REPEATED[shape]

    def table(*lines):
        return write(name, "\n".join([header, *lines, ""]))

    def facts(graph):
        graph.export(tmp_path / "facts.nt")
        return set((tmp_path / "facts.nt").read_text().splitlines())

    alone = [facts(askgraph.index(table(constant, row), tmp_path / "alone")) for row in rows]
    always = {fact for fact in set.intersection(*alone) if not re.search("Gull|B2", fact)}
    askgraph.index(table(constant, rows[0]), out := tmp_path / "out")
    present = {0}
    for sign, *digits in steps.split():
        chosen = set(map(int, digits))
        present = present | chosen if sign == "+" else present - chosen
        change = {"add" if sign == "+" else "remove": table(*(rows[n] for n in sorted(chosen)))}
        due = always.union(*(alone[n] for n in present))
        assert facts(askgraph.update(out, **change)) == due
