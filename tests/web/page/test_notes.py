from playwright.sync_api import expect
from web.page.steps import drop, undo


def test_what_a_reader_left_out_is_shown(visit):
    page = visit()
    for place in (".keywords", "body"):
        drop(page, "a.html", b"<p>violin</p><p><s>cello</s></p>", place)
        expect(page.locator("#notice")).to_contain_text("In it, struck-out text was not read: 'cello'.")
        undo(page)
        expect(page.locator("#notice")).not_to_contain_text("cello")
