"""The words under a picture. An export carries them, as it has no page around it."""

import textwrap
from functools import lru_cache

from generator.draw.marks import DOUBT
from generator.draw.view import View

_KEYS = {
    "direct": "Thick border: included directly, with or without an arrow.",
    "likely": "Dashed: likely, and not proved.",
    "conditional": "Dotted: under an #if that was not followed, and in no count.",
    "breaks": "Orange: see the list below.",
    "back": "Orange: runs against the layers, and closes a loop.",
    "added": "Green: added.",
    "removed": "Red and dotted: removed.",
    "fold": "Grey box: many files; an arrow concerns at least one.",
    "beyond": "+N: leads to N files that are left out.",
    "doubt": "?: may lead further, under an #if or unseen.",
    "star": "*: only the files directly in that directory.",
}


def legend(view: View) -> dict[str, str]:
    """Explains each mark that the picture has, and no other."""
    present: set[str] = {arrow.kind for arrow in view.arrows}
    from_root = {arrow.head for arrow in view.arrows if not arrow.tail}
    for number, box in enumerate(view.boxes):
        present.add(box.kind)
        if box.direct and number and number not in from_root:
            present.add("direct")
        if box.part and box.part.shallow:
            present.add("star")
        present.update(["doubt" if cell.marker == DOUBT else "beyond" for cell in box.cells if cell.marker])
    keys = {kind: text for kind, text in _KEYS.items() if kind in present}
    if view.reversed and "direct" in keys:
        keys["direct"] = "Thick border: includes it directly, with or without an arrow."
    return keys


def caption(view: View, columns: int = 72) -> tuple[str, ...]:
    """Its lines. Each sentence starts a new one."""
    return tuple(line for text in (view.caption, *legend(view).values()) for line in _wrapped(text, columns))


@lru_cache(maxsize=4096)
def _wrapped(sentence: str, columns: int) -> list[str]:
    return textwrap.wrap(sentence, columns)
