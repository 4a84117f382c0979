"""Whether reading a line takes time in proportion to its length."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from benchmarks.running import Row
from generator.doxygen import pages, pictures
from generator.doxygen.facts import Reading, Record
from generator.problems import Unreadable
from generator.source.outline import outline
from generator.source.scan import scan_code
from tests.support.long_lines import C_PIECES, HTML_PIECES, KNOWN_SLOW, long_line

_LINES = 150
_SHORT, _LONG = 25_000, 100_000


def _as_page(text: str) -> bytes:
    return f'<div class="contents"><div class="fragment"><a name="l00001"></a>{text}</div></html>'.encode()


_READERS: dict[str, tuple[list[str], Callable[[str], object]]] = {
    "Directives": (C_PIECES, outline),
    "Names": (C_PIECES, scan_code),
    "A page": (HTML_PIECES, lambda text: pages.read_page(_as_page(text), "a", Reading(Record("a_8h", page="a.html")))),
    "A listing": (HTML_PIECES, lambda text: pages.read_listing(_as_page(text), "a", Reading(Record("a_8h")))),
    "A map": (HTML_PIECES, lambda text: pictures.read_map_file(text.encode(), "a_8h__incl.map", Reading())),
}


def _seconds(read: Callable[[str], object], text: str) -> float:
    start = time.process_time()
    with suppress(Unreadable):
        read(text)
    return time.process_time() - start


def long_lines() -> Iterator[Row]:
    """Linear time gives a ratio of 4, and quadratic time 16."""
    units = [*KNOWN_SLOW, *[None] * _LINES]
    for name, (pieces, read) in _READERS.items():
        short, long = (
            [_seconds(read, long_line(random.Random(seed), pieces, length, unit)) for seed, unit in enumerate(units)]
            for length in (_SHORT, _LONG)
        )
        yield {
            "Reader": name,
            "Slowest line of 100 KB": f"{max(long):.2f} s",
            "÷ 25 KB": f"{sum(long) / sum(short):.1f}",
        }
