"""GitHub shows ten annotations for a step."""

import re

from tests.support.checkouts import BAN, COG, git, repository
from tests.support.cli import run, write


def annotated():
    output = run("check", "-i", ".", "--format", "github", status=1).stdout
    return re.findall(r"^::error file=([^,]+),line=(\d+)", output, re.MULTILINE), output


def test_an_include_has_one_however_many_files_it_spoils():
    write(".", BAN | {f"pub/{n}.h": '#include "gear.h"' for n in range(30)} | {"pub/gear.h": f"\n{COG}"})
    assert annotated()[0] == [("pub/gear.h", "2")]


def test_the_newest_come_first_and_the_rest_are_counted():
    repository(".", BAN | {f"pub/{n}.h": COG for n in range(12)} | {"pub/y.h": "", "pub/z.h": ""})
    write(".", {"pub/y.h": COG})
    git("commit", "-am", "More")
    write(".", {"pub/z.h": COG})
    places, output = annotated()
    assert (len(places), places[:2]) == (10, [("pub/z.h", "1"), ("pub/y.h", "1")])
    assert "4 more errors" in output
