import csv
import datetime
import shlex
from pathlib import Path

import openpyxl
import pytest

from keywright.batch.cells import cell_value
from keywright.batch.columns import Columns
from keywright.batch.recorders import SheetRecorder
from keywright.batch.requests import RequestFile
from keywright.batch.results import read_results
from keywright.errors import InputError
from keywright.files.sheets import write_sheet
from keywright.files.text import Upload
from keywright.files.workbooks import Row
from keywright.rules.parsing import parse_request
from keywright.rules.request import REQUEST_SCHEMA
from keywright.rules.result import Change, Claim, Result

EXPECTED = parse_request(
    {"id": "007", "keywords": ["cat@30", "Paris, France"], "words": 50, "ordered": True, "top_p": 0.9, "avoid": ["a"]}
)


def saved(content, name="in.csv"):
    Path(name).write_bytes(content.encode())
    return name


@pytest.mark.parametrize(
    "content",
    [
        'id,keywords,words,ordered,top_p,avoid\n007,"cat@30, ""Paris, France""",50,true,0.9,a',
        '\ufeffsep=;\r\nID;Keywords;Words;Ordered;Top P;Avoid;\r\n;;\r\n007;cat@30, "Paris, France";50,0;WAHR;0,9;a;',
        "My job\n\nid\tkeywords\twords\tordered\ttop-p\tavoid\n007\tcat@30; “Paris, France”\t45 – 50\tYes\t.9\ta,\n",
        'id,keywords,words,ordered,top_p,avoid\n007,"[""cat@30"", ""Paris, France""]","[45, 50]",1,0.9,a',
    ],
)
def test_a_row_is_the_same_request_however_it_was_saved(batch, content):
    assert batch(saved(content)).asked == [EXPECTED]


def test_a_workbook_s_numbers_booleans_dates_and_formulas(batch):
    workbook = openpyxl.Workbook()
    for row in [
        ["id", "keywords", "words", "ordered", "top_p", "avoid"],
        ["007", 'cat@30\n"Paris, France"', 50.0, True, 0.9, "a"],
        [2, "cat", datetime.date(2025, 10, 12)],
        [3, "=A1"],
        [4, "#REF!"],
    ]:
        workbook.active.append(row)
    workbook.save("in.xlsx")
    done = batch("in.xlsx")
    assert (done.status, done.asked, [result["id"] for result in done.results]) == (1, [EXPECTED], ["007", *"234"])
    for message in ("row 3: words is '2025-10-12'", "row 4: the formula in B4", "row 5: the keywords cell holds"):
        assert message in done.err


@pytest.mark.parametrize("cell", ["12-Oct", "Oct-12", "10/12/2025", "12.10.2025", "12. Okt", "45942", "5/10"])
def test_a_range_that_became_a_date_is_not_read_as_a_length(cell):
    with pytest.raises(InputError, match="turned into a date"):
        cell_value("words", cell)


@pytest.mark.parametrize(("field", "cell"), [("max_chars", "1.000"), ("seed", "1.23457E+18"), ("ordered", "maybe")])
def test_a_doubtful_cell_is_not_guessed_at(field, cell):
    with pytest.raises(InputError, match=field):
        parse_request({"keywords": [], field: cell_value(field, cell)})


def test_every_field_can_be_a_column():
    cells = dict.fromkeys(REQUEST_SCHEMA, "1") | dict.fromkeys(("keep", "items", "form", "each", "per_word", "end"), "")
    cells |= {"task": "Summary", "method": "PPLM", "effort": "Fast", "attribute": "Pop", "level": "a2", "facts": ""}
    cells |= {"language": "English", "tense": "Past"}
    request = parse_request(Columns(list(cells), {}).record(Row(2, list(cells.values()))))
    assert (request.headline, request.max_chars, request.begin, request.perturbation.fusion) == (True, 1, "1", 1)


@pytest.mark.parametrize(
    ("name", "field"),
    [
        *[("avoids", "avoid"), ("Words to avoid", "avoid"), ("avid", "avoid"), ("Keyword 2", "keywords")],
        *[("word", "words"), ("Word count", "words"), ("promt", "prompt"), ("sede", "seed"), ("max char", "max_chars")],
    ],
)
def test_a_near_miss_of_a_field_is_refused(name, field):
    with pytest.raises(InputError, match=f'did you mean "{field}"'):
        Columns(["keywords", name], {})


