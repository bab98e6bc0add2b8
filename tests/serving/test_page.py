"""The page at /, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from serving.harness import PATIENCE

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
TEXT = "🧬 <img src=x onerror=alert(1)> Imatinib inhibits KIT in human cells."

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM).new_page()


def test_pasted_text_is_tagged_and_stays_text(server, page):
    page.goto(server.url)
    page.get_by_label("Text", exact=True).fill(TEXT)
    page.keyboard.press("Control+A")
    page.keyboard.press("Control+X")
    page.keyboard.press("Control+V")
    result = page.frame_locator("iframe").locator("article")
    expect(result.locator("mark")).to_have_text(["Imatinib", "KIT", "human"])
    expect(result).to_contain_text(TEXT)
    expect(result.locator("img")).to_have_count(0)

    page.get_by_label("Model").select_option("bc2gm")
    expect(result.locator("mark", has_text="Imatinib")).to_have_count(0)

    page.get_by_label("Text", exact=True).evaluate("field => field.value = 'p53 '.repeat(600000)")
    page.get_by_role("button", name="Tag").click()
    expect(page.get_by_role("status")).to_contain_text("past the limit")
    expect(page.locator("iframe")).to_be_hidden()


def test_the_page_asks_for_a_token(serve, token_file, page):
    page.goto(serve("--http", "127.0.0.1:0", "--token-file", token_file).url)
    expect(page.get_by_role("status")).to_contain_text("needs its token")
    page.get_by_label("Token").fill(token_file.read_text().strip())
    page.get_by_role("button", name="Example").click()
    expect(page.frame_locator("iframe").locator("article mark", has_text="PTEN")).to_be_visible()
