import pytest
from playwright.sync_api import expect
from web.page.steps import PHONE, add_keywords, button, choose, drop, press, set_length, text_of, undo, write

from keywright import Keyword
from keywright.rules.parsing import parse_request


def point(locator, percent=50):
    box = locator.bounding_box()
    return box["x"] + box["width"] * percent / 100, box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()
    # The window glides to its place, and must have arrived before anything is measured.
    page.evaluate("() => document.getAnimations().forEach((each) => each instanceof CSSTransition && each.finish())")


def words(page):
    return page.locator(".word").evaluate_all("(inputs) => inputs.map((input) => input.value)")


def copied(page):
    expect(page.locator("#notice p")).to_have_text("Copied.")
    page.get_by_label("Dismiss").click()
    return page.evaluate("navigator.clipboard.readText()")


def test_dragging_ranks_and_places_and_the_drafts_show_where(visit, writer):
    page = visit()
    add_keywords(page, "violin, lighthouse, gull@end")
    expect(page.locator(".keyword")).to_have_count(3)
    set_length(page, 50, 50)
    page.wait_for_timeout(600)  # the form's own check may still move what is about to be measured
    violin, lighthouse = (page.get_by_label(f"Position of {name}") for name in ("violin", "lighthouse"))
    drag(page, point(violin, 20), point(violin, 45))
    drag(page, point(violin, 45), point(violin, 55))
    drag(page, point(violin.locator(".high")), point(violin, 72))
    drag(page, point(lighthouse, 80), point(lighthouse, 15))
    drag(page, point(page.get_by_label("Rank 2")), point(page.get_by_label("Rank 1")))
    page.get_by_label("Let it fall anywhere").last.click()
    page.get_by_label("Words to avoid").fill('"storm"; bad luck')
    draft = write(page)
    expect(page.locator(".in-progress")).to_have_count(0)

    (request,) = writer.started
    placed = (Keyword("lighthouse", position=(10, 20)), Keyword("violin", position=(50, 70)), Keyword("gull"))
    assert (request.keywords, request.avoid) == (placed, ("storm", "bad luck"))
    expect(draft.locator("mark")).to_have_text(["lighthouse", "gull", "violin"])
    expect(draft.locator(".legend li").nth(1)).to_have_text("violin at 50% (wanted 50–70%)")
    bar, wanted = draft.locator(".map"), draft.locator(".wanted").nth(1)
    assert point(draft.locator(".landed").nth(1), 0) == pytest.approx(point(bar, 50), abs=1)
    assert point(wanted, 100) == pytest.approx(point(bar, 70), abs=1)

    button(draft, "Copy").click()
    assert copied(page) == text_of(draft)
    choose(page, "Request", "Copy as a terminal command")
    assert copied(page) == (
        "keywright story lighthouse@10 violin@50-70 gull --words 50-50 --avoid storm --avoid 'bad luck' -n 3 --seed 7"
    )


def test_the_keyboard_alone_writes_and_rewrites(visit, writer):
    page = visit()
    page.keyboard.type("gull\nviolin\nspare\n")
    expect(page.locator(".keyword")).to_have_count(3)
    press(page, "Shift+Tab Enter")  # remove the last
    press(page, "Shift+Tab Shift+Tab Shift+Tab Home ArrowRight ArrowRight Shift+ArrowRight")  # place violin
    press(page, "Shift+Tab Shift+Tab ArrowUp")  # rank it first
    press(page, "Tab Tab Tab Tab Tab Tab Tab End Delete Control+Enter")  # place gull, and free it again
    expect(page.locator(".draft")).to_have_count(3)
    assert writer.started[0].keywords == (Keyword("violin", position=(10, 25)), Keyword("gull"))

    expect(page.locator(".in-progress")).to_have_count(0)
    page.locator("#write").focus()
    press(page, "Tab " * 9 + "Control+Home" + " ArrowRight" * 5)
    expect(page.locator(".reword").first).to_be_enabled()  # once the server has found the sentences
    press(page, "Tab Tab Enter")
    expect(page.locator(".draft")).to_have_count(6)
    assert vars(writer.started[1]) == vars(writer.started[0]) | {"begin": "The sun"}
    expect(page.locator(".draft").first).to_be_focused()


