"""Installed outside the checkout, the command still finds its theme."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cli import ARMNN, REPOSITORY
from tests.support.pages import broken_links, parse


def call(*command, **options):
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def checkout(tmp_path):
    ignored = shutil.ignore_patterns(".venv", ".git", ".bench", ".*_cache", "__pycache__", "tests", "*_8*")
    return Path(shutil.copytree(REPOSITORY, tmp_path / "checkout", ignore=ignored))


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_builds_a_site_once_installed(checkout, tmp_path, way):
    if way == "wheel":
        call(sys.executable, "-m", "build", "--outdir", "dist", checkout)
        (source,) = Path("dist").glob("*.whl")
    else:
        for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
            call("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", *step, cwd=checkout)
        source = f"git+{checkout.as_uri()}"
    call(sys.executable, "-m", "venv", "venv")
    call("venv/bin/pip", "install", "--no-compile", source)
    shutil.rmtree(checkout)
    call(tmp_path / "venv/bin/includemap", "build", ARMNN, "--strict", env={"PATH": "", "XDG_CACHE_HOME": tmp_path})
    assert parse("site/files/Layer.hpp.html").xpath("//figure/svg")
    assert broken_links("site") == []
