"""`--into`: the user's own table goes in, and comes out with only its texts changed."""

import io
import re
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest
from batch.shop_files import SHOPIFY, WOOCOMMERCE, cells_of, changed_cells, workbook_of

from keywright.batch.html_cells import as_html
from keywright.batch.results import read_results
from keywright.errors import ModelError
from keywright.files.sheets import write_sheet
from keywright.rules.checking import Rules
from keywright.rules.result import Verdict

BODY = ["--into", "Body (HTML)", "--facts", "{Body (HTML)}", "--keywords", "{Tags}"]
BODIES = ["<p>copper whistling café.</p>", "<p>touring café.</p>", "<p>café.</p>"]
FILLED = (
    SHOPIFY.replace("<p>Copper kettle.</p>\n<ul>\n<li>2 litres</li>\n</ul>", BODIES[0])
    .replace("<p>Ash &amp; glass fibre.</p>", BODIES[1])
    .replace("<p>Three legs.</p>", BODIES[2])
)


def saved(content, name="in.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def written(name="out.csv"):
    return Path(name).read_bytes().decode()


def column(name, file="out.csv"):
    header, *rows = cells_of(written(file))
    return [row[header.index(name)] for row in rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "resave",
    [
        lambda content: content,
        lambda content: content.replace("\n", "\r\n").rstrip(),
        lambda content: "sep=|\nSpring range\n\n" + re.sub(",(?! )", "|", content) + "|||\n",
        lambda content: re.sub(",(?! )", "\t", content),
    ],
    ids=["plain", "crlf", "titles and bars", "tabs"],
)
def test_only_the_column_s_bytes_change(batch, encoding, resave):
    done = batch(saved(resave(SHOPIFY).encode(encoding)), "-o", "out.csv", *BODY)
    assert (done.status, Path("out.csv").read_bytes()) == (0, resave(FILLED).encode(encoding))
    assert [request.facts for request in done.asked][:2] == ["Copper kettle.\n\n2 litres", "Ash & glass fibre."]
    assert done.asked[1].prompt == "Describe Touring Skis for an online shop."
    assert {(request.task, request.level, request.words) for request in done.asked} == {("text", None, None)}
    assert "3 of 3 requests answered; rows with nothing to write about, passed over: 1" in done.err


def test_woocommerce_s_escapes_and_variations(batch):
    done = batch(saved(WOOCOMMERCE), "-o", "out.csv", "--into", "description", "--keywords", "{Tags}")
    throw, _ = done.asked
    assert [keyword.text for keyword in throw.keywords] == ["sofas, chairs", "wool"]
    assert throw.facts == "Wool throw\nWool throw.\n\nDry clean\nWarm.\nSoft."
    old = ["<p>Wool&nbsp;throw.</p>\\n<ul>\\n<li>Dry clean</li>\\n</ul>", "Enamelled tin."]
    expected = WOOCOMMERCE.replace(old[0], "<p>sofas, chairs wool café.</p>").replace(old[1], "<p>tin café.</p>")
    assert (done.status, written()) == (0, expected)


@pytest.mark.parametrize(
    ("content", "into", "changes"),
    [
        (SHOPIFY, "Body (HTML)", dict(zip(["C3", "C5", "C6"], BODIES, strict=True))),
        (WOOCOMMERCE, "Description", {"G3": "<p>sofas, chairs wool café.</p>", "G5": "<p>tin café.</p>"}),
        (WOOCOMMERCE, "Blurb", {"L2": "Blurb", "L3": "sofas, chairs wool café.", "L5": "tin café."}),
    ],
    ids=["shopify", "woocommerce", "a new column"],
)
def test_a_workbook_keeps_its_sheets_formats_formulas_and_chart(batch, content, into, changes):
    before = workbook_of(content)
    assert batch(saved(before, "in.xlsx"), "-o", "out.xlsx", "--into", into, "--keywords", "{Tags}").status == 0
    assert changed_cells(before, Path("out.xlsx").read_bytes()) == changes
    with ZipFile("in.xlsx") as old, ZipFile("out.xlsx") as new:
        assert new.namelist() == old.namelist() and any("chart" in name for name in new.namelist())
        changed = {name for name in old.namelist() if old.read(name) != new.read(name)}
    assert changed <= {"xl/worksheets/sheet2.xml", "xl/workbook.xml"}
    assert set(changes.values()) <= {cell for row in _quickly_read("out.xlsx") for cell in row}


def _quickly_read(name):
    return openpyxl.load_workbook(io.BytesIO(Path(name).read_bytes()), read_only=True)["Products"].values


def test_overwriting_one_column_keeps_her_edits_of_another_in_a_copy(batch):
    title = ["-o", "out.csv", "--into", "SEO Title", "--keywords", "mug"]
    batch(saved(SHOPIFY), "-o", "out.csv", *BODY)
    batch("in.csv", *title)
    assert "earlier" not in batch("in.csv", *title, "--overwrite").err
    saved(edited := written().replace("touring café", "My own words"), "out.csv")
    assert "your version is in out.earlier-1.csv" in batch("in.csv", *title, "--overwrite").err
    assert written("out.earlier-1.csv") == edited


def test_a_formula_is_never_replaced(batch):
    done = batch(saved(before := workbook_of(SHOPIFY), "in.xlsx"), "-o", "out.xlsx", "--into", "Letters")
    assert (done.status, done.asked, "row 3: its cell in Letters holds a formula" in done.err) == (1, [], True)
    assert changed_cells(before, Path("out.xlsx").read_bytes()) == {}


def test_a_text_stays_a_text(batch):
    flags = ["--into", "SEO Title", "--keywords"]
    batch(saved(SHOPIFY), "-o", "out.csv", *flags, "=1+1")
    assert column("SEO Title")[0] == "'=1+1 café."
    batch(saved(workbook_of(SHOPIFY), "in.xlsx"), "-o", "out.xlsx", *flags, "=1<2&3")
    cell = openpyxl.load_workbook("out.xlsx")["Products"]["J3"]
    assert (cell.value, cell.data_type) == ("=1<2&3 café.", "s")
    text = "Use <script> & go.\nNow.\n\nIt has:\n- a lid\n- a <b>"
    html = "<p>Use &lt;script&gt; &amp; go.<br>Now.</p><p>It has:</p><ul><li>a lid</li><li>a &lt;b&gt;</li></ul>"
    assert as_html(text) == html


def test_a_failed_row_keeps_its_cell_and_is_listed_by_its_row_until_it_is_mended(batch):
    broken = SHOPIFY.replace(",touring,", ",touring@500,")
    for asked in (2, 0):
        done = batch(saved(broken), "-o", "out.csv", *BODY)
        assert (done.status, len(done.asked), "row 4: the position" in done.err) == (1, asked, True)
        assert column("Body (HTML)") == [BODIES[0], "", "<p>Ash &amp; glass fibre.</p>", BODIES[2]]
    assert (len(batch(saved(SHOPIFY, "mended.csv"), "-o", "out.csv", *BODY).asked), written()) == (1, FILLED)


def test_three_commands_fill_three_columns_and_each_can_be_done_again_alone(batch):
    for into in ("Snippet", "SEO Title", "Slogan"):
        assert batch(saved(SHOPIFY), "-o", "out.csv", "--into", into, "--keywords", into).status == 0
    batch("in.csv", "-o", "out.csv", *BODY)
    other = ["in.csv", "-o", "out.csv", "--into", "Snippet", "--keywords", "new"]
    assert (batch(*other).status, len(batch(*other, "--overwrite").asked), batch(*other).asked) == (2, 3, [])
    header, first, variant, *_ = cells_of(written())
    assert (header[-3:], first[-3:]) == (
        ["SEO Title", "Snippet", "Slogan"],
        ["SEO Title café.", "new café.", "Slogan café."],
    )
    assert (first[2], len(variant)) == (BODIES[0], len(header))
    before = written()
    Path("out.csv").unlink()
    assert (batch("in.csv", "-o", "out.csv", *BODY).asked, written()) == ([], before)


def test_another_column_s_texts_follow_their_rows(batch):
    batch(saved(SHOPIFY), "-o", "out.csv", *BODY)
    header, rest = SHOPIFY.split("\n", 1)
    saved(f"{header}\nhook,Brass Hook,<p>One screw.</p>,,,,,,,\n{rest}")
    assert "its own command writes the other 1" in batch("in.csv", "-o", "out.csv", "--into", "SEO Title").err
    assert column("Body (HTML)") == ["<p>One screw.</p>", BODIES[0], "", *BODIES[1:]]
    refused = batch(saved(WOOCOMMERCE), "-o", "out.csv", "--into", "Name")
    assert (refused.status, "fit no row" in refused.err) == (2, True)


def test_a_stopped_job_goes_on_and_one_that_fails_shows_what_it_finished(batch):
    assert batch(saved(SHOPIFY), "-o", "out.csv", *BODY, stop_after=1).status is None
    assert batch("in.csv", "-o", "out.csv", *BODY, stop_after=1, stop=ModelError("the server is gone")).status == 1
    assert column("Body (HTML)")[2:] == [BODIES[1], "<p>Three legs.</p>"]
    assert (len(batch("in.csv", "-o", "out.csv", *BODY).asked), written()) == (1, FILLED)


def test_the_log_can_be_had_without_writing_again(batch):
    batch(saved(SHOPIFY), "-o", "out.csv", *BODY)
    for log in ("log.xlsx", "log.xlsx", "log.jsonl"):
        assert batch("in.csv", "-o", "out.csv", *BODY, "--log", log).asked == []
        assert [record["seed"] for _, record in read_results(log)] == [1, 2, 3]


def test_a_text_that_the_encoding_cannot_hold_waits_in_the_journal(batch):
    job = ["-o", "out.csv", "--into", "SEO Title", "--keywords", "Łódź"]
    done = batch(saved(SHOPIFY.encode("cp1252")), *job)
    assert (done.status, '"CSV UTF-8"' in done.err) == (1, True)
    assert Path("out.csv").read_bytes() == SHOPIFY.encode("cp1252")
    assert (batch(saved(SHOPIFY), *job).asked, column("SEO Title")[0]) == ([], "Łódź café.")


def test_a_list_of_one_column_gains_a_second(batch):
    batch(saved("keywords\ncat, dog\nrat\n"), "-o", "out.csv", "--into", "Story")
    assert written() == 'keywords,Story\n"cat, dog",cat dog café.\nrat,rat café.\n'


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-o", "in.csv", "--overwrite"], "is the file being read"),
        (["-o", "out.xlsx"], "-o in-filled.csv"),
        ([], "-o in-filled.csv"),
        (["-o", "mine.csv"], "already exists"),
        (["-o", "out.csv", "--log", "mine.csv"], "already exists"),
        (["-o", "out.csv", "--log", "in.csv", "--overwrite"], "is the file being read"),
        (["-o", "out.csv", "--log", "out.csv"], "both the table and its log"),
        (["-o", "out.csv", "--avoid", "{Band}"], "no column fills {Band}"),
        (["-o", "out.csv", "-n", "2"], "one text"),
        (["-o", "out.csv", "--effort", "most"], "effort must be"),
    ],
)
def test_a_wrong_call_changes_nothing(batch, tmp_path, flags, message):
    saved("mine", "mine.csv")
    done = batch(saved(SHOPIFY), *BODY, *flags)
    assert (done.status, done.asked, message in done.err) == (2, [], True)
    assert {path.name: path.read_bytes().decode() for path in tmp_path.iterdir()} == {
        "in.csv": SHOPIFY,
        "mine.csv": "mine",
    }