def test_a_clash_is_in_view_on_a_phone_and_marks_all_that_is_at_fault(visit, writer):
    page = visit(**PHONE)
    set_length(page, 10, 10)
    add_keywords(page, "free, cat@0-5, a, b, c, d")
    page.keyboard.type("dog@0-5")
    problem, at_fault = page.locator("#form-problem"), page.locator("[aria-invalid]")
    expect(problem).to_contain_text('no room for "cat" at 0-5% and "dog" at 0-5% in a text of 10 words')
    expect(problem).to_be_in_viewport(ratio=1)
    assert at_fault.evaluate_all("(all) => all.map((field) => field.value)") == ["cat", "dog@0-5", "10", "10"]
    page.locator("#write").click()
    expect(page.get_by_label("Fewest words")).to_be_focused()
    set_length(page, 50, 50)
    expect(at_fault).to_have_count(0)
    set_length(page, "ten", 10)
    expect(problem).to_contain_text("not 'ten'")
    assert writer.started == []


def test_messages_name_the_pages_own_controls(visit):
    page = visit()
    add_keywords(page, "cello, max_chars")
    page.get_by_label("Most characters").fill("5")
    expect(page.locator("#form-problem")).to_contain_text('"max_chars"; raise “Most characters” to')
    page.get_by_label("Summary").click()
    page.get_by_label("Document", exact=True).fill("A violin was found.")
    expect(page.locator("#form-problem")).to_contain_text("“Allow what is not in the source” under More options")
    expect(page.locator("#form-problem")).not_to_contain_text("allow-new")


def test_each_task_has_its_own_character_limit_and_headline(visit):
    page = visit()
    limit, headline = page.get_by_label("Most characters"), page.get_by_label("Headline")
    page.get_by_label("Free text").click()
    limit.fill("60")
    headline.check()
    page.get_by_label("Story", exact=True).click()
    assert (limit.input_value(), headline.is_checked()) == ("", False)
    page.get_by_label("Free text").click()
    assert (limit.input_value(), headline.is_checked()) == ("60", True)


def test_a_double_click_removes_one_keyword_and_undo_brings_it_back(visit):
    page = visit()
    add_keywords(page, "one@10 two@50 three")
    page.get_by_label("Remove one").dblclick()
    assert words(page) == ["two", "three"]
    page.get_by_label("Remove two").click()
    page.keyboard.press("Control+z")
    undo(page)
    assert words(page) == ["one", "two", "three"]
    expect(page.get_by_label("Position of two")).to_have_attribute("aria-valuetext", "50–60%")
    page.locator(".word").last.fill("three@end")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Position of three")).to_have_attribute("aria-valuetext", "80–100%")


def test_ctrl_z_undoes_a_removal_and_leaves_what_was_typed_before(visit):
    page = visit()
    add_keywords(page, "violin")
    page.get_by_label("Most words").press_sequentially("50")
    page.get_by_label("Remove violin").click()
    expect(page.get_by_label("Add keywords")).to_be_focused()
    page.keyboard.press("Control+z")
    assert (words(page), page.get_by_label("Most words").input_value()) == (["violin"], "50")

    page.get_by_label("Remove violin").click()
    page.keyboard.type("gull")
    page.keyboard.press("Control+z")  # now the box's own
    assert words(page) == []
    expect(page.get_by_label("Add keywords")).not_to_have_value("gull")


def test_a_document_or_a_table_of_requests_dropped_on_the_keywords_is_no_list(visit):
    page = visit()
    drop(page, "shop.csv", b'keywords,words\n"cup, tea",12\n"pot, stew",12', ".keywords")
    expect(page.locator("#notice")).to_contain_text("Opened shop.csv")
    undo(page)
    article = "The ferry left at dawn, as it always does. Nobody on the quay had seen the storm coming."
    drop(page, "news.txt", article.encode(), ".keywords")
    expect(page.get_by_label("Document", exact=True)).to_have_value(article)
    assert words(page) == []


