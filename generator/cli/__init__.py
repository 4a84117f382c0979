"""The command line. A command's module is loaded when it is called, so that `--help` is quick."""

import importlib
import sys
from typing import Any

import click

from generator import __version__
from generator.cli import console
from generator.problems import did_you_mean

COMMANDS = {
    "build": "Write a static site, with a page and pictures for each file.",
    "serve": "Preview the site on this machine, rebuilding on change.",
    "patch": "Redraw the graphs inside Doxygen's own pages.",
    "graph": "Export a picture as DOT, SVG, PNG or Mermaid.",
    "why": "Show the chain of includes from one file to another.",
    "hotspots": "Find includes to remove, and headers to precompile.",
    "fix": "Print a patch of removals that the compiler has proved.",
    "check": "Check the rules in includemap.toml.",
    "diff": "Show which includes a change adds and removes.",
    "affected": "List the files that include a changed file.",
}


class _Commands(click.Group):
    """Exit status 1 is a command's "no". Left to themselves, click and Python give it for trouble too."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        console.take_over()
        sys.excepthook = console.report_crash
        with console.ending_on_trouble():
            # On Windows, click would expand `~`, `$VAR` and `*` in every argument, even in a title.
            return super().main(*args, windows_expand_args=False, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        with console.ending_on_trouble():  # before click can turn an interrupt into status 1
            return super().invoke(ctx)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}.{did_you_mean(args[0], COMMANDS)}")
        return super().resolve_command(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = cmd_name if cmd_name in ("build", "serve", "patch", "graph", "fix", "affected") else "questions"
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{module}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="includemap")
def main() -> None:
    """See how a C or C++ project's headers hang together.

    An INPUT is a source folder, a Doxyfile, Doxygen's html or xml folder, saved include maps, or a graph.json. With
    none given, a command reads the setting `input`, else the folder input/ if it exists, else the working folder.

    Exit status: 0 done; 1 the answer is no; 2 there is no answer, and a message says why.
    """
