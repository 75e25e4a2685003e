"""Time from a keystroke in a 300-word draft to its verdict on the page, while a running server writes another text.

python benchmarks/page_typing.py http://127.0.0.1:8000/
"""

import shutil
import statistics
import sys

from playwright.sync_api import sync_playwright

KEYSTROKES = 60
KEYWORDS = "lighthouse@10 violin@50 forgave@90 harbour, keeper, storm, boat, letter"
TEXT = "The keeper of the lighthouse played his violin until the boat came home again safely. " * 20
# Each keystroke ends a word, so the count that the server gives tells when it has been judged.
TIMER = """(draft) => {
    window.times = [];
    const facts = draft.querySelector(".facts");
    let [pressed, shown] = [0, facts.textContent];
    draft.addEventListener("keydown", (event) => (pressed = event.timeStamp));
    new MutationObserver(() => {
        if (shown !== (shown = facts.textContent)) times.push(performance.now() - pressed);
    }).observe(facts, { childList: true });
}"""

with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    page.set_default_timeout(900_000)
    page.goto(sys.argv[1])
    page.get_by_label("My text").click()
    page.get_by_label("Your text").fill(TEXT)
    page.get_by_label("Add keywords").fill(KEYWORDS)
    page.get_by_label("Words to avoid").fill("best, suddenly, sparkl*")
    page.get_by_label("Reading level").select_option("B2")
    page.get_by_text("Check it as it is").click()
    draft = page.get_by_role("article", name="Your text")
    draft.evaluate(TIMER)
    page.get_by_label("Story", exact=True).click()
    page.get_by_label("Most words").fill("300")
    page.locator("#write").click()
    page.get_by_text("Writing draft").wait_for()

    draft.locator("textarea").focus()
    page.keyboard.press("Control+End")
    for done in range(KEYSTROKES):
        page.keyboard.press("Backspace" if done % 2 else "a")
        while page.evaluate("times.length") <= done:
            page.wait_for_timeout(50)
        page.wait_for_timeout(100)
    if not page.locator(".in-progress").count():
        raise SystemExit("the writing ended before the typing did")
    times = sorted(page.evaluate("times"))
    median, high = statistics.median(times), times[len(times) * 95 // 100]
    print(f"{len(times)} keystrokes: median {median:.0f} ms, 95th percentile {high:.0f} ms, slowest {times[-1]:.0f} ms")
