from pathlib import Path

from tests.support.cli import build, run
from tests.support.graphs import ODD_NAMES
from tests.support.pages import broken_links, parse, words
from tests.support.rules import NO_DETAIL, PROJECT, accept, check, detailed, long_chain


def test_the_rules_page_says_what_check_says():
    accept(NO_DETAIL)
    project = PROJECT | {"api/z.h": ["x.h", "core/b.h"], "api/y.h": []}
    check(
        f"{NO_DETAIL}\n", project=project, skipped=[("api/y.h", "detail/c.h", "A<B")], omits_undocumented=True, status=1
    )
    settings = Path("includemap.toml")
    settings.write_text('baseline = "old.json"\nsource_url = "https://example.org/{path}"\n' + settings.read_text())
    run("build")
    text = words(Path("site/rules.html"))
    assert "1 breach" in text and "(3 files covered; 1 accepted by the baseline)" in text
    assert "api/z.h:2 includes core/b.h 1 file breaks the rule through this include. api/z.h reaches detail" in text
    assert "y.h:9 includes detail/c.h not followed: #if A<B" in text and "EXTRACT_ALL" in text
    assert "1 in the baseline" in text
    assert 'href="https://example.org/api/z.h#L2"' in Path("site/rules.html").read_text("utf-8")


def test_the_rules_page_grows_with_the_includes_to_change():
    check(NO_DETAIL, project=long_chain(120), status=1)
    assert sum(page.stat().st_size for page in build(Path("site")).glob("rules*")) < 8000


def test_names_stay_text_on_the_rules_page():
    check('from = "top.h"\nmust_not_reach = "*"', project={"top.h": ODD_NAMES}, name="<img src=x>", status=1)
    assert "<img" not in (build(Path("site")) / "rules.html").read_text("utf-8")


def changes_page(old, new):
    return build(Path("site"), detailed("new.json", new), "--since", detailed("old.json", old)) / "changes.html"


def arrows(page, kind):
    svg = parse(page).xpath("//figure//svg[@class='im-svg']")[0]
    boxes = svg.xpath(".//*[contains(@class, 'im-box')]/text/text()")
    paths = svg.xpath(f".//path[@data-from][string(@class)='{kind}']")
    return {(boxes[int(path.get("data-from"))], boxes[int(path.get("data-to"))]) for path in paths}


def test_the_changes_page():
    old = {"a.h": ["b.h"], "b.h": [], "gone.h": ["a.h"], "same.h": []}
    page = changes_page(old, {"a.h": ["b.h"], "b.h": ["a.h", "<regex>"], "same.h": []})
    assert arrows(page, "im-added") == {("b.h", "a.h"), ("b.h", "<regex>")}
    assert (arrows(page, "im-removed"), arrows(page, "")) == ({("gone.h", "a.h")}, {("a.h", "b.h")})
    text = words(page)
    assert "2 includes added, 1 removed; 1 file removed; 1 new cycle." in text
    assert "b.h:2 → <regex> adds this header to 2 files" in text
    assert "New cycles 1a.h, b.h" in text and "pull in more files 1b.h 0 → 1" in text
    linking = {
        path.name for path in Path("site/files").iterdir() if parse(path).xpath("//main//a[@href='../changes.html']")
    }
    assert linking == {"a.h.html", "b.h.html"} and broken_links("site") == []


def test_a_large_change_shows_its_weightiest_includes():
    old = {f"{number}.h": [] for number in range(150)} | {"z.h": [], "big.h": ["x.h", "y.h"]}
    page = changes_page(old, dict.fromkeys(old, ("x.h",)) | {"z.h": ["big.h"], "big.h": old["big.h"]})
    assert ("z.h", "big.h") in arrows(page, "im-added") and "of 151 changed includes" in words(page)
    assert page.stat().st_size < 60_000


def test_no_change():
    assert words(changes_page({"a.h": []}, {"a.h": []})).startswith("Changes No changes. From old.json")


def test_names_stay_text_on_the_changes_page():
    assert "<img" not in changes_page({"top.h": ODD_NAMES}, {"top.h": ["j<img src=y>.h"]}).read_text("utf-8")
