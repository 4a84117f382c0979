"""`serve`: builds into a temporary folder, serves it on loopback, and reloads pages after each rebuild."""

import signal
import tempfile
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from generator.cli import console, options
from generator.cli.console import progress_bar
from generator.output.last_build import Report
from generator.pipeline import Pipeline
from generator.problems import UserError, plural
from generator.serve import Rebuilder, Server, Watcher
from generator.settings import Settings


@click.command(epilog="Example: includemap serve . --port 8080")
@options.input_arguments
@options.inputs
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@options.jobs
@options.configured
def serve(
    arguments: tuple[Path, ...],
    inputs: tuple[Path, ...],
    port: int,
    jobs: int | None,
    configuration: options.Configuration,
) -> None:
    """Preview the site on this machine, rebuilding on change."""

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the temporary site is removed
    with (
        suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory(prefix="includemap-") as folder,
        Server(Path(folder), port) as server,
    ):
        _preview(server, partial(configuration.settings, arguments + inputs, output=Path(folder)), jobs)


def _preview(server: Server, read_settings: Callable[[], Settings], jobs: int | None) -> None:
    watcher, rebuilder = Watcher(read_settings), Rebuilder()

    def build() -> tuple[Report, list[str]]:
        with console.reporting() as warnings, progress_bar(quiet=False) as progress:
            report = rebuilder.build(Pipeline(read_settings(), warnings, jobs, progress), watcher.inputs)
        click.echo(f"Built the pages of {plural(report.files, 'file')}; {report.rewritten:,} written")
        return report, [warning.text for warning in warnings]

    shown, warnings = build()  # before there is a second thread, so that workers can be forked
    server.announce(warnings=warnings)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    click.echo(f"Serving {server.url} until Ctrl+C")
    while True:
        watcher.wait()
        try:
            report, warnings = build()
        except (UserError, OSError) as error:
            console.complain("error", "red", console.describe_error(error))
            server.announce(failure=console.describe_error(error))
        except Exception as error:  # a bug, which the next edit may well avoid
            traceback.print_exc()
            server.announce(failure=f"includemap has a bug, which the terminal locates: {error!r}")
        else:
            if server.failure or report.stamps != shown.stamps or warnings != server.warnings:
                server.announce(warnings=warnings)
            shown = report
