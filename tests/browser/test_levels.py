import pytest
from playwright.sync_api import expect

from tests.support.browser import SMALLEST_TEXT, violations
from tests.support.cli import build, write
from tests.support.graphs import saved
from tests.support.layouts import SIDE_BY_SIDE


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("levels"), {"settings.toml": '[components]\ntools = "tools/**"'})
    graph = saved(folder / "graph.json", SIDE_BY_SIDE | {"tools/ping.c": ["include/net/socket.h"]})
    return build(folder / "site", graph, "--config", folder / "settings.toml").as_uri()


def expect_boxes(page, *names):
    expect(page.locator("figure:visible")).to_have_count(1)
    assert set(names) <= set(page.locator("figure:visible .im-box text").all_text_contents())


@pytest.mark.parametrize("scripts", [True, False])
def test_a_directory_opens_in_place_and_back_shuts_it(open_page, site, scripts):
    page = open_page(f"{site}/architecture.html", java_script_enabled=scripts)
    expect_boxes(page, "lib/net/", "include/core/")
    page.locator(".choices:visible").get_by_role("link", name="lib/net/").click()
    expect_boxes(page, "lib/net/*", "lib/net/tls/", "include/core/")
    expect(page.locator(".choices:visible [aria-current]")).to_have_text("lib/net/")
    expect(page.locator("h1")).to_be_in_viewport()
    page.get_by_role("link", name="Top level").click()
    page.reload()
    expect_boxes(page, "lib/", "include/")
    page.go_back()
    expect_boxes(page, "lib/net/tls/")
    page.locator("figure:visible .im-box", has_text="lib/net/tls/").click()
    expect(page.locator("h1")).to_have_text("lib/net/tls/")


def test_an_arrow_against_the_layers_stands_out(open_page, site):
    page = open_page(f"{site}/architecture.html")
    colour = "path => getComputedStyle(path).stroke"
    back, plain = (
        page.locator(f"#im-overview path{kind}[data-weight]").first for kind in (".im-back", ":not(.im-back)")
    )
    assert back.evaluate(colour) != plain.evaluate(colour)


@pytest.mark.parametrize(("width", "scheme"), [(390, "light"), (1440, "dark")])
def test_the_pages_can_be_read(open_page, site, width, scheme):
    for path in ("architecture.html#im-level-lib-net", "dirs/include.html#im-used-by-1"):
        page = open_page(f"{site}/{path}", width=width, color_scheme=scheme)
        assert violations(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(SMALLEST_TEXT) >= 11
