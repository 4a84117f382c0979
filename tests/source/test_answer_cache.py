"""The compiler is asked again when its answer could differ, and only then."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from generator.pipeline import Pipeline
from generator.settings import Settings
from tests.support.checkouts import NO, YES, cases, choice, database, includes_and_warnings, link, put_on_path, reached
from tests.support.cli import write

GCC = shutil.which("gcc")


def write_project(files, command="gcc"):
    write("code", files)
    database(f"{command} main.c", folder="code", directory="code")


def followed():
    edges, warnings = includes_and_warnings("code")
    assert warnings == []
    return edges


def test_an_unchanged_source_is_not_preprocessed_again(tmp_path, monkeypatch):
    put_on_path(monkeypatch, "bin", "gcc", f'echo "$@" >> {tmp_path}/calls\nexec {GCC} "$@"')
    write_project(choice("1"))
    assert followed() == followed() == {YES}
    assert Path("calls").read_text().count("main.c") == 1


@pytest.mark.parametrize("source", ["$EXTRA_FLAGS", "$(cat {}/flags.txt)"])
def test_a_wrapper_that_now_adds_a_flag(tmp_path, monkeypatch, source):
    put_on_path(monkeypatch, "bin", "gcc", f'exec {GCC} {source.format(tmp_path)} "$@"')
    write(".", {"flags.txt": ""})
    write_project(choice("defined(HARDENED)"))
    assert followed() == {NO}
    write(".", {"flags.txt": "-DHARDENED"})
    monkeypatch.setenv("EXTRA_FLAGS", "-DHARDENED")
    assert followed() == {YES}


def test_another_compiler_behind_the_same_wrapper(monkeypatch):
    put_on_path(monkeypatch, "bin", "cc", 'exec "$REAL_CC" "$@"')
    write_project(choice("defined(__clang__)"), "cc")
    monkeypatch.setenv("REAL_CC", GCC)
    assert followed() == {NO}
    monkeypatch.setenv("REAL_CC", shutil.which("clang"))
    assert followed() == {YES}


@pytest.mark.parametrize(("compiler", "variable"), [("gcc", "C_INCLUDE_PATH"), ("clang", "CPATH")])
def test_a_search_variable_and_its_folder(tmp_path, monkeypatch, compiler, variable):
    write_project(choice("__has_include(<codec.h>)"), compiler)
    monkeypatch.setenv(variable, str(tmp_path / "prefix"))
    assert followed() == {NO}
    write("prefix", {"codec.h": ""})
    assert followed() == {YES}
    monkeypatch.delenv(variable)
    assert followed() == {NO}


@cases(
    {
        "a macro of any name": ("#define CAN_USE(name) __has_include(name)", "CAN_USE(<codec.h>)"),
        "a macro that quotes": ("#define Q(x) #x\n#define FOUND(x) __has_include(Q(x))", "FOUND(codec.h)"),
        "a macro for the name": ("#define CODEC <codec.h>", "__has_include(CODEC)"),
        "a macro for the test": ("#define HAVE_CODEC __has_include(<codec.h>)", "HAVE_CODEC"),
        "a name without an ending": ("#define CAN_USE(name) __has_include(name)", "CAN_USE(<codec>)"),
    }
)
def test_a_header_that_is_only_probed_for_comes_and_goes(case):
    definitions, condition = case
    write_project(choice(condition) | {"probe.h": definitions, "inc/other.h": ""}, "gcc -Iinc -include probe.h")
    assert NO in followed()
    write("code/inc", {"codec.h": "", "codec": ""})
    assert YES in followed()
    Path("code/inc/codec.h").unlink()
    Path("code/inc/codec").unlink()
    assert NO in followed()


def test_a_namesake_in_a_folder_that_did_not_exist():
    write_project({"main.c": "#include <pins.h>\n", "base/pins.h": ""}, "gcc -Iboard -Ibase")
    assert followed() == {("main.c", "base/pins.h")}
    write("code", {"board/pins.h": ""})
    assert followed() == {("main.c", "board/pins.h")}


def test_a_changed_response_file():
    write_project(choice("LEVEL > 1") | {"flags.rsp": "-DLEVEL=1"}, "gcc @flags.rsp")
    assert followed() == {NO}
    write("code", {"flags.rsp": "-DLEVEL=2"})
    assert followed() == {YES}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("real", ["s", "a/much/longer/path/than/the/links"])
def test_a_linked_system_header_finds_the_neighbour_that_the_compiler_finds(tmp_path, compiler, real):
    """GCC goes by a system header's real path, but only if that is shorter."""
    headers = {f"{real}/api.h": '#include "part.h"\n', f"{real}/part.h": "", "staging/part.h": ""}
    flags = f"-isystem {tmp_path}/code/staging"
    write_project(headers | {"main.c": "#include <api.h>\n"}, f"{compiler} {flags}")
    link("code/staging/api.h", f"../{real}/api.h")
    rule = subprocess.check_output([compiler, *flags.split(), "-M", "code/main.c"], text=True)
    opened = {os.path.relpath(os.path.realpath(word), "code") for word in rule.split()[1:] if word != "\\"}
    assert reached(followed(), "main.c") == {path for path in opened if not path.startswith(os.pardir)}


def test_code_that_appears_in_a_branch_that_is_not_taken():
    """No directive has changed, but only now can the compiler's output show that it skips the branch."""

    def inactive_regions():
        checkout = Pipeline(Settings(input=(Path("code"),)), [], 1).load(needs_uses=True, keeps_checkout=True).checkout
        return sum(map(len, checkout.inactive.values()))

    write_project({"main.c": "int always;\n#ifdef RARE\n\n#endif\n"})
    assert inactive_regions() == 0
    write("code", {"main.c": "int always;\n#ifdef RARE\nint rare;\n#endif\n"})
    assert inactive_regions() == 1
