"""Documents and word lists, from the drop to the printed or downloaded result."""

import io

import docx
import openpyxl
from playwright.sync_api import expect
from web.fakes import eventually
from web.page.steps import add_keywords, button, choose, drop, paste, undo, write

SENTENCE = "Zoë found a violin in the attic of the old house by the harbour."
WORDS = ["apple", "boat", "cat", "door", "egg", "fish", "garden", "hat", "ice", "jam"]


def word_file(text):
    document, file = docx.Document(), io.BytesIO()
    document.add_paragraph(text)
    document.save(file)
    return file.getvalue()


def workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def test_documents_are_read_as_their_text_and_a_drop_can_be_undone(visit):
    page = visit()
    page.get_by_label("Summary").click()
    document = page.get_by_label("Document", exact=True)
    document.fill("My own words.")
    for name, content in {
        "a.txt": SENTENCE.encode("cp1252"),
        "b.html": f"<html><body><!-- hidden --><article><p>{SENTENCE}</p></article></body></html>".encode(),
        "c.md": SENTENCE.replace("violin", "**violin**").encode(),
        "d.docx": word_file(SENTENCE),
    }.items():
        drop(page, name, content)
        expect(page.locator("#notice")).to_contain_text(f"Read {name}.")
        assert document.input_value().strip() == SENTENCE
        undo(page)
        expect(document).to_have_value("My own words.")
    drop(page, "a.txt", SENTENCE.encode())
    expect(document).to_have_value(SENTENCE)
    add_keywords(page, "violin")
    undo(page)
    expect(page.locator(".word")).to_have_value("violin")
    for name, content in {"broken.pdf": b"%PDF-1.7", "empty.txt": b""}.items():
        with page.expect_file_chooser() as chooser:
            button(page, "Choose a document").click()
        chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})
        expect(page.locator("#notice .problem")).to_contain_text(name)
    expect(document).to_have_value("My own words.")


def test_a_teacher_goes_from_a_pasted_list_to_printed_sheets(visit, writer):
    page = visit(script="window.print = () => (parent.printed = getComputedStyle(document.body).fontFamily)")
    paste(page, "Week 3 spelling words:\n" + "\n".join(f"{number}. {word}" for number, word in enumerate(WORDS, 1)))
    expect(page.locator("#notice")).to_contain_text("Added 10 keywords. Some was taken for headings")
    page.get_by_label("Keywords in each story").fill("5")
    page.get_by_label("Reading level").select_option("A2")
    page.get_by_label("1", exact=True).click()
    write(page, 2).locator("textarea").fill("An apple, a boat, a cat, a door and an egg.")
    assert [[keyword.text for keyword in request.keywords] for request in writer.started] == [WORDS[:5], WORDS[5:]]
    assert {request.level for request in writer.started} == {"A2"}

    sheet = page.frame_locator("#printed")
    choose(page, "All work", "Print a gap-fill")
    button(page, "Go on anyway").click()  # the fake writer keeps to no level
    expect(sheet.locator(".gaps").first).to_contain_text("An (1)")
    expect(sheet.locator(".answers")).to_contain_text("jam")
    eventually(lambda: "Georgia" in page.evaluate("window.printed ?? ''"))
    choose(page.locator(".draft").first, "More", "Print a reading sheet")
    expect(sheet.locator("strong")).to_have_text(WORDS[:5])


def test_a_table_dropped_on_the_keywords_is_a_list(visit):
    page = visit()
    drop(page, "words.xlsx", workbook([["Word", "Meaning"], ["gull", "a sea bird"], ["tide", "a flow"]]), ".keywords")
    expect(page.locator(".keyword")).to_have_count(2)
    undo(page)
    expect(page.locator(".keyword")).to_have_count(0)
