"""What reaches the user while a command runs: an error that stops it, a warning that does not, and progress."""

import difflib
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")

_STEPS_BETWEEN_REPORTS = 256


class Notice(NamedTuple):
    """A warning. A baseline knows it by its `kind` and what it is `about`, so its text may change."""

    kind: str
    about: str
    text: str


Warnings = list[Notice]
# What is being done, how many steps of it are done, and how many there are.
Progress = Callable[[str, int, int], None]


class UserError(Exception):
    """Something the user can put right. Shown without a traceback, with exit status 2."""


class Unreadable(Exception):
    """One input file cannot be used. The message is the cause; the caller adds the file's name."""


def not_read(path: object, cause: object) -> Notice:
    return Notice("not read", str(path), f"{path}: not read, because {cause}")


def no_progress(label: str, done: int, total: int) -> None:
    """For when nobody is watching."""


def tracked(items: Collection[Item], label: str, progress: Progress) -> Iterator[Item]:
    """The items, with a report now and then. A list may grow meanwhile."""
    for done, item in enumerate(items, start=1):
        if done % _STEPS_BETWEEN_REPORTS == 0:
            progress(label, done, len(items))
        yield item


def plural(count: int, noun: str, several: str = "") -> str:
    return f"{count:,} {noun if count == 1 else several or noun + 's'}"


def some_of(names: Collection[str], most: int = 5) -> str:
    shown = ", ".join(sorted(names)[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing if no choice comes close."""
    by_folded = {choice.casefold(): choice for choice in sorted(choices)}
    close = difflib.get_close_matches(word.casefold(), by_folded, n=3, cutoff=0.65)
    return f" Did you mean {' or '.join(by_folded[match] for match in close)}?" if close else ""
