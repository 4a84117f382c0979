import os
import pty
import subprocess
from contextlib import suppress

from tests.support.cli import ARMNN, COMMAND, run


def on_a_terminal(*arguments, **environment):
    reader, terminal = pty.openpty()
    settings = os.environ | {"TERM": "xterm"} | environment
    process = subprocess.Popen([COMMAND, *map(str, arguments)], stdout=terminal, stderr=terminal, env=settings)
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # Linux ends a terminal's output with an error
        while chunk := os.read(reader, 4096):
            shown += chunk
    process.wait()
    os.close(reader)
    return shown.decode()


def test_the_summary():
    assert run("build", ARMNN).stdout.splitlines()[:4] == [
        "Read      5 maps",
        "Files     152 files",
        "Includes  183: 0 stated, 73 deduced, 110 likely",
        "Warnings  0",
    ]
    assert run("build", ARMNN, "-q").output == ""


def test_progress_shows_on_a_terminal():
    assert "Drawing" in on_a_terminal("build", ARMNN)


def test_no_color():
    assert "\x1b[31m" in on_a_terminal("why", "a", "b", NO_COLOR="")
    assert "\x1b" not in on_a_terminal("why", "a", "b", NO_COLOR="1")