def test_the_user_s_own_columns_are_not_near_misses():
    own = "product,name,notes,title,sku,price,topic,speed,promo,comment,deadline,preference,team,model,Document ID,#"
    assert Columns(["keywords", *own.split(",")], {}).carried_names == own.split(",")


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("keywords,avoids\ncat,dog", [], 'did you mean "avoid"'),
        ("keyword\ncat", [], 'did you mean "keywords"'),
        ("id,product\n1,cup", [], 'no "keywords" column'),
        ("keywords,words\n", [], "no requests"),
        ("", [], "no requests"),
        ("keywords,n,N\ncat,1,2", [], "two columns"),
        ('keywords,words\n"cat,5\ndog,5\n', [], "line 2"),
        ("keywords,text,satisfied\ncat,A cat.,TRUE", [], "these are results"),
        ("keywords,product\ncat,cup", ["--prompt", "Describe {prodcut}."], "no column fills {prodcut}"),
        ("keywords\ncat", ["--words", "9-3"], "reversed"),
        ("keywords\ncat", ["--workers", "2"], "add --ray"),
        ("keywords\ncat", ["--together", "0"], "--together must be"),
    ],
)
def test_a_wrong_file_or_flag_is_refused_before_anything_is_written(batch, tmp_path, content, flags, message):
    done = batch(saved(content), "-o", "out.csv", *flags)
    assert (done.status, done.asked, len(list(tmp_path.iterdir()))) == (2, [], 1)
    assert message in done.err


def test_bad_rows_are_reported_by_number_and_the_rest_go_on(batch):
    rows = ["id,keywords,words,", "a,cat,5", "b,cat,5,dog", "c,,5", 'd,"cat" x,5', "unspellable,cat,", "f,[],"]
    done = batch(saved("\n".join(rows)))
    assert (done.status, [request.id for request in done.asked]) == (1, ["a", "unspellable", "f"])
    assert ["error" in result for result in done.results] == [False, True, True, True, True, False]
    assert [line[:6] for line in done.err.splitlines()] == ["row 3:", "row 4:", "row 5:", "row 6:", "2 of 6"]


def test_columns_fill_slots_and_are_carried_through(batch):
    rows = [
        ["a {b}, c", "{Product Name} set@start, x", ""],
        ["cup", "x", "Sell {{it}} as {product_name}."],
        ["", "x", ""],
    ]
    write_sheet(Path("in.xlsx"), ["Product name", "keywords", "prompt"], rows)
    done = batch("in.xlsx", "--task", "text", "--prompt", "Describe {product name}.")
    assert [request.prompt for request in done.asked] == ["Describe a {b}, c.", "Sell {it} as cup."]
    assert [keyword.text for keyword in done.asked[0].keywords] == ["a {b}, c set", "x"]
    assert [result["columns"] for result in done.results] == [{"Product name": row[0]} for row in rows]
    assert "{product name} is empty" in done.results[2]["error"]


def test_a_list_file_gives_every_row_its_keywords(batch):
    done = batch(saved("product\ncup\n"), "--keywords-file", saved("- tea\n- pot", "a.txt"), "--about", "A {product}.")
    assert done.asked == [parse_request({"keywords": ["tea", "pot"], "prompt": "A cup."})]


def test_a_table_of_results(batch):
    batch(saved("id,notes,text,keywords,n\n01,=1+1,mine,+cat,2\n2,,,cat,many\n"), "-o", "out.csv")
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        first, second, failed = csv.DictReader(file)
    shown = [first[name] for name in ("id", "notes", "input text", "text", "words", "positions")]
    assert shown == ["01", "'=1+1", "mine", "'+cat café.", "2", "'+cat at 0%"]
    assert (first["draft"], second["draft"], second["satisfied"]) == ("1", "2", "TRUE")
    assert (failed["keywords"], failed["satisfied"]) == ("cat", "FALSE")
    assert failed["error"].startswith("row 3: n must be")


@pytest.mark.parametrize(
    ("name", "encoding", "separator"),
    [("in.txt", "utf-16", "\t"), ("in.csv", "cp1252", ","), ("in.csv", "cp1252", ";")],
)
def test_the_text_files_that_excel_saves(name, encoding, separator):
    content = 'id|product|keywords|words\r\np1|crème jug|"glazed, Zoë"|20\r\n'.replace("|", separator)
    requests = RequestFile(Upload(name, content.encode(encoding)), {"prompt": "A {product}."})
    asked = {"id": "p1", "keywords": ["glazed", "Zoë"], "words": 20, "prompt": "A crème jug."}
    assert list(requests.requests()) == [parse_request(asked)]
    assert (list(requests.field_names), requests.carried_names) == (["id", "keywords", "words"], ["product"])


