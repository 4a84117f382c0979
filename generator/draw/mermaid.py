"""Writes a view for Mermaid."""

import re
from collections.abc import Iterable

from generator.draw.dot import rank_direction
from generator.draw.view import Arrow, View, sentences, wrapped
from generator.problems import Notice, Warnings

# Mermaid's defaults. A diagram cannot raise them for itself.
_MOST_EDGES = 500
_MOST_CHARACTERS = 50_000
# Labels are read as Markdown: besides signs, an underscore at a word's edge, a list's marker and "www." mean something.
_MARKUP = re.compile(r"[^\w .,/+-]|(?<![^\W_])_|_(?![^\W_])|^[ +-]|(?<=\d)\.(?= |$)|(?<=www)\.", re.IGNORECASE)


def to_mermaid(view: View, warnings: Warnings, *, sideways: bool) -> str:
    lines = [f"flowchart {rank_direction(view, sideways=sideways)}"]
    for number, box in enumerate(view.boxes):
        lines.append(f"  n{number}{_label(cell.text + cell.marker for cell in box.cells)}")
    for arrow in view.arrows:
        includer, included = view.ends(arrow)
        lines.append(f"  n{includer} {_link(arrow)} n{included}")
    if view.boxes[0].kind == "root":
        lines.append("  style n0 stroke-width:3px")
    lines += [f"  style n{number} stroke-width:2px" for number, box in enumerate(view.boxes) if box.direct]
    for number, box in enumerate(view.boxes):
        if box.kind == "grouped":
            lines.append(f"  style n{number} stroke-dasharray:5 3")
    if numbers := [str(number) for number, arrow in enumerate(view.arrows) if arrow.kind == "back"]:
        lines.append(f"  linkStyle {','.join(numbers)} stroke:#c2410c")
    if words := wrapped(sentences(view)):
        lines += [f"  caption{_label(words)}", "  style caption fill:none,stroke:none"]
    text = "\n".join(lines) + "\n"
    if len(view.arrows) > _MOST_EDGES:
        warnings.append(_too_large(len(view.arrows), "edges", _MOST_EDGES, "maxEdges"))
    if len(text) > _MOST_CHARACTERS:
        warnings.append(_too_large(len(text), "characters", _MOST_CHARACTERS, "maxTextSize"))
    return text


def _too_large(count: int, what: str, most: int, setting: str) -> Notice:
    text = (
        f"the diagram has {count:,} {what}, and Mermaid refuses more than {most:,} unless its host raises "
        f"{setting}. Use --depth, or another format."
    )
    return Notice("too large for Mermaid", what, text)


def _label(lines: Iterable[str]) -> str:
    return '["{}"]'.format("<br>".join(_MARKUP.sub(lambda char: f"#{ord(char[0])};", line) for line in lines))


def _link(arrow: Arrow) -> str:
    line = "-.->" if arrow.kind in ("likely", "conditional") else "-->"
    return f"{line}|{arrow.includes}|" if arrow.includes else line
