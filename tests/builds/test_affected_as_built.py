"""`affected` for the builds that were given, and for all others."""

import pytest

from tests.support.builds import BOARDS, BOTH_BOARDS, two_boards
from tests.support.checkouts import affected, database, repository
from tests.support.cli import run, write

COMPUTED = {
    "includemap.toml": 'baseline = "known.json"\n[[rules]]\nname = "acyclic"\nno_cycles = true\n',
    "loader.c": "#include DRIVER\n",
    "led.c": '#include "led.h"\n',
    "led.h": "",
}


def test_as_built_lists_only_what_the_commands_open():
    two_boards()
    assert affected("avr/fuses.h", *BOTH_BOARDS, "--as-built", "--sources") == (["avr/boot.c"], True)
    files, _ = affected("avr/fuses.h", *BOTH_BOARDS, "--as-built")
    assert files == ["avr/boot.c", "avr/fuses.h", "avr/pins.h", "bus.h"]


def test_a_header_of_another_board_touches_nothing_as_built_but_does_by_default():
    two_boards()
    assert affected("avr/fuses.h", "-p", "build-arm", "--as-built") == ([], True)
    files, _ = affected("avr/fuses.h", "-p", "build-arm")
    assert "avr/boot.c" in files


def test_a_source_that_the_database_lacks_makes_the_default_incomplete():
    write(".", {"led.h": "", "led.c": '#include "led.h"\n', "blink.c": '#include "led.h"\n'})
    database("gcc -c led.c")
    assert affected("led.h", "--sources") == (["led.c"], False)
    assert "blink.c" in run("affected", "blink.c", "-i", ".", "--sources", "--strict", status=1).stderr
    assert affected("led.h", "--sources", "--as-built") == (["led.c"], True)


def test_as_built_needs_a_database():
    write(".", BOARDS)
    result = run("affected", "bus.h", "-i", ".", "--as-built", status=2)
    assert "--as-built needs the commands of a build" in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("compiler", ["no-such-cc", "gcc -DBROKEN"])
def test_where_the_compiler_gave_no_answer_any_branch_counts(compiler):
    files = {
        "uart.c": '#ifdef BROKEN\n#include <not/installed.h>\n#endif\n#ifdef __CHIP__\n#include "dma.h"\n#endif\n',
        "spi.c": '#ifdef __CHIP__\n#include "dma.h"\n#endif\n',
        "dma.h": "",
    }
    write(".", files)
    database(f"{compiler} -c uart.c", "gcc -c spi.c")
    result = run("affected", "dma.h", "-i", ".", "--as-built", "--sources", "--strict", status=1)
    assert result.stdout.split() == ["uart.c"]
    assert "the compiler gave no answer for 1 of 2 commands" in result.stderr


def test_a_computed_include_leaves_an_unanswered_command_incomplete():
    write(".", COMPUTED)
    database("no-such-cc -c loader.c", "gcc -c led.c")
    assert affected("led.h", "--as-built", "--sources") == (["led.c"], False)


def test_the_parts_of_a_generated_unity_source_stand_for_it():
    files = {".gitignore": "/build/\n", "led.h": "", "led.c": '#include "led.h"\n', "fan.c": "", "main.c": ""}
    repository(".", files)
    write("build", {"unity_0.c": '#include "../led.c"\n#include "../fan.c"\n'})
    database("gcc -c build/unity_0.c", "gcc -c main.c", folder="build")
    sources, is_complete = affected("led.h", "-p", "build", "--as-built", "--sources")
    assert set(sources) - {"build/unity_0.c"} == {"fan.c", "led.c"}
    assert is_complete


def test_the_baseline_setting_accepts_gaps_once_its_file_is_written():
    write(".", COMPUTED)
    assert affected("led.h") == (["led.c", "led.h"], False)
    run("check", "-i", ".", "--write-baseline")
    assert affected("led.h") == (["led.c", "led.h"], True)
    write(".", {"later.c": "#include OTHER_DRIVER\n"})
    assert affected("led.h") == (["led.c", "led.h"], False)


def test_the_baseline_flag_wins_over_the_setting():
    write(".", COMPUTED | {"empty.json": '{"format": 3, "breaches": []}'})
    run("check", "-i", ".", "--write-baseline")
    assert affected("led.h", "--baseline", "empty.json") == (["led.c", "led.h"], False)


def test_a_system_header_that_a_command_found_is_not_our_namesake():
    write(".", {"compat/limits.h": "", "main.c": "#include <limits.h>\n"})
    database("gcc -c main.c")
    assert affected("compat/limits.h", "--as-built", "--sources") == ([], True)
