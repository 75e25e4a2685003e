import io
import json
from pathlib import Path

import docx
import pytest
from playwright.sync_api import expect
from web.page.steps import (
    add_keywords,
    button,
    choose,
    downloaded,
    drop,
    reopened,
    stored,
    text_of,
    undo,
    write,
    write_story,
)

STORED = Path(__file__).parent / "stored"  # by the page of each release
DOCUMENT = "The sun went down behind the lighthouse, and then all was still. " * 20


def clear(page):
    choose(page, "All work", "Clear everything")
    button(page, "Clear").click()
    expect(page.locator(".welcome")).to_be_visible()


def expect_keywords(page, *words):
    expect(page.locator(".word")).to_have_count(len(words))
    for row, word in zip(page.locator(".word").all(), words, strict=True):
        expect(row).to_have_value(word)


def another_tab(page):
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator("main[inert]")).to_have_count(0)
    return other


def test_work_lasts_and_other_tabs_follow(visit):
    page = visit()
    other = another_tab(page)
    page.bring_to_front()
    text = text_of(write_story(page))
    page.get_by_label("Add keywords").fill("half a wor")
    expect(other.locator(".draft")).to_have_count(3)
    other.locator(".draft").first.get_by_label("Star").click()
    choose(other.locator(".draft").last, "More", "Delete")
    expect(page.locator(".draft")).to_have_count(2)

    page = reopened(page)
    expect(page.locator(".star[aria-pressed=true]")).to_have_count(1)
    assert (page.locator(".draft").count(), text_of(page.locator(".draft").first)) == (2, text)
    expect(page.get_by_label("Position of violin")).to_have_attribute("aria-valuetext", "50–60%")
    expect(page.get_by_label("Add keywords")).to_have_value("half a wor")


def test_a_document_is_stored_once_and_goes_with_its_last_use(visit):
    page = visit()
    page.get_by_label("Summary").click()
    for typed in (DOCUMENT[:500], DOCUMENT):
        page.get_by_label("Document", exact=True).fill(typed)
    write(page)
    write(page, 6)
    assert [kept["text"] for kept in stored(page, "texts")] == [DOCUMENT]
    clear(page)
    assert (stored(page, "texts"), len(stored(page, "records"))) == ([], 1)  # the blank form
    undo(page)
    page = reopened(page)
    expect(page.locator(".draft")).to_have_count(6)
    expect(page.get_by_label("Document", exact=True)).to_have_value(DOCUMENT)


def test_search_star_delete_and_put_back(visit):
    page = visit()
    write_story(page, "café@50")
    page.get_by_label("Remove café").click()
    write_story(page, "gull", 30, drafts=6).get_by_label("Star").click()
    drafts, search = page.locator(".draft"), page.get_by_label("Search your work")
    search.fill("CAFE sun")
    expect(drafts.locator("mark")).to_have_text(["café"] * 3)
    choose(page, "Request", "Put in the form")
    expect(page.locator(".word")).to_have_value("café")
    expect(page.get_by_label("Most words")).to_have_value("20")
    undo(page)
    expect(page.locator(".word")).to_have_value("gull")
    page.get_by_label("Starred").check()
    expect(page.locator("#no-match")).to_be_visible()
    search.clear()
    expect(drafts).to_have_count(1)
    page.get_by_label("Starred").uncheck()
    choose(page, "Request", "Delete with its drafts")
    expect(drafts).to_have_count(3)
    button(page.locator("#notice"), "Undo").click()
    expect(drafts).to_have_count(6)


def test_drafts_download_as_text_markdown_and_word(visit):
    page = visit()
    draft = write_story(page)
    draft.locator("textarea").fill("A *violin* <b>sang</b>.")

    def saved(item):
        return downloaded(page, lambda: choose(draft, "More", item))

    assert saved("as text") == b"A *violin* <b>sang</b>.\n"
    assert saved("as Markdown").startswith(rb"A \***violin**\* \<b\>")
    (paragraph,) = docx.Document(io.BytesIO(saved("for Word"))).paragraphs
    assert (paragraph.text, [run.text for run in paragraph.runs if run.bold]) == (text_of(draft), ["violin"])


def test_an_export_opens_in_another_browser(visit):
    page = visit()
    text = text_of(write_story(page))
    export = downloaded(page, lambda: choose(page, "All work", "Export everything"))
    page = visit()
    for name, content, told in [
        ("work.json", export, "Brought in 3 new texts"),
        ("work.json", export, "Brought in 0 new texts"),
        ("later.json", json.dumps(json.loads(export) | {"version": 2}).encode(), "from a later Keywright"),
        ("other.json", b'["violin"]', "other.json is not work exported"),
    ]:
        drop(page, name, content)
        expect(page.locator("#notice")).to_contain_text(told)
    assert (page.locator(".draft").count(), text_of(page.locator(".draft").first)) == (3, text)
    expect(page.locator(".word")).to_have_value("violin")


def test_a_browser_that_keeps_nothing_says_so_and_still_writes(visit):
    page = visit(script="IDBFactory.prototype.open = () => { throw new DOMException('', 'SecurityError'); }")
    expect(page.locator("#storage-problem")).to_contain_text("not keeping your work")
    add_keywords(page, "violin")
    write(page)
    assert b"violin" in downloaded(page, lambda: choose(page, "All work", "Export everything"))


@pytest.mark.parametrize("script", ["", "delete Navigator.prototype.locks"], ids=["localhost", "plain HTTP"])
def test_each_tab_keeps_its_own_keywords(visit, script):
    page = visit(script=script)
    add_keywords(page, "violin")
    stored(page, "records")
    other = another_tab(page)
    other.get_by_label("Remove violin").click()
    add_keywords(other, "gull")
    stored(other, "records")
    page.reload()
    other.reload()
    expect_keywords(page, "violin")
    expect_keywords(other, "gull")


