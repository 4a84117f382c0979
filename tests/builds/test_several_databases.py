"""Giving several databases, and hearing which of the builds take an include."""

from tests.support.builds import BOARDS, BOTH_BOARDS, two_boards
from tests.support.checkouts import database, graph_of
from tests.support.cli import answer, run, write

LISTED = {"includemap.toml": 'compile_commands = ["build-arm", "build-avr/compile_commands.json"]\n'}


def builds_of(graph):
    return [group["build"] for group in graph["commands"]["groups"]]


def test_a_list_in_the_settings_is_the_same_as_repeating_the_flag():
    two_boards()
    by_flags = graph_of(".", *BOTH_BOARDS)
    assert builds_of(by_flags) == ["build-arm", "build-avr"]
    write(".", LISTED)
    assert graph_of(".") == by_flags


def test_the_flag_replaces_the_list_in_the_settings():
    two_boards(LISTED)
    question = ("affected", "bus.h", "-i", ".", "--as-built", "--sources")
    assert run(*question).stdout.split() == ["arm/start.c", "avr/boot.c"]
    assert run(*question, "-p", "build-avr").stdout.split() == ["avr/boot.c"]


def test_a_database_given_twice_is_one_build():
    two_boards()
    assert graph_of(".", *BOTH_BOARDS, "-p", "build-arm/compile_commands.json") == graph_of(".", *BOTH_BOARDS)


def test_builds_in_folders_of_one_name_are_told_apart():
    write(".", BOARDS)
    database("gcc -Iarm -c arm/start.c", folder="out/arm/debug")
    database("gcc -Iavr -c avr/boot.c", folder="out/avr/debug")
    first, second = builds_of(graph_of(".", "-p", "out/arm/debug", "-p", "out/avr/debug"))
    assert first.endswith("arm/debug")
    assert second.endswith("avr/debug")


def test_a_missing_database_among_several_is_an_error():
    two_boards()
    assert "build-pic" in run("why", "boot.c", "bus.h", "-i", ".", *BOTH_BOARDS, "-p", "build-pic", status=2).stderr


def test_why_names_the_builds_of_an_include_unless_all_take_it():
    write(".", BOARDS | {"main.c": '#include "bus.h"\n'})
    database("gcc -Iarm -c main.c", folder="build-arm")
    database("gcc -Iavr -c main.c", folder="build-avr")
    question = ("why", "main.c", "avr/pins.h", "-i", ".", *BOTH_BOARDS)
    lines = run(*question).stdout.splitlines()
    assert "  main.c:1 includes bus.h" in lines
    assert "  bus.h:2 includes avr/pins.h  (only in build-avr)" in lines
    assert "  Taken by the command for main.c in build-avr." in lines
    assert answer(*question, "--json")["builds"] == [[["build-arm", "build-avr"], ["build-avr"]]]


def test_within_one_build_an_include_may_be_for_some_sources():
    write(".", BOARDS)
    database("gcc -Iarm -c arm/start.c", "gcc -Iavr -c avr/boot.c")
    lines = run("why", "bus.h", "avr/pins.h", "-i", ".").stdout.splitlines()
    assert "  bus.h:2 includes avr/pins.h  (only for some sources)" in lines
    assert "  Taken by the command for avr/boot.c." in lines
