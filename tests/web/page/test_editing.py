from playwright.sync_api import expect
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
    expect(draft.locator(".rules .met")).to_contain_text(["Keywords", "Ending"])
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

    for count, fit in enumerate([button(page, "Fit"), button(own, "Fit to the rules")], 1):
        fit.click()
        expect(page.get_by_label("Fitted")).to_have_count(count)
        fitted = page.get_by_label("Fitted").first
        assert "".join(fitted.locator(".changed").all_text_contents()) == "Then came the rainbow."
        expect(fitted.locator(".notes")).to_have_text("Added: Then came the rainbow.")
    assert writer.started[0] == writer.started[1]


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
    expect(page.get_by_label("Fitted")).to_be_visible()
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
