import re
from urllib.parse import urlsplit

from playwright.sync_api import expect
from web.fakes import eventually, serving
from web.page.steps import add_keywords, button, choose, set_length, write, write_story

from keywright.errors import ModelError
from keywright.web import queueing


def test_loading_progress_stopping_and_failure(visit, writer, monkeypatch):
    monkeypatch.setattr(queueing, "QUIET_SECONDS", 0.05)
    writer.may_load.clear()
    writer.may_finish.clear()
    page = visit()
    expect(page.locator("#model")).to_contain_text("Loading")
    page.get_by_text("Try an example").click()
    page.keyboard.press("Enter")
    pending = page.get_by_label("Draft in progress")
    expect(pending).to_contain_text("Loading the model")
    writer.may_load.set()
    expect(pending.locator(".prose")).to_contain_text("lighthouse")
    expect(pending.locator("progress")).to_have_js_property("value", 0.5)
    expect(page.locator("#model")).to_have_text("Ready")
    pending.get_by_text("Stop").click()
    eventually(lambda: writer.abandoned)
    expect(page.locator(".welcome")).to_be_visible()

    writer.write_error = ModelError("the window is too short")
    page.locator("#write").click()
    expect(page.locator(".failure")).to_have_text("The window is too short")


def test_nothing_but_stop_ends_a_run(visit, writer):
    page = visit()
    draft = write_story(page)
    writer.may_finish.clear()
    page.locator("#write").click()
    pending = page.get_by_label("Draft in progress")
    expect(pending.locator(".prose")).to_contain_text("sun")

    page.locator("#write").click()
    expect(page.locator("#notice")).to_contain_text("being written already")
    add_keywords(page, "gull")
    page.keyboard.press("Enter")
    set_length(page, 1, 1)
    page.locator("#write").click()
    expect(page.locator("#form-problem")).to_contain_text("Impossible")
    expect(pending).to_have_count(1)
    set_length(page, 30, 30)
    draft.locator("textarea").click(position={"x": 20, "y": 15})
    draft.locator(".rewrite").click()
    expect(pending.first).to_contain_text("Waiting its turn")

    writer.may_finish.set()
    expect(page.locator(".draft")).to_have_count(9)
    assert writer.abandoned == []
    rewrite = writer.started[-1]  # by its own draft's rules, not the form's
    assert (rewrite.begin, rewrite.words, len(rewrite.keywords)) == ("The", (20, 20), 1)


def test_a_seed_stands_for_its_whole_run(visit, writer):
    page = visit()
    write_story(page)
    expect(page.locator(".when")).to_contain_text("seed 7 for all 3")
    page.get_by_label("1", exact=True).click()
    choose(page, "Request", "with seed 7 and 3 drafts")
    write(page, 6)
    assert (writer.started[1].seed, writer.started[1].n) == (7, 3)


def test_the_light_and_the_message_follow_the_server(visit, writer):
    with serving(writer) as address:
        page = visit(address=address)
        expect(page.locator("#model")).to_have_text("Ready")
        expect(page.get_by_label("Fewest words")).to_have_attribute("placeholder", re.compile(r"\d"))
    expect(page.locator("#model")).to_have_text("Server away")
    page.keyboard.type("violin\n")
    expect(page.locator("#form-problem")).to_contain_text("not answering")
    expect(page.get_by_label("Add keywords")).to_have_value("violin")
    with serving(writer, port=urlsplit(address).port):
        expect(page.locator("#model")).to_have_text("Ready")
        expect(page.locator("#form-problem")).to_be_empty()


def test_the_token_is_asked_for_once_and_then_only_on_request(visit):
    page = visit(token="open-sesame")
    dialog, problem = page.get_by_role("dialog"), page.locator("#form-problem")
    expect(dialog).to_contain_text("Ask the person who runs this server")
    page.keyboard.press("Escape")
    expect(problem).to_contain_text("needs its token")
    with page.expect_response("**/api/page/list"):
        page.get_by_label("Add keywords").press_sequentially("violin")
    page.keyboard.type(", gull")
    expect(page.get_by_label("Add keywords")).to_have_value("violin, gull")
    expect(dialog).to_be_hidden()

    button(page, "Enter the token").click()
    for token, complaint in (("wrong", ""), ("open-sesame", "That token was not accepted.")):
        expect(dialog.locator(".problem")).to_have_text(complaint)
        dialog.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
    expect(problem).to_be_empty()
    write(page)
    expect(dialog).to_be_hidden()
