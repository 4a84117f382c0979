from playwright.sync_api import expect

from tests.support.cli import build
from tests.support.graphs import ODD_NAMES, saved


def test_search_by_keyboard_alone(visit):
    page = visit("armnn/files/Types.hpp.html")
    page.keyboard.press("/")
    page.keyboard.type("rslay")
    options = page.get_by_role("option")
    expect(options.first).to_contain_text("ResizeLayer.hpp")
    expect(options.nth(1)).to_contain_text("ResizeLayer.cpp")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("ResizeLayer.cpp")


def test_odd_names_stay_text_in_scripts(visit):
    page = visit("odd/files/top.h.html")
    page.locator(".walk > summary").click()
    expect(page.locator(".tree li")).to_have_count(len(ODD_NAMES))
    page.get_by_role("combobox", name="Search files").fill("i<img")
    page.get_by_role("option").first.click()
    expect(page.locator("h1")).to_have_text(ODD_NAMES[0])


def test_the_tree_walks_to_any_depth_and_stops_at_a_cycle(visit):
    page = visit("sample/files/main.cpp.html")
    page.locator("#includes-list .walk > summary").click()
    for name in ("Kiln.h", "Schedule.h", "Step.h"):
        page.get_by_label(f"Open {name}").click()
    expect(page.locator(".tree ul ul ul li").first).to_have_text("Schedule.h cycle")


def test_the_table_sorts_and_filters_rows_beyond_its_first_page(visit):
    page = visit("large/files.html")
    rows = page.locator("table").first.locator("tbody tr")
    expect(rows).to_have_count(100)
    page.get_by_role("button", name="Pulls in").click()
    expect(rows.first).to_contain_text("main.cpp")
    page.get_by_label("Filter the table").first.fill("alone")
    expect(rows).to_have_count(1)


def test_a_matrix_cell_opens_to_its_includes(visit):
    page = visit("large/architecture.html")
    page.locator(".matrix tr", has=page.get_by_role("link", name="net/")).get_by_role(
        "link", name="1", exact=True
    ).click()
    expect(page.locator(".cell[open] li")).to_have_text("net/util.h → io/util.h")


def test_a_very_deep_list_loads_its_rest(open_page, tmp_path):
    site = build(tmp_path / "site", saved("in/graph.json", {f"f{n}.h": [f"f{n + 1}.h"] for n in range(1010)}))
    page = open_page((site / "files/f0.h.html").as_uri())
    page.get_by_role("button", name="Show the rest").click()
    expect(page.locator("[data-why] li")).to_have_count(1009)
