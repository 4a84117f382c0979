"""Finds families among the names in one folder, such as `*_engine`, `*Meter` and `tcp_*`."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

_SMALLEST_GROUP = 3
_BETWEEN_WORDS = re.compile(
    r"""[_-]+                      # tcp_listener
      | (?<=[a-z0-9])(?=[A-Z])     # SwapMeter
      | (?<=[A-Z])(?=[A-Z][a-z])   # CPUMeter""",
    re.VERBOSE,
)
# These tell a file's place in its family, not the family: stream_engine_base belongs with the engines.
_QUALIFIER = re.compile(r"[_-](base|impl|inl|fwd|int|internal|priv|private|p)$|(?<=[a-z0-9])(Base|Impl|Fwd|Private)$")


class NameGroup(NamedTuple):
    """`stems` are the names of files without their endings. `pattern` fits them all, with `*` for any text."""

    pattern: str
    stems: list[str]


class _Affix(NamedTuple):
    """Whole words that a name starts or ends with."""

    is_prefix: bool
    text: str


def name_groups(sizes: Mapping[str, int], says_nothing: Collection[str], most: int) -> list[NameGroup]:
    """Groups stems by their first or last word, the largest group first. `sizes` counts the files of each stem.

    A word that over half of the files share, or that `says_nothing`, such as the project's name, counts only together
    with the next.
    """
    candidates = _candidates(sizes, {word.casefold() for word in says_nothing})
    groups: list[NameGroup] = []
    while candidates and len(groups) < most:
        # On a tie the last word wins, since it tends to say what a thing is.
        affix = min(candidates, key=lambda affix: (-len(candidates[affix]), affix))
        stems = candidates.pop(affix)
        if len(stems) < _SMALLEST_GROUP:
            break
        groups.append(NameGroup(_pattern(affix, stems), sorted(stems)))
        for others in candidates.values():
            others -= stems
    return groups


def _candidates(sizes: Mapping[str, int], says_nothing: set[str]) -> dict[_Affix, set[str]]:
    """The stems that each affix would take. A stem stands under one prefix and one suffix."""
    affixes = {stem: (list(_prefixes(stem)), list(_suffixes(stem))) for stem in sizes}
    files_with: dict[_Affix, int] = defaultdict(int)
    for stem, (prefixes, suffixes) in affixes.items():
        for affix in prefixes + suffixes:
            files_with[affix] += sizes[stem]
    half = sum(sizes.values()) / 2

    def is_telling(affix: _Affix) -> bool:
        has_letters = any(map(str.isalpha, affix.text))
        return has_letters and files_with[affix] <= half and affix.text.casefold() not in says_nothing

    candidates = defaultdict(set)
    for stem, from_each_end in affixes.items():
        for shortest_first in from_each_end:
            if shortest := next(filter(is_telling, shortest_first), None):
                candidates[shortest].add(stem)
    return {affix: stems for affix, stems in candidates.items() if len(stems) >= _SMALLEST_GROUP}


def _prefixes(stem: str) -> Iterator[_Affix]:
    for gap in _BETWEEN_WORDS.finditer(stem):
        yield _Affix(is_prefix=True, text=stem[: gap.start()])
    yield _Affix(is_prefix=True, text=stem)


def _suffixes(stem: str) -> Iterator[_Affix]:
    stem = _QUALIFIER.sub("", stem)
    for gap in reversed(list(_BETWEEN_WORDS.finditer(stem))):
        yield _Affix(is_prefix=False, text=stem[gap.end() :])
    yield _Affix(is_prefix=False, text=stem)


def _pattern(affix: _Affix, stems: set[str]) -> str:
    """The affix, with the separator beside it if all the stems have the same."""
    if affix.is_prefix:
        following = {stem.removeprefix(affix.text)[:1] for stem in stems}
        return f"{affix.text}{_shared_separator(following)}*"
    unqualified = {_QUALIFIER.sub("", stem) for stem in stems}
    preceding = {stem.removesuffix(affix.text)[-1:] for stem in unqualified}
    after = "" if unqualified == stems else "*"
    return f"*{_shared_separator(preceding)}{affix.text}{after}"


def _shared_separator(characters: set[str]) -> str:
    return min(characters) if characters in ({"_"}, {"-"}) else ""
