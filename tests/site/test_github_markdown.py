"""What GitHub adds to Markdown."""

from pathlib import Path

import pytest

from tests.support.cli import build, write
from tests.support.graphs import saved
from tests.support.pages import broken_links, parse


def article_of(text):
    saved("input/graph.json", {"a.h": ["b.h"]})
    write(".", {"includemap.toml": 'pages = "text"', "text/guide.md": text, "text/my logo.png": b"x"})
    site = build(Path("site"))
    assert broken_links(site) == []
    return parse(site / "pages/guide.html").find(".//article")


def test_a_footnote_is_linked_both_ways_and_may_link_to_a_file():
    article = article_of("It is slow.[^why]\n\n[^why]: See [[a.h]] and ![the logo](my%20logo.png).\n")
    (there,) = article.xpath(".//sup/a/@href")
    note = article.get_element_by_id(there.removeprefix("#"))
    assert note.xpath(".//a/@href") == ["../files/a.h.html", f"#{article.find('.//sup').get('id')}"]


def test_footnotes_are_numbered_as_they_are_cited_and_an_uncited_one_is_left_out():
    article = article_of("One[^b] two[^a].\n\n[^a]: Second.\n[^b]: First.\n[^c]: Never.\n")
    assert article.xpath(".//sup/a/text()") == ["1", "2"]
    assert [note.text_content().split()[0] for note in article.xpath(".//ol/li")] == ["First.", "Second."]


def test_a_task_list_has_boxes_that_are_named_and_cannot_be_changed():
    boxes = article_of("- [x] Split it\n- [ ] Test it\n").xpath(".//li//input[@disabled][@aria-label]")
    assert [box.checked for box in boxes] == [True, False]


def test_two_tildes_strike_text_and_destructors_stay():
    article = article_of("~~Old~~ new: ~Oven(),~Kiln() and `~~x~~`.")
    assert article.xpath(".//del/text()") == ["Old"]
    assert "~Oven(),~Kiln() and ~~x~~." in article.text_content()


@pytest.mark.parametrize("kind", ["NOTE", "TIP", "IMPORTANT", "WARNING", "CAUTION"])
def test_an_alert_has_its_title(kind):
    article = article_of(f"> [!{kind}]\n> Mind the *order*.\n\nThen:\n\n> A plain quote.\n")
    (alert,) = article.find_class("admonition")
    assert kind.lower() in alert.classes
    assert alert.text_content().split() == [kind.capitalize(), "Mind", "the", "order."]
    assert article.findtext(".//blockquote/p") == "A plain quote."


def test_bare_addresses_are_links_but_not_in_code():
    article = article_of("See https://example.org/a_b_c. Or me@example.org, not `https://example.org/code`.")
    assert article.xpath(".//p/a/@href") == ["https://example.org/a_b_c", "mailto:me@example.org"]


@pytest.mark.parametrize(
    "opening",
    ["<details>\n<summary>More</summary>", "<details open><summary>More</summary>", '<div align="center">'],
    ids=["details", "on one line", "div"],
)
def test_markdown_after_a_blank_line_in_a_block_is_read(opening):
    closing = "</div>" if opening.startswith("<div") else "</details>"
    inside = '- **one** in [[a.h]]\n\n```cpp\n#include <map>\n```\n\n<img src="my logo.png" alt="Logo">'
    (block,) = article_of(f"{opening}\n\n{inside}\n\n{closing}\n\nAfter.").xpath("details | div")
    assert block.xpath(".//li/strong/text()") == ["one"]
    assert block.xpath(".//li/a/@href") == ["../files/a.h.html"]
    assert block.findtext(".//pre/code").strip() == "#include <map>"
    assert block.xpath(".//img/@src") == ["my-logo.png"]
    assert "After" not in block.text_content()
    assert "markdown" not in block.attrib


def test_a_summary_keeps_its_html():
    article = article_of('<details>\n<summary><b>More</b> <img src="my logo.png"></summary>\n\nText\n\n</details>')
    assert article.xpath("details/summary/b/text()") == ["More"]
    assert article.xpath("details/summary/img/@src") == ["my-logo.png"]


def test_without_a_blank_line_a_block_stays_raw():
    assert "**raw**" in article_of("<div>\n**raw**\n</div>").text_content()


def test_a_block_in_fenced_code_stays_as_typed():
    code = "<details>\n\n**text**\n\n</details>"
    assert article_of(f"```html\n{code}\n```").findtext(".//pre/code").strip() == code
