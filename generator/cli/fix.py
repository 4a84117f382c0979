"""`fix`: a patch of the edits that the compiler has proved."""

import signal
from pathlib import Path

import click

from generator.cli import console, options
from generator.fix import run
from generator.fix.patchfile import Patch
from generator.inputs import SourceFolder
from generator.model.graph import printable
from generator.pipeline import Pipeline
from generator.problems import UserError
from generator.programs import shell_word
from generator.reports.fix import fix_json, fix_text
from generator.source.assembly import Audience
from generator.source.git import work_tree_around


@click.command(epilog="Example: includemap fix -p build | git apply")
@options.inputs
@click.option(
    "--top",
    type=click.IntRange(min=1),
    default=10,
    show_default=True,
    help="Try this many includes that look unused, and as many that hotspots marks as worth a trial.",
)
@options.formats()
@options.jobs
@options.configured
def fix(
    *, inputs: tuple[Path, ...], top: int, output_format: str, jobs: int | None, configuration: options.Configuration
) -> None:
    """Print a patch that removes includes. Your files are not changed.

    Each edit is compiled in a copy, and is kept only if the object code stays the same. This needs a
    compile_commands.json.
    """
    for ending in signal.valid_signals() & {signal.SIGTERM, getattr(signal, "SIGHUP", None)}:
        signal.signal(ending, signal.default_int_handler)  # so that the copies are removed
    with console.reporting() as warnings, console.progress_bar(quiet=False) as progress:
        settings = configuration.settings(inputs)
        pipeline = Pipeline(settings, warnings, jobs, progress)
        found = pipeline.find()
        if not isinstance(found, SourceFolder) or not found.databases:
            raise UserError(
                "fix needs a source folder with a compile_commands.json. CMake writes one if given "
                "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and `bear -- make` for a Makefile. Name its folder with -p."
            )
        loaded = pipeline.load(found, keeps_checkout=True, audience=Audience.USER)
        assert loaded.checkout
        fixed = run.fix(loaded.indexed, loaded.checkout, top, jobs, progress)
    if output_format == "json":
        console.print_json(fix_json(loaded.indexed, fixed))
    else:
        click.echo("\n".join(map(printable, fix_text(loaded.indexed, fixed))), err=True)
        click.echo(fixed.patch.data, nl=False)
        _say_where_it_applies(fixed.patch)


def _say_where_it_applies(patch: Patch) -> None:
    """Warns if the patch does not apply here. In another folder, `git apply` may pass over files without a word."""
    here = Path.cwd().resolve()
    starts_here = (work_tree_around(here) or here) == patch.top
    if patch.files and not (starts_here and all(path.is_relative_to(here) for path in patch.files)):
        command = f"git -C {shell_word(str(patch.top))} apply"
        console.complain("warning", "yellow", f"the patch does not apply in this folder. Give it to `{command}`.")
