import csv
import datetime
import json
from pathlib import Path

import pytest
from openpyxl import load_workbook

from keywright.cli.main import run
from keywright.evaluation.rating.agreement import interval_alpha

ZEROS = ["0"] * 6
FORMULA = '=HYPERLINK("x") was all that she wrote.'


@pytest.fixture
def rate(tmp_path, monkeypatch, capsys):
    """In a folder with two systems' results. Each story names its system and request, for the tests' raters."""
    monkeypatch.chdir(tmp_path)
    for system in ("good", "poor"):
        results = [{"id": id, "text": f"A {system} tale, “{id}”; it ends here.\nOr not."} for id in "abc"]
        write_results(f"{system}.jsonl", results)
    return lambda *arguments: (run(["rate", *map(str, arguments)]), *capsys.readouterr())


@pytest.fixture
def rows(rate):
    """The header, the guide and the stories of a new sheet."""
    assert rate("sheet", "good.jsonl", "poor.jsonl", "-o", "study.csv", "--seed", 1)[0] == 0
    with Path("study.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def write_results(name, results):
    Path(name).write_text("".join(json.dumps(result) + "\n" for result in results))


def filled(rows, poor, good=ZEROS):
    return rows[:2] + [[item, story, *(poor if "poor" in story else good), ""] for item, story, *_ in rows[2:]]


def save(name, rows, delimiter=","):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return name


def counted(rate, *arguments):
    status, out, err = rate("table", *arguments, "--key", "study.key.json", "--json")
    assert status == 0, err
    return json.loads(out)


def refusal(rate, *arguments):
    status, out, err = rate(*arguments)
    assert (status, out) == (2, "")
    return err


def test_alpha_matches_krippendorffs_worked_example():
    # "Computing Krippendorff's Alpha-Reliability" (2011): four observers, twelve units, with missing values.
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    units = [[int(value) for value in unit if value != "."] for unit in zip(*observers, strict=True)]
    assert interval_alpha(units) == pytest.approx(0.849, abs=5e-4)
    assert interval_alpha([[0, 0], [1, 1]]) == 1
    assert interval_alpha([[0, 0], [0, 0], [1]]) is None


def test_the_sheet_is_shuffled_blind_and_repeatable(rate):
    for name, seed in [("one", 1), ("again", 1), ("other", 2)]:
        rate("sheet", "first=good.jsonl", "second=poor.jsonl", "-o", f"{name}.csv", "--seed", seed)
    one, again, other = (Path(f"{name}.csv").read_text("utf-8") for name in ("one", "again", "other"))
    assert one == again != other
    assert not any(name in one for name in ("first=", "second", "jsonl"))
    assert "contradict themselves" in one
    key = json.loads(Path("one.key.json").read_text())
    assert (key["format"], key["systems"], len(key["items"])) == (1, ["first", "second"], 6)
    assert [item["system"] for item in key["items"]] != ["first", "second"] * 3


def test_every_system_is_rated_on_the_same_requests(rate):
    drafts = [{"id": id, "draft": draft, "text": f"Draft {draft}."} for id in "ac" for draft in (1, 2)]
    write_results("third.jsonl", [*drafts, {"id": "b", "error": "impossible"}, {"id": "c", "error": "no third"}])
    assert (
        "left out, since not every system answered them: b"
        in rate("sheet", "good.jsonl", "third.jsonl", "-o", "a.csv")[2]
    )
    assert Path("a.csv").read_text("utf-8").count("Draft 1.") == 2
    rate("sheet", "good.jsonl", "third.jsonl", "-o", "b.csv", "--sample", 1)
    first, second = json.loads(Path("b.key.json").read_text())["items"]
    assert first["request"] == second["request"]


def test_table_3_from_two_raters(rate, rows):
    save("one.csv", filled(rows, ["2", "½", "0", "1", "0", "1"]))
    save("two.csv", filled(rows, ["2", "0", "0", "0", "0", "1"]))
    found = counted(rate, "one.csv", "two.csv")
    assert list(found["errors"]["poor"].values()) == [6, 0.75, 0, 1.5, 0, 3]
    assert set(found["errors"]["good"].values()) == {0}
    assert (found["stories"], found["alpha"]["Grammar"], found["alpha"]["Repetition"]) == (3, 1, None)
    assert found["alpha"]["Illogical"] == pytest.approx(1 - (3 / 12) / (3 * 9 / (12 * 11)))
    assert "| poor   | 6.0     | 1.5  " in rate("table", "one.csv", "--key", "study.key.json")[1]


def test_a_sheet_as_people_save_it_reads_like_a_clean_one(rate, rows):
    clean = counted(rate, save("clean.csv", filled(rows, ["1.5", "0.5", "1.5", "0", "2", "0.5"])))
    header, *body = filled(rows, ["1½", " 0,5", "1 1/2", "", "2,00", ".5"], good=["-", "", "", "0", "", ""])
    body = sorted(body, key=lambda row: row[1], reverse=True)
    messy = [["Story ratings, March"], [], [name.upper() for name in header], *body, [], ["Total", "", "4,5"]]
    assert counted(rate, save("messy.csv", messy, ";")) == clean


def test_a_workbook_keeps_stories_as_text_and_reads_back(rate):
    write_results("sly.jsonl", [{"text": FORMULA}])
    rate("sheet", "sly.jsonl", "-o", "study.xlsx")
    book = load_workbook("study.xlsx")
    assert (book.active["B3"].value, book.active["B3"].data_type) == (FORMULA, "s")
    book.active["C3"] = 1.5
    book.save("study.xlsx")
    assert json.loads(rate("table", "study.xlsx", "--json")[1])["errors"]["sly"]["Grammar"] == 1.5
    book.active["C3"] = datetime.date(2025, 1, 2)
    book.save("study.xlsx")
    assert "1/2 into a date" in refusal(rate, "table", "study.xlsx")


def test_a_row_with_no_count_is_not_guessed_at(rate, rows):
    sheet = filled(rows, ["1"] * 6)
    next(row for row in sheet if "poor tale, “b”" in row[1])[2:] = [""] * 7
    assert "--empty-rows" in refusal(rate, "table", save("one.csv", sheet), "--key", "study.key.json")
    zero, skip = (counted(rate, "one.csv", "--empty-rows", choice) for choice in ("zero", "skip"))
    assert (zero["stories"], zero["left_out"], skip["stories"], skip["left_out"]) == (3, [], 2, ["b"])
    assert zero["errors"] == skip["errors"]


def test_raters_may_share_out_the_rows(rate, rows):
    sheet = filled(rows, ["1"] * 6)
    found = counted(rate, save("one.csv", sheet[:6]), save("two.csv", sheet[:2] + sheet[5:]))
    assert (found["errors"]["poor"]["Grammar"], found["rated_twice"]) == (3, 1)


@pytest.mark.parametrize(("column", "cell"), [(2, "0.3"), (2, "-1"), (2, "two"), (2, "46024"), (2, "nan"), (7, "2")])
def test_a_bad_count_is_named(rate, rows, column, cell):
    sheet = filled(rows, ZEROS)
    sheet[2][column] = cell
    message = refusal(rate, "table", save("study.csv", sheet))
    assert f"row 3: {rows[0][column]} of {rows[2][0]} is {cell!r}" in message


def test_sheets_that_cannot_be_trusted(rate, rows):
    sheet = filled(rows, ZEROS)
    swapped = [[sheet[3][0], *sheet[2][1:]], [sheet[2][0], *sheet[3][1:]]]
    for saved, message in [
        (rows, "holds no ratings"),
        (sheet[:2] + swapped, "one column sorted"),
        (sheet + sheet[2:3], "also on row 3"),
        ([row[:4] + row[5:] for row in sheet], 'no column "Repetition"'),
        ([*sheet[:2], [*sheet[2][:2], "0", "5", *ZEROS, "x"]], "more cells"),
    ]:
        assert message in refusal(rate, "table", save("study.csv", saved))
    save("study.csv", sheet)
    assert "given twice" in refusal(rate, "table", "study.csv", "./study.csv")
    rate("sheet", "good.jsonl", "poor.jsonl", "-o", "other.csv", "--seed", 2)
    assert "the key has no item" in refusal(rate, "table", "study.csv", "--key", "other.key.json")
    assert "not a rating key" in refusal(rate, "table", "study.csv", "--key", "good.jsonl")
    Path("new.json").write_text('{"format": 2}')
    assert "upgrade" in refusal(rate, "table", "study.csv", "--key", "new.json")


def test_nothing_is_overwritten_or_left_behind(rate, rows):
    save("one.csv", filled(rows, ZEROS))
    write_results("unnamed.jsonl", [{"text": "A tale."}])
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for arguments, message in [
        (["-o", "one.csv"], "one.csv already exists"),
        (["-o", "study.xlsx"], "study.key.json already exists"),
        (["-o", "new.pdf"], ".xlsx"),
        (["-o", "new.csv", "--key", "new.csv"], "two files"),
        (["-o", "new.csv", "--sample", 4], "from 1 to 3"),
        (["-o", "new.csv", "good.jsonl"], "two systems"),
        (["-o", "new.csv", "unnamed.jsonl"], "paired in order"),
        (["-o", "new.csv", "--json"], "rate table"),
        ([], "-o study.xlsx"),
    ]:
        assert message in refusal(rate, "sheet", "good.jsonl", *arguments)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
