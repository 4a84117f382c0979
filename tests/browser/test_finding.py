import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import on_disk_too
from tests.support.cli import build
from tests.support.graphs import ODD_NAMES, saved
from tests.support.pasted import FOUND, PROJECT


@pytest.fixture(scope="module")
def pasted_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pasted")
    return build(folder / "site", saved(folder / "in/graph.json", PROJECT)).as_uri()


@pytest.mark.parametrize("box", ["Search files", "Ask why"])
def test_what_people_paste_comes_first(open_page, pasted_site, box):
    page = open_page(f"{pasted_site}/files/top.cc.html")
    for pasted, path in FOUND.items():
        page.get_by_role("combobox", name=box).fill(pasted)
        first = page.get_by_role("option").first
        expect(first).to_have_attribute("title", path)


def test_a_directory_needs_no_final_slash(open_page, tmp_path):
    project = {"zypp/base/a.h": ["zypp/base.h", "<memory>"], "memory/a.h": ["zypp/Core"], "zypp/Core.d/Core/a.h": []}
    page = open_page(f"{build(tmp_path / 'site', saved('in/graph.json', project)).as_uri()}/index.html")
    for pasted, path in [
        *((pasted, "zypp/base/") for pasted in ("zypp/base", "base", "base/", "./zypp/base", "/home/me/zypp/base")),
        ("memory", "memory/"),
        ("<memory>", "<memory>"),
        ("Core", "zypp/Core"),
        ("zypp\\base", "zypp/base/"),
    ]:
        page.get_by_role("combobox").fill(pasted)
        expect(page.get_by_role("option").first).to_have_attribute("title", path)


@pytest.mark.parametrize(
    "rest",
    ["In member function 'void a::b()':", "In instantiation of 'struct A<1/2> [with T = x::y]':", "At global scope:"],
)
def test_the_line_before_a_message_of_gcc_finds_its_file(open_page, pasted_site, rest):
    page = open_page(f"{pasted_site}/index.html")
    page.get_by_role("combobox").fill(f"zypp/Rel.h: {rest}")
    expect(page.get_by_role("option").first).to_have_attribute("title", "zypp/Rel.h")


def test_what_people_paste_filters_the_files(open_page, pasted_site):
    page = open_page(f"{pasted_site}/files.html")
    for pasted, path in FOUND.items():
        table = page.locator(".table").nth(int(path[0] == "<"))
        table.get_by_label("Filter the table").fill("no such file")
        expect(table.locator("tbody tr")).to_have_count(0)
        table.get_by_label("Filter the table").fill(pasted)
        expect(table.locator("tbody a").first).to_have_text(
            re.compile(rf"(^|/){re.escape(path.removeprefix('zypp/'))}$")
        )


@pytest.mark.parametrize(
    "typed", ["Resolvar.h", "Reoslver.h", "Resollver.h", "Reoslver", "zypp/Rseolver.h", "zpyp/Resolver.h"]
)
def test_one_slip_still_finds_the_file(open_page, pasted_site, typed):
    page = open_page(f"{pasted_site}/index.html")
    page.get_by_role("combobox").fill(typed)
    expect(page.get_by_role("option").first).to_have_attribute("title", "zypp/Resolver.h")


@on_disk_too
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
    page.get_by_role("combobox", name="Search files").fill("i<img")
    page.get_by_role("option").first.click()
    expect(page.locator("h1")).to_have_text(ODD_NAMES[0])


@on_disk_too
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


@on_disk_too
def test_back_restores_a_tables_filter_and_order(visit):
    page = visit("large/files.html")
    rows = page.locator("table").first.locator("tbody tr")
    page.get_by_label("Filter the table").first.fill("socket")
    for _ in range(2):
        page.locator("th button").first.click()
    expect(rows.first).to_contain_text("Kind69Socket.h")
    rows.first.get_by_role("link").first.click()
    expect(page.locator("h1")).to_have_text("Kind69Socket.h")
    page.go_back()
    expect(rows).to_have_count(70)
    expect(rows.first).to_contain_text("Kind69Socket.h")
    expect(page.get_by_label("Filter the table").first).to_have_value("socket")
    expect(page.locator("th[aria-sort=descending]")).to_have_text("File")


def test_a_slip_in_any_word_of_a_name_is_forgiven(open_page, tmp_path):
    found_by = {
        "db/write_batch.h": ["bacth", "wirte", "bacth.h", "write bacth", "betch", "battch"],
        "db/log_reader_internal.h": ["raeder", "intenral", "raeder_internal", "reader_itner"],
        "ui/HTTPServerSocket.hpp": ["htpt", "sevrer", "sokcet", "SevrerSocket"],
        "ui/drop-down-menu.h": ["donw", "mneu"],
        "util/crc32table.h": ["tabel"],
        "util/env_posix.h": ["evn"],
        "third_party/": ["patry"],
    }
    project = {name: [] for name in found_by if not name.endswith("/")} | {"third_party/x.h": ["db/write_batch.h"]}
    page = open_page(f"{build(tmp_path / 'site', saved('in/graph.json', project)).as_uri()}/index.html")
    box, first = page.get_by_role("combobox"), page.get_by_role("option").first
    for path, slips in found_by.items():
        for typed in slips:
            box.fill("bcaht")
            expect(first).to_have_text("No such file")
            box.fill(typed)
            expect(first, typed).to_have_attribute("title", path)
