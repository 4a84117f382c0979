"""A site that will be too large for GitHub Pages says so before it is drawn."""

import json
import re
from pathlib import Path

import pytest

from generator.pipeline import Pipeline
from generator.settings import Settings
from generator.site import size
from tests.support.cli import run, write


@pytest.fixture
def project(monkeypatch):
    monkeypatch.setattr(size, "_FEWEST_FILES", 10)
    files = {f"lib/core/c{number}.h": '#include "c0.h"\n' for number in range(1, 12)} | {"lib/core/c0.h": ""}
    files |= {f"lib/tests/t{number}.c": '#include "../core/c1.h"\n' for number in range(8)}
    return write("project", files)


def test_the_warning_comes_before_any_page_and_its_exclude_helps(project, monkeypatch):
    monkeypatch.setattr(size, "PAGES_LIMIT", 100_000)
    events = []
    settings = Settings(input=(project,), output=Path("site"))
    Pipeline(settings, [], 1, lambda label, *_: events.append(label), events.extend).build()
    (warning,) = (event for event in events if not isinstance(event, str))
    assert events.index(warning) < events.index("Drawing")
    patterns = json.loads(re.search(r"exclude = (\[.*\])", warning.text)[1])
    assert patterns[0] == "/lib/tests/"
    write(".", {"includemap.toml": f"exclude = {json.dumps(patterns[:1])}"})
    assert "Files     12 files" in run("build", project, "-o", "trimmed").stdout


def test_a_site_that_fits_has_no_warning(project):
    assert "Warnings  0" in run("build", project, "--strict").stdout