def test_a_slot_or_id_takes_what_the_cell_shows_and_a_carried_column_keeps_its_type(batch):
    cells = {
        "id": (7, "000"),
        "keywords": (1984, "General"),
        "temperature": (0.75, "0.0"),
        "off": (0.15, "0%"),
        "price": (1219.9, '"$"#,##0.00'),
        "euros": (5, "_-* #,##0.00\\ [$€-407]_-;\\-* #,##0.00\\ [$€-407]_-"),
        "zip": (2134, "00000"),
        "ends": (datetime.datetime(2026, 3, 2), "d mmmm yyyy"),
        "opens": (datetime.time(9, 30), "h:mm AM/PM"),
        "code": ("12", "@"),
        "stocked": (True, "General"),
    }
    workbook = openpyxl.Workbook()
    workbook.active.append(list(cells))
    for column, (value, number_format) in enumerate(cells.values(), 1):
        workbook.active.cell(2, column, value).number_format = number_format
    workbook.save("in.xlsx")
    flags = ["--prompt", "{off}, {price}, {euros}, {zip}, {ends}, {opens}, {id}"]
    done = batch("in.xlsx", *flags)
    assert done.asked[0].prompt == "15%, $1,219.90, 5.00 €, 02134, 2 March 2026, 9:30 AM, 007"
    assert (done.results[0]["id"], done.asked[0].decoding.temperature) == ("007", 0.75)
    assert list(done.results[0]["columns"].values()) == [0.15, 1219.9, 5, 2134, "2026-03-02", "09:30:00", "12", True]
    batch("in.xlsx", "-o", "out.xlsx", *flags)
    carried = openpyxl.load_workbook("out.xlsx").active[2][1:9]
    assert [(cell.value, cell.number_format.replace("General", "@")) for cell in carried[:-1]] == [*cells.values()][
        3:-1
    ]
    batch("in.xlsx", "-o", "out.csv", *flags)
    assert '007,15%,"$1,219.90",5.00 €,02134,2 March 2026,9:30 AM,12,TRUE' in Path("out.csv").read_text("utf-8")


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx"])
def test_a_table_of_results_reads_back_as_its_records(batch, name):
    for output in (name, "out.jsonl"):
        batch(saved("id,keywords,n,seed\n01,+img_x1080_a,2,5\n-x,cat,many,\n3,cat,,\n"), "-o", output)
    fields = ("id", "draft", "text", "words", "method", "model", "settings", "request")
    table, lines = ([record for _, record in read_results(output)] for output in (name, "out.jsonl"))
    assert [[*map(record.get, fields)] for record in table] == [[*map(record.get, fields)] for record in lines]
    assert [bool(record.get("error")) for record in table] == [False, False, True, False]


def test_a_caller_may_limit_the_rows():
    upload = Upload("in.csv", b"keywords\ncat\ndog\n")
    assert RequestFile(upload, {}, most_rows=2).count == 2
    with pytest.raises(InputError, match="limit of 1 rows"):
        RequestFile(upload, {}, most_rows=1)


def test_a_table_shows_changes_and_evidence():
    requests = RequestFile(Upload("in.csv", b"keywords,Evidence\ncat,mine"), {})
    made = {"seed": 1, "model": "m", "revision": None, "method": "guided", "settings": {}, "version": "0"}
    changes, claims = (Change(0, 6, "A dog."), Change(6, 6, "Oh.")), (Claim(0, 6, True, 2.0, (0, 9), "Cats nap."),)
    result = Result("A cat.", 2, (), (), **made, changes=changes, claims=claims, written_by=("fit: m",))
    recorder = SheetRecorder(requests, ".csv")
    row = dict(zip(recorder.header, recorder.rows(next(requests.entries()), [result])[0], strict=True))
    assert [row[name] for name in ("input Evidence", "evidence", "changes", "written_by")] == [
        *("mine", "Cats nap.", "A dog. → A cat.\nOh. → (dropped)", "fit: m")
    ]


def test_the_manual_s_job(batch):
    manual = (Path(__file__).parents[2] / "docs" / "batch.md").read_text(encoding="utf-8")
    saved(manual.split("```csv\n")[1].split("```")[0], "products.csv")
    command = next(line for line in manual.splitlines() if "texts.csv --task" in line)
    done = batch(*shlex.split(command)[2:])
    assert (done.status, [request.words for request in done.asked]) == (0, [(30, 40), (36, 40), (45, 50)])
    assert done.asked[1].prompt == "Describe this product: oak café table."


@pytest.mark.parametrize("into", [[], ["-o", "out.csv", "--into", "Body", "--avoid", "{avoid}"]])
def test_a_styles_bans_and_keywords_count_beside_a_rows(batch, into):
    Path("shop.toml").write_text('avoid = ["best"]\nkeywords = ["Quay"]')
    Path("in.csv").write_text("keywords,avoid,Body\ntote,cheap,\nmug,,\n")
    asked = batch("in.csv", "--style", "shop.toml", "--keywords", "{keywords}", *into).asked
    assert [request.avoid for request in asked] == [("cheap", "best"), ("best",)]
    assert [[word.text for word in request.keywords] for request in asked] == [["tote", "Quay"], ["mug", "Quay"]]


@pytest.mark.parametrize("shape", [["--per-word"], ["--items", "{Count}", "--each", "--form", "lines"]])
def test_a_list_may_take_its_words_and_its_count_from_columns(batch, shape):
    Path("in.csv").write_text('Words,Count,Text\n"kite, windy",2,\n')
    (request,) = batch("in.csv", "-o", "out.csv", "--into", "Text", "--keywords", "{Words}", *shape).asked
    assert (request.item_count, request.is_each) == (2, True)
