"""The page in headless Chromium. A script error, a breach of the page's policy or a call elsewhere fails any test."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from web.fakes import eventually

from keywright import Keyword
from keywright.errors import ModelError

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, serve):
    pages, troubles = [], []

    def open_page(path="", token=None, **device):
        address = str(serve(token=token).base_url)
        page = browser.new_page(permissions=["clipboard-read", "clipboard-write"], **device)
        page.on("pageerror", troubles.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and troubles.append(line.text))
        page.on("request", lambda call: call.url.startswith(address) or troubles.append(call.url))
        pages.append(page)
        page.goto(address + path)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert troubles == []


def add_keywords(page, typed):
    page.get_by_label("Add keywords").fill(typed)
    page.keyboard.press("Enter")


def set_length(page, shortest, longest):
    page.get_by_label("Fewest words").fill(str(shortest))
    page.get_by_label("Most words").fill(str(longest))


def write(page, drafts=3):
    page.get_by_role("button", name="Write", exact=True).click()
    expect(page.locator(".facts")).to_have_count(drafts)


def point(locator, percent=50):
    box = locator.bounding_box()
    return box["x"] + box["width"] * percent / 100, box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def clipboard(page, button):
    page.locator(button).first.click()
    expect(page.locator(button).first).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def test_dragging_ranks_and_places_and_the_drafts_show_where(visit, writer):
    page = visit()
    add_keywords(page, "violin, lighthouse, gull@end")
    set_length(page, 50, 50)
    page.get_by_label("Words to avoid").fill('"storm", bad luck')
    violin, lighthouse = (page.get_by_label(f"Position of {name}") for name in ("violin", "lighthouse"))
    drag(page, point(violin, 20), point(violin, 45))
    drag(page, point(violin, 45), point(violin, 55))
    drag(page, point(violin.locator(".high")), point(violin, 72))
    drag(page, point(lighthouse, 80), point(lighthouse, 15))
    drag(page, point(page.get_by_label("Rank 2")), point(page.get_by_label("Rank 1")))
    page.get_by_label("Let it fall anywhere").last.click()
    write(page)

    (request,) = writer.started
    placed = (Keyword("lighthouse", position=(10, 20)), Keyword("violin", position=(50, 70)), Keyword("gull"))
    assert (request.keywords, request.avoid) == (placed, ("storm", "bad luck"))
    draft = page.get_by_label("Draft 1")
    expect(draft.locator("mark")).to_have_text(["lighthouse", "gull", "violin"])
    expect(draft.locator(".legend li").nth(1)).to_have_text("violin at 50% (wanted 50–70%)")
    bar, wanted = draft.locator(".map"), draft.locator(".wanted").first
    assert point(draft.locator(".landed").nth(1), 0) == pytest.approx(point(bar, 50), abs=1)
    assert point(wanted, 100) == pytest.approx(point(bar, 70), abs=1)

    text = draft.locator(".prose").text_content()
    page.reload()
    expect(page.get_by_label("Position of violin")).to_have_attribute("aria-valuetext", "50–70%")
    assert clipboard(page, ".copy-text") == text
    assert clipboard(page, ".copy-command") == (
        "keywright story lighthouse@10 violin@50-70 gull --words 50-50 --avoid storm --avoid 'bad luck' --seed 7 -n 3"
    )


def test_the_keyboard_alone_writes_and_rewrites(visit, writer):
    page = visit()
    page.keyboard.type("gull\nviolin\nspare\n")
    press(page, "Shift+Tab Enter")  # remove the last
    press(page, "Shift+Tab Shift+Tab Shift+Tab Home ArrowRight ArrowRight Shift+ArrowRight")  # place violin
    press(page, "Shift+Tab Shift+Tab ArrowUp")  # rank it first
    press(page, "Tab Tab Tab Tab Tab Tab Tab End Delete Control+Enter")  # place gull, and free it again
    expect(page.locator(".facts")).to_have_count(3)
    assert writer.started[0].keywords == (Keyword("violin", position=(10, 25)), Keyword("gull"))

    words = page.locator(".prose").first.text_content().split()
    page.locator("#write").focus()
    press(page, "Tab Enter Home ArrowRight ArrowRight Enter")
    expect(page.locator(".facts")).to_have_count(6)
    assert vars(writer.started[1]) == vars(writer.started[0]) | {"begin": " ".join(words[:3])}
    expect(page.get_by_label("Draft 1").first).to_be_focused()
    expect(page.get_by_label("Draft 1").first.locator(".opening")).to_have_text(words[:3])


def test_a_clash_shows_beside_its_keyword_while_typing(visit, writer):
    page = visit()
    set_length(page, 10, 10)
    add_keywords(page, "free, cat@0-5")
    page.keyboard.type("dog@0-5")
    expect(page.locator("#entry-clash")).to_contain_text("no room for")
    expect(page.locator(".keyword .problem")).to_have_text(["", "clashes with the new keyword"])
    page.locator("#write").click()
    expect(page.locator(".keyword .problem")).to_contain_text(["", "clashes with “dog”", "no room for"])
    expect(page.locator(".word").nth(1)).to_be_focused()
    page.get_by_label("Position of dog").press("End")
    page.get_by_label("Position of dog").press("PageDown")
    page.get_by_label("Position of dog").press("Shift+ArrowRight")
    expect(page.locator(".clashing")).to_have_count(0)
    set_length(page, "ten", 10)
    expect(page.locator("#form-problem")).to_contain_text("not 'ten'")
    assert writer.started == []


def test_loading_progress_stopping_and_failure(visit, writer):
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
    expect(page.locator("#runs")).to_have_text("the window is too short")


def test_a_dropped_document_is_summarized_and_other_files_are_named(visit, writer):
    page = visit()
    files = page.evaluate_handle("""() => {
        const transfer = new DataTransfer();
        transfer.items.add(new File(["\\ufeffZoë found\\r\\na violin."], "a.txt"));
        return transfer;
    }""")
    page.dispatch_event("body", "drop", {"dataTransfer": files})
    expect(page.get_by_label("Document", exact=True)).to_have_value("Zoë found\na violin.")
    for number, content in enumerate(["Zoë".encode("cp1252"), "a b".encode("utf-16-le"), b"%PDF-1.7", b" "]):
        page.set_input_files("#file", {"name": f"{number}.txt", "mimeType": "text/plain", "buffer": content})
        expect(page.locator("#file-problem")).to_contain_text(f"{number}.txt is")
    add_keywords(page, "cello")
    expect(page.locator(".keyword .problem")).to_contain_text("not grounded")
    page.locator(".word").fill("violin")
    write(page)
    assert (writer.started[0].task, writer.started[0].document) == ("summary", "Zoë found\na violin.")


def test_on_a_phone_text_stays_text_and_nothing_overflows(visit, writer):
    page = visit(viewport={"width": 320, "height": 640}, has_touch=True, is_mobile=True, color_scheme="dark")
    keywords = ["🎻<b>x</b>", "𝒜" * 60, "violin"]
    page.get_by_label("Free text").tap()
    page.locator("#write").tap()
    expect(page.get_by_role("textbox", name="What to write")).to_be_focused()
    page.keyboard.type("Say it.")
    add_keywords(page, ", ".join(keywords))
    page.get_by_label("Position of violin").tap()
    page.get_by_text("More options").tap()
    page.get_by_label("Effort").select_option("Fast")
    page.get_by_label("Capitals do not matter").tap()
    write(page)
    request = writer.started[0]
    assert (request.task, request.prompt, request.effort, request.any_case) == ("text", "Say it.", "fast", True)
    assert request.keywords[2].position == (45, 55)
    expect(page.get_by_label("Draft 1").locator("mark")).to_have_text(keywords)
    page.locator(".keep").first.tap()
    page.locator(".prose > span").nth(4).tap()
    expect(page.locator(".kept-count").first).to_contain_text("Keeping 5 of")
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_a_shared_server_asks_for_its_token(visit):
    page = visit(token="open-sesame")
    for token in ("wrong", "open-sesame"):
        expect(page.locator("dialog .problem")).to_have_text("" if token == "wrong" else "That token was not accepted.")
        page.get_by_role("dialog").get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
    write(page)
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_the_reference_page_describes_and_tries_the_calls(visit):
    page = visit("docs")
    expect(page.locator("#Request")).to_contain_text("max_chars")
    call = page.locator("section", has_text="POST /api/check")
    call.get_by_text("Send", exact=True).click()
    expect(call.locator("pre")).to_contain_text('"feasible": true')


def test_lists_are_read_as_people_type_them(visit):
    typed = "a@10 old dog@start,5,000,, “Paris, Texas”@20-50\r\nme@example.org\tz@95, y@50-20"
    read = visit().evaluate("async (typed) => (await import('./static/typed.js')).readKeywords(typed)", typed)
    assert [(keyword["text"], keyword["position"]) for keyword in read] == [
        ("a", [10, 20]),
        ("old dog", [0, 20]),
        ("5,000", None),
        ("Paris, Texas", [20, 50]),
        ("me@example.org", None),
        ("z", [90, 100]),
        ("y@50-20", None),
    ]
