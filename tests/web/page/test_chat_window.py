"""Copy prompt and Paste reply, on a machine that has no model."""

import pytest
from playwright.sync_api import expect
from web.fakes import eventually
from web.page.steps import PHONE, add_keywords, button, reopened, set_length, text_of

import keywright
from keywright.engines.defaults import DEFAULT_MODEL


@pytest.fixture(autouse=True)
def no_model(writer, monkeypatch):
    monkeypatch.setattr("keywright.engines.presence.is_on_machine", lambda _: False)
    writer.model_name = DEFAULT_MODEL


def copied(page, name):
    page.evaluate("navigator.clipboard.writeText('')")
    button(page, name).click()
    eventually(lambda: page.evaluate("navigator.clipboard.readText()"))
    return page.evaluate("navigator.clipboard.readText()")


def reply(page, text):
    page.get_by_label("The chat’s reply").fill(text)
    page.keyboard.press("Control+Enter")


def test_a_word_list_takes_one_paste_and_a_follow_up(visit, writer):
    page = visit(**PHONE)
    expect(page.locator("#model")).to_have_text("Model not downloaded")
    add_keywords(page, "cat, dog, rain, boat, moon, owl, sun, hat, pen, cup")
    page.locator("[name=per_story]").fill("5")
    set_length(page, 10, 14)
    words = ["cat", "dog", "rain", "boat", "moon", "owl", "sun", "hat", "pen", "cup"]
    assert copied(page, "Copy prompt") == keywright.ask(words, per_story=5, words=(10, 14))

    first, second = (
        "A cat and a dog rowed a boat through rain to the moon.",
        "The owl wore a sun hat and kept a pen in a cup.",
    )
    button(page, "Paste reply").click()
    reply(page, f"**Story 1**\n{first}\n\n**Story 2**\n{second.replace('cup', '<b>jar</b>')}")
    expect(page.locator("#reply li")).to_have_text(["1 text kept so far.", 'Story 2: "cup" is missing'])
    follow_up = copied(page, "Copy the follow-up")
    assert "<b>jar</b>" in follow_up
    assert "boat" not in follow_up
    reply(page, second)
    expect(page.locator("#reply")).to_be_hidden()
    page = reopened(page)
    expect(page.locator(".draft")).to_have_count(2)
    assert [text_of(draft) for draft in page.locator(".draft").all()] == [first, second]
    assert writer.threads == set()


def test_a_summary_is_not_tested_behind_the_users_back_and_write_asks_first(visit, writer):
    page = visit()
    page.clock.install()
    page.get_by_label("Summary").check()
    page.locator("#document").fill("The library shuts on Monday for 3 weeks. Its roof leaks, and the books are damp.")
    page.locator("[name=n][value='1']").check()
    set_length(page, 5, 8)
    prompt = copied(page, "Copy prompt")
    button(page, "Paste reply").click()
    reply(page, prompt)
    expect(page.locator("#reply li")).to_contain_text("the prompt itself")
    reply(page, "The library shuts for 3 weeks.")
    expect(page.locator(".draft .notes")).to_contain_text("Only the Source rule")
    page.clock.run_for(2000)

    page.locator("#write").click()
    button(page.locator("#question"), "Cancel").click()
    assert (writer.threads, writer.tested) == (set(), [])
    page.locator("#write").click()
    button(page, "Download").click()
    expect(page.locator(".draft")).to_have_count(2)
