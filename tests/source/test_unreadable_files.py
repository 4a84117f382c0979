import json
import os
from pathlib import Path

import pytest

from tests.support.checkouts import PUMP, paths
from tests.support.cli import run, write


@pytest.mark.parametrize(
    ("cause", "make"),
    [
        ("MB", lambda path: (path.touch(), os.truncate(path, 2**30))),
        ("binary", lambda path: path.write_bytes(b"\x7fELF\0\0")),
        ("loop of symbolic links", lambda path: path.symlink_to(path.name)),
        ("nested more than", lambda path: path.write_text("#if A\n" * 50_000)),
    ],
)
def test_a_file_that_cannot_be_read_gets_one_message(cause, make):
    make(write("code", PUMP) / "bad.h")
    (warning,) = run("build", "code").stderr.splitlines()
    assert "bad.h: not read" in warning and cause in warning
    assert set(PUMP) <= paths(json.loads(Path("site/graph.json").read_bytes()))
