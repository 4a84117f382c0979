"""Sums over sets of files, at a cost that does not grow with how many files a set has."""

from generator.analyse.indexed import bit_set


class DigitSums:
    """Keeps one set of files for each binary digit of their values."""

    def __init__(self, values: dict[int, int]) -> None:
        digits = range(max(values.values(), default=0).bit_length())
        self._with_digit = [bit_set(node for node, value in values.items() if value >> digit & 1) for digit in digits]

    def total(self, files: int) -> int:
        return sum((files & having).bit_count() << digit for digit, having in enumerate(self._with_digit))
