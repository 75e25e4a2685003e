"""Renew docs/page.png from a running server: python benchmarks/page_picture.py http://127.0.0.1:8000/"""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("address")
parser.add_argument("--seed", default="1")
parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "docs" / "page.png")
args = parser.parse_args()

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1360, "height": 980}, device_scale_factor=1.4)
    page.set_default_timeout(900_000)
    page.goto(args.address)
    page.get_by_text("Try an example").click()
    page.get_by_label("1", exact=True).click()
    page.get_by_text("More options").click()
    page.get_by_label("Seed").fill(args.seed)
    page.get_by_text("More options").click()
    page.locator("#write").click()
    page.locator(".draft, .failure:not(:empty)").first.wait_for()
    page.locator(".in-progress").wait_for(state="detached")
    if failure := page.locator(".failure").text_content():
        raise SystemExit(failure)
    page.locator("#model[data-state=ready]").wait_for()
    page.locator("h1").click()
    page.screenshot(path=args.out, full_page=True)
    print(*(box.input_value() for box in page.locator(".draft textarea").all()), sep="\n\n")
