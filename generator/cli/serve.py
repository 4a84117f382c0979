"""`serve`: builds into a temporary folder, serves it on loopback, and reloads pages after each rebuild."""

import signal
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import click

from generator import pipeline
from generator.build.cache import files_below, fingerprint
from generator.cli import console, options
from generator.cli.progress import progress_bar
from generator.problems import UserError, Warnings
from generator.settings import DEFAULT_FILE, Settings
from generator.sources.inputs import input_folders
from generator.theme_folder import THEME

_RELOAD = "/includemap-reload.js"
_BUILD = "/includemap-build"
_POLL_SECONDS = 0.2


class _Server(ThreadingHTTPServer):
    build_id = ""

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a browser that moved on
            super().handle_error(request, client_address)


class _Handler(SimpleHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        route = self.path.partition("?")[0]
        path = Path(self.translate_path(route + "index.html" if route.endswith("/") else route))
        if route == _BUILD:
            self._answer(self.server.build_id.encode(), "text/plain")
        elif route == _RELOAD:
            self._answer((THEME / "scripts" / "reload.js").read_bytes(), "text/javascript")
        elif path.suffix == ".html" and path.is_file():
            script = f'<script src="{_RELOAD}" data-build="{self.server.build_id}" defer></script></head>'
            self._answer(path.read_bytes().replace(b"</head>", script.encode(), 1), "text/html; charset=utf-8")
        else:
            # A file rebuilt within the second would otherwise pass for unchanged.
            del self.headers["If-Modified-Since"]
            super().do_GET()

    def _answer(self, body: bytes, kind: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not worth a line each."""


@click.command(epilog="Example: includemap serve path/to/html --port 8080")
@click.argument("inputs", metavar="[INPUT]...", nargs=-1, type=options.PATH)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@options.jobs
@options.configured
def serve(inputs: tuple[Path, ...], port: int, jobs: int | None, configuration: options.Configuration) -> None:
    """Preview the site on this machine, rebuilding on change."""

    with console.reporting():
        _preview(configuration, inputs, port, jobs)


def _preview(configuration: options.Configuration, inputs: Sequence[Path], port: int, jobs: int | None) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the temporary site is removed
    with suppress(KeyboardInterrupt), tempfile.TemporaryDirectory(prefix="includemap-") as folder:
        load = partial(configuration.settings, inputs, output=Path(folder))
        try:
            server = _Server(("127.0.0.1", port), partial(_Handler, directory=folder))
        except OSError as error:
            raise UserError(f"cannot listen on port {port}: {error.strerror}. Choose another with --port.") from error
        with server:
            settings = load()
            state = _state(settings, configuration)
            _build(settings, jobs, server)
            threading.Thread(target=server.serve_forever, daemon=True).start()
            click.echo(f"Serving http://127.0.0.1:{server.server_port}/ until Ctrl+C")
            while True:
                state = _next_state(state, settings, configuration)
                try:
                    settings = load()
                    _build(settings, jobs, server)
                except (UserError, OSError) as error:
                    console.complain("error", "red", console.describe_error(error))


def _state(settings: Settings, configuration: options.Configuration) -> str:
    watched = [
        *settings.input,
        *settings.authored,
        configuration.file or DEFAULT_FILE,
        *filter(None, [settings.baseline]),
    ]
    return fingerprint(files_below(watched))


def _next_state(built: str, settings: Settings, configuration: options.Configuration) -> str:
    """Waits until the files have changed and then come to rest.

    Polling survives a folder that is deleted and made again, and an editor that saves by renaming.
    """
    previous = built
    while True:
        started = time.monotonic()
        state = _state(settings, configuration)
        if built != state == previous:
            return state
        previous = state
        time.sleep(max(_POLL_SECONDS, 5 * (time.monotonic() - started)))  # a large folder is looked at less often


def _build(settings: Settings, jobs: int | None, server: _Server) -> None:
    warnings: Warnings = []
    try:
        with progress_bar(quiet=False) as progress:
            report = pipeline.build(input_folders(settings, warnings), settings, jobs, warnings, progress)
    finally:
        console.show_warnings(warnings, every_one=False)
    if report.rewritten:
        server.build_id = uuid.uuid4().hex
        click.echo(f"Built {report.files:,} files' pages; {report.rewritten:,} files written")
