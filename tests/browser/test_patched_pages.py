from itertools import product
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser import SMALLEST_TEXT
from tests.support.cli import run
from tests.support.doxygen import NEW, VERSIONS, document, run_doxygen

needs_1_18 = pytest.mark.skipif(not Path(NEW).exists(), reason="no Doxygen 1.18")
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
COLOURS = [
    *(
        pytest.param({"program": NEW, "HTML_COLORSTYLE": style}, id=style, marks=needs_1_18)
        for style in ("LIGHT", "DARK", "AUTO_LIGHT")
    ),
    STYLES[-1],
]
# As WCAG defines it, against the page's background.
CONTRAST = """(element, property) => {
  const canvas = document.createElement("canvas").getContext("2d");
  const [behind, text] = [getComputedStyle(document.body).backgroundColor, getComputedStyle(element)[property]]
    .map((colour) => {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
      const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((value) => (value / 255) ** 2.2);
      return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    });
  return Math.max(behind / text, text / behind);
}"""
STYLE_OF_THE_REST = """() => [...document.querySelectorAll("body *")]
  .filter((element) => !element.closest(".includemap-block"))
  .map((element) => ["color", "font", "margin", "display"].map((name) => getComputedStyle(element)[name]).join())"""


@pytest.mark.parametrize("program", VERSIONS)
@pytest.mark.parametrize("options", STYLES)
def test_a_box_is_readable_interactive_and_leads_to_doxygens_page(open_page, tmp_path, program, options):
    html = run_doxygen(tmp_path, program, SEARCHENGINE="NO", **options)
    run("patch", html)
    page = open_page(
        next(path for path in html.rglob("Oven_8h.*html") if "includemap" not in path.parts).as_uri(),
        color_scheme="dark",
    )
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


@pytest.mark.parametrize("program", VERSIONS)
def test_an_added_picture_opens_and_closes_like_doxygens_own(open_page, tmp_path, program):
    options = {"HTML_DYNAMIC_SECTIONS": "YES", "CREATE_SUBDIRS": "YES", "INCLUDE_GRAPH": "NO", "SEARCHENGINE": "NO"}
    html = run_doxygen(tmp_path, program, **options)
    run("patch", html)
    page = open_page(next(html.glob("d?/*/Oven_8h.html")).as_uri(), width=600)
    added, replaced = page.locator(".includemap-block").all()
    expect(added).to_be_hidden()
    page.get_by_text("What Oven.h includes:").click()
    expect(added).to_be_visible()
    expect(replaced).to_be_hidden()
    assert page.evaluate(SMALLEST_TEXT) >= 11
    page.get_by_text("What Oven.h includes:").click()
    expect(added).to_be_hidden()


@pytest.mark.parametrize("program", VERSIONS)
def test_added_pictures_show_where_doxygens_sections_do_not_fold(open_page, tmp_path, program):
    html = run_doxygen(tmp_path, program, SOURCE_BROWSER="YES", HAVE_DOT="NO", SEARCHENGINE="NO")
    run("patch", html)
    page = open_page((html / "Oven_8h.html").as_uri())
    expect(page.locator(".includemap-block svg:visible")).to_have_count(2)


@pytest.mark.parametrize("options", COLOURS)
def test_text_stands_out_from_the_page_with_or_without_scripts(open_page, tmp_path, options):
    tree = {f"f{n}.h": [f"f{3 * n + step}.h" for step in (1, 2, 3) if n < 40] for n in range(121)}
    html = document(tmp_path, tree, HAVE_DOT="NO", SEARCHENGINE="NO", **options)
    run("patch", html)
    for scheme, scripts in product(("light", "dark"), (True, False)):
        page = open_page((html / "f0_8h.html").as_uri(), color_scheme=scheme, java_script_enabled=scripts)
        for text, colour in ((".im-box text", "fill"), (".im-box tspan", "fill"), (".im-notes", "color")):
            assert page.locator(text).first.evaluate(CONTRAST, colour) >= 4.5, (scheme, scripts, text)
