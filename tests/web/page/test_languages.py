from playwright.sync_api import expect
from web.page.steps import add_keywords, write


def test_a_spanish_list_is_noticed_and_then_judged_in_spanish(visit):
    page = visit()
    add_keywords(page, "comprar, manzana, barato")
    expect(page.locator("#request")).to_contain_text("look Spanish; set “Language” to es")
    page.locator("#request [name=language]").select_option("es")
    page.locator("#request [name=tense]").select_option("present")
    expect(page.locator("#request")).not_to_contain_text("look Spanish")
    expect(page.locator("#request [name=inflect]")).to_be_checked()

    draft = write(page)
    expect(page.locator(".in-progress")).to_have_count(0)
    draft.locator("textarea").fill("Ana compró unas manzanas baratas.")
    expect(draft).to_contain_text('"Ana compró" is in the past tense')
    expect(draft).not_to_contain_text("is missing")
