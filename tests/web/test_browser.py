import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import needs
from tests.web.conftest import HOSTILE

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
PAGES = [
    "/",
    "/?q=CDC",
    "/ruling?id=ficticio-02",
    "/citation?key=CF/88",
    "/tag",
    "/runs",
    "/api",
    "/x",
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    needs("Chromium", chromium)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser, site):
    with browser.new_context(base_url=site, locale="en-GB") as context:
        page, requests = context.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        yield page
    assert all(url.startswith((site, "data:")) for url in requests)


def test_from_a_typed_citation_to_a_ruling_to_those_that_cite_it(page):
    page.goto("/")
    page.get_by_role("combobox").press_sequentially("art 186 do cc")
    expect(page.locator("datalist option").first).to_have_attribute(
        "value", "Código Civil de 2002, art. 186"
    )
    page.keyboard.press("Enter")
    expect(page.locator(".chips")).to_contain_text("Código Civil de 2002, art. 186")
    page.locator(".hits").get_by_role("link", name="STJ, REsp 9.104.331").click()
    page.get_by_role("link", name="Cited by (1)").click()
    page.locator("#cited-by").get_by_role("link", name="cita/../1?").click()
    page.locator(".entity").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("STJ, REsp 9.104.331")
    expect(page.locator("aside")).to_contain_text("REsp 9.104.331/PR")


def test_facets_narrow_and_can_be_removed(page):
    page.goto("/?q=moral")
    page.locator("aside").get_by_role("link", name="TJSC").click()
    page.get_by_role("link", name="2023: 1 ruling").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("1 ruling")
    page.get_by_role("link", name="Remove: Court").click()
    assert "court=" not in page.url


def test_rulings_and_queries_stay_text(page):
    page.goto("/")
    page.get_by_role("combobox").fill(f"achado {HOSTILE}")
    page.keyboard.press("Enter")
    page.locator(".hits a").click()
    expect(page.locator(".text")).to_contain_text("onerror")
    assert (page.locator("img").count(), page.title()) == (0, f"{HOSTILE} · jurisner")


def test_a_long_ruling_comes_in_parts_that_lose_nothing(page):
    page.goto("/ruling?id=longa")
    text = page.locator(".text").text_content()
    while page.locator("[rel=next]").count():
        page.goto(page.locator("[rel=next]").first.get_attribute("href"))
        text += page.locator(".text").text_content()
    assert ("part=3" in page.url, text.count("Súmula 999"), text[-11:]) == (
        True,
        4000,
        "Derradeira.",
    )


def test_pasted_text_is_tagged_and_failures_are_listed(page):
    page.goto("/tag")
    page.get_by_label("Paste a text").fill("Incide a Súmula 7 do STJ.")
    page.get_by_role("button", name="Tag", exact=True).press("Enter")
    expect(page.locator(".entity")).to_have_attribute("data-kind", "case")
    page.get_by_role("link", name="Runs").click()
    expect(page.locator(".problem")).to_contain_text("in.jsonl:16")


def test_every_page_fits_a_phone_in_portuguese(browser, site):
    with browser.new_context(
        base_url=site, locale="pt-BR", viewport={"width": 360, "height": 700}
    ) as phone:
        page = phone.new_page()
        for path in PAGES:
            page.goto(path)
            expect(page.get_by_role("button", name="Pesquisar")).to_be_visible()
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
