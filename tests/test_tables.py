import datetime
from random import Random

import polars as pl
import pytest
import xlsxwriter
from source_facts import read_facts

import askgraph
from askgraph import AskGraphError, Options
from askgraph.graph.terms import term_id
from askgraph.indexing.opening import open_graph

SHOP = {
    "customers": "id,Company Name,city,tags\n1,Tern Yards,Oslo,boats;repairs\n"
    "2,Alder Freight,Bergen,boats\n",
    "employees": "id,first_name,last_name,manager_id,hired\n1,Ada,King,,2019-03-04\n"
    "2,Alan,Holm,1,2021-11-30\n",
    "products": "sku,name,price\n007,Rope,12.5\nNA,Sail,1250\n",
    "orders": "order_id,customer_id,sold_by,placed\n9001,2,Alan Holm,2024-01-31\n"
    "9002,1,Ada King,2024-02-01\n",
    "order_items": "order_id,sku,quantity\n9001,007,3\n9001,NA,1\n9002,007,3\n",
}
CREW = "name,born,height,town\nAda King,1961-06-25,1.72,Oslo\nAlan Holm,1970-02-03,1850.5,Bergen\n"
CREW_FACTS = {
    *(("Ada King", *fact) for fact in [("born", "1961-06-25"), ("height", "1.72")]),
    *(("Alan Holm", *fact) for fact in [("born", "1970-02-03"), ("height", "1850.5")]),
    ("Ada King", "town", "Oslo"),
    ("Alan Holm", "town", "Bergen"),
}


@pytest.fixture
def facts(write):
    def read(options=None, **tables):
        paths = [write(f"{name}.csv", text) for name, text in tables.items()]
        return plain(read_facts(paths, options))

    return read


def plain(frame):
    return {(term_id(head), relation, term_id(tail)) for head, relation, tail in frame.rows()}


def stated(facts):
    return {fact for fact in facts if fact[1] not in ("name", "type")}


def tails(facts, relation):
    return {tail for _, name, tail in facts if name == relation}


def test_tables_are_linked_by_keys_and_names(facts):
    assert facts(**SHOP) >= {
        ("9001", "customer", "customers/2"),
        ("9001", "sold_by", "employees/2"),
        ("employees/2", "manager", "employees/1"),
        ("customers/1", "name", "Tern Yards"),
        ("customers/1", "tags", "repairs"),
        ("9002", "order items", "007"),
        ("NA", "price", "1250"),
        ("NA", "type", "urn:class:product"),
    }


def test_a_folder_of_tables_answers_questions(write, tmp_path):
    for name, text in SHOP.items():
        write(f"{name}.csv", text)
    write("README.md", "# Shop")
    write("notes.txt", "Exported on Monday, by hand.\nAsk Ada.\n")
    write("questions.csv", "question,answers\nWho?,Ada\n")
    graph = askgraph.load(tmp_path)
    assert graph.ask("Who is the manager of Alan Holm?").answers[0].label == "Ada King"
    skipped = {note["source"] for note in graph.info()["skipped"]}
    assert skipped == {"README.md", "notes.txt", "questions.csv"}


def test_a_workbook_reads_as_its_sheets_would(facts, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "shop.xlsx") as book:
        day = book.add_format({"num_format": "dd/mm/yy"})
        book.add_worksheet("Empty")
        for name, text in SHOP.items():
            sheet = book.add_worksheet(name)
            sheet.write(0, 0, "Our shop")
            for row, line in enumerate(text.splitlines(), 2):
                for column, cell in enumerate(line.split(",")):
                    if cell.count("-") == 2:
                        sheet.write(row, column, datetime.date.fromisoformat(cell), day)
                    else:
                        is_number = cell[:1].isdigit() and cell[0] != "0"
                        sheet.write(row, column, float(cell) if is_number else cell)
    assert plain(read_facts([path])) == facts(**SHOP)


