"""Waits for a change. Polling survives a folder that is made anew, and an editor that saves by renaming."""

import time
from collections.abc import Callable
from typing import NamedTuple

from generator.build.cache import files_below, fingerprint
from generator.inputs import input_files
from generator.problems import UserError
from generator.settings import Settings

_POLL_SECONDS = 0.1
_REST_SECONDS = 0.03
_INPUT_POLL_SECONDS = 0.25
_FILES_AT_A_TIME = 5000


class _Authored(NamedTuple):
    """`settings` are in words if they cannot be read, so that mending whatever they name counts as a change."""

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
                if seen is not None and self.inputs != seen == before:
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
        """None if it gave way to a change of the authored files."""
        if isinstance(settings := self._authored.settings, str):
            return ""
        try:
            files = input_files(settings)
        except (UserError, OSError) as error:
            return str(error)
        state = ""
        for start in range(0, len(files), _FILES_AT_A_TIME):
            if start and self._look_at_authored() != self._authored:
                return None
            state += fingerprint(files[start : start + _FILES_AT_A_TIME])
        return state
