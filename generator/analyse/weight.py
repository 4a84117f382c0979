"""Files weighed by their lines."""

from functools import lru_cache

from generator.analyse.digit_sums import DigitSums
from generator.analyse.indexed import Count, IndexedGraph, bit_set


class Weights:
    """A count of lines is None where no line of the files in question is known."""

    def __init__(self, indexed: IndexedGraph) -> None:
        self._down = indexed.down
        lines = {node: count for node in indexed.project if (count := indexed.files[node].lines) is not None}
        self.known = bool(lines)
        self._unknown = bit_set(node for node in indexed.project if node not in lines)
        self._sums = DigitSums(lines)

    def total(self, files: int) -> int:
        """The known lines of a set of project files."""
        return self._sums.total(files)

    def count(self, files: int, total: int | None = None) -> Count | None:
        """The lines of `files`, or a `total` in which they count several times; at least that, if some are unknown."""
        unknown = files & self._unknown
        if not self.known or (files and unknown == files):
            return None
        total = self.total(files) if total is None else total
        return Count(total, total, not unknown)

    def pulled_in(self, node: int) -> Count | None:
        """The lines of the other project files that a file reaches."""
        down, itself = self._down, 1 << node
        if (lines := self.count(down.reach[node] ^ itself)) is None:
            return None
        sure = lines.total if down.sure_reach is down.reach else self.total(down.sure_reach[node] ^ itself)
        return Count(max(lines.total, sure), sure, lines.complete and not down.reach[node] & down.incomplete)


@lru_cache(maxsize=2)
def weights(indexed: IndexedGraph) -> Weights:
    return Weights(indexed)
