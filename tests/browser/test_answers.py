import json

from playwright.sync_api import expect

from tests.support.browser import on_disk_too
from tests.support.cli import build, write
from tests.support.graphs import graph_json, saved


@on_disk_too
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
    expect(page.locator("#included-by-list .answer")).to_contain_text("known route crossesOven.h → line 6 → Sensor.h")


def test_what_would_drop_out(visit):
    page = visit("sample/files/Oven.h.html")
    page.get_by_role("button", name="only route to 3 files").click()
    expect(page.locator(".answer ul").first.locator("li")).to_have_text(["Sensor.h", "raw_io.h", "limits.h"])


def test_a_likely_chain_says_so(visit):
    page = visit("armnn/files/ResizeLayer.cpp.html#why=CastLayer.hpp")
    expect(page.locator(".answer")).to_contain_text("That it does is certain; this chain rests on likely includes.")


def test_the_file_typed_is_the_one_asked_about_even_without_a_chain(visit):
    page = visit("sample/files/Oven.h.html#why=<cstdio>")
    expect(page.locator(".answer h2")).to_have_text("Why does Oven.h include <cstdio>?")
    page.get_by_label("Ask why").fill("string")
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_contain_text("Why does Oven.h include <string>?No chain is known.")
    expect(page.locator(".answer")).to_contain_text("It may come through an external header")


@on_disk_too
def test_the_question_stays_in_the_address_beside_the_tab_and_the_walk(visit):
    page = visit("sample/files/Oven.h.html#why=limits.h")
    page.get_by_role("tab", name="What includes it").click()
    page.get_by_role("button", name="Walk", exact=True).click()
    page.reload()
    expect(page.locator(".answer h2")).to_have_text("Why does Oven.h include limits.h?")
    expect(page.locator("#included-by .includemap-walk")).to_be_visible()
    page.get_by_label("Close the answer").click()
    expect(page.locator(".answer")).to_have_count(0)
    assert page.url.endswith("#included-by&walk=")


def test_a_file_includes_itself_only_through_a_cycle(visit):
    page = visit("large/files/ping.h.html#why=ping.h")
    expect(page.locator(".answer li").first).to_have_text("ping.h → pong.h → ping.h")
    page = visit("large/files/base.h.html#why=base.h")
    expect(page.locator(".answer")).to_contain_text("Why does base.h include itself?It does not")


def test_an_ambiguous_or_mistyped_name_offers_the_candidates(visit):
    page = visit("large/files/main.cpp.html#why=util.h")
    expect(page.locator(".answer a")).to_have_text(["io/util.h", "net/util.h"])
    page.locator(".answer a").first.click()
    expect(page.locator(".answer h2")).to_have_text("Why does main.cpp include io/util.h?")
    expect(visit("large/files/main.cpp.html#why=cnofig.h").locator(".answer a").first).to_have_text("core/config.h")


def test_a_very_deep_list_loads_its_rest_as_the_page_would_have_written_it(open_page, tmp_path):
    project = {f"f{n}.h": [f"f{n + 1}.h"] for n in range(1010)} | {"f500.h": ["f501.h?", "side.h?"]}
    data = json.loads(graph_json(project | {"f900.h": ["f901.h", "<far>"]}))
    data["files"][0]["also_reaches"] = ["f501.h"]
    site = build(tmp_path / "site", write("in", {"graph.json": json.dumps(data)}))
    page = open_page((site / "files/f0.h.html").as_uri())
    page.get_by_role("button", name="Show the rest", exact=True).click()
    expect(page.locator("[data-why] li")).to_have_count(1010)
    expect(page.locator("[data-why] li:has(.likely) a")).to_have_text(["side.h"])
    page.get_by_role("button", name="Show the rest of the external headers").click()
    expect(page.locator("[data-why]").last.locator("li a")).to_have_text(["<far>"])


def test_a_name_is_ambiguous_even_if_it_is_one_files_page(open_page, tmp_path):
    project = {"top.h": ["solver/Types.h", "solver/detail/Types.h"]}
    site = build(tmp_path / "site", saved(tmp_path / "graph.json", project))
    page = open_page(f"{(site / 'files/top.h.html').as_uri()}#why=Types.h")
    page.locator(".answer").get_by_role("link", name="solver/Types.h").click()
    expect(page.locator(".answer h2")).to_contain_text("Why does top.h include solver/Types.h?")


def test_the_question_box_follows_the_tab(visit):
    """The two include each other, so only the tab can tell which way the question goes."""
    page = visit("large/files/ping.h.html")
    box = page.get_by_label("Ask why")
    for tab, words, question in [
        ("What includes it", "Why is it included by…", "Why does pong.h include ping.h?"),
        ("What it includes", "Why does it include…", "Why does ping.h include pong.h?"),
    ]:
        page.get_by_role("tab", name=tab).click()
        expect(box).to_have_attribute("placeholder", words)
        box.fill("pong.h")
        box.press("Enter")
        expect(page.locator(".answer h2")).to_have_text(question)
