import pytest
from playwright.sync_api import expect

from tests.support.browser import SMALLEST_TEXT, on_disk_too, violations
from tests.support.cli import build
from tests.support.graphs import saved

HIDDEN_BOXES = """() => [...document.querySelectorAll("dialog .im-box")].filter((box) => {
  const { left, top, right, bottom } = box.getBoundingClientRect();
  const tools = document.querySelector(".im-tools").getBoundingClientRect();
  const pane = document.querySelector("dialog .im-pan").getBoundingClientRect();
  return left < 0 || top < tools.bottom || right > pane.right || bottom > pane.bottom;
}).length"""
# How much of the picture is in the view, across and down, as a share of the most that could be.
SHARE_IN_VIEW = """(svg) => {
  const view = svg.viewBox.baseVal;
  const share = (start, room, size) => (Math.min(start + room, size) - Math.max(start, 0)) / Math.min(room, size);
  const [width, height] = ["width", "height"].map((name) => Number(svg.getAttribute(name)));
  return Math.min(share(view.x, view.width, width), share(view.y, view.height, height));
}"""
RECORD_PRESSES = """() => {
  window.presses = [];
  for (const type of ["mousedown", "click", "dblclick"]) document.addEventListener(type, () => presses.push(type));
}"""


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
    page.wait_for_function("() => !history.state")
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


def middle_of(part):
    box = part.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@pytest.mark.parametrize("width", [390, 1440])
def test_a_double_click_on_close_only_closes(visit, width):
    page = visit("sample/files/Oven.h.html", width=width)
    enter(page)
    page.evaluate("scrollTo(0, 0)")
    page.evaluate(RECORD_PRESSES)
    page.mouse.dblclick(*middle_of(page.get_by_role("button", name="Close")))
    expect(page.locator("dialog")).to_have_count(0)
    expect(page.locator("html")).to_have_css("color-scheme", "light dark")
    assert page.evaluate("presses") == ["mousedown", "click"]
    page.locator("button.scheme").click()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


@pytest.mark.parametrize("control", ["#includes .im-expand", ".answer .close"])
def test_a_double_click_presses_nothing_that_its_first_click_uncovers(visit, control):
    page = visit("sample/files/Oven.h.html#why=limits.h")
    expect(page.locator(".answer")).to_be_visible()
    page.evaluate(RECORD_PRESSES)
    page.mouse.dblclick(*middle_of(page.locator(control)), delay=20)
    assert page.evaluate("presses") == ["mousedown", "click"]


@pytest.mark.parametrize(("width", "height"), [(390, 800), (800, 320), (1440, 900)])
def test_the_key_is_shown_below_the_picture(visit, width, height):
    page = visit("armnn/files/ResizeLayer.cpp.html")
    page.set_viewport_size({"width": width, "height": height})
    words = page.locator("#includes figcaption .im-key").all_text_contents()
    enter(page)
    expect(page.locator("dialog .im-key")).to_have_text(words)
    for key in page.locator("dialog .im-key").all():
        expect(key).to_be_in_viewport(ratio=1)
    picture = page.locator("dialog .im-svg").bounding_box()
    assert picture["height"] >= 0.7 * height
    assert picture["y"] + picture["height"] <= page.locator("dialog .im-legend").bounding_box()["y"]
    assert violations(page, "dialog") == []


@pytest.mark.parametrize("name", ["armnn/files/ResizeLayer.cpp.html", "sample/files/Oven.h.html"])
@pytest.mark.parametrize("width", [390, 1440])
def test_neither_keys_nor_dragging_pan_the_picture_out_of_view(visit, name, width):
    page = visit(name, width=width)
    enter(page)
    svg = page.locator("dialog .im-svg")
    views = set()
    for key in ("ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"):
        for _ in range(30):
            page.keyboard.press(key)
        assert svg.evaluate(SHARE_IN_VIEW) > 0.7, key
        views.add(svg.get_attribute("viewBox"))
    assert len(views) == 4
    for _ in range(5):
        page.mouse.move(20, 80)
        page.mouse.down()
        page.mouse.move(width - 20, 600, steps=2)
        page.mouse.up()
    assert svg.evaluate(SHARE_IN_VIEW) > 0.7
