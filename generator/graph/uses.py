"""Evidence that one file's code uses another's. graph.json stores these values as they are."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

import msgspec

# Why an include may be needed though no name shows it.
Reason = Literal["own header", "umbrella", "conditional", "amid code", "unseen part"]


class Use(msgspec.Struct, frozen=True, omit_defaults=True, rename={"user": "from", "used": "to"}):
    """`names` has the first few, each with a line of the user; `more` counts the rest.

    Every include between project files whose includer was read has an entry, if need be with no names.
    `via` is the file to include, where `used` is only a part of it.
    """

    user: str
    used: str
    names: dict[str, int] = {}
    more: int = 0
    via: str | None = None
    reason: Reason | None = None


def without_files(uses: Iterable[Use], includes: Iterable[tuple[str, str]], dropped: set[str]) -> tuple[Use, ...]:
    """What comes from a dropped file then counts as coming from the file that brought it in, which is still needed."""
    heads = defaultdict(list)
    for includer, included in includes:
        heads[includer].append(included)
    kept: dict[tuple[str, str], Use] = {}
    bringers: dict[str, str] = {}
    for use in (use for use in uses if use.user not in dropped):
        used, via = use.used, None if use.via in dropped else use.via
        if used in dropped:
            if not use.names:
                continue
            if next(iter(bringers), None) != use.user:
                bringers = _bringers(heads, use.user, dropped)
            if (used := via or bringers.get(used, use.user)) == use.user:
                continue
            use, via = Use(use.user, used, use.names, use.more), None
        other = kept.get((use.user, used), Use(use.user, used))
        kept[use.user, used] = Use(
            use.user, used, other.names | use.names, other.more + use.more, via or other.via, use.reason or other.reason
        )
    return tuple(kept.values())


def _bringers(heads: dict[str, list[str]], start: str, dropped: set[str]) -> dict[str, str]:
    """For each file reached, the last on the way to it that is not dropped."""
    bringers, queue = {start: start}, [start]
    for tail in queue:
        for head in heads[tail]:
            if head not in bringers:
                bringers[head] = bringers[tail] if head in dropped else head
                queue.append(head)
    return bringers
