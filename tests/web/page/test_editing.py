from dataclasses import replace

from playwright.sync_api import expect
from web.fakes import eventually
from web.page.steps import add_keywords, button, choose, press, reopened, text_of, undo, write, write_story

DOCUMENT = "The harbour was quiet. The sun went down behind the lighthouse. Then all was still."


def test_typing_shows_each_rule_met_or_broken_and_is_kept(visit):
    page = visit()
    page.get_by_label("Words to avoid").fill("storm")
    draft = write_story(page)
    written = text_of(draft)
    expect(draft.locator(".rules")).to_be_hidden()
    draft.locator("textarea").focus()
    press(page, "Control+Home")
    page.keyboard.type("🎻 A storm came at last. ")
    expect(draft.locator(".rules .broken")).to_contain_text(["Length", "Positions", "Avoided words"])
    expect(draft.locator(".rules .met")).to_contain_text(["Keywords"])
    expect(draft.locator(".faults")).to_contain_text("The text has 25 words")
    expect(draft.locator("mark")).to_have_text("violin")

    draft = (page := reopened(page)).locator(".draft").first
    expect(draft.locator("textarea")).to_have_value(f"🎻 A storm came at last. {written}")
    choose(draft, "More", "Restore as written")
    expect(draft.locator(".faults")).to_be_empty()
    undo(page)
    expect(draft.locator(".faults")).to_contain_text("storm")


def test_a_sentence_is_reworded(visit):
    page = visit()
    draft = write_story(page, "🎻violin@start", 18)
    written = text_of(draft)
    draft.locator("textarea").focus()
    press(page, "Control+End")
    expect(draft.locator(".chosen")).to_have_text("The sun went down and then all was still.")
    button(draft, "Other wordings").click()
    offers = draft.locator(".wordings button")
    expect(offers).to_have_text(
        ["The moon went down and then all was still.", "The sun went down and then all was calm."]
    )
    offers.last.click()
    page.keyboard.press("Control+z")
    expect(draft.locator("textarea")).to_have_value(written)
    expect(page.get_by_label("Most words")).to_have_value("18")
    button(draft, "Other wordings").click()
    offers.last.click()
    expect(draft.locator("textarea")).to_have_value(written.removesuffix("still.") + "calm.")
    expect(offers).to_have_count(0)
    undo(page)
    expect(draft.locator("textarea")).to_have_value(written)

    button(draft, "Other wordings").click()
    offers.first.click()
    page.keyboard.type("Mine.")
    undo(page)
    expect(page.locator("#notice")).to_contain_text("later work would be lost")
    assert "Mine." in text_of(draft)


def test_a_users_text_is_checked_and_fitted_and_shows_what_changed(visit, writer):
    page = visit()
    page.get_by_label("My text").click()
    page.get_by_label("Your text").fill("🎻 It rained all day.")
    add_keywords(page, "rainbow")
    button(page, "Check it as it is").click()
    own = page.get_by_role("article", name="Your text")
    expect(own.locator(".faults")).to_have_text('"rainbow" is missing')
    assert writer.started == []

    for fit, draft in [(button(own, "Fit to the rules"), own), (button(page, "Fit"), page.get_by_label("Fitted"))]:
        fit.click()
        expect(draft.locator(".notes")).to_have_text("Added: Then came the rainbow.")
        assert "".join(draft.locator(".changed").all_text_contents()) == "Then came the rainbow."
    assert writer.started[0] == writer.started[1]


def test_a_changed_sentence_is_shown_word_by_word(visit):
    page = visit()
    page.get_by_label("My text").click()
    page.get_by_label("Your text").fill("🎻 It rained. Then a storm came.")
    page.get_by_label("Words to avoid").fill("storm")
    button(page, "Fit").click()
    notes = page.get_by_label("Fitted").locator(".notes")
    expect(notes).to_have_text("Then a storm thing came.")
    assert [notes.locator(tag).all_text_contents() for tag in ("del", "ins")] == [["storm"], ["thing"]]