def test_shuffled_rows_and_files_give_the_same_index(write, tmp_path):
    def index(seed):
        random, paths = Random(seed), []
        twins = {"boats": "name,length\nTern,4\nTern,9\nGull,5\n"}
        for name, text in random.sample(sorted((SHOP | twins).items()), len(SHOP) + 1):
            header, *rows = text.splitlines()
            paths.append(write(f"{name}.csv", "\n".join([header, *random.sample(rows, len(rows))])))
        askgraph.index(paths, out := tmp_path / str(seed))
        return {path.name: path.read_bytes() for path in out.glob("data-*/*.bin")}

    assert index(1) == index(2) == index(5)


@pytest.mark.parametrize(
    "text",
    [
        CREW,
        "\ufeffCrew list, 2024\r\n\r\n" + CREW.replace("\n", "\r\n,,,\r\n"),
        CREW.replace(",", ";").replace(".", ","),
        CREW.replace(",", "\t").replace("1850.5", "1 850,5").replace("1.72", "1,72"),
        CREW.replace("1850.5", '"1,850.5"'),
        CREW.replace("1961-06-25", "25/06/1961").replace("1970-02-03", "03/02/1970"),
        CREW.replace("1961-06-25", "6/25/1961").replace("1970-02-03", "2/3/1970"),
        CREW.replace("1970-02-03", "3.2.1970"),
        CREW.replace("1961-06-25", '"June 25th, 1961"').replace("1970-02-03", "03-Feb-1970"),
        CREW.replace("1961-06-25", "1961/06/25").replace("1970-02-03", "19700203"),
        "".join(f"{n - 1 if n else ''},{row}\n" for n, row in enumerate(CREW.splitlines())),
        CREW + CREW,
        CREW.replace(",1.", " 00:00:00,1.").replace("-03", "-03 00:00:00.000"),
        CREW + "Total,,1852.22,\n",
        CREW.replace("town\n", "town\n,,(m),\n"),
        CREW.replace("1.72", "\uff11.72"),
    ],
)
def test_rows_read_the_same_however_they_were_saved(facts, text):
    assert stated(facts(crew=text)) == CREW_FACTS


@pytest.mark.parametrize(
    ("text", "message", "options", "value"),
    [
        ("name,x\nAda,01/02/2024\nAlan,03/04/2024", "--dates", {"dates": "mdy"}, "2024-01-02"),
        ('name,x\nAda,"1,234"\nAlan,7', "--decimal", {"decimal": ","}, "1.234"),
        ("name;x\nAda;1.234\nAlan;7", "--decimal", {"decimal": ","}, "1234"),
        ("name,x\nAda,25/06/61\nAlan,26/06/61", "no century", {"text": "x"}, "25/06/61"),
        ("name,born,x\nAda,22457,1", "day number", {"values": "born"}, "1"),
        ("name,relation,x\nAda,aunt,555", "--layout", {"layout": "rows"}, "555"),
        ("lion,x,savanna\ncow,y,farm", "--layout", {"layout": "triples"}, "savanna"),
        ("animal,diet,x\nlion,meat,savanna", "--layout", {"layout": "rows"}, "savanna"),
    ],
)
def test_what_is_ambiguous_is_asked_about(facts, text, message, options, value):
    with pytest.raises(AskGraphError, match=message):
        facts(table=text)
    assert value in tails(facts(Options(**options), table=text), "x")


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("name,age,city\nAda,36,London\nAlan,41,Wilmslow", ("Ada", "age", "36")),
        ("Person,City,Country\nAda,London,UK\nAlan,Leeds,UK", ("Ada", "City", "London")),
        ("id,label,type\n1,Ada,Person\n2,Oslo,City", ("2", "name", "Oslo")),
        ("animal,diet,weight\nlion,meat,190\ncow,grass,700", ("cow", "diet", "grass")),
        ("name,type,start,end\nFair,market,2024-01-02,2024-01-03", ("Fair", "end", "2024-01-03")),
        ("Ada,WORKS_AT,Tern\nAlan,KNOWS,Bob", ("Ada", "WORKS_AT", "Tern")),
        ("p1,name,Ada\np1,city,Oslo\np2,city,Bergen", ("p1", "name", "Ada")),
        ("ada,born in,oslo\nalan,works at,tern", ("ada", "born in", "oslo")),
        ("Land,2019,2020\nNorway,5.3,5.4", ("Norway", "2020", "5.4")),
        ("m.1 /boat/hull/maker m.2\nm.3 /boat/hull/maker m.2", ("m.1", "/boat/hull/maker", "m.2")),
        ("name,revenue\nShell,5\nBP,4\nTotal,6", ("Total", "revenue", "6")),
        ("id,name,boss\n1,Ada,\n2,Alan,1.0", ("2", "boss", "1")),
        ("source,target,weight\na,b,1\nb,c,2", ("a", "links to", "b")),
    ],
)
def test_a_narrow_table_is_triples_or_rows_by_its_content(facts, text, fact):
    assert fact in facts(data=text)


