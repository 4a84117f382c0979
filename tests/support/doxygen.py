"""Runs real Doxygen. `python -m tests.support.doxygen` records the output of 1.18 again."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.cli import REPOSITORY, write

SAMPLE = REPOSITORY / "tests" / "sample"
RECORDED = REPOSITORY / "tests" / "recorded" / "doxygen-1.18.0"
NEW = os.environ.get("DOXYGEN_NEW") or str(REPOSITORY / ".venv" / "programs" / "bin" / "doxygen")
VERSIONS = [
    pytest.param("doxygen", id="installed"),
    pytest.param(NEW, id="1.18", marks=pytest.mark.skipif(not Path(NEW).exists(), reason="no Doxygen 1.18")),
]

DEFAULTS = {
    "PROJECT_NAME": "Kiln",
    "INPUT": ".",
    "RECURSIVE": "YES",
    "FILE_PATTERNS": "*.h *.cpp Core",
    "EXTENSION_MAPPING": "no_extension=C++",
    "INCLUDE_PATH": "include",
    "HAVE_DOT": "YES",
    "DOT_MULTI_TARGETS": "YES",  # one run of dot for a picture and its map
    "DIRECTORY_GRAPH": "NO",
    "GENERATE_LATEX": "NO",
    "QUIET": "YES",
    "WARNINGS": "NO",
}


def run_doxygen(output, program="doxygen", sources=SAMPLE, **options):
    Path(output).mkdir(parents=True, exist_ok=True)
    settings = DEFAULTS | {"OUTPUT_DIRECTORY": Path(output).resolve()} | options
    config = "".join(f"{key} = {value}\n" for key, value in settings.items())
    subprocess.run([program, "-"], input=config, cwd=sources, text=True, check=True, capture_output=True)
    return Path(output) / "html"


def document(folder, includes, **options):
    """Runs Doxygen on headers made from {name: [spelling, ...]}; a bare name is put in quotes."""
    lines = {
        name: "".join(f"#include {other}\n" if other[0] == "<" else f'#include "{other}"\n' for other in others)
        for name, others in includes.items()
    }
    sources = write(folder / "sources", {name: f"/** @file */\n#pragma once\n{text}" for name, text in lines.items()})
    return run_doxygen(folder, sources=sources, **options)


def maps_of(html, folder):
    folder.mkdir()
    for path in html.rglob("*.map"):
        shutil.copy(path, folder)
    return folder


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        html = run_doxygen(scratch, NEW, SEARCHENGINE="NO")
        shutil.rmtree(RECORDED, ignore_errors=True)
        RECORDED.mkdir()
        for path in [*html.glob("*.map"), *html.glob("*.html")]:
            if not path.name.startswith(("dir_", "class", "annotated", "graph_legend", "doxygen_crawl")):
                shutil.copy(path, RECORDED)
