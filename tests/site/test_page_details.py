"""What a page counts, and where it puts things."""

from pathlib import Path

import pytest

from tests.support.cli import build, write
from tests.support.graphs import saved
from tests.support.pages import parse, words


def test_the_heading_and_the_picture_say_which_includes_they_count():
    files = {
        "port.h": "#ifdef UNIX\n#include <dirent.h>\n#endif\n",
        "scan.c": "#include <dirent.h>\n",
        "read.c": '#include "port.h"\n',
        "write.c": '#include "port.h"\n',
        "win.h": "#ifdef CYGWIN\n#include <dirent.h>\n#endif\n",
    }
    page = build(Path("site"), write("code", files)) / "external/dirent.h.html"
    heading = words(page, "//p[@class='reach']")
    assert "1 in all, and 4 more by includes that were not followed" in heading
    assert "Shows all 5 files, counting includes that were not followed" in words(page, "//figcaption")


@pytest.mark.parametrize(("files", "has_further_page"), [(105, False), (200, True)])
def test_a_few_last_rows_get_no_page_of_their_own(files, has_further_page):
    project = {f"unit{number:03}.c": ["all.h"] for number in range(files - 1)}
    site = build(Path("site"), saved("in/graph.json", project))
    rows = parse(site / "files.html").xpath("//tbody/tr")
    assert (len(rows) < files) == has_further_page
    assert any(site.glob("files~*.html")) == has_further_page


def test_a_files_note_stands_above_its_pictures():
    write(".", {"includemap.toml": 'pages = "text"', "text/notes/a.h.md": "Include this first."})
    site = build(Path("site"), saved("in/graph.json", {"a.h": ["b.h"]}))
    assert parse(site / "files/a.h.html").xpath("//aside[@aria-label='Note']/following::figure")