def test_numbers_and_dates_are_told_from_ids(write):
    rows = [
        ("Tern", "launched", "1984"),
        ("Gull", "launched", "1204"),
        ("1984", "launched", "2001"),
        ("Tern", "altitude", "1850"),
        ("Gull", "altitude", "1990"),
        ("Tern", "inspired", "1984"),
        ("Tern", "agent", "007"),
        ("Tern", "sold", "3 March 2020"),
        ("Tern", "price", "$1,200.50"),
    ]
    graph = open_graph([write("g.tsv", "\n".join(map("\t".join, rows)))])
    assert {r.name: r.tail.kind for r in graph.schema.relations} == {
        "launched": "date",
        "altitude": "number",
        "inspired": "thing",
        "agent": "thing",
        "sold": "date",
        "price": "number",
    }
    assert [graph.term(node)[0] for node in graph.find("1984")] == ["e", "l"]
    assert graph.nodes.values(pl.Series(graph.find("1200.50")).to_numpy()).tolist() == [1200.5]
    assert graph.find("2020-03-03")


def test_lists_are_split_and_other_commas_are_not(facts):
    rows = [
        "title,genre,place,cast",
        """Tides,"Drama, Comedy","Oslo, Norway","['Ada', 'King, Jr']" """.strip(),
        """Reefs,"Comedy, Horror","Bergen, Norway",[]""",
    ]
    found = facts(films="\n".join(rows))
    assert tails(found, "genre") == {"Drama", "Comedy", "Horror"}
    assert tails(found, "place") == {"Oslo, Norway", "Bergen, Norway"}
    assert tails(found, "cast") == {"Ada", "King, Jr"}


def test_link_tables_lists_of_keys_and_further_columns(facts):
    found = facts(
        films='id,title,writer_ids\n1,Tides,"10,11"\n2,Reefs,11\n',
        writers="writer_id,name\n10,Ada\n11,Alan\n",
        film_writer="id,film_id,writer_id\n1,1,10\n2,2,10\n",
        takings="title,gross\nReefs,5\n",
        reviews="title,stars\nReefs,1\nReefs,2\n",
    )
    assert {fact for fact in found if fact[1] in ("writer", "gross")} == {
        *[("1", "writer", "10"), ("1", "writer", "11"), ("2", "writer", "11")],
        *[("2", "writer", "10"), ("2", "gross", "5")],
    }
    assert tails(found, "title") == {"2"}


def test_a_doubtful_link_is_reported_and_can_be_made(write):
    paths = [
        write("staff.csv", "id,name,unit_id\n1,Ada,2\n2,Alan,1\n"),
        write("projects.csv", "id,name\n1,Dock\n2,Crane\n"),
    ]
    assert "--link staff.unit_id=TABLE" in askgraph.load(paths).info()["skipped"][0]["reason"]
    assert tails(plain(read_facts(paths)), "unit_id") == {"1", "2"}
    linked = read_facts(paths, Options(links={"staff.unit_id": "projects"}))
    assert ("staff/1", "unit", "projects/2") in plain(linked)


def test_options_override_each_guess(facts):
    text = "id,name,nick,kind,zip,crew\n1,Tern,T,ferry,1234,Ada;Alan\n"
    options = Options(keys="nick", names="boats.nick", types="kind", values="zip", lists="crew")
    assert facts(options, boats=text) >= {
        *[("T", "prefLabel", "T"), ("T", "type", "urn:class:ferry"), ("T", "crew", "Alan")]
    }
    with pytest.raises(AskGraphError, match="called 'nik'; did you mean 'nick'"):
        facts(Options(names="nik"), boats=text)


