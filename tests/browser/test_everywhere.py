import pytest
from playwright.sync_api import expect

from tests.support.browser import SMALLEST_TEXT, on_disk_too, violations

PAGES = [
    *(
        f"large/{name}.html"
        for name in ("index", "files", "directories", "architecture", "hotspots", "cycles", "rules")
    ),
    *(
        "large/dirs/core.html",
        "large/about.html",
        "large/external/vector.html",
        "armnn/index.html",
        "armnn/hotspots.html",
    ),
    *("sample/files/Oven.h.html#why=limits.h", "armnn/files/Layer.hpp.html", "large/files/base.h.html#included-by"),
    *("large/files/main.cpp.html#walk=ping.h,pong.h", "armnn/files/ResizeLayer.cpp.html#walk=ResizeLayer.hpp"),
]


def background(page):
    return page.evaluate("getComputedStyle(document.body).backgroundColor")


@on_disk_too
def test_the_scheme_follows_the_system_and_can_be_switched(visit):
    light, dark = (visit("armnn/index.html", color_scheme=scheme) for scheme in ("light", "dark"))
    assert background(light) != background(dark)
    light.locator("button.scheme").click()
    light.get_by_role("link", name="Hotspots").click()
    expect(light.locator("body")).to_have_css("background-color", background(dark))


@pytest.mark.parametrize(
    ("scheme", "rules"), [("light", ()), ("dark", ("color-contrast", "link-in-text-block"))], ids=["light", "dark"]
)
def test_axe_finds_nothing(open_page, sites, scheme, rules):
    """The schemes differ only in colour, so the other rules are checked once."""
    page = open_page((sites / "sub/large/index.html").as_uri(), color_scheme=scheme)
    for path in PAGES:
        page.goto(f"{sites.as_uri()}/sub/{path}")
        if "=" in path:
            page.locator(".answer, .step").first.wait_for()
        assert violations(page, only=rules) == [], path
    page.locator("#includes [data-from]").first.press("Enter")
    page.get_by_role("combobox", name="Search files").fill("layer")
    expect(page.locator(".im-note, .suggestions:visible")).to_have_count(2)
    assert violations(page, only=rules) == []


def test_on_a_phone_nothing_scrolls_sideways_and_no_text_is_tiny(visit, base):
    page = visit("odd/files/top.h.html", width=375)
    for path in [*PAGES, "odd/files/top.h.html"]:
        page.goto(base + path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, path
        assert page.evaluate(SMALLEST_TEXT) >= 11, path


@on_disk_too
def test_without_scripts_pictures_lists_and_links_work(visit):
    page = visit("sample/files/Oven.h.html", java_script_enabled=False)
    expect(page.locator("input:visible, button:visible")).to_have_count(0)
    expect(page.locator("figure svg:visible")).to_have_count(2)
    page.locator("#included-by svg a", has_text="Kiln.h").click()
    page.locator("#includes-list").get_by_role("link", name="kiln/Schedule.h").click()
    expect(page.locator("h1")).to_have_text("Schedule.h")


def test_print_shows_both_pictures_in_light(visit):
    page = visit("sample/files/Oven.h.html", color_scheme="dark")
    page.emulate_media(media="print")
    expect(page.locator("figure svg:visible")).to_have_count(2)
    assert background(page) == "rgb(255, 255, 255)"


@on_disk_too
def test_an_old_doxygen_link_lands(visit):
    page = visit("armnn/index.html")
    page.evaluate("location.assign('_layer_8hpp.html')")
    expect(page.locator("h1")).to_have_text("Layer.hpp")