def test_the_keywords_of_a_closed_tab_return_in_the_next(visit):
    page = visit()
    other = another_tab(page)
    add_keywords(page, "violin")
    add_keywords(other, "gull")
    stored(page, "records")
    page.close()
    other.wait_for_function("async () => (await navigator.locks.query()).held.length === 2")
    expect_keywords(another_tab(other), "violin")


def test_a_draft_in_progress_fails_only_when_its_tab_closes(visit, writer):
    page = visit()
    writer.may_finish.clear()
    add_keywords(page, "violin")
    page.locator("#write").click()
    expect(page.locator(".in-progress .prose")).to_contain_text("sun")
    other = another_tab(page)
    expect(other.get_by_text("being written in another tab")).to_be_visible()
    expect(other.locator(".failure")).to_be_empty()
    page.close()
    expect(other.locator(".failure")).to_contain_text("No draft was finished")
    expect(other.get_by_text("being written in another tab")).to_be_hidden()


def test_clear_asks_first_and_its_undo_spares_later_work(visit):
    page = visit()
    write_story(page)
    choose(page, "All work", "Clear everything")
    expect(page.get_by_role("dialog")).to_contain_text("removes 3 texts")
    page.keyboard.press("Enter")  # on Cancel
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.locator(".draft")).to_have_count(3)

    clear(page)
    add_keywords(page, "gull")
    page.get_by_label("Most words").fill("30")
    write(page)
    undo(page)
    expect(page.locator(".draft")).to_have_count(6)
    expect_keywords(page, "violin", "gull")
    expect(page.get_by_label("Fewest words")).to_have_value("20")
    expect(page.get_by_label("Most words")).to_have_value("30")
    expect(page.locator("#notice")).to_contain_text("apart from what you have changed")


def test_an_export_brings_back_the_form_after_a_clear(visit):
    page = visit()
    page.get_by_label("Words to avoid").fill("storm")
    write_story(page)
    export = downloaded(page, lambda: choose(page, "All work", "Export everything"))
    clear(page)
    drop(page, "work.json", export)
    expect(page.locator(".draft")).to_have_count(3)
    page = reopened(page)
    expect_keywords(page, "violin")
    expect(page.get_by_label("Words to avoid")).to_have_value("storm")
    expect(page.get_by_label("Most words")).to_have_value("20")


def test_undoing_an_import_spares_what_was_done_since(visit):
    page = visit()
    add_keywords(page, "mine")
    drop(page, "work.json", (STORED / "export-0.4.0.json").read_bytes())
    page.get_by_label("Draft 2").locator("textarea").fill("My own words.")
    add_keywords(page, "later")
    undo(page)
    expect(page.locator(".draft")).to_have_count(2)  # the edited one, and the other of its request
    expect(page.locator(".table")).to_have_count(0)
    expect(page.get_by_label("Draft 2").locator("textarea")).to_have_value("My own words.")
    expect_keywords(page, "mine", "later")


# The database as release 0.4.0 made it.
PUT_DATABASE = """(stores) => new Promise((resolve) => {
    const request = indexedDB.open("keywright", 1);
    request.onupgradeneeded = ({ target: { result } }) => {
        const records = result.createObjectStore("records", { keyPath: "id" });
        const texts = result.createObjectStore("texts", { keyPath: "id", autoIncrement: true });
        records.createIndex("texts", "texts", { multiEntry: true });
        texts.createIndex("length", "length");
        stores.records.forEach((record) => records.put(record));
        stores.texts.forEach((text) => texts.put(text));
    };
    request.onsuccess = () => resolve(request.result.close());
})"""


@pytest.mark.parametrize("kept_as", ["database", "export"])
def test_what_release_0_4_0_stored_opens_whole(visit, kept_as):
    page = visit()
    content = (STORED / f"{kept_as}-0.4.0.json").read_bytes()
    if kept_as == "export":
        drop(page, "keywright-work.json", content)
    else:
        address = page.url
        page.goto(f"{address}docs")
        page.evaluate("() => new Promise((resolve) => (indexedDB.deleteDatabase('keywright').onsuccess = resolve))")
        page.evaluate(PUT_DATABASE, json.loads(content))
        page.goto(address)

    export = json.loads((STORED / "export-0.4.0.json").read_bytes())
    expect(page.locator(".draft")).to_have_count(4)
    texts = {record["text"] for record in export["records"] if record["kind"] == "draft"}
    assert set(map(text_of, page.locator(".draft").all())) == texts
    expect(page.locator(".star[aria-pressed=true]")).to_have_count(1)
    expect(page.get_by_label("Draft 2").locator(".faults")).to_contain_text("5 words")
    expect(page.get_by_label("Fitted").locator(".notes")).to_have_text("Nothing had to change.")
    expect(page.get_by_label("shop.csv")).to_contain_text("2 texts")
    expect_keywords(page, "violin", "gull")
    expect(page.get_by_label("Position of violin")).to_have_attribute("aria-valuetext", "50–60%")
    expect(page.get_by_label("Document", exact=True)).to_have_value(export["texts"][0])
    expect(page.get_by_label("Reading level")).to_have_value("B1")
    expect(page.get_by_label("Words to avoid")).to_have_value("storm")
    button(page.get_by_label("shop.csv"), "Open").click()
    for row, word in enumerate(["cup", "pot"], 2):
        box = page.get_by_role("textbox", name=f"Row {row} · {word}")
        expect(box).to_have_value(f"The sun went down {word} then all was still. The sun went.")
