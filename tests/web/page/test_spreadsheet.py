"""A spreadsheet, from the drop to the download of the same file with its texts."""

import io
import threading
from pathlib import Path

import openpyxl
import pytest
from batch.shop_files import SHOPIFY, WOOCOMMERCE, cells_of, changed_cells, workbook_of
from endpoint.mock import mock_server, refusal
from playwright.sync_api import expect
from web.fakes import eventually, serving
from web.page.steps import PHONE, add_keywords, button, choose, downloaded, drop, reopened, set_length, undo

from keywright import Endpoint, Writer
from keywright.errors import ModelError

WORDS = ["apple", "boat", "cat", "door", "egg", "fish"]
MUGS = "Product,Details,Tags\n" + "".join(f"Mug {n},Clay.,{word}\n" for n, word in enumerate(WORDS))


def opened(page, content, name="shop.csv", words="12-12"):
    drop(page, name, content if isinstance(content, bytes) else content.encode())
    expect(page.locator(".table-desk h2")).to_have_text(name)
    if words:
        page.get_by_role("textbox", name="Words", exact=True).fill(words)
    return page.locator(".tally")


def press(page, name):
    button(page, name).click()


def row(page, number):
    return page.locator(".table-rows .row").filter(has=page.locator("h3", has_text=f"Row {number} "))


def her_file(page):
    return downloaded(page, button(page, "Download my file").click)


@pytest.mark.parametrize(
    ("content", "into", "count"), [(SHOPIFY, "Body (HTML)", 3), (WOOCOMMERCE, "Description", 2)], ids=["shopify", "woo"]
)
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_shop_s_export_comes_back_with_its_texts_and_her_edits(visit, writer, content, into, count, suffix):
    page = visit()
    before = content.encode() if suffix == "csv" else workbook_of(content)
    tally = opened(page, before, f"shop.{suffix}")
    expect(page.get_by_label("Column to fill")).to_have_value(into)
    expect(page.get_by_label("Column with the keywords")).to_have_value("Tags")
    expect(page.locator(".preview")).to_contain_text("19.90")
    press(page, f"Write the {count} rows")
    expect(tally).to_have_text(f"{count} of {count} rows written · 1 with nothing to write about")
    assert {request.words for request in writer.started} == {(12, 12)}
    boxes = page.locator(".table-rows textarea")
    boxes.last.fill("=Mine <b> & yours.")
    texts = [f"<p>{box.input_value()}</p>" for box in boxes.all()[:-1]] + ["<p>=Mine &lt;b&gt; &amp; yours.</p>"]
    after = her_file(page)
    if suffix == "xlsx":
        assert list(changed_cells(before, after).values()) == texts
    else:
        old, new = cells_of(content), cells_of(after.decode())
        pairs = (pair for rows in zip(old, new, strict=True) for pair in zip(old[0], *rows, strict=True))
        assert [(name, now) for name, was, now in pairs if was != now] == [(into, text) for text in texts]


def test_rows_are_tried_and_written_across_a_closed_tab(visit, writer):
    page = visit()
    tally = opened(page, MUGS + "Odd one,Tin.,a@end b@start c d e f g h i j k l m n o\n")
    page.get_by_label("What to write").last.fill("Describe {colour}.")
    expect(page.locator(".control .failure")).to_contain_text("no column fills {colour}")
    page.get_by_label("What to write").last.fill("Sell {product}.")
    expect(row(page, 8).locator(".failure")).to_contain_text("Impossible")
    expect(page.locator(".control .failure")).to_be_hidden()
    press(page, "Try three rows")
    expect(tally).to_have_text("3 of 7 rows written · 1 impossible")
    assert [request.prompt for request in writer.started] == [f"Sell Mug {n}." for n in range(3)]

    writer.hold_after = 4
    press(page, "Write the 3 rows left")
    eventually(lambda: len(writer.started) == 5)
    expect(tally).to_contain_text("4 of 7")
    tally = (page := reopened(page)).locator(".tally")
    eventually(lambda: writer.abandoned)
    writer.may_finish.set()
    writer.write_error = ModelError("the window is too short")
    press(page, "Write the 2 rows left")
    expect(tally).to_have_text("4 of 7 rows written · 2 failed · 1 impossible")
    page.get_by_label("Only failed").check()
    expect(page.locator(".table-rows .failure")).to_contain_text(["too short", "too short", "Impossible"])
    writer.write_error = None
    press(page, "Write the 2 rows left")
    expect(tally).to_have_text("6 of 7 rows written · 1 impossible")
    assert [request.prompt for request in writer.started].count("Sell Mug 3.") == 1

    header, *rows = cells_of(her_file(page).decode())
    assert (header[-1], [cells[2] in cells[3] for cells in rows]) == ("Text", [True] * 6 + [False])
    log = downloaded(page, lambda: choose(page.locator(".control"), "More", "log for Excel"))
    header, first, *_ = openpyxl.load_workbook(io.BytesIO(log)).active.values
    assert dict(zip(header, first, strict=True))["prompt"] == "Sell Mug 0."


