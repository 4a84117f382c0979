import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import on_disk_too, row
from tests.support.cli import build, write
from tests.support.graphs import ODD_NAMES, graph_json, saved


def chain(page):
    return page.locator(".walk-chain")


@on_disk_too
def test_rows_open_columns_and_the_path_reads_as_a_chain(visit):
    page = visit("sample/files/Oven.h.html")
    page.get_by_role("button", name="Walk", exact=True).click()
    for name in ("Sensor.h", "raw_io.h", "<cstdio>"):
        row(page, name).click()
    expect(chain(page)).to_have_text("Oven.h → line 6 → Sensor.h → line 10 → raw_io.h → line 11 → <cstdio>")
    expect(page.locator(".walk-foot")).to_have_text("include/kiln/raw_io.h:11 #include <cstdio>")
    expect(page.locator(".walk-column").last).to_contain_text("what it includes is unknown")
    assert page.locator(".walk-foot a").first.get_attribute("href").endswith("/api/raw__io_8h_source.html#l00011")


@on_disk_too
def test_back_reload_and_a_shared_link_restore_the_place(visit, open_page):
    page = visit("sample/files/units.h.html#included-by&walk=")
    row(page, "Sensor.h").click()
    row(page, "Oven.h").click()
    whole = re.compile(r"^units.h ← line \d+ ← Sensor.h ← line 6 ← Oven.h$")
    expect(chain(open_page(page.url))).to_have_text(whole)
    page.reload()
    expect(chain(page)).to_have_text(whole)
    page.locator(".walk-column header a").last.click()
    expect(page.locator("h1")).to_have_text("Oven.h")
    page.go_back()
    expect(chain(page)).to_have_text(whole)
    page.go_back()
    expect(page.locator(".walk-column")).to_have_count(2)
    expect(row(page, "Sensor.h", 0)).to_have_attribute("aria-current", "true")


def test_a_link_that_the_graph_no_longer_fits_goes_as_far_as_it_can(visit):
    page = visit("sample/files/Oven.h.html#walk=kiln/Sensor.h,gone.h,raw_io.h")
    expect(page.locator(".walk-column")).to_have_count(2)
    expect(page.locator(".walk-foot")).to_contain_text("gone.h, but no such include is known")


def test_by_keyboard_alone(visit):
    page = visit("sample/files/Oven.h.html#walk=")
    row(page, "Sensor.h").focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".walk-column").nth(1).locator(".step").first).to_be_focused()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(chain(page)).to_contain_text("raw_io.h")
    page.keyboard.press("ArrowLeft")
    expect(row(page, "Sensor.h", 0)).to_be_focused()
    expect(page.locator(".walk-column").first.locator('.step[tabindex="0"]')).to_have_count(1)


def test_on_a_phone_it_comes_first_and_works_by_touch(visit):
    page = visit("sample/files/Oven.h.html", width=390, has_touch=True)
    expect(row(page, "Sensor.h")).to_be_in_viewport()
    assert page.locator(".includemap-walk").bounding_box()["y"] < page.locator("#includes figure").bounding_box()["y"]
    row(page, "Sensor.h").tap()
    expect(row(page, "raw_io.h")).to_be_in_viewport(ratio=0.99)
    chain(page).get_by_role("button", name="Oven.h").tap()
    expect(row(page, "Sensor.h")).to_be_in_viewport(ratio=0.99)


def test_rows_tell_what_lies_beyond_and_how_sure_that_is(open_page, tmp_path):
    project = {"top.h": ["ping.h", "guess.h?", "open.h", "<map>"], "ping.h": ["pong.h"], "pong.h": ["ping.h"]}
    project |= {"guess.h": ["leaf.h?"], "open.h": ["leaf.h"], "linux.h": ["leaf.h"]}
    data = json.loads(graph_json(project, incomplete=["open.h"]))
    for file in data["files"]:
        file["lines"] = None if file["external"] else 700
    data["not_followed"] = [{"from": "top.h", "to": "linux.h", "spelling": '"linux.h"', "line": 9, "condition": "A<B"}]
    site = build(tmp_path / "site", write("in", {"graph.json": json.dumps(data)}))
    page = open_page(f"{site.as_uri()}/files/top.h.html#walk=")
    expect(page.locator(".walk-group b")).to_have_text(["Includes · 3", "External · 1", "Not followed · 1"])
    expect(page.locator(".step")).to_have_text(
        ["ping.h cycle11.4K", "guess.h likely1?1.4K?", "open.h≥1≥1.4K", "<map>", "9linux.h#if A<B11.4K"]
    )
    row(page, "linux.h").click()
    expect(chain(page)).to_have_text("top.h → line 9 → not followed: #if A<B linux.h")
    row(page, "open.h", 0).click()
    expect(page.locator(".remark").last).to_contain_text("may lack some of what open.h includes")
    row(page, "ping.h", 0).click()
    row(page, "pong.h").click()
    expect(row(page, "ping.h")).to_contain_text("on the path")


