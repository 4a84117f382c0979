"""Writes a view for other tools: DOT, Mermaid, and PNG by way of DOT."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from generator.draw.svg import Targets
from generator.draw.view import Arrow, ArrowKind, BoxKind, View

_BOX_STYLE: dict[BoxKind, str] = {
    "root": ', fillcolor="#2957c4", color="#2957c4", fontcolor=white',
    "external": ', fontcolor="#5b6472", fillcolor="#f1f3f6"',
    "fold": ', shape=folder, style=filled, fillcolor="#f1f3f6"',
}
_ARROW_STYLE: dict[ArrowKind, str] = {
    "likely": 'style=dashed, tooltip="likely"',
    "implied": 'color="#c3cad5", tooltip="implied"',
    "breaks": 'color="#c2410c"',
}
_NOT_IN_ID = re.compile(r"[^A-Za-z0-9]+")


def to_dot(view: View, target: Targets, sideways: bool = False) -> str:
    """Arrows always lead from the includer to the included file."""
    names = _identifiers(view)
    lines = [f"// {note}" for note in view.notes]
    lines += [
        f"digraph {_quoted(view.title)} {{",
        f"  graph [rankdir={_rank_direction(view, sideways)}, nodesep=0.2, ranksep=0.45];",
        '  node [shape=box, style="rounded,filled", fillcolor=white, color="#8993a4", '
        "fontname=Courier, fontsize=11, height=0.32];",
        '  edge [color="#748094", arrowhead=vee, arrowsize=0.6];',
        "",
    ]
    for name, box in zip(names, view.boxes, strict=True):
        texts = [_quoted(cell.text + cell.marker)[1:-1] for cell in box.cells]
        label = texts[0] if len(texts) == 1 else "".join(f"{text}\\l" for text in texts)
        href = target(box.cells[0].node).href if len(texts) == 1 and box.cells[0].node is not None else None
        link = f", URL={_quoted(href)}" if href else ""
        lines.append(f'  {name} [label="{label}"{link}{_BOX_STYLE.get(box.kind, "")}];')
    lines.append("")
    for arrow in view.arrows:
        includer, included = _ends(view, arrow)
        style = f" [{_ARROW_STYLE[arrow.kind]}]" if arrow.kind else ""
        lines.append(f"  {names[includer]} -> {names[included]}{style};")
    return "\n".join([*lines, "}\n"])


def to_mermaid(view: View, sideways: bool = False) -> str:
    lines = [f"flowchart {_rank_direction(view, sideways)}", *(f"  %% {note}" for note in view.notes)]
    for number, box in enumerate(view.boxes):
        texts = (
            re.sub(r"[^\w .,/+-]", lambda char: f"#{ord(char[0])};", cell.text + cell.marker) for cell in box.cells
        )
        lines.append(f'  n{number}["{"<br>".join(texts)}"]')
    for arrow in view.arrows:
        includer, included = _ends(view, arrow)
        lines.append(f"  n{includer} {'-.->' if arrow.kind == 'likely' else '-->'} n{included}")
    return "\n".join([*lines, "  style n0 stroke-width:3px\n"])


def to_png(dot: str) -> bytes:
    import pygraphviz

    with _quiet_stderr():
        png: bytes = pygraphviz.AGraph(string=dot).draw(format="png", prog="dot")
    return png


def _rank_direction(view: View, sideways: bool) -> str:
    return ("RL" if sideways else "BT") if view.reversed else ("LR" if sideways else "TB")


def _ends(view: View, arrow: Arrow) -> tuple[int, int]:
    return (arrow.head, arrow.tail) if view.reversed else arrow[:2]


def _identifiers(view: View) -> list[str]:
    """Readable, and never a DOT keyword or number, whatever the label."""
    names: dict[str, None] = {}
    for number, box in enumerate(view.boxes):
        name = _word(box.cells[0].text) + ("_etc" if len(box.cells) > 1 else "")
        usable = "_" in name and name[0].isalpha() and name not in names
        names[name if usable else f"_{number}_{name}"] = None
    return list(names)


@lru_cache(maxsize=20_000)
def _word(text: str) -> str:
    return _NOT_IN_ID.sub("_", text).strip("_")


@lru_cache(maxsize=20_000)
def _quoted(text: str) -> str:
    """Graphviz reads backslashes and HTML entities inside quotes."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'


@contextmanager
def _quiet_stderr() -> Iterator[None]:
    """The bundled Fontconfig complains, from C, about newer system configuration that does it no harm."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
