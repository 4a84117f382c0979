"""A long line is read like any other. At this length, quadratic time would stall the suite; `make bench` times it."""

import random

import pytest

from generator.doxygen import pages
from generator.doxygen.facts import Reading, Record
from generator.source.outline import outline
from generator.source.scan import scan, scan_code
from tests.support.long_lines import C_PIECES, HTML_PIECES, KNOWN_SLOW, long_line

LENGTH = 200_000
UNITS = [*KNOWN_SLOW, *[None] * 12]


@pytest.mark.parametrize(("seed", "unit"), list(enumerate(UNITS)))
def test_the_code_before_a_long_line_is_still_read(seed, unit):
    text = '#include "first.h"\nstruct First {};\n' + long_line(random.Random(seed), C_PIECES, LENGTH, unit)
    assert outline(text).directives.includes[0].spelling == '"first.h"'
    assert b"First" in scan_code(text).names.types.split()


@pytest.mark.parametrize("seed", range(12))
def test_the_listing_before_a_long_line_is_still_read(seed):
    first = '<a name="l00001"></a><span class="preprocessor">#include &quot;first.h&quot;</span></div>\n'
    second = '<a name="l00002"></a>' + long_line(random.Random(seed), HTML_PIECES, LENGTH)
    reading = Reading(Record("a_8h"))
    page = f'<div class="contents"><div class="fragment">{first}{second}</div><!-- fragment --></html>'
    pages.read_listing(page.encode(), "a_8h_source.html", reading)
    assert reading.record.directives.includes[0].spelling == '"first.h"'


def test_a_statement_too_long_to_judge_counts_as_an_effect():
    parameters = ", ".join(f"int parameter{number}" for number in range(1000))
    assert [found.kind for found in scan_code(f"void declared({parameters});\n").effects.found] == ["unparsed"]
    assert scan_code("void declared(int parameter);\n").effects.found == []


def test_an_outline_has_the_directives_of_a_full_scan():
    """An outline passes over most #defines, though a guard or a header's name may be any of them."""
    lines = ["#define G", "#define A 1", '#define P "a.h"', "#undef A", "#ifndef G", "#if A", "#else", "#endif"]
    lines += ["#include <b.h>", "#include P", "#pragma once", "int a = 1'0; /*'\n#include <c.h>\n*/"]
    chance, guarded = random.Random(1), 0
    for _ in range(3000):
        body = chance.choices(lines, k=chance.randint(0, 8))
        text = "\n".join(chance.choice([body, ["#ifndef G", *body, "#endif"]])) + "\n"
        assert outline(text).directives == scan(text).directives, text
        guarded += bool(scan(text).directives.guard)
    assert guarded > 100
