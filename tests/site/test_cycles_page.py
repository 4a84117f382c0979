"""Which of a cycle's includes the page offers to remove, and the cycles that other macros would give."""

import subprocess
from pathlib import Path

import pytest

from generator.analysis.macro_flags import flags_for
from tests.support.cli import build, write
from tests.support.pages import broken_links, parse, words

HEADER_ONLY = {
    "log.h": '#pragma once\nstruct Log { void put(); };\n#ifdef HEADER_ONLY\n#include "log-inl.h"\n#endif\n',
    "log-inl.h": '#pragma once\n#include "sink.h"\ninline void flush_all(Sink &sink) {}\n',
    "sink.h": '#pragma once\n#include "log.h"\nstruct Sink { Log log; };\n',
}


def cycles_page(files, *flags):
    site = build(Path("site"), write("code", files), *flags)
    assert broken_links(site) == []
    return site / "cycles.html"


def sections(page):
    return parse(page).xpath("//main//section[.//figure]")


def rows_under(section, heading):
    rows = section.xpath(f".//*[self::h3 or self::h4][starts-with(., '{heading}')]/following-sibling::ul[1]/li")
    return [" ".join(row.text_content().split()) for row in rows]


def test_a_conditional_include_is_offered_first_and_all_are_listed():
    (cycle,) = sections(cycles_page(HEADER_ONLY, "-D", "HEADER_ONLY"))
    conditional = "log.h:4 → log-inl.h #if defined(HEADER_ONLY)"
    assert rows_under(cycle, "Removing")[0] == conditional
    assert sorted(rows_under(cycle, "All its includes")) == [
        "log-inl.h:2 → sink.h its names are used",
        conditional,
        "sink.h:2 → log.h its names are used",
    ]


@pytest.mark.parametrize("spare", "abc")
def test_an_unused_include_is_offered_first_wherever_it_is(spare):
    files = {}
    for name, other in zip("abc", "bca", strict=True):
        member = "" if name == spare else f"Type_{other} held;"
        files[f"{name}.h"] = f'#pragma once\n#include "{other}.h"\nstruct Type_{name} {{ {member} }};\n'
    (cycle,) = sections(cycles_page(files))
    first, *others = rows_under(cycle, "Removing")
    assert first.startswith(f"{spare}.h:2")
    assert first.endswith("no use of its names seen")
    assert len(others) == 2


def test_several_conditional_includes_are_offered_before_one_that_is_needed():
    files = {
        "core.h": '#pragma once\nstruct Core {};\n#ifdef INLINE\n#include "read.h"\n#include "write.h"\n#endif\n',
        "read.h": '#pragma once\n#include "file.h"\nstruct Reader { File file; };\n',
        "write.h": '#pragma once\n#include "file.h"\nstruct Writer { File file; };\n',
        "file.h": '#pragma once\n#include "core.h"\nstruct File { Core core; };\n',
    }
    (cycle,) = sections(cycles_page(files, "-D", "INLINE"))
    offered = rows_under(cycle, "One way out")
    assert sorted(row.split()[2] for row in offered) == ["read.h", "write.h"]


def test_the_flags_of_a_cycle_under_other_conditions_show_it():
    files = HEADER_ONLY | {"log-inl.h": '#pragma once\n#if LEVEL > 2\n#include "sink.h"\n#endif\n'}
    page = cycles_page(files)
    assert "None among the includes that were followed" in words(page)
    (possible,) = sections(page)
    assert len(rows_under(possible, "All its includes")) == len(rows_under(possible, "Its files")) == 3

    flags = possible.findtext("p/code")
    assert flags == "-D HEADER_ONLY -D LEVEL=3"
    page = cycles_page(files, *flags.split())
    assert "Under another configuration" not in words(page)
    (cycle,) = sections(page)
    assert cycle.get("id").startswith("cycle-")


def test_conditions_that_exclude_each_other_give_a_cycle_each():
    files = {
        "port.h": '#pragma once\n#ifdef WIN\n#include "win.h"\n#else\n#include "posix.h"\n#endif\n',
        "win.h": '#pragma once\n#include "port.h"\n',
        "posix.h": '#pragma once\n#include "port.h"\n',
    }
    found = {
        tuple(sorted(rows_under(one, "Its files"))): one.findtext("p/code") for one in sections(cycles_page(files))
    }
    assert found.keys() == {("port.h", "win.h"), ("port.h", "posix.h")}
    assert found["port.h", "win.h"] == "-D WIN"


def test_a_loop_that_no_build_can_take_is_not_shown():
    files = HEADER_ONLY | {"sink.h": '#pragma once\n#ifndef HEADER_ONLY\n#include "log.h"\n#endif\n'}
    assert sections(cycles_page(files)) == []


@pytest.mark.parametrize(
    "conditions",
    [
        ["defined(A)", "defined(B) && !defined(C)"],
        ["!defined(A)", "defined(A) || defined(B)"],
        ["VERSION >= 3", "VERSION < 5"],
        ["VERSION > 201703L"],
        ["MODE == 2 && FAST"],
        ["defined(A) || defined(B)", "!defined(A)"],
        ["defined(V) && V == 0"],
        ["V == 0x10"],
        ["!defined(A)"],
    ],
    ids=" and ".join,
)
def test_the_compiler_agrees_that_the_flags_meet_the_conditions(conditions):
    flags = [flag.replace(" ", "") for flag in flags_for(conditions)]
    text = "".join(f"#if {condition}\nholds\n#endif\n" for condition in conditions)
    command = ["g++", "-E", "-P", "-x", "c++", *flags, "-"]
    output = subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout
    assert output.split() == ["holds"] * len(conditions)


@pytest.mark.parametrize("conditions", [["A > 3", "A < 2"], ["0"], ["__has_include(<version>)"]], ids=" and ".join)
def test_no_flags_are_given_where_none_would_do(conditions):
    assert flags_for(conditions) is None
