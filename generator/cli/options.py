"""Options that several commands share, and the settings and graph that they stand for."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from generator.problems import Warnings

if TYPE_CHECKING:
    from generator.analyse.network import Network
    from generator.settings import Settings

PATH = click.Path(path_type=Path)

config = click.option("-c", "--config", type=PATH, help="Settings file.  [default: includemap.toml]")
inputs = click.option(
    "-i", "--input", "inputs", type=PATH, multiple=True, help="What to read; repeatable.  [default: input]"
)
jobs = click.option("-j", "--jobs", type=click.IntRange(min=1), help="Processes to use.  [default: one a core]")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the whole answer as JSON.")
strict = click.option("--strict", is_flag=True, help="Exit with status 1 if there is any warning.")
quiet = click.option("-q", "--quiet", is_flag=True, help="Print only warnings and errors.")
verbose = click.option("-v", "--verbose", is_flag=True, help="Print every warning, and more detail.")


def settings_from(config: Path | None, inputs: Sequence[Path] = (), **flags: Any) -> "Settings":
    """Flags win over the settings file."""
    from generator.settings import load_settings, with_flags

    return with_flags(load_settings(config), input=tuple(inputs), **flags)


def network_from(settings: "Settings", warnings: Warnings) -> "Network":
    from generator.analyse.network import Network
    from generator.pipeline import load_graph
    from generator.read.folders import list_folders
    from generator.workers import Workers

    with Workers(None, ["generator.read.inputs"]) as workers:
        return Network(load_graph(list_folders(settings.input, warnings), settings, workers, warnings).graph)


def print_json(answer: object) -> None:
    import json

    click.echo(json.dumps(answer))
