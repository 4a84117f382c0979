"""What Windows does differently: where it looks for programs, its drives, its short names and its arguments."""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from generator.cli import main
from generator.programs import shell_word
from tests.support.checkouts import PUMP, PUMP_INCLUDES, YES, choice, graph_of, includes, includes_and_warnings
from tests.support.cli import COMMAND, REPOSITORY, run, write
from tests.support.pages import parse

IS_WINDOWS = sys.platform == "win32"
only_on_windows = pytest.mark.skipif(not IS_WINDOWS, reason="Windows only")

# For each program, a command that starts it.
STARTED_BY = {
    "doxygen": ["why", "main.c", "yes.h", "-i", "Doxyfile"],
    "git": ["diff", "main", "."],
    "gcc": ["why", "main.c", "yes.h", "-i", "."],
}


def write_database(folder, compiler, *sources):
    commands = [[compiler, "-c", str(source)] for source in sources]
    entries = [{"directory": os.path.abspath(folder), "file": words[-1], "arguments": words} for words in commands]
    write(folder, {"compile_commands.json": json.dumps(entries)})


def write_program(path, mark):
    """A program that makes the file `mark`, and fails. An .exe is includemap's own launcher with another script."""
    script = f"open({str(mark)!r}, 'w').close(); raise SystemExit(1)"
    if path.suffix == ".bat":
        content = f'@echo ran> "{mark}"\r\n'
    elif path.suffix == ".exe":
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as scripts:
            scripts.writestr("__main__.py", script)
        launcher, _, _ = Path(COMMAND).read_bytes().rpartition(b"PK\x03\x04")
        content = launcher + archive.getvalue()
    else:
        content = f"#!{sys.executable}\n{script}\n"
    write(path.parent, {path.name: content})
    path.chmod(0o755)


@pytest.fixture
def is_run(tmp_path, monkeypatch):
    """Puts a program into a clone, and tells whether a command in that clone starts it."""

    def tell(program, search_path):
        monkeypatch.chdir(write("clone", choice("1") | {"Doxyfile": "INPUT = .\n", ".git/HEAD": ""}))
        write_database(".", "gcc", "main.c")
        write_program(program, tmp_path / "ran")
        monkeypatch.setenv("PATH", str(search_path))
        monkeypatch.delenv("NoDefaultCurrentDirectoryInExePath", raising=False)
        CliRunner().invoke(main, STARTED_BY[program.stem], catch_exceptions=False)
        return (tmp_path / "ran").exists()

    return tell


@pytest.mark.parametrize("name", STARTED_BY)
def test_a_program_on_the_path_is_run(is_run, tmp_path, name):
    """This shows that the next test would notice."""
    assert is_run(tmp_path / "bin" / (f"{name}.exe" if IS_WINDOWS else name), tmp_path / "bin")


@pytest.mark.parametrize("ending", [".exe", ".bat"] if IS_WINDOWS else [""])
@pytest.mark.parametrize("name", STARTED_BY)
@pytest.mark.parametrize(
    ("folder", "on_the_path"),
    [(".", "{elsewhere}"), (".", "."), (".", "{elsewhere}" + os.pathsep), ("tools", "tools")],
    ids=["working folder", "dot on the PATH", "empty entry on the PATH", "relative folder on the PATH"],
)
def test_a_program_in_the_clone_is_never_run(is_run, tmp_path, folder, on_the_path, name, ending):
    assert not is_run(Path(folder, name + ending), on_the_path.format(elsewhere=tmp_path / "elsewhere"))


def test_a_compiler_in_the_clone_does_not_hide_the_one_on_the_path(is_run, tmp_path):
    name = "gcc.exe" if IS_WINDOWS else "gcc"
    write_program(tmp_path / "bin" / name, tmp_path / "asked")
    assert not is_run(Path(name), os.pathsep.join([".", str(tmp_path / "bin")]))
    assert (tmp_path / "asked").exists()


@pytest.fixture
def other_drive(tmp_path):
    folder = os.environ.get("OTHER_DRIVE")
    if not folder or Path(folder).drive.lower() == tmp_path.drive.lower():
        pytest.skip("OTHER_DRIVE names no folder on a second drive")
    with tempfile.TemporaryDirectory(dir=folder) as made:
        yield Path(made).resolve()


@only_on_windows
def test_a_warning_names_a_source_on_another_drive(other_drive):
    code = write("code", choice("1")).absolute()
    source = write(other_drive / "build", {"unity.c": f'#include "{code.as_posix()}/main.c"\n'}) / "unity.c"
    write_database(source.parent, "cl.exe", source)
    _, warnings = includes_and_warnings(code, compile_commands=(source.parent,))
    assert any(f"For {source}: " in warning.replace("/", os.sep) for warning in warnings), warnings


@only_on_windows
def test_an_input_on_another_drive_is_read(other_drive):
    assert includes(graph_of(write(other_drive, PUMP))) == PUMP_INCLUDES


@only_on_windows
def test_ignored_code_on_another_drive_is_named(other_drive):
    write(other_drive, {".gitignore": "*.c\n", "main.c": ""})
    assert f"such as {other_drive / 'main.c'}" in run("build", other_drive, status=2).stderr


@only_on_windows
def test_inputs_on_two_drives_are_refused(other_drive):
    inputs = write("code", PUMP), write(other_drive, choice("1"))
    assert "different drives" in run("build", *inputs, status=2).stderr


@pytest.mark.skipif(not shutil.which("clang++"), reason="missing program: clang++")
@pytest.mark.parametrize("compiler", ["C:/PROGRA~1/NOWHERE/bin/CLANG_~1.EXE", r"C:\NOWHERE\clang_~2.exe"])
def test_a_short_name_is_known_for_clang(compiler):
    """Only clang++ takes a .c file for C++."""
    write_database(write("code", choice("defined(__clang__) && defined(__cplusplus)")), compiler, "main.c")
    found, warnings = includes_and_warnings("code")
    assert found == {YES}
    assert not any("no answer" in warning for warning in warnings)


def build_in_a_process(*arguments):
    """click expands only the arguments that a process was started with."""
    variables = {"KILN": "expanded", "HOME": os.getcwd(), "USERPROFILE": os.getcwd()}
    done = subprocess.run([COMMAND, "build", *arguments], env=os.environ | variables, capture_output=True)
    assert done.returncode == 0, done.stderr
    return json.loads(Path("site/graph.json").read_bytes())


@pytest.mark.parametrize("title", ["~", "$KILN and %KILN%", "c*"])
def test_a_title_stays_as_typed(title):
    build_in_a_process(write("code", PUMP), "--title", title)
    assert parse("site/index.html").findtext(".//h1") == title


@only_on_windows
@pytest.mark.parametrize("pattern", ["maps/*.map", "~/maps/*.map"])
def test_a_pattern_of_inputs_is_expanded(pattern):
    recorded = sorted(REPOSITORY.glob("tests/recorded/*/*__incl.map"))
    maps = write("maps", {path.name: path.read_bytes() for path in recorded})
    expected = graph_of(*sorted(maps.iterdir()), site="named")
    assert expected["includes"]
    assert build_in_a_process(pattern)["includes"] == expected["includes"]


@pytest.mark.parametrize("path", ["C:\\Program Files (x86)\\gcc.exe", "C:\\R&D\\CLANG_~1.EXE", "/opt/gcc"])
def test_a_suggested_argument_passes_through_the_shell(path):
    command = f'{shell_word(sys.executable)} -c "import sys; print(sys.argv[1:])" {shell_word(path)}'
    assert subprocess.check_output(command, shell=True, text=True).strip() == str([path])
