"""Options that several commands share."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click

from generator.settings import Settings, load_settings, with_flags

PATH = click.Path(path_type=Path)

inputs = click.option(
    "-i", "--input", "inputs", type=PATH, multiple=True, help="What to read; repeatable.  [default: input]"
)
jobs = click.option("-j", "--jobs", type=click.IntRange(min=1), help="Processes to use.  [default: one a core]")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the whole answer as JSON.")
strict = click.option("--strict", is_flag=True, help="Exit with status 1 if there is any warning.")
quiet = click.option("-q", "--quiet", is_flag=True, help="Print only warnings and errors.")
verbose = click.option("-v", "--verbose", is_flag=True, help="Print every warning, and more detail.")


class Configuration(NamedTuple):
    """The options that say how any command reads its input."""

    file: Path | None

    def settings(self, inputs: Sequence[Path] = (), **flags: Any) -> Settings:
        """Flags win over the settings file."""
        return with_flags(load_settings(self.file), input=tuple(inputs), **flags)


def configured(command: Callable[..., None]) -> Callable[..., None]:
    """Adds those options to a command, which gets them as one argument, `configuration`."""

    @click.option("-c", "--config", type=PATH, help="Settings file.  [default: includemap.toml]")
    @wraps(command)
    def with_configuration(config: Path | None, **arguments: Any) -> None:
        command(configuration=Configuration(config), **arguments)

    return with_configuration
