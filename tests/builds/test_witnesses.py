"""A breach, a cycle or a followed chain needs one command that takes all of it."""

import pytest

from tests.support.builds import BOTH_BOARDS, two_boards
from tests.support.checkouts import database
from tests.support.cli import answer, run, write

APART = {"includemap.toml": '[[rules]]\nname = "apart"\nfrom = "arm/**"\nmust_not_reach = "avr/**"\n'}
HALVES = {
    "includemap.toml": '[[rules]]\nname = "acyclic"\nno_cycles = true\n',
    "lock.h": '#pragma once\n#ifdef THREADS\n#include "queue.h"\n#endif\n',
    "queue.h": '#pragma once\n#ifdef POLLING\n#include "lock.h"\n#endif\n',
    "server.c": '#include "lock.h"\n',
    "client.c": '#include "queue.h"\n',
}


def check(*arguments, status=0):
    return answer("check", "-i", ".", "--format", "json", *arguments, status=status)


def test_halves_of_a_cycle_that_two_commands_take_break_nothing():
    write(".", HALVES)
    database("gcc -DTHREADS -c server.c", "gcc -DPOLLING -c client.c")
    found = check()
    assert found["breaches"] == []
    assert [risk["built_by"] for risk in found["unverified"]] == [None]


def test_a_cycle_names_the_one_command_that_closes_it():
    write(".", HALVES)
    database("gcc -DPOLLING -c client.c", "gcc -DTHREADS -DPOLLING -c server.c")
    (breach,) = check(status=1)["breaches"]
    assert set(breach["chain"]) == {"lock.h", "queue.h"}
    assert (breach["built_by"], breach["build"]) == ("server.c", None)


@pytest.mark.parametrize("builds", [("-p", "build-arm"), ("-p", "build-avr"), BOTH_BOARDS])
def test_another_boards_namesake_breaks_no_rule_but_leaves_it_unverified(builds):
    two_boards(APART)
    found = check(*builds)
    assert found["breaches"] == []
    assert not found["verified"]


def test_a_breach_names_the_source_and_the_build_that_take_it():
    two_boards(APART)
    database("gcc -Iavr -c arm/start.c", folder="build-mixed")
    builds = (*BOTH_BOARDS, "-p", "build-mixed")
    (breach,) = check(*builds, status=1)["breaches"]
    assert breach["chain"] == ["arm/start.c", "bus.h", "avr/pins.h"]
    assert (breach["built_by"], breach["build"]) == ("arm/start.c", "build-mixed")
    assert "Taken by the command for arm/start.c in build-mixed." in run("check", "-i", ".", *builds, status=1).stdout


def test_why_does_not_follow_a_chain_that_is_pieced_together():
    two_boards()
    question = ("why", "start.c", "fuses.h", "-i", ".", *BOTH_BOARDS)
    found = answer(*question, "--json", status=1)
    assert (found["paths"], found["certain"], found["complete"]) == ([], False, False)
    assert found["of_other_commands"] == [{"from": "bus_8h", "to": "avr_2pins_8h", "line": 2}]
    assert "No command is known to take start.c to fuses.h." in run(*question, status=1).stdout


def test_why_prefers_a_longer_chain_with_fewer_conditions():
    files = {
        "app.h": '#ifdef LEGACY\n#include "clock.h"\n#endif\n#include "timer.h"\n',
        "timer.h": '#include "clock.h"\n',
        "clock.h": '#ifdef PRECISE\n#include "tick.h"\n#endif\n',
        "tick.h": "",
    }
    write(".", files)
    found = answer("why", "app.h", "tick.h", "-i", ".", "--json", status=1)
    assert found["conditional_path"] == ["app_8h", "timer_8h", "clock_8h", "tick_8h"]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_header_that_is_entered_again_by_another_path_gets_no_later_include(compiler):
    """On the way back into a file, Clang calls it by the last path that led there."""
    files = {
        "net/socket.h": '#ifndef SOCKET_H\n#define SOCKET_H\n#include "../io/stream.h"\n#endif\n',
        "io/stream.h": '#ifndef STREAM_H\n#define STREAM_H\n#include "../net/socket.h"\n#endif\n',
        "log.h": "",
        "main.c": '#include "net/socket.h"\n#include "log.h"\n',
    }
    write(".", files)
    database(f"{compiler} -c main.c")
    assert answer("why", "main.c", "log.h", "-i", ".", "--json", "--all")["paths"] == [["main_8c", "log_8h"]]
    assert answer("why", "stream.h", "log.h", "-i", ".", "--json", status=1)["paths"] == []


def test_a_second_line_that_no_command_takes_may_still_close_a_cycle():
    lock = HALVES["lock.h"] + '#ifdef SIGNALS\n#include "queue.h"\n#endif\n'
    write(".", HALVES | {"lock.h": lock, "queue.h": '#pragma once\n#ifndef THREADS\n#include "lock.h"\n#endif\n'})
    assert not check()["verified"]
    database("gcc -DTHREADS -c server.c")
    assert not check()["verified"]
