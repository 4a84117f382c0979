"""The sentences that `diff` and the site's page of changes share."""

from collections.abc import Callable

from generator.analyse.diff.changes import Diff, Effect
from generator.problems import plural, some_of


def summary(changes: Diff) -> str:
    added, removed = changes.added, changes.removed
    counts = [
        _counted("include", added=len(added.includes), removed=len(removed.includes)),
        _counted("not-followed include", added=len(added.not_followed), removed=len(removed.not_followed)),
        _counted("file", added=len(added.files), removed=len(removed.files), moved=len(changes.moved)),
        plural(len(added.cycles), "new cycle") if added.cycles else "",
        _counted("cycle", broken=len(removed.cycles)),
    ]
    line = "; ".join(filter(None, counts))
    if line and changes.lines:
        line += f"; all files together pull in {plural(abs(changes.lines), 'line')} "
        line += "more" if changes.lines > 0 else "less"
    if changes.unverified:
        doubt = f"Not compared: {plural(changes.unverified, 'include')} known on one side only."
        return f"{line or 'No known changes'}. {doubt}"
    return f"{line or 'No changes'}."


def effect_in_words(effect: Effect, adds: bool, code: Callable[[str], str] = str) -> str:
    """Such as "adds 14,200 lines to 310 files (4,402,000 in all)"."""
    verb, whom = ("adds", "to") if adds else ("saves", "in")
    files = plural(effect.files, "file")
    doubt = "" if effect.certain else ", as far as is known"
    if not effect.brings:
        return f"{'adds this header to' if adds else 'takes this header from'} {files}{doubt}"
    each, unit = (effect.lines.total, "line") if effect.lines else (effect.brings, "file")
    uneven = "up to " if 0 < effect.total < each * effect.files else ""
    in_all = f" ({effect.total:,} in all)" if effect.files > 1 and effect.total else ""
    unknown = ", and files of unknown length" if effect.lines and not effect.lines.exact else ""
    externals = f", with {some_of(list(map(code, effect.externals)), 3)}" if effect.externals else ""
    return f"{verb} {uneven}{plural(each, unit)} {whom} {files}{in_all}{unknown}{doubt}{externals}"


def _counted(noun: str, **counts: int) -> str:
    """Such as "3 includes added, 1 removed"."""
    some = [(count, how) for how, count in counts.items() if count]
    return ", ".join(
        f"{f'{count:,}' if place else plural(count, noun)} {how}" for place, (count, how) in enumerate(some)
    )
