"""Exit status 1 means "no", and nothing else. These run real processes, whose streams are real files."""

import os
import subprocess
import sys

import pytest

from tests.support.cli import COMMAND, run
from tests.support.graphs import saved

POSIX = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
ANSWERS = ["--help", "why a.h 0.h", "hotspots --json", "graph a.h", "diff input input", "build -j1"]


@pytest.fixture(autouse=True)
def _project():
    saved("input/graph.json", {"a.h": ["日本.h", *(f"{number}.h" for number in range(30))]})


def shell(line, **environment):
    return subprocess.run(["sh", "-c", line, COMMAND], capture_output=True, text=True, env=os.environ | environment)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("command", ANSWERS)
def test_a_full_disk(command):
    done = shell(f'"$0" {command} > /dev/full')
    assert (done.returncode, done.stderr) == (2, "error: cannot write to standard output: No space left on device\n")


@POSIX
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_short_write(unbuffered):
    done = shell('ulimit -f 1; "$0" graph a.h --full > cut.dot', PYTHONUNBUFFERED=unbuffered)
    assert done.returncode == 2 and "cannot write to standard output" in done.stderr


@POSIX
def test_a_closed_stream_fails_only_a_command_that_writes_to_it():
    assert shell('"$0" why a.h 0.h >&-').returncode == 2
    assert shell('"$0" build -j1 -q >&- 2>&-').returncode == 0


@pytest.mark.parametrize(("stream", "goal"), [("stdout", "0.h"), ("stderr", "absent.h")])
def test_a_closed_pipe(stream, goal):
    reader, writer = os.pipe()
    os.close(reader)
    status = subprocess.run([COMMAND, "why", "a.h", goal], **{stream: writer}).returncode
    os.close(writer)
    assert status == 2


def test_redirected_output_is_utf_8_whatever_the_code_page():
    done = subprocess.run(
        [COMMAND, "why", "a.h", "日本.h"], capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert done.stdout.startswith("a.h reaches 日本.h.\n".encode())


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [("KeyError", 2, "Traceback"), ("MemoryError", 2, "out of memory"), ("KeyboardInterrupt", 130, "interrupted")],
)
def test_a_crash_is_not_a_no(error, status, message):
    script = f"""
from unittest.mock import patch
from generator.cli import main
with patch("generator.cli.console.print_json", side_effect={error}):
    main(["hotspots", "--json"])
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == status and message in done.stderr


def test_a_mistyped_command_gets_a_suggestion():
    assert "Did you mean check?" in run("chekc", status=2).stderr
