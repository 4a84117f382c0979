"""The words under a picture. An export carries them, as it has no page around it."""

import textwrap
from functools import lru_cache

from generator.draw.view import ArrowKind, View

_LEGEND: dict[ArrowKind, str] = {
    "likely": "Dashed: likely, and not proved.",
    "implied": "Faint: direct, and also implied by a longer chain.",
    "breaks": "Orange: removing these would break the cycle.",
    "back": "Orange: runs against the layers, and closes a loop.",
    "added": "Green: added.",
    "removed": "Red and dotted: removed.",
}


def legend(view: View) -> dict[ArrowKind, str]:
    kinds = {arrow.kind for arrow in view.arrows}
    return {kind: text for kind, text in _LEGEND.items() if kind in kinds}


def caption(view: View, columns: int = 72) -> tuple[str, ...]:
    """Its lines. Each note starts a new one."""
    sentences = [*view.notes, *legend(view).values()]
    return tuple(line for sentence in sentences for line in _wrapped(sentence, columns))


@lru_cache(maxsize=4096)
def _wrapped(sentence: str, columns: int) -> list[str]:
    return textwrap.wrap(sentence, columns)
