"""Writes a drawing as SVG. It holds no colours or styles: themes set those through classes."""

import html
from collections.abc import Callable
from functools import lru_cache
from math import ceil
from typing import NamedTuple

from generator.draw.fit import Drawing
from generator.draw.view import COLUMN_GAP, LINE_HEIGHT, PAD_X, PAD_Y, Box, Cell, text_width

_BASELINE = 13
# Keeps a page small however many files include its header; the page's lists have them all.
_MOST_MEMBERS = 2000

# The same names and briefs recur in thousands of pictures.
_escape = lru_cache(maxsize=20_000)(html.escape)


class Target(NamedTuple):
    """Where a cell leads. `key` names the file to scripts."""

    href: str | None
    tooltip: str
    key: str = ""


Targets = Callable[[str], Target]


def to_svg(drawing: Drawing, target: Targets, fold_href: str = "", link_attributes: str = "", style: str = "") -> str:
    view, layout = drawing
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" class="im-svg" width="{layout.width}" height="{layout.height}" '
        f'viewBox="0 0 {layout.width} {layout.height}" role="group" aria-label="{_escape(view.title)}">',
        f"<style>{_escape(style, quote=False)}</style>" if style else "",
        '<g class="im-arrows">',
    ]
    heaviest = max((arrow.includes for arrow in view.arrows), default=0)
    for arrow, path in zip(view.arrows, layout.paths, strict=True):
        includer, included = view.ends(arrow)
        kind = f' class="im-{arrow.kind}"' if arrow.kind else ""
        start = f'<path{kind} data-from="{includer}" data-to="{included}" d="{path}"'
        if arrow.includes:
            weight = ceil(3 * (arrow.includes / heaviest) ** 0.5) if heaviest > 3 else 1
            parts.append(f'{start} data-weight="{weight}"><title>{arrow.includes:,} includes</title></path>')
        else:
            parts.append(start + "/>")
    parts.append("</g>")
    quota = _MOST_MEMBERS // max(1, sum(box.kind == "fold" for box in view.boxes))
    for box, (x, y) in zip(view.boxes, layout.corners, strict=True):
        classes = f"im-box im-{box.kind} im-direct" if box.direct else f"im-box im-{box.kind}"
        frame = f'<rect x="{x}" y="{y}" width="{box.width}" height="{box.height}" rx="5"/>'
        if box.kind == "list":
            parts.append(f'<g class="{classes}">{frame}{_list(box, x, y, target, link_attributes)}</g>')
            continue
        attributes = f' class="{classes}"{link_attributes}'
        if box.kind == "fold":
            keys = " ".join(target(member).key for member in box.members[:quota])
            attributes += f' data-count="{len(box.members)}" data-members="{html.escape(keys)}"'
            leads_to = Target(fold_href or None, f"{box.cells[0].text}: {box.cells[1].text}")
        else:
            leads_to = target(box.cells[0].subject)
        left = x + (box.width - text_width(box.cells[0].text)) // 2 if box.kind == "root" else x + PAD_X
        lines = "".join(
            _text(cell, left, y + PAD_Y + _BASELINE + row * LINE_HEIGHT) for row, cell in enumerate(box.cells)
        )
        parts.append(_link(leads_to, attributes, frame + lines))
    parts.append("</svg>")
    return "".join(parts)


def _list(box: Box, x: int, y: int, target: Targets, link_attributes: str) -> str:
    rows = (box.height - 2 * PAD_Y) // LINE_HEIGHT
    lines = []
    for index, cell in enumerate(box.cells):
        column, row = divmod(index, rows)
        left = x + PAD_X + sum(box.columns[:column]) + column * COLUMN_GAP
        text = _text(cell, left, y + PAD_Y + _BASELINE + row * LINE_HEIGHT)
        lines.append(_link(target(cell.subject), link_attributes, text))
    return "".join(lines)


def _link(leads_to: Target, attributes: str, content: str) -> str:
    href = f' href="{_escape(leads_to.href)}"' if leads_to.href else ""
    return f"<a{href}{attributes}><title>{_escape(leads_to.tooltip, quote=False)}</title>{content}</a>"


def _text(cell: Cell, x: int, y: int) -> str:
    # Letters outside ASCII come from fallback fonts of any width, so they are held to the measured one.
    held = (
        ""
        if cell.text.isascii()
        else f' textLength="{text_width(cell.text + cell.marker)}" lengthAdjust="spacingAndGlyphs"'
    )
    marker = f"<tspan>{cell.marker}</tspan>" if cell.beyond else ""
    return f'<text x="{x}" y="{y}"{held}>{_escape(cell.text, quote=False)}{marker}</text>'
