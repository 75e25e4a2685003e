import datetime
import zipfile

import openpyxl
import pytest

from keywright.errors import InputError
from keywright.files.sheets import write_sheet
from keywright.files.tables import read_table


def save_workbook(path, **sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


def edit_sheet(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts["xl/worksheets/sheet1.xml"]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content.replace(old, new))


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".XLSX"])
def test_what_is_written_reads_back(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    rows = [['Zoë said, "a;\tb"\nand left.', 2**62 + 1, True], ["bell\x07", -1.5, None]]
    write_sheet(path, ["Text", "seed", "ok"], iter(rows))
    assert [row for _, row in read_table(path, ["text"])] == [
        {"text": rows[0][0], "seed": str(2**62 + 1), "ok": "TRUE"},
        {"text": "bell\\x07", "seed": "-1.5", "ok": ""},
    ]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("text", ["img_x1080_a", "_x0041__x0042_", "a_x000D_b_x1080_", "_x005F_x1080_", " a _x1080_ "])
def test_text_like_a_workbook_s_escapes_reads_back(tmp_path, text):
    write_sheet(tmp_path / "a.xlsx", ["text"], [[text]])
    assert list(read_table(tmp_path / "a.xlsx", ["text"])) == [(2, {"text": text})]


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (b'</row><row r="2000000000"><c r="A2000000000"/></row></sheetData>', "limit of 1,048,576 rows"),
        (b'<c t="inlineStr"><is><t>%s</t></is></c></row></sheetData>' % (b"a" * 40_000), "32,767 characters"),
        (b"</row>%s</sheetData>" % (b" " * 6_000_000), "unpacks to 6 MB"),
    ],
    ids=["far row", "long cell", "packed"],
)
def test_a_workbook_past_a_limit_is_refused(tmp_path, new, message):
    path = save_workbook(tmp_path / "a.xlsx", table=[["id"], [1]])
    edit_sheet(path, b"</row></sheetData>", new)
    with pytest.raises(InputError, match=message):
        list(read_table(path, ["id"]))


@pytest.mark.parametrize(
    ("content", "message"),
    [("id\n" + "a" * 2_000_001, "line 2: a cell is over the limit"), ("id" + ",a" * 1_000, "1,000 columns")],
    ids=["long cell", "wide"],
)
def test_a_text_table_past_a_limit_is_refused(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        list(read_table(tmp_path / "a.csv", ["id"]))


def test_no_cell_becomes_a_formula(tmp_path):
    texts = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t=1"]
    write_sheet(tmp_path / "a.csv", ["=head"], [[text] for text in [*texts, "-5"]])
    assert (tmp_path / "a.csv").read_bytes().decode().split("\r\n") == [
        "\ufeff'=head",
        *(f"'{text}" for text in texts),
        "-5",
        "",
    ]
    write_sheet(tmp_path / "a.xlsx", ["=head"], [[text] for text in [*texts, "#N/A"]])
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in ["=head", *texts, "#N/A"]]


def test_a_text_too_long_for_a_cell_says_that_it_was_cut(tmp_path):
    write_sheet(tmp_path / "a.xlsx", ["text"], [["x" * 40_000]])
    ((_, row),) = read_table(tmp_path / "a.xlsx", ["text"])
    assert row["text"].endswith("[cut: a cell holds no more]")


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "a.csv").write_text("earlier")
    with pytest.raises(ZeroDivisionError):
        write_sheet(path, ["n"], ([1 / n] for n in (1, 0)))
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


def test_the_table_is_found_among_sheets_and_titles(tmp_path):
    table = [["My list"], [], ["ID", "Words"], [7.0, datetime.date(2025, 10, 12)], [], [False, 0.1 + 0.2]]
    path = save_workbook(tmp_path / "a.xlsx", notes=[["Read me"]], hidden=table, table=table)
    assert list(read_table(path, ["id", "words"])) == [
        (4, {"id": "7", "words": "2025-10-12"}),
        (6, {"id": "FALSE", "words": "0.3"}),
    ]
    with pytest.raises(InputError, match="'one' and 'two'"):
        list(read_table(save_workbook(path, one=table, two=table), ["id"]))


def test_a_formula_counts_only_with_its_saved_value(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", table=[["id", "text"], [1, "=B1"]])
    with pytest.raises(InputError, match="formula in B2 has no saved value"):
        list(read_table(path, ["text"]))
    edit_sheet(path, b'<c r="B2">', b'<c r="B2" t="str">')
    assert list(read_table(path, ["text"])) == [(2, {"id": "1", "text": ""})]


def test_a_wrongly_recorded_size_hides_no_row(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", table=[["id"], [1], [2]])
    edit_sheet(path, b'ref="A1:A3"', b'ref="A1:A1"')
    assert [row["id"] for _, row in read_table(path, ["id"])] == ["1", "2"]


@pytest.mark.parametrize(
    ("content", "cells"),
    [
        ("sep=;\nid;keywords\n1;seed, words, task\n", "seed, words, task"),
        ("keywords\nseed, plant\n", "seed, plant"),
        ("Keywords\nproduct,keywords\ncup,tea\n", "tea"),
        ("keywords;;\ntea, cup;;\n", "tea, cup"),
    ],
)
def test_neither_a_title_nor_a_row_is_taken_for_the_header(tmp_path, content, cells):
    (tmp_path / "a.csv").write_text(content)
    rows = read_table(tmp_path / "a.csv", ["id", "keywords", "seed", "words", "task"])
    assert [row["keywords"] for _, row in rows] == [cells]
