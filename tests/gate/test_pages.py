from pathlib import Path

from tests.support.cli import build, run
from tests.support.graphs import ODD_NAMES
from tests.support.pages import words
from tests.support.rules import NO_DETAIL, PROJECT, accept, check, long_chain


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
    assert "z.h:2 includes b.h 1 file breaks the rule through this include. z.h reaches c.h:" in text
    assert "y.h:9 includes c.h not followed: #if A<B" in text and "EXTRACT_ALL" in text
    assert "1 in the baseline" in text
    assert 'href="https://example.org/api/z.h#L2"' in Path("site/rules.html").read_text()


def test_the_rules_page_grows_with_the_includes_to_change():
    check(NO_DETAIL, project=long_chain(120), status=1)
    assert sum(page.stat().st_size for page in build(Path("site")).glob("rules*")) < 8000


def test_names_stay_text_on_the_rules_page():
    check('from = "top.h"\nmust_not_reach = "*"', project={"top.h": ODD_NAMES}, name="<img src=x>", status=1)
    assert "<img" not in (build(Path("site")) / "rules.html").read_text()
