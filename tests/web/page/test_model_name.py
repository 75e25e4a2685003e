from playwright.sync_api import expect


def test_the_page_says_which_model_writes_and_where(visit, writer):
    expect(visit().locator("#model-name")).to_have_text("fake, on this machine")
    writer.model_name, writer.is_local = "openai:<big>", False
    expect(visit().locator("#model-name")).to_have_text("openai:<big>, not on this machine")
