"""The preview: a server on loopback whose pages reload, and the polling that tells when to rebuild."""

import html
import os
import sys
import time
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any, NamedTuple

from generator.files import THEME, files_below
from generator.inputs import InputRequest, find_input
from generator.model.graph import printable
from generator.output.cache import fingerprint
from generator.output.last_build import Report
from generator.pipeline import Loaded, Pipeline
from generator.problems import UserError, Warnings
from generator.settings import Settings

_RELOAD = "/includemap-reload.js"
_EDITION = "/includemap-build"
_NOT_FOUND = (
    b'<!DOCTYPE html><html lang="en"><title>Not found</title><meta name="viewport" content="width=device-width">'
    b'<h1>Not found</h1><p>This page will appear here if a later build has it. <a href="/">Home</a></p>'
)
_BANNER = (
    '<div role="{role}" style="position: {position}; inset: auto 0 0; z-index: 1000; padding: 1rem; max-height: 40vh; '
    'overflow: auto; overflow-wrap: anywhere; background: {colour}; color: #fff"><strong>{heading}</strong>'
    "{lines}</div>"
)
_FAILED = {
    "role": "alert",
    "position": "fixed",
    "colour": "#9b1c1c",
    "heading": "The rebuild failed, so this page is out of date.",
}
_WARNED = {"role": "status", "position": "sticky", "colour": "#6b4300", "heading": "The build gave warnings."}

_POLL_SECONDS = 0.1
_REST_SECONDS = 0.03
_INPUT_POLL_SECONDS = 0.25
_FILES_AT_A_TIME = 5000


class Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, folder: Path, port: int) -> None:
        # On Windows, reuse would let a second server take a port that is busy.
        self.allow_reuse_address = sys.platform != "win32"
        self.announce()
        try:
            super().__init__(("127.0.0.1", port), partial(_Handler, directory=str(folder)))
        except OSError as error:
            raise UserError(f"cannot listen on port {port}: {error.strerror}. Choose another with --port.") from error

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_address[1]}/"

    def announce(self, failure: str | None = None, warnings: Sequence[str] = ()) -> None:
        """Starts a new edition. With a failure, it is the old site under a banner."""
        self.failure, self.warnings = failure, warnings
        self.edition = uuid.uuid4().hex

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a browser that moved on
            super().handle_error(request, client_address)


class _Handler(SimpleHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        route = self.path.partition("?")[0]
        path = self.translate_path(route + "index.html" if route.endswith("/") else route)
        edition = self.server.edition  # before the page, so that an old page never passes for the new edition
        if route == _EDITION:
            self._answer(edition.encode(), "text/plain")
        elif route == _RELOAD:
            self._answer((THEME / "scripts" / "reload.js").read_bytes(), "text/javascript")
        elif not os.path.exists(path):
            self._answer_page(_NOT_FOUND, edition, HTTPStatus.NOT_FOUND)
        elif path.endswith(".html") and os.path.isfile(path):
            self._answer_page(Path(path).read_bytes(), edition, HTTPStatus.OK)
        else:
            # A file rebuilt within the second would otherwise pass for unchanged.
            del self.headers["If-Modified-Since"]
            super().do_GET()

    def _answer_page(self, page: bytes, edition: str, status: HTTPStatus) -> None:
        look, messages = (_FAILED, [self.server.failure]) if self.server.failure else (_WARNED, self.server.warnings)
        lines = "".join(f"<br>{html.escape(printable(message))}" for message in messages)
        added = _BANNER.format(lines=lines, **look) if lines else ""
        added += f'<script src="{_RELOAD}" data-build="{edition}"></script>'
        body, end, rest = page.rpartition(b"</body>") if b"</body>" in page else (page, b"", b"")
        self._answer(body + added.encode() + end + rest, "text/html; charset=utf-8", status)

    def _answer(self, body: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not worth a line each."""


class _Authored(NamedTuple):
    """The state of the files that people edit.

    `settings` are in words if they cannot be read, so that mending whatever they name counts as a change.
    """

    settings: Settings | str
    state: str


class Watcher:
    """Looks often at the few files that people edit, and at the inputs, which may be huge, as time allows."""

    def __init__(self, read_settings: Callable[[], Settings]) -> None:
        self._read_settings = read_settings
        self._authored = self._look_at_authored()
        self.inputs = self._look_at_inputs()

    def wait(self) -> None:
        """Returns when something has changed and come to rest. `inputs` then differs if the inputs did."""
        seen, next_look = self.inputs, 0.0
        while (authored := self._look_at_authored()) == self._authored:
            if (started := time.monotonic()) >= next_look:
                before, seen = seen, self._look_at_inputs()
                has_come_to_rest = seen is not None and seen == before
                if has_come_to_rest and seen != self.inputs:
                    self.inputs = seen
                    return
                pause = 0 if seen != self.inputs else 5 * (time.monotonic() - started)
                next_look = time.monotonic() + max(_INPUT_POLL_SECONDS, pause)
            else:
                time.sleep(_POLL_SECONDS)
        settings = self._authored.settings
        while authored != self._authored:
            self._authored = authored
            time.sleep(_REST_SECONDS)
            authored = self._look_at_authored()
        if authored.settings != settings:
            self.inputs = self._look_at_inputs()

    def _look_at_authored(self) -> _Authored:
        try:
            settings = self._read_settings()
        except UserError as error:
            return _Authored(str(error), "")
        return _Authored(settings, fingerprint(files_below(settings.watched)))

    def _look_at_inputs(self) -> str | None:
        """The state of the input files. None if it gave way to a change of the authored files."""
        if isinstance(settings := self._authored.settings, str):
            return ""
        try:
            authored = set(map(os.path.realpath, files_below(settings.authored)))
            found = find_input(InputRequest(settings.input, settings.code), warnings=[])
            files = [path for path in found.files_to_watch() if path not in authored]
        except (UserError, OSError) as error:
            return str(error)
        state = ""
        for start in range(0, len(files), _FILES_AT_A_TIME):
            if start and self._look_at_authored() != self._authored:
                return None
            state += fingerprint(files[start : start + _FILES_AT_A_TIME])
        return state


class _KeptGraph(NamedTuple):
    settings: Settings
    inputs: str | None
    loaded: Loaded
    warnings: Warnings


class Rebuilder:
    """Builds the site again and again, keeping the graph for as long as the inputs and the settings stay the same."""

    def __init__(self) -> None:
        self._kept: _KeptGraph | None = None

    def build(self, pipeline: Pipeline, inputs: str | None) -> Report:
        """Builds the site once. `inputs` stands for the state of the input files."""
        if self._kept and self._kept.settings == pipeline.settings and self._kept.inputs == inputs:
            pipeline.warnings.extend(self._kept.warnings)
        else:
            self._kept = None  # so that two graphs are never held at once
            loaded = pipeline.load()
            self._kept = _KeptGraph(pipeline.settings, inputs, loaded, pipeline.warnings.copy())
        return pipeline.publish(self._kept.loaded)
