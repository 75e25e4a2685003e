"""Lists, a sentence for each word, and style files."""

from playwright.sync_api import expect
from web.page.steps import add_keywords, drop

from keywright.engines.defaults import DEFAULT_MODEL


def sent(page):
    with page.expect_request("**/api/generate/stream") as call:
        page.locator("#write").click()
    return call.value.post_data_json


def test_a_sentence_for_each_word_comes_first_only_on_the_built_in_model(visit, writer):
    page = visit()
    expect(page.locator("#model-name")).to_contain_text("fake")
    expect(page.locator("#story-kinds label").first).to_have_text("All in one story")
    writer.model_name = DEFAULT_MODEL
    page = visit()
    expect(page.locator("#story-kinds label").first).to_have_text("A sentence for each word")
    page.get_by_label("A sentence for each word").check()
    add_keywords(page, "kite, windy")
    assert sent(page)["per_word"] is True


def test_a_list_is_judged_item_by_item(visit):
    page = visit()
    page.get_by_label("My text").check()
    page.get_by_label("Your text").fill("- A red kite\n- A very big red kite")
    page.get_by_label("Items", exact=True).fill("2")
    page.get_by_label("Rules for each").check()
    page.get_by_label("Most characters").fill("12")
    page.locator("#add-text").click()
    expect(page.locator(".draft .faults")).to_have_text("Item 2: the text has 19 characters, wanted at most 12")
    expect(page.locator(".draft .facts")).to_contain_text("10 to 19 characters each")


def test_a_style_file_fills_the_form_and_names_what_it_cannot(visit):
    page = visit()
    page.get_by_label("Free text").check()
    page.get_by_label("What to write", exact=True).last.fill("Advertise it.")
    page.get_by_label("Words to avoid").fill("cheap")
    drop(page, "shop.toml", b'end = "| Quay"\navoid = ["best, ever"]\nitems = 2\nkeywords = ["tote"]\ntop_k = 3')
    expect(page.locator("#notice p")).to_contain_text("no place for these of its settings")
    expect(page.locator("#options-set")).to_contain_text("1 set")
    request = sent(page)
    assert (request["end"], request["items"], request["avoid"]) == ("| Quay", 2, ["cheap", "best, ever"])
    assert request["keywords"][0]["text"] == "tote"


def test_the_form_says_how_many_bullets_the_facts_can_fill(visit):
    page = visit()
    page.get_by_label("Free text").check()
    page.get_by_label("What to write", exact=True).last.fill("Advertise it.")
    page.locator("#facts").fill("cotton; navy")
    page.get_by_label("Items", exact=True).fill("5")
    expect(page.locator("#form-problem")).to_contain_text("2 facts cannot fill 5 bullets")
    page.get_by_label("Items", exact=True).fill("2")
    assert sent(page)["items"] == 2
    expect(page.get_by_label("Most words")).to_have_attribute("placeholder", "40")
