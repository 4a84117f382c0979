"""Standard output and error, made so that a file or a pipe gets all of the text, or the command fails."""

import io
import os
import sys
from typing import Any, TextIO

from generator.problems import UserError


class _Redirected(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return os.write(self.fileno(), data)
        except OSError as error:
            # What is left in the buffer would fail again when Python exits, and change the exit status.
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self.fileno())
            raise UserError(f"cannot write to {self.name}: {error.strerror}") from error


def take_over() -> None:
    """Streams that a caller has put in place of the process's own are left alone."""
    if sys.stdout is sys.__stdout__:
        sys.stdout = _dependable(sys.stdout, "standard output")
    if sys.stderr is sys.__stderr__ and sys.stderr:
        sys.stderr = _dependable(sys.stderr, "standard error")


def _dependable(stream: TextIO | None, name: str) -> TextIO:
    if isinstance(stream, io.TextIOWrapper) and stream.isatty():
        stream.reconfigure(errors="backslashreplace")
        return stream
    # In place of a closed stream, one that refuses every write.
    raw = _Redirected(stream.fileno() if stream else os.open(os.devnull, os.O_RDONLY), "w", closefd=False)
    raw.name = name
    # Only a buffer finishes a short write, and PYTHONUNBUFFERED takes Python's own away.
    return io.TextIOWrapper(io.BufferedWriter(raw), "utf-8", "backslashreplace", newline="\n", line_buffering=True)
