"""What a user does on the page."""

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}


def add_keywords(page, typed):
    rows = page.locator(".keyword").count()
    page.get_by_label("Add keywords").fill(typed)
    page.keyboard.press("Enter")
    expect(page.locator(".keyword").nth(rows)).to_be_attached()


def set_length(page, shortest, longest):
    page.get_by_label("Fewest words").fill(str(shortest))
    page.get_by_label("Most words").fill(str(longest))


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def write(page, drafts=3):
    """Returns the first draft of the newest run, once there are this many in all."""
    page.locator("#write").click()
    expect(page.locator(".draft")).to_have_count(drafts)
    return page.locator(".draft").first


def write_story(page, keywords="violin@50", words=20, drafts=3):
    add_keywords(page, keywords)
    set_length(page, words, words)
    return write(page, drafts)


def text_of(draft):
    return draft.locator("textarea").input_value()


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def choose(within, menu, item):
    within.locator("summary", has_text=menu).first.click()
    within.locator(".menu[open] button", has_text=item).first.click()


def downloaded(page, action):
    with page.expect_download() as download:
        action()
    return download.value.path().read_bytes()


def undo(page):
    page.locator("#undo").click()


def drop(page, name, content, on="body"):
    make = """([name, bytes]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], name));
        return transfer;
    }"""
    page.dispatch_event(on, "drop", {"dataTransfer": page.evaluate_handle(make, [name, list(content)])})


def paste(page, text):
    page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+V")


def stored(page, store):
    """What the browser's database holds, once the writes under way are done."""
    read = """(store) => new Promise((resolve) => {
        indexedDB.open("keywright").onsuccess = ({ target: { result } }) => {
            result.transaction(store).objectStore(store).getAll().onsuccess = ({ target }) => resolve(target.result);
            result.close();
        };
    })"""
    return page.evaluate(read, store)


def reopened(page):
    """Close the tab, and open the page in a new one."""
    stored(page, "records")
    context, address = page.context, page.url
    page.close()
    page = context.new_page()
    page.goto(address)
    expect(page.locator("main[inert]")).to_have_count(0)
    return page
