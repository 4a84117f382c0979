import pytest
from playwright.sync_api import expect

from tests.support.browser import SMALLEST_TEXT, click_arrow, on_disk_too
from tests.support.cli import build, write
from tests.support.graphs import saved

FIT = """() => [...document.querySelectorAll("figure svg")].filter((svg) => svg.checkVisibility()).map((svg) => {
  const box = svg.getBoundingClientRect();
  const spills = [...svg.querySelectorAll(".im-box")].some((part) => {
    const frame = part.querySelector("rect").getBoundingClientRect();
    return [...part.querySelectorAll("text")].some((text) => text.getBoundingClientRect().right > frame.right);
  });
  const font = parseFloat(getComputedStyle(svg.querySelector("text")).fontSize) * box.width / svg.viewBox.baseVal.width;
  return { font, spills, height: box.height, root: svg.querySelector(".im-root").getBoundingClientRect().bottom,
           sideways: document.documentElement.scrollWidth > innerWidth };
})"""


def test_pictures_fit_with_the_file_on_the_first_screen(visit, base):
    page = visit("armnn/index.html")
    for path in ("armnn/files/ResizeLayer.cpp", "large/files/base.h", "large/files/all.h", "odd/files/top.h"):
        page.goto(f"{base}{path}.html")
        for panel in page.locator("[role=tabpanel]:has(figure)").all():
            page.locator(f"#{panel.get_attribute('aria-labelledby')}").click()
            (fit,) = page.evaluate(FIT)
            assert fit["font"] >= 11 and fit["height"] <= 1400 and fit["root"] < 900, path
            assert not fit["spills"] and not fit["sideways"], path


@on_disk_too
def test_a_box_lights_its_chains_shows_its_brief_and_is_a_link(visit):
    page = visit("sample/files/Oven.h.html")
    box = page.locator("#includes svg a", has_text="Sensor.h")
    for point in (box.hover, box.focus):
        page.mouse.move(0, 0)
        point()
        expect(page.locator(".im-tip")).to_have_text("include/kiln/Sensor.hReads the temperature.")
        assert set(page.locator(".im-on text").all_text_contents()) == {
            "Oven.h",
            "Sensor.h",
            "units.h",
            "raw_io.h",
            "limits.h",
        }
    box.click()
    expect(page.locator("h1")).to_have_text("Sensor.h")


def test_the_other_direction_is_one_click_away_and_in_the_address(visit):
    page = visit("sample/files/Oven.h.html")
    page.get_by_role("tab", name="What includes it").click()
    page.reload()
    expect(page.locator("#included-by svg")).to_be_visible()
    expect(page.locator("#includes svg")).to_be_hidden()


@pytest.mark.parametrize("width", [390, 1440])
def test_a_link_to_a_direction_leaves_the_title_and_the_way_back_on_the_screen(visit, width):
    page = visit("sample/files/Sensor.h.html#included-by", width=width)
    expect(page.locator("#included-by")).to_be_in_viewport()
    expect(page.locator("h1")).to_be_in_viewport(ratio=1)
    back = page.get_by_role("link", name="← Doxygen")
    expect(back).to_be_in_viewport(ratio=1)
    assert back.evaluate("link => link.href").endswith("/sub/api/index.html")


@on_disk_too
def test_an_arrow_tells_its_include_even_if_narrowly_missed(visit):
    page = visit("sample/files/Sensor.h.html#included-by")
    click_arrow(page, page.locator('#included-by [data-to="0"]').first, miss=3)
    note = page.locator(".im-note")
    expect(note.locator("li")).to_have_text('include/kiln/Oven.h:6 #include "kiln/Sensor.h"')
    assert note.get_by_role("link").first.get_attribute("href").endswith("/api/Oven_8h_source.html#l00006")
    page.keyboard.press("Escape")
    expect(note).to_have_count(0)


def test_an_arrow_to_a_fold_tells_each_of_its_includes(visit):
    page = visit("large/files/all.h.html")
    page.locator('#includes [data-from="0"]').first.press("Enter")
    expect(page.locator(".im-note li")).to_have_count(70)
    expect(page.locator(".im-note")).to_be_in_viewport(ratio=1)