def test_a_row_is_edited_by_its_rules_written_again_and_copied(visit):
    page = visit()
    opened(page, MUGS, words="4-12")
    first = row(page, 2)
    button(first, "Write").click()
    expect(first.locator(".state")).to_have_text("12 words")
    box = first.locator("textarea")
    written = box.input_value()
    box.fill("=A dragon drinks here.")
    expect(first.locator(".rules .broken")).to_contain_text(["Keywords", "True to the source"])
    box.fill("=An apple of clay.")
    expect(first.locator(".rules li:not(.met)")).to_have_count(0)
    button(first, "Write again").click()
    expect(box).to_have_value(written)
    button(first, "Other text").click()
    button(first, "Copy").click()
    expect(page.locator("#notice")).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "=An apple of clay."
    assert cells_of(her_file(page).decode())[1][3] == "'=An apple of clay."


def test_texts_outlast_other_settings_the_form_and_a_mended_file(visit, writer):
    page = visit()
    tally = opened(page, MUGS)
    press(page, "Try three rows")
    expect(tally).to_contain_text("3 of 6")
    row(page, 2).locator("textarea").fill("My apple mug.")
    page.get_by_label("What to write").last.fill("{nothing}")
    expect(page.locator(".control .failure")).to_be_visible()
    expect(page.locator(".table-rows textarea")).to_have_count(3)
    page.get_by_label("What to write").last.fill("Sell {Product}.")
    press(page, "Write again the 2 rows that changed")
    eventually(lambda: len(writer.started) == 5)
    expect(button(page, "Write the 3 rows left")).to_be_visible()

    page.get_by_label("Column to fill").select_option(label="A new column…")
    page.get_by_label("Name of the new column").fill("Slogan")
    page.keyboard.press("Enter")
    press(page, "Write the 6 rows")
    expect(page.locator(".in-download")).to_contain_text("3 texts in Text, 6 texts in Slogan")

    press(page, "← All work")
    set_length(page, 30, 30)
    add_keywords(page, "{Tags}")
    page.locator("#write").click()
    expect(page.locator("#notice")).to_contain_text("{Tags} is a column of shop.csv")
    press(page, "Open")
    expect(page.locator("#notice")).to_be_hidden()
    header, *lines = MUGS.replace("boat", "ship").replace("Mug 2", "Cup 2").splitlines()
    tally = opened(page, "\n".join([header, "Jug,Tin.,gull", *reversed(lines)]), "mended.csv", words=None)
    expect(page.locator("#notice")).to_contain_text("with 7 texts from before")
    page.get_by_label("Column to fill").select_option("Text")
    expect(tally).to_have_text("2 of 7 rows written")
    expect(row(page, 8).locator("textarea")).to_have_value("My apple mug.")
    expect(row(page, 7).locator(".state")).to_contain_text("before the row or its settings changed")
    assert len(writer.started) == 11

    press(page, "← All work")
    expect(page.locator(".table .hint")).to_contain_text(["2 texts in Text", "3 texts in Text · 6 texts in Slogan"])
    button(page.locator(".table").last, "Delete").click()
    undo(page)
    expect(page.locator(".table .hint").last).to_contain_text("6 texts in Slogan")


