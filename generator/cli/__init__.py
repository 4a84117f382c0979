"""The command line. Each command is the module of its name, loaded when it is called, so that `--help` is quick."""

import importlib
import io
import sys

import click

from generator import __version__

COMMANDS = {
    "build": "Build a static site.",
    "serve": "Preview the site on this machine, rebuilding on change.",
    "patch": "Replace the include pictures inside a Doxygen site.",
    "graph": "Export a picture.",
    "why": "Show why one file includes another.",
    "hotspots": "Rank files by reach, and includes by what they cost.",
    "check": "Check the rules in includemap.toml.",
    "diff": "Compare two versions.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="includemap")
def main() -> None:
    """See how a C or C++ project's headers hang together.

    \b
    An INPUT is Doxygen's html or xml folder, saved include maps, or a graph.json.
    Exit status: 0 done; 1 the answer is no; 2 bad usage or no usable input.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
