import io
from itertools import product

import docx
from playwright.sync_api import expect
from web.page.steps import add_keywords, button, choose, downloaded, drop, paste, reopened, write

FROM_WORD = "a.\tHarvest – To gather crops\nb.\tLantern\nc.\tMeadow"


def test_a_list_from_word_becomes_a_worksheet_with_its_own_definitions(visit):
    page = visit(script="window.print = () => {}")
    paste(page, FROM_WORD)
    expect(page.locator(".word").first).to_have_value("harvest")
    page.get_by_label("1", exact=True).click()
    write(page, 1).locator("textarea").fill("The harvest was in.\n\nA lantern lit the meadow.")
    page = reopened(page)

    def make(kind):
        choose(page, "All work", "Make a worksheet")
        dialog = page.get_by_role("dialog")
        dialog.get_by_label("Title").fill("Week 3")
        dialog.get_by_label("Add a glossary").check()
        dialog.get_by_label("The model writes").uncheck()
        dialog.get_by_label("Kind").select_option(label=kind)
        button(dialog, "Make it").click()

    file = downloaded(page, lambda: make("A gap-fill, for Word"))
    lines = [paragraph.text for paragraph in docx.Document(io.BytesIO(file)).paragraphs]
    assert (lines[0], lines[-3]) == ("Week 3", "harvest: To gather crops")
    assert b"The {{c1::harvest}} was in." in downloaded(page, lambda: make("Cloze notes, for Anki"))
    assert downloaded(page, lambda: make("GIFT questions, for Moodle")).count(b"::Week 3") == 3
    make("A gap-fill, to print")
    expect(page.frame_locator("#printed").locator("body")).to_contain_text("Week 3 Name:")
    plain = downloaded(page, lambda: choose(page, "All work", "Download for Word"))
    assert len(docx.Document(io.BytesIO(plain)).paragraphs) == 2


def test_the_models_definitions_and_questions_are_shown_before_they_are_printed(visit, writer):
    page = visit(script="window.print = () => {}")
    paste(page, FROM_WORD)
    expect(page.locator(".word")).to_have_count(3)
    page.get_by_label("Reading level").select_option("C1")
    page.get_by_label("1", exact=True).click()
    write(page, 1).locator("textarea").fill("Tom saw the harvest. A lantern lit the meadow.")
    dialog = page.get_by_role("dialog")
    for answer, sheets in [("Cancel", 0), ("Use it", 1)]:
        choose(page, "All work", "Make a worksheet")
        dialog.get_by_label("Add a glossary").check()
        dialog.get_by_label("Questions on each text").fill("1")
        button(dialog, "Make it").click()
        expect(dialog).to_contain_text("lantern: a thingmeadow: a thingWhat came first? – Tom")
        button(dialog, answer).click()
        expect(page.locator("#printed")).to_have_count(sheets)
    sheet = page.frame_locator("#printed")
    expect(sheet.locator(".glossary")).to_contain_text("harvest: To gather crops lantern: a thing")
    expect(sheet.locator(".answers")).to_contain_text("Q1. Tom")
    assert writer.tested[0]["level"] == "C1"


def test_a_long_list_of_known_words_is_opened_kept_and_held_to(visit, writer):
    page = visit()
    known = ["sun", "go", "still", "ice cream", *map("".join, product("bcdfghjkl", repeat=3))]
    add_keywords(page, "violin")
    page.get_by_role("button", name="More options").click()
    drop(page, "known.csv", "\n".join(known).encode(), "#known")
    expect(page.locator("#notice")).to_contain_text("Read known.csv")
    page = reopened(page)
    draft = write(page)
    assert list(writer.started[0].known) == known
    draft.locator("textarea").fill("The violin wept.")
    expect(draft.locator(".faults")).to_contain_text('not known: "wept"')


def test_a_level_makes_other_forms_count_until_that_is_turned_off(visit, writer):
    page = visit()
    add_keywords(page, "forgive")
    page.get_by_label("Reading level").select_option("A2")
    write(page)
    page.get_by_role("button", name="More options").click()
    page.get_by_label("Other forms count").uncheck()
    page.get_by_label("Reading level").select_option("B1")
    write(page, 6)
    assert [request.inflect for request in writer.started] == [True, False]
