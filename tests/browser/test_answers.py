from itertools import product

from playwright.sync_api import expect

from generator.analyse.chains import why
from tests.support.cli import build
from tests.support.graphs import indexed_of, random_project, saved


def test_why_from_the_box_has_line_links_and_a_url_to_share(visit, open_page):
    page = visit("sample/files/Oven.h.html")
    page.get_by_label("Ask why").fill("cstdio")
    page.keyboard.press("Enter")
    chain = "Oven.h → line 6 → Sensor.h → line 10 → raw_io.h → line 11 → <cstdio>"
    expect(page.locator(".answer li").first).to_have_text(chain)
    shared = open_page(page.url)
    expect(shared.locator(".answer li").first).to_have_text(chain)
    assert shared.locator("a.hop").first.get_attribute("href").endswith("/sub/api/Oven_8h_source.html#l00006")


def test_why_from_a_row_of_either_list(visit):
    page = visit("sample/files/Sensor.h.html")
    page.get_by_label("why limits.h?").click()
    expect(page.locator("#includes-list .answer h2")).to_have_text("Why does Sensor.h include limits.h?")
    page.get_by_label("why main.cpp?").click()
    expect(page.locator("#included-by-list .answer")).to_contain_text("Every route crossesOven.h → line 6 → Sensor.h")


def test_what_would_drop_out(visit):
    page = visit("sample/files/Oven.h.html")
    page.get_by_role("button", name="only route to 3 files").click()
    expect(page.locator(".answer ul").first.locator("li")).to_have_text(["Sensor.h", "raw_io.h", "limits.h"])


def test_a_likely_chain_says_so(visit):
    page = visit("armnn/files/ResizeLayer.cpp.html#why=CastLayer.hpp")
    expect(page.locator(".answer")).to_contain_text("That it does is certain; this chain rests on likely includes.")


def test_the_page_and_the_command_line_agree(open_page, tmp_path):
    project = random_project(11, most_files=12)
    indexed, site = indexed_of(project), build(tmp_path / "site", saved("in/graph.json", project))
    page, answered = open_page((site / "index.html").as_uri()), 0
    for start, goal in product(indexed.project[:4], indexed.project):
        if start != goal:
            answer, names = why(indexed, start, goal), (indexed.labels[start], indexed.labels[goal])
            page.goto(f"{site.as_uri()}/files/{names[0]}.html#why={names[1]}")
            expect(page.locator(".answer h2")).to_have_text("Why does {} include {}?".format(*names))
            hops = [row.count("→") for row in page.locator(".answer li").all_text_contents()]
            lengths = [len(chain) - 1 for chain in answer.by_direct_include]
            only_route = lengths[:1] == [len(answer.unavoidable)]
            assert hops == lengths + [1] * (0 if only_route else len(answer.unavoidable))
            answered += bool(lengths)
    assert answered > 5


def test_the_file_typed_is_the_one_asked_about_even_without_a_chain(visit):
    page = visit("sample/files/Oven.h.html#why=<cstdio>")
    expect(page.locator(".answer h2")).to_have_text("Why does Oven.h include <cstdio>?")
    page.get_by_label("Ask why").fill("string")
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_contain_text("Why does Oven.h include <string>?It does not")