def test_a_picture_is_one_stop_for_tab_and_its_parts_are_reached_by_arrow_keys(visit):
    page = visit("sample/files/Oven.h.html")
    page.get_by_role("button", name="Walk", exact=True).focus()
    for stop in (".im-expand", ".im-root", "figcaption a"):
        page.keyboard.press("Tab")
        expect(page.locator(f"#includes {stop}")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    parts = page.locator("#includes svg :is(a, [data-from])")
    for _ in range(parts.count()):
        page.evaluate("document.activeElement.classList.add('visited')")
        page.keyboard.press("ArrowDown")
    expect(page.locator(".visited")).to_have_count(parts.count())


@pytest.mark.parametrize("width", [390, 768, 1440])
def test_text_never_shrinks_below_11_px_and_the_file_is_in_view(visit, width):
    page = visit("armnn/files/ResizeLayer.cpp.html", width=width)
    page.locator("#includes figure").evaluate("figure => figure.scrollIntoView()")
    expect(page.locator("#includes .im-root")).to_be_in_viewport(ratio=0.99)
    assert page.evaluate(SMALLEST_TEXT) >= 11
    page.get_by_role("button", name="Full screen").click()
    expect(page.locator("dialog .im-root")).to_be_in_viewport(ratio=0.99)
    assert page.evaluate(SMALLEST_TEXT) >= 11


def test_a_wide_picture_pans_by_dragging(visit):
    page = visit("armnn/files/ResizeLayer.cpp.html", width=500)
    address, root = page.url, page.locator("#includes .im-root")
    root.hover()
    before = root.bounding_box()
    page.mouse.down()
    page.mouse.move(before["x"] + before["width"] / 2 - 40, before["y"] + before["height"] / 2, steps=4)
    page.mouse.up()
    assert root.bounding_box()["x"] == pytest.approx(before["x"] - 40, abs=2) and page.url == address


@on_disk_too
def test_a_fold_leads_from_full_screen_to_the_walk(visit):
    page = visit("large/files/all.h.html")
    page.get_by_role("button", name="Full screen").click()
    page.locator("dialog .im-fold").first.click()
    expect(page.locator("dialog")).to_have_count(0)
    expect(page.locator(".step:focus")).to_be_in_viewport()


def test_printing_drops_the_zoom_and_shows_both_pictures_whole(visit):
    page = visit("armnn/files/Layer.hpp.html", width=600)
    natural = page.locator("#includes svg").get_attribute("viewBox")
    page.get_by_role("button", name="Full screen").click()
    page.keyboard.press("+")
    page.emulate_media(media="print")
    expect(page.locator("#includes svg")).to_have_attribute("viewBox", natural)
    expect(page.locator("figure svg:visible")).to_have_count(2)
    assert all(svg.bounding_box()["width"] <= 600 for svg in page.locator("figure svg").all())


def test_full_screen_pans_and_zooms_on_a_phone(visit):
    page = visit("armnn/files/ResizeLayer.cpp.html", width=375)
    address, natural = page.url, page.locator("#includes svg").get_attribute("viewBox")
    page.get_by_role("button", name="Full screen").click()
    box = page.locator("dialog .im-root")
    before = box.bounding_box()
    page.mouse.move(before["x"] + 5, before["y"] + 3)
    page.mouse.down()
    page.mouse.move(before["x"] + 45, before["y"] + 63, steps=4)
    page.mouse.up()
    assert round(box.bounding_box()["y"] - before["y"]) == 60 and page.url == address
    page.keyboard.press("+")
    assert box.bounding_box()["width"] > 1.2 * before["width"]
    page.keyboard.press("Escape")
    expect(page.locator("#includes figure > .im-pan > svg")).to_have_attribute("viewBox", natural)


@on_disk_too
def test_the_dot_link_downloads(visit):
    page = visit("sample/files/Oven.h.html")
    link = page.locator("#includes").get_by_role("link", name="DOT")
    with page.expect_download() as download:
        link.click()
    assert download.value.suggested_filename == "Oven.h.includes.dot"
    assert "digraph" in download.value.path().read_text()
    # Without this it depends on the type that the host gives the file.
    assert link.get_attribute("download") is not None


def test_on_disk_a_dot_file_that_the_browser_shows_leaves_the_page_open(open_page, tmp_path):
    site = build(tmp_path / "site", saved("in/graph.json", {"a.h": ["b.h"]}))
    page = open_page(f"{site.as_uri()}/files/a.h.html")
    address, link = page.url, page.get_by_role("link", name="DOT")
    # The system gives a file its type. This ending stands for a system that takes DOT for plain text.
    dot = site / "graphs/files/a.h.includes.dot"
    dot.rename(f"{dot}.txt")
    link.evaluate("link => link.href += '.txt'")
    with page.context.expect_page(timeout=15_000) as opened:
        link.click()
    expect(opened.value.locator("body")).to_contain_text("digraph")
    assert page.url == address


@pytest.mark.parametrize("width", [390, 768])
def test_without_scripts_a_wide_picture_fits_its_frame(visit, width):
    page = visit("armnn/files/ResizeLayer.cpp.html", width=width, java_script_enabled=False)
    page.locator("#includes figure").evaluate("figure => figure.scrollIntoView()")
    expect(page.locator("#includes .im-svg")).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize("width", [390, 1440])
def test_a_files_note_is_on_the_first_screen(open_page, tmp_path, width):
    write(".", {"pages/notes/f0.h.md": "Include this last.", "includemap.toml": 'pages = "pages"'})
    chain = {f"f{n}.h": [f"f{n + 1}.h"] for n in range(16)}
    site = build(tmp_path / "site", saved("in/graph.json", chain))
    page = open_page(f"{site.as_uri()}/files/f0.h.html", width=width)
    expect(page.get_by_label("Note")).to_be_in_viewport(ratio=1)
