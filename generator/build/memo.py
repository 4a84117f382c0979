"""Results that are costly to compute, kept from one build to the next and shared among its processes."""

from collections.abc import Mapping


class Memo:
    def __init__(self, stored: Mapping[bytes, bytes] | None = None) -> None:
        self._known = dict(stored or {})
        self._used: dict[bytes, bytes] = {}

    def get(self, key: bytes) -> bytes | None:
        if (value := self._known.get(key)) is not None:
            self._used[key] = value
        return value

    def put(self, key: bytes, value: bytes) -> None:
        self._known[key] = self._used[key] = value

    def take_used(self) -> dict[bytes, bytes]:
        """All that this process has asked for since the last call."""
        used, self._used = self._used, {}
        return used

    def learn(self, entries: Mapping[bytes, bytes]) -> None:
        self._known.update(entries)
