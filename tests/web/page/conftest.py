"""The page in headless Chromium. A script error, a breach of the page's policy or a call elsewhere fails any test."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")  # no wider, because Playwright holds the thread's event loop
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, serve):
    """Open the page in a browser with empty storage. `page.context.new_page()` is another tab."""
    contexts, troubles = [], []

    def open_page(path="", token=None, address=None, script="", **device):
        address = address or str(serve(token=token).base_url)
        context = browser.new_context(permissions=["clipboard-read", "clipboard-write"], **device)
        contexts.append(context)
        context.set_default_timeout(20_000)
        context.add_init_script(script)
        context.on("weberror", lambda trouble: troubles.append(trouble.error))
        context.on("console", lambda line: "Content Security Policy" in line.text and troubles.append(line.text))
        context.on("request", lambda call: call.url.removeprefix("blob:").startswith(address) or troubles.append(call))
        page = context.new_page()
        page.goto(address + path)
        expect(page.locator("main[inert]")).to_have_count(0)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert troubles == []