def test_long_keywords_are_shown_whole(visit):
    page = visit()
    for keyword in ("WOMANHOOD MAP", "a keyword that runs to several more words"):
        add_keywords(page, keyword)
        assert page.locator(".word").last.evaluate("(input) => input.scrollWidth <= input.clientWidth")


def test_the_levels_ages_are_the_parsers(visit):
    for label in visit().locator("[name=level] option").all_text_contents()[1:]:
        level, *rest = label.split()
        assert {parse_request({"keywords": [], "level": age}).level for age in filter(str.isdigit, rest)} == {level}


def test_on_a_phone_text_stays_text_and_nothing_overflows(visit, writer):
    page = visit(**PHONE, color_scheme="dark")
    keywords = ["🎻<b>x</b>", "𝒜" * 60, "violin"]
    page.get_by_label("Free text").tap()
    page.locator("#write").tap()
    expect(page.get_by_role("textbox", name="What to write")).to_be_focused()
    page.keyboard.type("Say it.")
    add_keywords(page, ", ".join(["x", *keywords[1:]]))
    page.locator(".word").first.fill(keywords[0])
    page.get_by_label("Position of violin").tap()
    page.get_by_text("More options").tap()
    page.get_by_label("Effort").select_option("Fast")
    page.get_by_label("Capitals do not matter").tap()
    draft = write(page)
    request = writer.started[0]
    assert (request.task, request.prompt, request.effort, request.any_case) == ("text", "Say it.", "fast", True)
    assert request.keywords[2].position == (45, 55)
    expect(draft.locator("mark")).to_have_text(keywords)
    draft.locator("textarea").tap()
    expect(button(draft, "Other wordings")).to_be_enabled()
    assert draft.locator("textarea").evaluate("(box) => box.scrollHeight <= box.clientHeight + 1")
    for menu in page.locator(".menu").all()[:3]:
        menu.locator("summary").tap()
        assert menu.locator("div").bounding_box()["x"] >= 0
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        page.keyboard.press("Escape")


@pytest.mark.parametrize("device", [PHONE, {"viewport": {"width": 1366, "height": 657}}], ids=["phone", "laptop"])
def test_more_options_and_the_menus_are_in_view(visit, device):
    page = visit(**device)
    add_keywords(page, "violin, gull")
    more = page.get_by_role("button", name="More options")
    page.mouse.click(*point(more))  # where it stands, with no scrolling
    first = page.get_by_label("Begin with")
    expect(first).to_be_in_viewport()
    page.mouse.click(*point(first))
    expect(first).to_be_focused()
    last = page.get_by_label("Allow obscenities")
    last.focus()  # as Tab would, which must not leave it under the bar
    page.mouse.click(*point(last))
    expect(last).to_be_checked()

    draft = write(page)
    expect(page.locator(".in-progress")).to_have_count(0)
    draft.locator("textarea").fill("It rained.")
    expect(button(draft, "Fit to the rules")).to_be_visible()
    summary = draft.locator("summary")
    summary.evaluate("(node) => scrollBy(0, node.getBoundingClientRect().bottom - innerHeight)")
    page.mouse.click(*point(summary))
    expect(draft.locator(".menu > div")).to_be_in_viewport(ratio=0.99)


def test_the_reference_page_describes_and_tries_the_calls(visit):
    page = visit("docs")
    expect(page.locator("#Request")).to_contain_text("max_chars")
    expect(page.locator(".examples").first).to_contain_text("A summaryA text")
    call = page.locator("section", has_text="POST /api/check")
    button(call, "Check a text").click()
    button(call, "Send").click()
    expect(call.locator("pre")).to_contain_text('"satisfied": true')


def test_more_options_fit_a_phones_screen(visit):
    page = visit(**PHONE | {"viewport": {"width": 375, "height": 720}})
    page.get_by_role("button", name="More options").tap()
    options, bar = (page.locator(part).bounding_box() for part in ("#options", ".submit"))
    assert 0 <= options["y"] < options["y"] + options["height"] <= bar["y"]
