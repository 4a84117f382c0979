"""Writes a view for other tools: Mermaid, and PNG by way of DOT."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import pygraphviz

from generator.draw.dot import rank_direction
from generator.draw.view import View


def to_mermaid(view: View, sideways: bool = False) -> str:
    lines = [f"flowchart {rank_direction(view, sideways)}", *(f"  %% {note}" for note in view.notes)]
    for number, box in enumerate(view.boxes):
        texts = (
            re.sub(r"[^\w .,/+-]", lambda char: f"#{ord(char[0])};", cell.text + cell.marker) for cell in box.cells
        )
        lines.append(f'  n{number}["{"<br>".join(texts)}"]')
    for arrow in view.arrows:
        includer, included = view.ends(arrow)
        lines.append(f"  n{includer} {'-.->' if arrow.kind == 'likely' else '-->'} n{included}")
    return "\n".join([*lines, "  style n0 stroke-width:3px\n"])


def to_png(dot: str) -> bytes:
    with _quiet_stderr():
        png: bytes = pygraphviz.AGraph(string=dot).draw(format="png", prog="dot")
    return png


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