def test_a_fitted_cell_keeps_its_html(batch, monkeypatch):
    cell = '<p class="a">The <a href="/b">best</a> mug&nbsp;here.</p>\\n<ul><li>Clay</li></ul>'
    monkeypatch.setattr(Rules, "check", lambda rules, _: Verdict(rules.request.text.replace("mug", "cup"), 5, (), ()))
    write_sheet(Path("in.csv"), ["Name", "Body"], [["a", cell], ["b", cell.replace("mug", "jug")]])
    assert batch("in.csv", "-o", "out.csv", "--into", "Body", "--task", "fit").status == 0
    assert column("Body") == [cell.replace("mug", "cup"), cell.replace("mug", "jug")]


def test_descriptions_are_never_replaced_by_stories_unasked(batch):
    done = batch(saved("SKU,Description\n1,Tin mug.\n"), "-o", "out.csv", "--into", "Description")
    assert [(request.task, request.facts) for request in done.asked] == [("text", "Tin mug.")]
    (title,) = batch(saved("Name,Details\nMug,Clay.\n"), "-o", "titles.csv", "--into", "SEO Title").asked
    assert (title.facts, title.headline) == ("Mug\nClay.", True)
    assert "assuming --task story" in batch(saved("SKU,Note\n1,a\n"), "-o", "other.csv", "--into", "Note").err
