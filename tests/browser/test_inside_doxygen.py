"""The picture scripts in Doxygen's own pages, and the way from there to ours."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser import SMALLEST_TEXT, click_arrow, violations
from tests.support.cli import run
from tests.support.doxygen import NEW, document, run_doxygen

AWESOME_TOGGLE = Path("/usr/share/doxygen-awesome-css/doxygen-awesome-darkmode-toggle.js")
needs_new_doxygen = pytest.mark.skipif(not Path(NEW).exists(), reason="no Doxygen 1.18")


@pytest.fixture(scope="module")
def patched(tmp_path_factory):
    project = {f"f{n}.h": [f"f{3 * n + step}.h" for step in (1, 2, 3) if n < 40] for n in range(121)}
    project |= {f"part{number}.h": ["core.h"] for number in range(130)} | {"core.h": []}
    # Doxygen's own search box fails in XHTML.
    options = {"HAVE_DOT": "NO", "HTML_FILE_EXTENSION": ".xhtml", "SEARCHENGINE": "NO"}
    html = document(tmp_path_factory.mktemp("patched"), project, **options)
    run("patch", html)
    return html.as_uri()


def test_a_mark_and_a_fold_lead_to_the_walk(open_page, patched):
    page = open_page(f"{patched}/f0_8h.xhtml")
    mark = page.locator(".im-box:not(.im-fold) tspan").last
    name = mark.evaluate("mark => mark.previousSibling.data")
    mark.click()
    expect(page.locator(".walk-column header a").last).to_have_text(name)
    page.goto(f"{patched}/core_8h.xhtml")
    page.locator(".im-fold").click()
    expect(page.locator("#included-by .walk-group b")).to_have_text("Included by · 130")


def test_the_way_back_leads_to_doxygens_index_whatever_its_extension(open_page, patched):
    page = open_page(f"{patched}/f0_8h.xhtml")
    page.get_by_role("link", name="Explore").first.click()
    page.locator(".bar").get_by_role("link", name="Doxygen").click()
    expect(page).to_have_url(f"{patched}/index.xhtml")
    expect(page.locator("#projectname")).to_contain_text("Kiln")


def test_on_a_phone_the_text_stays_readable_and_an_arrow_leads_to_doxygens_listing(open_page, patched):
    page = open_page(f"{patched}/f0_8h.xhtml", width=390)
    assert page.evaluate(SMALLEST_TEXT) >= 11
    page.locator('[data-from="0"]').first.press("Enter")
    page.locator(".im-note").get_by_role("link", name="f0.h:3").click()
    expect(page).to_have_url(f"{patched}/f0_8h_source.xhtml#l00003")


@needs_new_doxygen
def test_in_a_site_that_is_always_dark_pop_ups_keep_their_contrast_and_our_pages_are_dark(open_page, tmp_path):
    html = run_doxygen(tmp_path, NEW, HAVE_DOT="NO", HTML_COLORSTYLE="DARK")
    run("patch", html)
    page = open_page((html / "Oven_8h.html").as_uri())
    click_arrow(page, page.locator("[data-from]").first)
    page.locator(".im-note").wait_for()
    assert violations(page, ".im-note") == []
    page.locator(".im-root").first.hover()
    expect(page.locator(".im-tip")).to_have_css("background-color", "rgb(0, 0, 0)")
    page.get_by_role("link", name="Explore").first.click()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


@needs_new_doxygen
@pytest.mark.parametrize(("system", "chosen"), [("light", "dark"), ("dark", "light")])
def test_our_pages_follow_doxygens_toggle_until_the_reader_chooses_here(open_page, tmp_path, system, chosen):
    html = run_doxygen(tmp_path, NEW, HAVE_DOT="NO", HTML_COLORSTYLE="TOGGLE")
    run("patch", html)
    page = open_page((html / "Oven_8h.html").as_uri(), color_scheme=system)
    page.locator("dark-mode-toggle").click()
    page.get_by_role("link", name="Explore").first.click()
    expect(page.locator("html")).to_have_css("color-scheme", chosen)
    page.locator("button.scheme").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "light dark")


@pytest.mark.skipif(not AWESOME_TOGGLE.exists(), reason="no doxygen-awesome-css")
def test_our_pages_follow_doxygen_awesomes_toggle_both_ways(open_page, patched):
    page = open_page(f"{patched}/index.xhtml")
    for scheme in ("dark", "light dark"):
        page.goto(f"{patched}/core_8h.xhtml")
        page.evaluate(
            f"() => {{ {AWESOME_TOGGLE.read_text()}; new DoxygenAwesomeDarkModeToggle().toggleDarkMode(); }}".replace(
                "this.updateIcon()", ""
            )
        )
        page.get_by_role("link", name="Explore").first.click()
        expect(page.locator("html")).to_have_css("color-scheme", scheme)
