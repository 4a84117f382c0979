"""A graph.json whose record of the commands is damaged is refused."""

import json

import pytest

from tests.support.builds import BOTH_BOARDS, two_boards
from tests.support.checkouts import graph_of
from tests.support.cli import run, write

NO_SET = "is not a set of its groups of commands"
UNKNOWN = 'names "gone_8c", which is not among its files'


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("boards"))
        two_boards()
        return json.dumps(graph_of(".", *BOTH_BOARDS))


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (["commands"], None, NO_SET),
        (["commands"], [], "commands"),
        (["commands", "groups"], [], NO_SET),
        (["commands", "groups", 0, "sources"], ["gone_8c"], UNKNOWN),
        (["commands", "groups", 0, "asked"], "yes", "asked"),
        (["commands", "opened_by", "gone_8c"], "1", UNKNOWN),
        (["commands", "opened_by", "bus_8h"], "4", NO_SET),
        (["commands", "opened_by", "bus_8h"], "-1", NO_SET),
        (["commands", "opened_by", "bus_8h"], 3, "opened_by"),
        (["includes", 0, "skipped_by"], "0x1", NO_SET),
        (["includes", 0, "skipped_by"], "f" * 1000, NO_SET),
    ],
    ids=lambda value: str(value)[:40],
)
def test_damage_is_named(stored, place, value, message):
    graph = part = json.loads(stored)
    *above, last = place
    for key in above:
        part = part[key]
    part[last] = value
    write(".", {"whole/graph.json": stored, "damaged/graph.json": json.dumps(graph)})
    run("why", "boot.c", "fuses.h", "-i", "whole/graph.json")
    assert message in run("why", "boot.c", "fuses.h", "-i", "damaged/graph.json", status=2).stderr