def test_fit_mends_a_draft_in_place_and_can_be_undone_or_stopped(visit, writer):
    page = visit()
    add_keywords(page, "violin")
    draft = write(page)
    box = draft.locator("textarea")
    box.fill("It rained.")
    draft.get_by_label("Star").click()
    button(draft, "Fit to the rules").click()
    expect(box).to_have_value("It rained. Then came the violin.")
    expect(draft.locator(".faults")).to_be_empty()
    expect(draft.get_by_label("Star")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".draft")).to_have_count(3)
    page.keyboard.press("Control+z")
    expect(box).to_have_value("It rained.")
    expect(draft.locator(".notes")).to_be_empty()

    writer.may_finish.clear()
    button(draft, "Fit to the rules").click()
    eventually(lambda: len(writer.started) == 3)
    button(draft, "Stop fitting").click()
    eventually(lambda: writer.abandoned)
    button(draft, "Fit to the rules").click()
    box.fill("It snowed.")
    writer.may_finish.set()
    expect(page.locator("#notice")).to_contain_text("edited meanwhile")
    expect(box).to_have_value("It snowed.")


def test_a_draft_that_breaks_a_rule_is_printed_only_after_a_warning(visit):
    page = visit(script="window.print = () => {}")
    write_story(page)
    page.locator(".draft textarea").nth(1).fill("It rained.")
    for answer, sheets in [("Cancel", 0), ("Go on anyway", 1)]:
        choose(page, "All work", "Print a gap-fill")
        expect(page.get_by_role("dialog")).to_contain_text('Text 2: "violin" is missing')
        button(page, answer).click()
        expect(page.get_by_role("dialog")).to_be_hidden()
        expect(page.locator("#printed")).to_have_count(sheets)


def test_a_notice_is_rewritten_as_itself_with_its_own_keywords(visit, writer):
    page = visit()
    notice = "The pool is closed on Monday for repairs to the roof."
    page.get_by_label("My text").click()
    page.get_by_label("Your text").fill(notice)
    add_keywords(page, "pool")
    button(page, "Check it as it is").click()
    own = page.get_by_role("article", name="Your text")
    expect(own).to_be_visible()
    add_keywords(page, "dragon")
    own.locator("textarea").click(position={"x": 20, "y": 15})
    own.locator(".rewrite").click()
    expect(page.locator(".draft")).to_have_count(2)
    (request,) = writer.started
    assert (request.task, request.facts, request.begin, request.words) == ("text", notice, "The", (9, 14))
    assert [keyword.text for keyword in request.keywords] == ["pool"]
    choose(page, "Request", "Put in the form")
    write(page, 5)
    assert replace(writer.started[1], n=None) == request


def test_a_sentence_shows_its_evidence_and_is_tested_again_when_edited(visit, writer):
    page = visit()
    page.get_by_label("Summary").click()
    page.get_by_label("Document", exact=True).fill(DOCUMENT)
    button(page, "Add lighthouse").click()
    expect(page.locator(".word")).to_have_value("lighthouse")
    draft = write(page)
    draft.locator("textarea").click(position={"x": 20, "y": 15})
    expect(draft.locator(".evidence")).to_contain_text("The source says:The sun went down behind the lighthouse.")
    assert writer.tested == []

    page.keyboard.type(" dragon ")
    expect(draft.locator(".rules .untested")).to_contain_text("True to the source")
    expect(draft.locator(".evidence")).to_contain_text("does not support this sentence")
    expect(draft.locator(".unsupported").first).to_contain_text("dragon")
    assert writer.tested[-1] == text_of(draft)
    button(draft, "Fit to the rules").click()
    expect(page.locator("#notice")).to_contain_text("Fitted the draft")
    assert writer.started[-1].source == DOCUMENT


def test_facts_belong_to_a_free_text_and_not_to_a_story(visit, writer):
    page = visit()
    page.get_by_label("Free text").click()
    page.get_by_role("textbox", name="What to write").fill("Describe it.")
    page.get_by_label("Facts").fill("steel; 750 ml")
    write(page)
    page.get_by_label("Story", exact=True).click()
    write(page, 6)
    assert [request.facts for request in writer.started] == ["steel; 750 ml", None]
