"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import io
import sys

import click

from generator import __version__
from generator.cli import building, checking, comparing, exporting, questions


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="includemap")
def main() -> None:
    """See how a C or C++ project's headers hang together, from Doxygen's output.

    \b
    An INPUT is Doxygen's html or xml folder, saved include maps, or a graph.json.
    Exit status: 0 done; 1 the answer is no; 2 bad usage or no usable input.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


for command in (
    building.build,
    building.serve,
    building.patch,
    exporting.graph,
    questions.why,
    questions.hotspots,
    checking.check,
    comparing.diff,
):
    main.add_command(command)
