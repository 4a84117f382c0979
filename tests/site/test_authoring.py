from pathlib import Path

import pytest

from tests.support.cli import build, run, write
from tests.support.graphs import saved
from tests.support.pages import broken_links, parse, words

GUIDE = """# Layers & `rules`

See [[a.h]], [[lib/b.h|the base]], `[[nodiscard]]` and [the start](../index.md).

![[b.h|included-by]]

## Größe

| left | right |
|:--|--:|
| [[a.h]] | ![logo](my logo.png) |

#include lines are listed in order.

1. Write:

    ```cpp
    #include <vector> // [[a.h]]
    ```
"""


@pytest.fixture(autouse=True)
def _project():
    saved("input/graph.json", {"lib/a.h": ["lib/b.h"]})


def site_with(settings, files=None):
    write(".", {"includemap.toml": settings} | (files or {}))
    return build(Path("site"))


def test_markdown_pages_notes_and_images():
    files = {"index.md": "\ufeff# Welcome\r\n\r\nRead [on](more/guide.md#größe).", "more/guide.md": GUIDE}
    files |= {"more/my logo.png": b"\x89PNG", "notes/lib/a.h.md": "Prefer [[b.h]]."}
    site = site_with('pages = "text"', {f"text/{name}": content for name, content in files.items()})
    guide = parse(site / "pages/more/guide.html")
    assert broken_links(site) == []
    assert words(site / "index.html").startswith("Welcome Read on.")
    assert "Layers & rules" in words(site / "files/a.h.html", "//header/nav")
    assert words(site / "files/a.h.html", "//aside") == "Prefer b.h."
    assert guide.xpath("//a[text()='the base']/@href") == ["../../files/b.h.html"]
    assert guide.xpath("//article/figure[@class='includemap-graph']/svg/@aria-label") == ["What includes b.h"]
    assert len(guide.xpath("//h1")) == len(guide.xpath("//li/pre")) == 1
    assert guide.xpath("//th/@class") == ["align-left", "align-right"] and not guide.xpath("//@style")
    assert "[[nodiscard]]" in guide.text_content() and "#include <vector> // [[a.h]]" in guide.text_content()


def test_unknown_names_are_warnings():
    write(".", {"includemap.toml": 'pages = "text"', "text/x.md": "[[aa.h]] [y](y.md)", "text/notes/zzz.h.md": "?"})
    errors = run("build", "--strict", status=1).stderr
    assert 'x.md: no file is called "aa.h". Did you mean a.h' in errors
    assert "zzz.h.md" in errors and '"y.md"' in errors


def test_site_url_adds_a_sitemap_canonical_links_and_a_404_page():
    assert not {"404.html", "sitemap.xml"} & {path.name for path in site_with("").iterdir()}
    site = site_with('site_url = "https://docs.example/kiln"')
    assert "<loc>https://docs.example/kiln/files/a.h.html</loc>" in (site / "sitemap.xml").read_text()
    assert parse(site / "files/a.h.html").xpath("//link[@rel='canonical']/@href") == [
        "https://docs.example/kiln/files/a.h.html"
    ]
    assert all(url.startswith(("/kiln/", "#")) for url in parse(site / "404.html").xpath("//@href | //@src"))


def test_links_back_to_doxygen_and_the_source(sample_html):
    for settings, source, line in (
        ("", "../../api/Oven_8h_source.html", "#l00005"),
        ('source_url = "https://git.example/{path}#n{line}"', "https://git.example/include/kiln/Oven.h", "#n5"),
    ):
        page = parse(
            site_with(f'input = "{sample_html.as_posix()}"\ndoxygen_url = "../api"\n{settings}') / "files/Oven.h.html"
        )
        assert page.xpath("//a[@class='button']/@href") == ["../../api/Oven_8h.html", source]
        assert page.xpath("//a[@class='line']/@href")[0] == source + line


def test_a_line_in_the_query_of_the_source_url(sample_html):
    settings = f'input = "{sample_html.as_posix()}"\nsource_url = "https://git.example/?from={{line}}&file={{path}}&to={{line}}"'
    page = parse(site_with(settings) / "files/Oven.h.html")
    assert page.xpath("//a[text()='Source']/@href") == ["https://git.example/?from=1&file=include/kiln/Oven.h&to=1"]
    assert page.xpath("//a[@class='line']/@href")[0] == "https://git.example/?from=5&file=include/kiln/Oven.h&to=5"


def test_a_template_can_extend_the_built_in_one_and_css_is_added():
    template = '{% extends "default/file.html" %}{% block footer %}<footer>Own {{ file.name }}</footer>{% endblock %}'
    site = site_with(
        'templates = "mine"\nextra_css = "x.css"', {"mine/file.html": template, "x.css": "a { color: red }"}
    )
    assert words(site / "files/a.h.html", "//footer") == "Own a.h"
    assert (
        "red"
        in (
            site / parse(site / "index.html").xpath("//link[@rel='stylesheet']/@href")[-1].partition("?")[0]
        ).read_text()
    )


@pytest.mark.parametrize("template", ["\n{% if %}", "\n{{ nothing }}"])
def test_a_broken_template_is_named_with_its_line(template):
    write(".", {"includemap.toml": 'templates = "mine"', "mine/about.html": template})
    assert "about.html:2" in run("build", status=2).stderr


def test_flags_win_and_unknown_keys_get_a_suggestion():
    write(".", {"includemap.toml": 'title = "From file"\noutput = "public"'})
    run("build", "--title", "From flag")
    assert words("public/index.html", "//h1") == "From flag"
    write(".", {"includemap.toml": 'titel = "x"'})
    assert "Did you mean title?" in run("build", status=2).stderr


def test_front_matter_and_backup_files_are_not_published():
    pages = {
        "yaml.md": "---\r\ntitle: 'Named in front'\r\ndraft: no\r\n---\r\nText",
        "toml.md": '+++\ntitle = "Unused"\n+++\n# Heading\nText',
        "rule.md": "---\nKept between rules\n\n---\nText",
        **dict.fromkeys(["yaml.md~", "#yaml.md#", "yaml.md.bak", "yaml.md.orig"], "Secret"),
    }
    write(".", {"includemap.toml": 'pages = "text"', **{f"text/{name}": text for name, text in pages.items()}})
    site = build(Path("site"), saved("input/graph.json", {"a.h": []}))
    shown = {page.name: parse(page).find(".//article").text_content().split() for page in (site / "pages").iterdir()}
    assert shown == {
        "yaml.html": ["Named", "in", "front", "Text"],
        "toml.html": ["Heading", "Text"],
        "rule.html": ["rule", "Kept", "between", "rules", "Text"],
    }
