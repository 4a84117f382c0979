"""Which files a rule is about. A rule that checks nothing would pass in silence, so that is an error."""

from collections.abc import Callable
from typing import NamedTuple

from generator.analyse.indexed import IndexedGraph, bit_set
from generator.graph.lookup import display_path, matching
from generator.problems import UserError, Warnings, did_you_mean, plural
from generator.settings.rules import Rule


class Ban(NamedTuple):
    """Two sets of files."""

    sources: int
    targets: int


class Scope(NamedTuple):
    """`emptied` holds the patterns that match nothing now, though the baseline shows that they once did."""

    sources: int
    targets: int
    bans: list[Ban]
    emptied: list[str]


def scope_of(indexed: IndexedGraph, rule: Rule, once_matched: Callable[[str], bool], warnings: Warnings) -> Scope:
    project, everything = indexed.project_bits, (1 << len(indexed.files)) - 1
    emptied = []

    def select(patterns: tuple[str, ...], among: int, may_be_empty: bool) -> int:
        excused = False
        for pattern in patterns:
            bare = pattern.removeprefix("!")
            if _matched(indexed, (bare,)):
                continue
            excused = True
            problem = f'the pattern "{pattern}" matches no file.'
            deeper = _deeper(indexed, pattern)
            if once_matched(bare):
                emptied.append(bare)
            elif not rule.allow_unmatched:
                cure = " To ban what is not there yet, set allow_unmatched = true." * may_be_empty
                raise UserError(f"{problem}{deeper or _hint(indexed, pattern)}{cure}")
            elif pattern == bare and (not may_be_empty or (deeper and not pattern.startswith("/"))):
                warnings.append(f'rule "{rule.name}": {problem}{deeper or _hint(indexed, pattern)}')
        chosen = _matched(indexed, patterns) & among
        if not chosen and not excused and not (rule.allow_unmatched and may_be_empty):
            problem = f"{', '.join(patterns)} leaves no file that the rule could apply to."
            problem += _deeper(indexed, patterns[0])
            if not rule.allow_unmatched:
                raise UserError(problem)
            warnings.append(f'rule "{rule.name}": {problem}')
        return chosen

    bans = []
    sources = targets = above = 0
    for depth, patterns in enumerate(rule.layers):
        layer = select(patterns, everything & ~above, may_be_empty=True)  # a file is in the first layer that matches
        if depth:
            bans.append(Ban(layer & project, above))
            sources, targets = sources | layer & project, above
        above |= layer
    if not rule.layers:
        sources = select(rule.sources, project, may_be_empty=False) if rule.sources else project
    elif not sources and not emptied:
        warnings.append(f'rule "{rule.name}": no file lies in a layer below another, so it checks nothing.')
    if rule.must_not_reach:
        targets = select(rule.must_not_reach, everything, may_be_empty=True)
        bans.append(Ban(sources, targets))
    return Scope(sources, targets, bans, emptied)


def _matched(indexed: IndexedGraph, patterns: tuple[str, ...]) -> int:
    return bit_set(indexed.number[file.id] for file in matching(indexed.files, patterns))


def _deeper(indexed: IndexedGraph, pattern: str) -> str:
    """A pattern with a slash holds only at the top, and Doxygen chooses where the top is."""
    bare = pattern.removeprefix("!")
    deeper = "**/" + bare.removeprefix("./").lstrip("/")
    found = "<" not in bare and matching(indexed.graph.project_files, [deeper])
    return f' Did you mean "{pattern.removesuffix(bare)}{deeper}"?' if found else ""


def _hint(indexed: IndexedGraph, pattern: str) -> str:
    files = indexed.graph.project_files
    if "<" in pattern:
        return "" if indexed.externals else " The input names no external headers; maps alone never do."
    if unknown := sum(file.path is None for file in files):
        return f" The input does not tell the directory of {plural(unknown, 'file')}."
    folder = pattern.removeprefix("!").removesuffix("/**")
    hint = did_you_mean(folder, {file.directory for file in files if file.directory})
    hint = hint or (f" Paths look like {display_path(files[0])}." if files else "")
    return hint + " Files without documentation need EXTRACT_ALL=YES." * indexed.graph.omits_undocumented