def test_triples_may_call_rows_by_name(facts):
    found = facts(people="id,name\n1,Ada\n2,Alan\n", ties="from,to,type\nAda,Alan,knows\n")
    assert ("1", "knows", "2") in found


def test_several_rows_about_each_thing(write):
    rows = "title,actor,fee\nTides,Ada,1\nTides,Alan,2\nReefs,Mira,3\nReefs,Ada,4\n"
    result = askgraph.load(write("films.csv", rows)).ask("Who are the actors in Tides?")
    assert {answer.id for answer in result.answers} == {"Ada", "Alan"}


def test_tables_are_joined_only_when_they_are_parts_of_one(facts):
    parts = facts(boats_1="id,name\n1,Tern\n", boats_2="id,name\n2,Gull\n")
    assert tails(parts, "type") == {"urn:class:boat"}
    frames = [pl.DataFrame({"id": [1], "name": [name]}) for name in ("Tern", "Oslo")]
    assert len(set(read_facts(frames)["head"])) == 2


def test_a_name_that_rows_share_links_to_neither(write):
    boats = write("boats.csv", "name,length\nTern,9\nTern,4\nGull,5\n")
    paths = [boats, write("crew.csv", "name,boat\nAda,Tern\nAlan,Gull\n")]
    assert tails(plain(read_facts(paths)), "boat") == {"Tern (?)", "Gull"}
    assert "called 'Tern'" in askgraph.load(paths).info()["skipped"][0]["reason"]


def test_any_text_may_name_a_column(facts):
    columns = ["*", "^a.*$", "line", "row", "cell", "rest", "0", "head", "人口"]
    found = facts(odd=f"id,{','.join(columns)}\n1{',x' * len(columns)}\n")
    assert {relation.strip() for _, relation, tail in found if tail == "x"} == set(columns)


def test_namesakes_stay_apart(facts):
    assert stated(facts(boats="name,length\nTern,9\nTern,4\n")) == {
        ("Tern", "length", "4"),
        ("Tern (2)", "length", "9"),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,town,age,x\nAda,Oslo, Norway,3,4\nAl,Oslo,3,4", "line 2: .*more cells"),
        ("name,age,age\nAda,1,2", "line 1: two columns are called 'age'"),
        ("name,,age,x\nAda,1,2,3", "line 1: column 2 has no name"),
        ("Ada,Alan\nAlan,Bob", "line 1: expected a header"),
        ("Ada,Oslo,36,x\nAlan,Leeds,41,y", "line 1: expected a header"),
    ],
)
def test_a_malformed_table_names_its_line(facts, text, message):
    with pytest.raises(AskGraphError, match=message):
        facts(table=text)


@pytest.mark.parametrize(
    ("header", "cells", "relation", "stored"),
    [
        ("Weight", ("26.5 kg", "9kg"), "Weight (kg)", {"26.5", "9"}),
        ("Weight (kg)", ("26.5 kg", "9"), "Weight (kg)", {"26.5", "9"}),
        ("Weight", ("26.5 kg", "900 g"), "Weight", {"26.5 kg", "900 g"}),
        ("Weight", ("26.5 kg", "9"), "Weight", {"26.5 kg", "9"}),
        ("Berth", ("2m", "9m"), "Berth", {"2m", "9m"}),
    ],
)
def test_a_unit_in_the_cells_moves_into_the_name(write, header, cells, relation, stored):
    table = write("boats.csv", "id,name,{}\n1,Tern,{}\n2,Gull,{}\n".format(header, *cells))
    assert set(map(term_id, read_facts([table]).filter(relation=relation)["tail"])) == stored


SEASONS = (
    "year,clubID,name,town,wins\n2020,TRN,Terns,Oslo,7\n2021,TRN,Sea Terns,Oslo,9\n"
    "2020,GUL,Gulls,Bergen,9\n2021,GUL,Gulls,Bergen,4\n"
)