@pytest.mark.parametrize("direction", ["includes", "included-by"])
def test_every_mark_opens_the_walk_at_its_file(open_page, tmp_path, direction):
    project = {f"f{n}.h": [f"f{3 * n + step}.h" for step in (1, 2, 3)] for n in range(121)}
    if direction == "included-by":
        project = {other: [name] for name, others in project.items() for other in others}
    page = open_page(f"{build(tmp_path / 'site', saved('in/graph.json', project)).as_uri()}/files/f0.h.html")
    marks = page.locator(f"#{direction} .im-box:not(.im-fold) tspan").all()
    assert len(marks) > 3
    for mark in marks:
        name = mark.evaluate("mark => mark.previousSibling.data")
        mark.click()
        expect(page.locator(".walk-column header a").last).to_have_text(name)
        expect(page.locator(".step:focus")).to_be_in_viewport()
    assert page.url.split("#")[1].startswith(f"{direction}&walk=f")


def click_by(page, mark, across, down):
    """From the middle of the mark's left edge."""
    mark.evaluate("mark => mark.scrollIntoView({ block: 'center', inline: 'center' })")
    place = mark.evaluate("mark => mark.getBoundingClientRect().toJSON()")
    page.mouse.click(place["x"] + across, place["y"] + place["height"] / 2 + down)
    expect(page.locator(".walk-column header a").last).to_have_text(mark.evaluate("mark => mark.previousSibling.data"))
    page.go_back()
    expect(page.locator(".walk-column")).to_have_count(1)


@pytest.mark.parametrize(("touch", "width", "height"), [(False, 24, 24), (True, 32, 32)])
def test_a_mark_is_large_enough_to_hit_and_leaves_the_name_its_link(open_page, tmp_path, touch, width, height):
    site = build(tmp_path / "site", saved("in/graph.json", {f"f{n}.h": [f"f{n + 1}.h"] for n in range(99)}))
    page = open_page(f"{site.as_uri()}/files/f0.h.html", width=390, has_touch=touch)
    mark = page.locator("#includes .im-box:not(.im-fold) tspan").first
    click_by(page, mark, 1, 1 - height / 2)
    click_by(page, mark, width - 1, height / 2 - 1)
    name = mark.evaluate("mark => mark.previousSibling.data")
    mark.locator("..").click(position={"x": 8, "y": 6})
    expect(page.locator("h1")).to_have_text(name)


def test_in_a_list_a_near_miss_goes_to_the_nearest_mark(open_page, tmp_path):
    project = {f"f{n}.h": [f"f{3 * n + step}.h" for step in (1, 2, 3)] for n in range(121)}
    site = build(tmp_path / "site", saved("in/graph.json", project))
    page = open_page(f"{site.as_uri()}/files/f0.h.html", width=390, has_touch=True)
    for mark in page.locator("#includes .im-list:has(tspan)").first.locator("tspan").all():
        click_by(page, mark, 31, 0)


@on_disk_too
def test_a_fold_opens_the_walk_at_exactly_its_files(visit):
    page = visit("large/files/base.h.html#included-by")
    fold = page.locator("#included-by .im-fold").first
    count = len(fold.get_attribute("data-members").split())
    fold.press("Enter")
    rows = page.locator(".walk-column").last.locator(".step")
    expect(rows).to_have_count(count)
    page.reload()
    expect(rows).to_have_count(count)
    page.get_by_role("button", name="Show all").click()
    expect(page.locator(".walk-group b").last).to_have_text("Included by · 212")


def test_a_long_column_filters_and_every_row_can_be_reached(visit):
    page = visit("large/files/base.h.html#included-by&walk=")
    rows = page.locator(".walk-column").first.locator(".step")
    expect(rows).to_have_count(100)
    for count in (200, 212):
        rows.last.scroll_into_view_if_needed()
        expect(rows).to_have_count(count)
    page.get_by_label("Filter the column of base.h").fill("net kind69")
    expect(rows).to_have_count(1)
    page.reload()
    rows.click()
    page.reload()
    expect(rows.first).to_contain_text("Kind69Socket.h")
    expect(rows.first).to_have_attribute("aria-current", "true")


def test_a_direction_without_a_picture_has_the_walk(visit):
    page = visit("large/external/vector.html#walk=base.h")
    expect(page.locator(".walk-column")).to_have_count(2)
    page = visit("sample/files/raw_io.h.html#includes&walk=")
    expect(row(page, "<cstdio>")).to_be_visible()


def test_odd_names_stay_text_and_survive_the_address(open_page, sites):
    page = open_page(f"{sites.as_uri()}/sub/odd/files/top.h.html#walk=")
    rows = page.locator(".walk-column").first.locator(".step")
    expect(rows).to_have_count(len(ODD_NAMES))
    for odd in rows.all():
        odd.dispatch_event("click")
        expect(odd).to_have_attribute("aria-current", "true")
        page.reload()
        expect(page.locator(".walk-column header a").nth(1)).to_have_text(odd.locator(".name").text_content())


@pytest.mark.parametrize("width", [390, 1440])
def test_tab_from_a_long_column_goes_on_to_what_follows_the_walk(open_page, tmp_path, width):
    project = {f"part{number}.h": ["core.h"] for number in range(130)}
    site = build(tmp_path / "site", saved("in/graph.json", project))
    page = open_page(f"{site.as_uri()}/files/core.h.html#included-by&walk=", width=width)
    page.locator(".step").first.press("Tab")
    expect(page.locator(".im-expand")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    expect(page.locator(".step").first).to_be_focused()
    page.keyboard.press("End")
    expect(page.locator(".step")).to_have_count(130)
