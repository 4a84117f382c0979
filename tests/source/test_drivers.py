"""Which program is asked, for each way in which a database can name its compiler."""

import os
import shlex
import shutil
from pathlib import Path

import pytest

from tests.support.checkouts import (
    NO,
    YES,
    choice,
    database,
    includes_and_warnings,
    link,
    put_on_path,
    shell_script,
    warnings_of,
)
from tests.support.cli import run, write

GCC, CLANG = shutil.which("gcc"), shutil.which("clang")
# A compiler that can be told from every other, and that notes when it is run.
VENDORS = f'touch "$0.ran"\nexec {GCC} -DVENDOR "$@"'


def read(compiler, *trusted, condition="defined(VENDOR)"):
    write("code", choice(condition))
    quoted = f'"{compiler}"' if os.name == "nt" else shlex.quote(str(compiler))
    database(f"{quoted} -c main.c", folder="code", directory="code")
    return includes_and_warnings("code", query_drivers=tuple(map(str, trusted)))


def ask_with(*options):
    """The warnings of a question whose answer is yes only for the vendor's compiler."""
    result = run("why", "main.c", "yes.h", "-i", "code", *options)
    assert "not followed" not in result.stdout
    return warnings_of(result)


def has_run(program):
    return Path(f"{program}.ran").exists()


@pytest.mark.parametrize("name", ["gcc", "cc", "riscv32-esp-elf-gcc", "clang-19", "x86_64-w64-mingw32-gcc-posix"])
def test_a_bare_name_is_looked_up_on_the_path(monkeypatch, name):
    put_on_path(monkeypatch, "bin", name, VENDORS)
    assert read(name) == ({YES}, [])


def test_a_program_late_on_the_path_is_not_replaced_by_an_earlier_namesake(monkeypatch):
    program = shell_script("late/gcc", VENDORS)
    monkeypatch.setenv("PATH", os.environ["PATH"] + os.pathsep + str(program.parent))
    assert read(program) == ({YES}, [])


def test_a_link_means_the_program_that_it_leads_to():
    assert read(link("sdk/cc", CLANG), condition="defined(__clang__)") == ({YES}, [])


def test_a_link_to_a_cache_means_the_compiler_on_the_path():
    cache = shell_script("opt/ccache", VENDORS)
    program = link("opt/links/clang", cache)
    assert read(program, condition="defined(__clang__)") == ({YES}, [])
    assert not has_run(program)


@pytest.mark.parametrize("path", ["sdk/bin/gcc", "an sdk/xtensa-elf-gcc", "code/tools/clang"])
def test_a_compiler_off_the_path_waits_for_the_flag_that_the_warning_gives(path):
    program = shell_script(path, VENDORS)
    edges, (warning,) = read(program, condition="defined(VENDOR) && defined(__GNUC__)")
    assert YES not in edges
    assert not has_run(program)
    pasted = shlex.split(warning[warning.index("--query-driver") :])
    assert ask_with(*pasted) == []


@pytest.mark.parametrize(
    "glob",
    ["{}/sdk/*/bin/*-gcc", "{}/sdk/**", "**/m68k-elf-*", "sdk/v2/bin/*", "~/sdk/**/*gcc", "/nowhere/*,{}/sdk/**"],
)
def test_patterns_that_match(tmp_path, monkeypatch, glob):
    monkeypatch.setenv("HOME", str(tmp_path))
    program = shell_script("sdk/v2/bin/m68k-elf-gcc", VENDORS)
    assert read(program, glob.format(tmp_path)) == ({YES}, [])


@pytest.mark.parametrize("glob", ["{}/sdk/*", "{}/sdk/v2", "{}/sdk/v./bin/*", "**/m68k-elf-g", "m68k-elf-gcc", ""])
def test_patterns_that_do_not_match(tmp_path, glob):
    program = shell_script("sdk/v2/bin/m68k-elf-gcc", VENDORS)
    _, (warning,) = read(program, glob.format(tmp_path))
    assert "--query-driver" in warning
    assert not has_run(program)


def test_a_path_cannot_climb_out_of_a_pattern(tmp_path):
    Path("sdk").mkdir()
    program = shell_script("code/gcc", VENDORS)
    read(tmp_path / "sdk/../code/gcc", f"{tmp_path}/sdk/**")
    assert not has_run(program)


def test_the_flag_repeats():
    program = shell_script("sdk/gcc", VENDORS)
    read(program)
    assert ask_with("--query-driver", program, "--query-driver", "/nowhere/*") == []


def test_a_trusted_compiler_may_have_any_name():
    program = shell_script("sdk/vendorcc", VENDORS)
    assert read(program, program) == ({YES}, [])


def test_trust_is_not_remembered():
    program = shell_script("sdk/gcc", VENDORS)
    read(program, program)
    Path("sdk/gcc.ran").unlink()
    _, (warning,) = read(program)
    assert "--query-driver" in warning
    assert not has_run(program)


def test_a_missing_compiler_gets_a_stand_in_and_a_warning(tmp_path):
    missing = tmp_path / "gone/clang"
    edges, (warning,) = read(missing, condition="!defined(__clang__)")
    assert edges == {NO}
    assert f"{missing} does not exist" in warning
    assert CLANG in warning


def test_the_hosts_compiler_does_not_stand_in_for_a_cross_compiler(tmp_path):
    edges, (warning,) = read(tmp_path / "gone/m68k-elf-gcc", condition="defined(__linux__)")
    assert YES not in edges
    assert "m68k-elf-gcc is not on the PATH" in warning


@pytest.mark.parametrize("key", ["query_driver", "query_drivers", "query-driver"])
def test_settings_cannot_vouch_for_a_compiler(key):
    program = shell_script("tools/gcc", VENDORS)
    write(".", choice("VENDOR") | {"includemap.toml": f'{key} = ["**"]\n'})
    database(f"{program} main.c")
    assert key in run("why", "main.c", "yes.h", "-i", ".", status=2).stderr
    assert not has_run(program)
