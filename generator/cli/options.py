"""What several commands share: options, and how they lead to settings and a graph."""

import glob
import os
import posixpath
import sys
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from functools import cache, wraps
from pathlib import Path
from typing import Any, NamedTuple

import click

from generator.analysis.indexed import IndexedGraph
from generator.analysis.rules import read_rules
from generator.cli.console import progress_bar
from generator.model.lookup import display_path, matching
from generator.model.paths import in_repository
from generator.output.workers import collect_rarely
from generator.pipeline import Loaded, Pipeline
from generator.problems import UserError, Warnings
from generator.settings import DEFAULT_FILE, Settings, load_settings, with_flags
from generator.source.assembly import Audience

_SECONDS_BEFORE_A_BAR = 0.5
_INPUT_FOLDER = Path("input")

CommandFunction = Callable[..., None]
PATH = click.Path(path_type=Path)

inputs = click.option(
    "-i",
    "--input",
    "inputs",
    type=PATH,
    multiple=True,
    metavar="INPUT",
    help="What to read; repeatable.  [default: the setting `input`, else input/ if it exists, else .]",
)
input_arguments = click.argument("arguments", metavar="[INPUT]...", nargs=-1, type=PATH)
jobs = click.option(
    "-j", "--jobs", type=click.IntRange(min=1), help="How many processes to use.  [default: one for each core]"
)
path_prefix = click.option("--path-prefix", metavar="DIR", help="Put this folder before the path of each file.")
strict = click.option("--strict", is_flag=True, help="Exit with status 1 if there is any warning.")
quiet = click.option("-q", "--quiet", is_flag=True, help="Print only warnings and errors.")
verbose = click.option("-v", "--verbose", is_flag=True, help="Print every warning, and more detail.")


class Configuration(NamedTuple):
    """The options that say how any command reads its input."""

    file: Path | None
    compile_commands: tuple[Path, ...] = ()
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    query_drivers: tuple[str, ...] = ()

    def settings(self, inputs: Sequence[Path] = (), **flags: Any) -> Settings:
        """Flags win over the settings file. -I and -D add to its lists, at the end that wins."""
        collect_rarely()
        stored = load_settings(self.file)
        try:
            matching([], _patterns(stored))  # raises if a rule or a pattern is faulty
        except (UserError, ValueError) as error:
            raise UserError(f"{self.file or DEFAULT_FILE}: {error}") from error
        return with_flags(
            stored,
            input=_expanded(inputs) or stored.input or _default_input(),
            compile_commands=self.compile_commands,
            include_dirs=self.include_dirs + stored.include_dirs,
            defines=stored.defines + self.defines,
            query_drivers=self.query_drivers,
            **flags,
        )


def _default_input() -> tuple[Path, ...]:
    return (_INPUT_FOLDER,) if _INPUT_FOLDER.exists() else (Path(),)


def _expanded(inputs: Sequence[Path]) -> tuple[Path, ...]:
    """The inputs that `maps/*.map` or `~/code` stands for. On Windows, no shell has expanded these."""
    if sys.platform != "win32":
        return tuple(inputs)
    found: list[Path] = []
    for given in inputs:
        matches = [] if given.exists() else sorted(glob.glob(os.path.expanduser(given)))
        found += map(Path, matches) if matches else [given]
    return tuple(found)


def _patterns(settings: Settings) -> list[str]:
    own = [
        *(part.patterns for part in settings.components + settings.private),
        *(rule.patterns for rule in read_rules(settings.rules)),
    ]
    return [*settings.exclude, *settings.keep, *(pattern for patterns in own for pattern in patterns)]


def configured(command: CommandFunction) -> CommandFunction:
    """Adds those options to a command, which gets them as one argument, `configuration`."""

    @click.option("-c", "--config", type=PATH, help="Settings file.  [default: includemap.toml]")
    @click.option(
        "-p",
        "compile_commands",
        type=PATH,
        multiple=True,
        metavar="BUILD",
        help="A compile_commands.json, or its folder; repeatable.  [default: one in the source folder, or its build/]",
    )
    @click.option(
        "--query-driver",
        "query_drivers",
        multiple=True,
        metavar="GLOB",
        help="Allow a compiler that is not on the PATH to be run, such as an SDK's; repeatable.",
    )
    @click.option(
        "-I",
        "include_dirs",
        type=PATH,
        multiple=True,
        metavar="DIR",
        help="An include folder, as for the compiler; repeatable.",
    )
    @click.option(
        "-D", "defines", multiple=True, metavar="NAME[=VALUE]", help="A macro, as for the compiler; repeatable."
    )
    @wraps(command)
    def with_configuration(config: Path | None, **arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in Configuration._fields if name != "file"}
        command(configuration=Configuration(config, **given), **arguments)

    return with_configuration


def formats(*others: str) -> Callable[[CommandFunction], CommandFunction]:
    """Adds --format and --json to a command, which gets `output_format`: "text", "json" or one of the `others`."""

    def add_options(command: CommandFunction) -> CommandFunction:
        choice = click.Choice(["text", "json", *others])

        @click.option("--format", "output_format", type=choice, help="How to print the answer.  [default: text]")
        @click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
        @wraps(command)
        def with_format(*, output_format: str | None, as_json: bool, **arguments: Any) -> None:
            if as_json and output_format not in (None, "json"):
                raise click.UsageError(f"--json and --format {output_format} exclude each other.")
            command(output_format="json" if as_json else output_format or "text", **arguments)

        return with_format

    return add_options


def load(settings: Settings, warnings: Warnings, *, needs_uses: bool = False) -> Loaded:
    """Reads the graph for a question. Most are answered at once, so the progress bar waits a moment."""
    with ExitStack() as stack:
        due = time.monotonic() + _SECONDS_BEFORE_A_BAR
        bar = cache(lambda: stack.enter_context(progress_bar(quiet=False)))

        def progress(label: str, done: int, total: int) -> None:
            if time.monotonic() > due:
                bar()(label, done, total)

        return Pipeline(settings, warnings, None, progress).load(needs_uses=needs_uses, audience=Audience.USER)


def shown_paths(indexed: IndexedGraph, prefix: str | None, tracked: Collection[str]) -> list[str]:
    """The path to print for each file.

    Without a `prefix`, a file that is among the `tracked` ones goes by its path there.
    """
    paths = [display_path(file) for file in indexed.files]
    ours, externals = paths[: len(indexed.project)], paths[len(indexed.project) :]
    if prefix is not None:
        return [posixpath.normpath(posixpath.join(prefix.replace("\\", "/"), path)) for path in ours] + externals
    found = in_repository(ours, tracked) if tracked else {}
    return [found.get(path, path) for path in paths]
