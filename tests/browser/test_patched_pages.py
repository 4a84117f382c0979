from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.cli import run
from tests.support.doxygen import VERSIONS, document, run_doxygen

AWESOME = Path("/usr/share/doxygen-awesome-css/doxygen-awesome.css")
STYLES = [
    pytest.param({"GENERATE_TREEVIEW": "YES", "CREATE_SUBDIRS": "YES"}, id="tree view"),
    pytest.param({"HTML_DYNAMIC_SECTIONS": "YES", "HTML_FILE_EXTENSION": ".xhtml"}, id="dynamic xhtml"),
    pytest.param(
        {"HTML_EXTRA_STYLESHEET": AWESOME},
        id="awesome",
        marks=pytest.mark.skipif(not AWESOME.exists(), reason="no doxygen-awesome-css"),
    ),
]
STYLE_OF_THE_REST = """() => [...document.querySelectorAll("body *")]
  .filter((element) => !element.closest(".includemap-block"))
  .map((element) => ["color", "font", "margin", "display"].map((name) => getComputedStyle(element)[name]).join())"""


@pytest.mark.parametrize("program", VERSIONS)
@pytest.mark.parametrize("options", STYLES)
def test_a_box_is_readable_interactive_and_leads_to_doxygens_page(open_page, tmp_path, program, options):
    html = run_doxygen(tmp_path, program, SEARCHENGINE="NO", **options)
    run("patch", html)
    page = open_page(next(html.rglob("Oven_8h.*html")).as_uri(), color_scheme="dark")
    if "HTML_DYNAMIC_SECTIONS" in options:
        page.locator("#dynsection-0").click()
    box = page.locator("figure.includemap-graph a", has_text="Sensor.h")
    box.hover()
    expect(page.locator(".im-tip")).to_contain_text("Reads the temperature.")
    expect(box.locator("text")).to_have_css(
        "color", page.locator(".contents").evaluate("e => getComputedStyle(e).color")
    )
    before = page.evaluate(STYLE_OF_THE_REST)
    page.evaluate("document.querySelector('link[href*=picture]').remove()")
    assert page.evaluate(STYLE_OF_THE_REST) == before
    box.locator("rect").click(position={"x": 3, "y": 3})
    expect(page.locator(".title")).to_have_text("Sensor.h File Reference")


def test_a_folds_members_lead_to_doxygens_pages(open_page, tmp_path):
    html = document(tmp_path, {f"part{number}.h": ["core.h"] for number in range(130)} | {"core.h": []}, HAVE_DOT="NO")
    run("patch", html)
    page = open_page((html / "core_8h.html").as_uri())
    page.locator(".im-fold").click()
    page.locator(".im-members").get_by_role("link", name="part7.h").click()
    expect(page.locator(".title")).to_have_text("part7.h File Reference")
