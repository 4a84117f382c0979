"""With several builds, a source's page is its own, and a header's joins them and says which take what."""

from pathlib import Path

import pytest

from tests.support.builds import BOTH_BOARDS, files_in, two_boards
from tests.support.cli import build, run
from tests.support.pages import parse, words

RULE = '[[rules]]\nname = "portable"\nfrom = "bus.h"\nmust_not_reach = "avr/**"\n'


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("boards"))
        two_boards({"includemap.toml": RULE, "avr/fuses.h": "#pragma once\n#include <stddef.h>\n"})
        return build(Path("site").absolute(), ".", *BOTH_BOARDS)


def page_of(site, path):
    return site / files_in(site)[path]["page"]


def test_a_sources_counts_are_its_own_and_a_headers_are_joined(site):
    def counts(path):
        return words(page_of(site, path), "//p[@class='reach']")

    assert "1 directly, 2 in all (3 lines)" in counts("arm/start.c")
    assert "1 directly, 3 in all (6 lines)" in counts("avr/boot.c")
    assert "2 directly, 3 in all (5 lines)" in counts("bus.h")


def test_a_sources_lists_are_its_own(site):
    def listed(path):
        return parse(page_of(site, path)).xpath("//*[@id='includes-list']//ul[@class='names']//a/text()")

    assert listed("arm/start.c") == ["arm/pins.h"]
    assert sorted(listed("avr/boot.c")) == ["<stddef.h>", "avr/pins.h", "fuses.h"]
    assert "only route to 2 files, 3 lines" in words(page_of(site, "arm/start.c"))


def test_a_sources_picture_is_its_own(site):
    def picture(path):
        return words(page_of(site, path), "//*[@id='includes']//*[local-name()='text']")

    assert "pins.h" in picture("arm/start.c")
    assert "fuses.h" not in picture("arm/start.c")
    assert "fuses.h" in picture("avr/boot.c")
    assert "fuses.h" in picture("bus.h")


@pytest.mark.parametrize("options", [["-T", "dot"], ["-T", "mermaid"], ["--full"]], ids=" ".join)
def test_a_sources_export_is_its_own(site, options):
    def export(path):
        return run("graph", path, "-i", site / "graph.json", *options).stdout

    own = export("arm/start.c")
    assert "pins.h" in own
    assert not any(name in own for name in ("avr", "fuses.h", "stddef.h"))
    assert "fuses.h" in export("avr/boot.c")


def test_both_ends_of_an_include_name_the_builds_that_take_it(site):
    arm, avr = (row.text_content() for row in parse(page_of(site, "bus.h")).xpath("//*[@id='includes-list']//li")[:2])
    assert "only in build-arm" in arm
    assert "only in build-avr" in avr
    assert "only in build-avr" in words(page_of(site, "avr/pins.h"), "//*[@id='included-by-list']")


def test_the_rules_page_names_the_witness(site):
    assert "Taken by the command for avr/boot.c in build-avr." in words(site / "rules.html")