def test_two_tabs_write_no_row_twice(visit, writer):
    page = visit()
    tally = opened(page, MUGS)
    writer.hold_after = 1
    press(page, "Write the 6 rows")
    eventually(lambda: len(writer.started) == 2)
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator(".tally")).to_have_text("1 of 6 rows written · being written in another tab")
    expect(button(row(other, 7), "Write")).to_be_disabled()
    other.keyboard.press("ControlOrMeta+Enter")
    writer.may_finish.set()
    for shown in (tally, other.locator(".tally")):
        expect(shown).to_have_text("6 of 6 rows written")
    assert len(writer.started) == 6


def test_an_endpoint_writes_several_rows_at_once_and_its_outage_loses_none(visit):
    meeting, has_credit = threading.Barrier(3, timeout=20), threading.Event()

    def answer(body):
        word = next(word for word in WORDS if f'"{word}"' in body["messages"][-1]["content"])
        if word == WORDS[-1] and not has_credit.is_set():
            return refusal(402, "no credit")
        if word in WORDS[:3]:
            meeting.wait()
        return f"Mara drew one {word}."

    with mock_server() as server, serving(Writer("big", endpoint=Endpoint(server.url, parallel=3))) as address:
        server.answer = answer
        page = visit(address=address)
        tally = opened(page, "keywords,words,effort\n" + "".join(f"{word},3-40,fast\n" for word in WORDS), words=None)
        press(page, "Write the 6 rows")
        expect(page.locator(".control .failure")).to_contain_text("wants payment")
        expect(tally).to_have_text("5 of 6 rows written")
        has_credit.set()
        press(page, "Write the 1 row left")
        expect(tally).to_have_text("6 of 6 rows written")
        assert [cells[-1] for cells in cells_of(her_file(page).decode())[1:]] == [f"Mara drew one {w}." for w in WORDS]


def test_a_file_of_requests_sets_its_own_rules(visit, writer):
    page = visit()
    opened(page, "id,keywords,words\na,cat@50,20\nb,dog,\n")
    press(page, "Write the 2 rows")
    expect(page.locator(".tally")).to_have_text("2 of 2 rows written")
    assert [(request.task, request.words) for request in writer.started] == [("story", (18, 20)), ("story", (12, 12))]


def test_a_spreadsheet_that_0_4_0_exported_opens_with_its_texts(visit, writer):
    page = visit()
    drop(page, "work.json", Path(__file__).with_name("spreadsheet-0.4.0.json").read_bytes())
    expect(page.locator(".table .hint")).to_have_text("Spreadsheet · 3 texts")
    press(page, "Open")
    press(page, "Write the 1 row left")
    expect(page.locator(".tally")).to_have_text("4 of 4 rows written")
    expect(page.locator(".state")).to_have_text(["12 words"] * 4)
    assert [(request.prompt, request.avoid) for request in writer.started] == [("Describe Mug 3.", ("best", "cheap"))]


def test_forty_eight_columns_fit_a_phone(visit):
    page = visit(**PHONE)
    more = ",".join(f"Google Shopping / Custom Label {n}" for n in range(45))
    opened(page, f"Title,Description,Tags,{more}\nMug,Clay.,cat{',some value' * 45}\n")
    press(page, "Write the 1 row")
    expect(page.locator(".tally")).to_have_text("1 of 1 row written")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
    assert page.locator(".table-desk").bounding_box()["height"] < 2.5 * PHONE["viewport"]["height"]


def test_her_own_descriptions_are_fitted_inside_their_html(visit):
    page = visit()
    opened(page, "Title,Description,Tags\nMug,<p>A <b>clay</b> mug.</p>,lid\n", words=None)
    page.locator(".table-settings summary").click()
    page.locator(".table-settings").get_by_label("Kind of text").select_option("fit")
    press(page, "Write the 1 row")
    expect(page.locator(".tally")).to_have_text("1 of 1 row written")
    assert cells_of(her_file(page).decode())[1][1] == "<p>A <b>clay</b> mug. Then came the lid.</p>"
