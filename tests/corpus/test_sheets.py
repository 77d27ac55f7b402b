import datetime

import openpyxl
import pytest

from dialogkit.corpus.load import load_corpus
from dialogkit.corpus.tables import read_table
from dialogkit.errors import DialogkitError

CLEAN = """\
dialogue,user,system,area,nights
d1,North please,How long?,north,
d1,Two nights,Anything else?,north,2
d1,No,Bye,north,2
d2,Three nights,Where?,,3
d2,South,,south,3
"""


def states(file):
    return [[turn.state for turn in dialogue.turns] for dialogue in load_corpus(file).split("train")]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\n\n,,,,\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n"),
        '"Bookings, May",,,,\n\n' + CLEAN,
        CLEAN.replace("dialogue,user,system", "Dialogue ID,USER,System"),
        CLEAN.replace("d1,Two", ",Two").replace("d1,No,", ",No,").replace("d2,South", ",South"),
        CLEAN.replace("d2,Three", "dialogue,user,system,area,nights\nd2,Three"),
        CLEAN.replace(",2\n", ",2.0\n").replace(",3\n", ",3.0\n"),
        CLEAN.replace("north,\n", "north,N/A\n"),
        CLEAN.replace("north,2\nd1", ",2\nd1").replace("north,2", ",").replace("south,3", "south,"),
    ],
)
def test_a_sheet_as_people_save_it(write, text):
    assert load_corpus(write("a.csv", text)).splits == load_corpus(write("clean.csv", CLEAN)).splits


def test_a_row_holds_the_whole_state(write):
    north = {"area": ("north",)}
    assert states(write("a.csv", CLEAN))[0] == [north, north | {"nights": ("2",)}, north | {"nights": ("2",)}]


def test_withdrawn_values_and_alternatives(write):
    dash = write("dash.csv", "dialogue,user,area\nd1,a,north|south\nd1,b,-\nd1,c,\n")
    assert states(dash) == [[{"area": ("north", "south")}, {}, {}]]
    blank = write("blank.csv", CLEAN.replace("Bye,north", "Bye,"))
    assert states(blank)[0][2] == {"nights": ("2",)}
    assert "line 4: area is empty below a value" in load_corpus(blank).notes[-1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dialogue,user,area\nd1,a,north\nd1,b,\n", "line 3: area is empty but has a value in the row above"),
        (CLEAN + "d3,a,,east,1\nd3,b,,,\nd3,c,,west,\nd3,d,,,\n", "line 8: area is empty"),
        (CLEAN + "d1,Again,,,\n", "line 7: the dialogue 'd1' comes back"),
        (CLEAN.replace("d1,North", ",North"), "line 2: the dialogue cell is empty"),
        (CLEAN.replace("d1,No,", "d1,,"), "line 4: the user cell is empty"),
        (CLEAN.replace("North please", "North, please"), "line 2: more cells than the header"),
        (CLEAN.replace("South", '"South'), "line 6: a quote is out of place"),
        (CLEAN.replace("area,nights", "area,Area"), "two columns are named 'area'"),
        (CLEAN.replace("user", "said"), "no header row with a column named 'user'"),
        ("user,system,area\na,b,north\n", "no column named 'dialogue'"),
        ("dialogue,turn,user\nd1,2,a\nd1,1,b\n", "line 3: turn 1 follows turn 2"),
        ("dialogue,system,user\n1,,a\n1,b,c\n2,,a\n2,b,c\n3,,a\n3,b,c\n", "move that column up"),
    ],
)
def test_an_ambiguous_sheet_is_explained(write, text, message):
    with pytest.raises(DialogkitError, match=message):
        load_corpus(write("a.csv", text))


def test_sheets_in_a_corpus_folder(write, tmp_path):
    write("schema.yaml", "slots:\n  pet-name:\n  item: {kind: choice, values: [tea]}\n")
    write("train.csv", 'dialogue,user,system,Pet name,item,notes\nd1,,Hi,,,\nd1,"Tea,\nplease",,Rex,Tea,x\n')
    write("dev.xlsx", [["dialogue", "user"], [1, "Hello"]])
    corpus = load_corpus(tmp_path)
    (dialogue,) = corpus.split("train")
    assert dialogue.exchanges() == [("Hi", "Tea,\nplease")]
    assert dialogue.turns[0].state == {"pet-name": ("Rex",), "item": ("tea",)}
    assert corpus.split("dev")[0].id == "1"
    write("test.csv", "dialogue,user,item\nd1,a,tea\nd1,b,coffee\n")
    with pytest.raises(DialogkitError, match=r"test\.csv, line 3: 'coffee' is not one of"):
        load_corpus(tmp_path)


def test_request_and_reply_tables(write):
    dialogues = load_corpus(write("faq.tsv", "Request\tReply\nOpen?\tNA\nCode?\t007\n")).split("train")
    assert [(d.id, d.turns[0].system, d.turns[0].state) for d in dialogues] == [
        ("#1", "NA", None),
        ("#2", "007", None),
    ]


def test_excel_cells_read_as_they_look(write):
    cells = [datetime.time(9, 30), datetime.date(2024, 5, 1), 2.0, 0.1 + 0.2, True, "007", "=1+1", "a\nb"]
    file = write("a.xlsx", [["Prices"], [], ["Text"], *([cell] for cell in cells)])
    table, key = read_table(file, ["text"])
    expected = ["09:30", "2024-05-01", "2", "0.3", "true", "007", "=1+1", "a\nb"]
    assert [row[key] for _, row in table.rows] == expected
    assert table.rows[0][0].endswith("a.xlsx, row 4")


def test_a_workbook_holds_one_table(write):
    file = write("a.xlsx", [["Read me"]])
    book = openpyxl.load_workbook(file)
    book.create_sheet("May").append(["text"])
    book.save(file)
    assert read_table(file, ["text"])[1] == "text"
    book.create_sheet("June").append(["text"])
    book.save(file)
    with pytest.raises(DialogkitError, match="May, June each hold a table"):
        read_table(file, ["text"])
    with pytest.raises(DialogkitError, match="damaged"):
        read_table(write("b.xlsx", "text\na\n"), ["text"])
