import io
import json

import docx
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

DOCUMENT = "The sun went down behind the lighthouse, and then all was still. " * 20


def test_work_lasts_and_other_tabs_follow(visit):
    page = visit()
    other = page.context.new_page()
    other.goto(page.url)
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
    choose(page, "All work", "Clear everything")
    expect(page.locator(".welcome")).to_be_visible()
    assert (stored(page, "texts"), [record["id"] for record in stored(page, "records")]) == ([], ["form"])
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
