"""This checkout beside the last release, in one run."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.projects import REPOSITORY, html_of, made_once
from benchmarks.running import COMMAND, SITE, Row, Run, forget_builds, timed

RELEASE = "d777937"
_ROUNDS = 3


def released() -> list[object]:
    """The command that runs the release."""

    def install(folder: Path) -> None:
        archive = subprocess.run(["git", "archive", RELEASE], cwd=REPOSITORY, capture_output=True, check=True).stdout
        subprocess.run(["tar", "-x"], cwd=folder, input=archive, check=True)
        subprocess.run([sys.executable, "-m", "venv", "env"], cwd=folder, check=True)
        subprocess.run(["env/bin/python", "-m", "pip", "install", "--quiet", "."], cwd=folder, check=True)

    return [
        made_once(f"release-{RELEASE}", install) / "env/bin/python",
        "-I",
        "-c",
        "import generator.cli as cli; cli.main()",
    ]


def cold(command: list[object], source: Path) -> Run:
    forget_builds()
    return timed(*command, "build", source, "-o", SITE)


def cold_builds() -> Iterator[Row]:
    """The two take turns, so that a change in the machine's speed hits both."""
    for package in ("libzypp-doc", "gnuradio-doc", "vtk9-doc"):
        runs = [[cold(command, html_of(package)) for command in (released(), [COMMAND])] for _ in range(_ROUNDS)]
        then, now = (median(pair[side].seconds for pair in runs) for side in (0, 1))
        yield {
            "Project": package,
            RELEASE: f"{then:.1f} s, {max(pair[0].megabytes for pair in runs)} MB",
            "Now": f"{now:.1f} s, {max(pair[1].megabytes for pair in runs)} MB",
            "Ratio": f"{now / then:.2f}",
        }