def test_a_key_that_repeats_keeps_its_rows_apart(facts):
    found = facts(clubs=SEASONS + "2021,GUL,Gulls,Bergen,4\n", fans="name,clubID\nAda,TRN\n")
    rows = [{r: t for h, r, t in found if h == row} for row, name, _ in found if name == "of"]
    assert sorted((row["of"], row["year"], row["wins"], row["club name"]) for row in rows) == [
        ("GUL", "2020", "9", "Gulls"),
        ("GUL", "2021", "4", "Gulls"),
        ("TRN", "2020", "7", "Terns"),
        ("TRN", "2021", "9", "Sea Terns"),
    ]
    assert found >= {("TRN", "town", "Oslo"), ("TRN", "name", "Terns"), ("Ada", "club", "TRN")}
    assert not any(head == "TRN" and relation == "wins" for head, relation, _ in found)


def test_rows_that_only_fill_gaps_are_merged(facts):
    found = facts(boats="id,name,length,port\n1,Tern,9,\n1,Tern,,Oslo\n")
    assert stated(found) == {("1", "id", "1"), ("1", "length", "9"), ("1", "port", "Oslo")}


def test_every_column_of_a_wide_repeated_row_is_one_hop_from_its_thing(write):
    header = ",".join(["id", "name", *(f"m{n}" for n in range(40))])
    rows = [",".join(["T", "Tern", *[str(row)] * 40]) for row in (1, 2)]
    schema = open_graph([write("boats.csv", "\n".join([header, *rows]))]).schema
    bridged = [{schema.relations[link >> 1].name for link in pair} for pair in schema.bridges]
    assert sum("of" in names for names in bridged) == 40


def test_a_link_is_named_for_its_rows_unless_it_has_a_role(facts):
    found = facts(
        boats="hull_number,name\n1,Tern\n2,Gull\n",
        HarbourCompanies="compID,founded,compName\nA,1901,Alder\nB,1950,Birch\n",
        trips="id,hull_number,escort_boat_id,compID,miles\n7,1,2,B,30\n",
    )
    assert found >= {("7", "boat", "1"), ("7", "escort boat", "2"), ("7", "company", "B")}
    assert ("B", "name", "Birch") in found


@pytest.mark.parametrize("others", [["trips"], ["trips", "repairs"]])
def test_plain_numbers_and_a_tables_own_key_are_no_links(write, others):
    paths = [write("boats.csv", "hull_number,name,berth_number\n1,Tern,2\n2,Gull,1\n")]
    paths += [write(f"{name}.csv", "id,hull_number,cost\n1,2,30\n2,2,40\n") for name in others]
    info = askgraph.load(paths).info()
    assert not info["skipped"]
    assert info["read"][0]["as"] == "a row for each boat, keyed by hull_number, named by name"


def test_a_sparse_last_column_does_not_make_triples(facts):
    text = "clubID,clubName,active,league\nA,Alder Town,N,\nB,Birch Bay,Y,\nC,Cedar Hill,N,\n"
    assert ("B", "active", "Y") in facts(clubs=text)
    assert ("D", "league", "North") in facts(clubs=text + "D,Dune End,Y,North\n")


def test_a_list_survives_a_stray_mark_and_a_long_item(facts):
    rows = [f'Boat {n},"Ada {n}, Alan {n}"' for n in range(12)]
    rows += ["Tern,Mira Holm; Bo Lind", f"Gull,{'Very ' * 15}Long"]
    found = tails(facts(boats="\n".join(["name,builders", *rows])), "builders")
    assert found >= {"Ada 3", "Alan 3", "Mira Holm", "Bo Lind"}


@pytest.mark.parametrize("table", ["rounds_raw", "tblRounds", "rounds_clean_v2"])
def test_a_table_is_named_without_its_housekeeping_and_keyed_by_its_numbers(facts, table):
    rounds, darts = "round,town\n1,Oslo\n2,Bergen\n", "name,round\nAda,2\nAlan,2\nMira,1\n"
    assert facts(**{table: rounds, "players": darts}) >= {
        ("2", "type", "urn:class:round"),
        ("2", "town", "Bergen"),
        ("2", "round number", "2"),
        ("Ada", "round", "2"),
    }


def test_a_link_prefers_a_table_to_its_raw_copy(facts):
    orders, items = "id,total\n1,5\n2,7\n", "name,order_id\nRope,1\n"
    found = facts(orders=orders, orders_raw="id,total,note\n1,50,a\n2,70,b\n", items=items)
    assert ("Rope", "order", "orders/1") in found
