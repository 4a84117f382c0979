import pytest
from playwright.sync_api import expect

from tests.support.browser import SMALLEST_TEXT, on_disk_too
from tests.support.cli import build
from tests.support.graphs import saved

HIDDEN_BOXES = """() => [...document.querySelectorAll("dialog .im-box")].filter((box) => {
  const { left, top, right, bottom } = box.getBoundingClientRect();
  const tools = document.querySelector(".im-tools").getBoundingClientRect();
  return left < 0 || top < tools.bottom || right > innerWidth || bottom > innerHeight;
}).length"""


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tree")
    project = {f"f{n}.h": [f"f{3 * n + step}.h" for step in (1, 2, 3)] for n in range(121)}
    return f"{build(folder / 'site', saved(folder / 'graph.json', project)).as_uri()}/files/f0.h.html"


def enter(page):
    page.get_by_role("button", name="Full screen").click()
    expect(page.locator("dialog")).to_be_visible()


def pinch_in(page):
    touch = page.context.new_cdp_session(page)
    for _ in range(2):
        for gap in range(150, 10, -20):
            fingers = [{"x": 190 + side * gap, "y": 200, "id": side + 1} for side in (-1, 1)]
            kind = "touchStart" if gap == 150 else "touchMove"
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.mark.parametrize("width", [390, 1280])
@pytest.mark.parametrize("how", ["Fit", "Zoom out", "pinch"])
def test_it_opens_readable_and_can_show_the_whole(open_page, armnn_site, width, how):
    page = open_page((armnn_site / "files/ResizeLayer.cpp.html").as_uri(), has_touch=True)
    page.set_viewport_size({"width": width, "height": 320})
    enter(page)
    assert page.evaluate(SMALLEST_TEXT) >= 11 and page.evaluate(HIDDEN_BOXES)
    if how == "pinch":
        pinch_in(page)
    else:
        page.get_by_role("button", name=how).click(click_count=10)
    assert page.evaluate(HIDDEN_BOXES) == 0


@on_disk_too
def test_back_leaves_it_and_forward_and_reload_return_to_it(visit):
    page = visit("sample/files/Sensor.h.html#included-by&why=limits.h")
    address = page.url
    enter(page)
    page.go_back()
    expect(page.locator("dialog")).to_have_count(0)
    assert page.url == address
    for step in (page.go_forward, page.reload):
        step()
        expect(page.locator("#included-by dialog")).to_be_visible()


@pytest.mark.parametrize("how", ["Close", "Escape", "print"])
def test_closing_it_leaves_no_step_for_back(visit, base, how):
    page = visit("sample/index.html")
    page.goto(f"{base}sample/files/Oven.h.html")
    enter(page)
    if how == "Close":
        page.get_by_role("button", name=how).click()
    elif how == "Escape":
        page.keyboard.press(how)
    else:
        page.pdf()
    expect(page.locator("dialog")).to_have_count(0)
    while page.evaluate("history.state"):
        page.wait_for_timeout(20)
    expect(page.locator("h1")).to_have_text("Oven.h")
    page.go_back()
    expect(page).to_have_url(f"{base}sample/index.html")


def test_back_from_a_walk_that_began_in_it_returns_to_the_page(open_page, tree):
    page = open_page(tree)
    enter(page)
    page.locator("dialog .im-box:not(.im-fold) tspan").first.press("Enter")
    expect(page.locator(".step:focus")).to_be_in_viewport()
    page.go_back()
    expect(page.locator(".includemap-walk, dialog")).to_have_count(0)
    assert page.url == tree


def test_an_arrow_that_leads_into_the_page_leaves_it(visit):
    page = visit("large/architecture.html")
    enter(page)
    page.locator("dialog a:has([data-from])").first.press("Enter")
    expect(page.locator("dialog")).to_have_count(0)
    expect(page.locator(".cell[open]")).to_be_in_viewport()
