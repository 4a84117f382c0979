import re

from playwright.sync_api import expect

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
        for tab in page.get_by_role("tab").all():
            tab.click()
            (fit,) = page.evaluate(FIT)
            assert fit["font"] >= 11 and fit["height"] <= 1400 and fit["root"] < 900, path
            assert not fit["spills"] and not fit["sideways"], path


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


def test_a_fold_opens_to_its_members_by_keyboard(visit):
    page = visit("large/files/base.h.html#included-by")
    fold = page.locator("#included-by .im-fold").first
    fold.press("Enter")
    expect(page.locator(".im-members li")).to_have_count(int(fold.get_attribute("data-count")))
    page.keyboard.press("Escape")
    expect(fold).to_be_focused()
    fold.click()
    page.locator(".im-members li a", has_text="Kind").first.click()
    expect(page.locator("h1")).to_have_text(re.compile("Kind"))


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
    expect(page.locator("#includes figure > svg")).to_have_attribute("viewBox", natural)
