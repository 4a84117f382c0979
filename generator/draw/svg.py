"""Writes a drawing as SVG. It holds no colours or styles: themes set those through classes."""

import html
from functools import lru_cache
from math import ceil

from generator.draw.fit import Drawing
from generator.draw.layout import Layout
from generator.draw.view import (
    COLUMN_GAP,
    LINE_HEIGHT,
    PAD_X,
    PAD_Y,
    Arrow,
    Box,
    Cell,
    Part,
    Target,
    Targets,
    View,
    text_width,
)
from generator.problems import plural

_BASELINE = 13
# Keeps a page small however many files include its header; the page's lists have them all.
_MOST_MEMBERS = 2000

# The same pieces recur in thousands of pictures, so each is made once.
_once = lru_cache(maxsize=5_000)


def to_svg(drawing: Drawing, target: Targets, fold_href: str = "", link_attributes: str = "", style: str = "") -> str:
    view, layout = drawing
    direction = f' data-direction="{"included-by" if view.reversed else "includes"}"' * (view.boxes[0].kind == "root")
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" class="im-svg" width="{layout.width}" height="{layout.height}" '
        f'viewBox="0 0 {layout.width} {layout.height}" role="group" aria-label="{html.escape(view.title)}"'
        f"{direction}>",
        f"<style>{html.escape(style, quote=False)}</style>" if style else "",
        '<g class="im-arrows">',
    ]
    parts += _arrows(view, layout, target, link_attributes)
    parts.append("</g>")
    for box, (x, y) in zip(view.boxes, layout.corners, strict=True):
        classes = f' class="im-box im-{box.kind} im-direct"' if box.direct else f' class="im-box im-{box.kind}"'
        frame = f'<rect x="{x}" y="{y}" width="{box.width}" height="{box.height}" rx="5"/>'
        first, left, baseline = box.cells[0], x + PAD_X, y + PAD_Y + _BASELINE
        if box.kind == "list":
            parts.append(f"<g{classes}>{frame}{_list(box, left, baseline, target, link_attributes)}</g>")
            continue
        if box.kind == "fold":
            quota = _MOST_MEMBERS // sum(other.kind == "fold" for other in view.boxes)
            keys = html.escape(" ".join([target(member).key for member in box.members[:quota]]))
            members = f' data-count="{len(box.members)}" data-members="{keys}"'
            leads_to = Target(fold_href or None, f"{first.text}: {box.cells[1].text}")
            parts += _link.__wrapped__(leads_to, classes + link_attributes + members), frame
        else:
            parts += _link(target(first.subject), classes + link_attributes + _selector(box.part)), frame
        if box.kind == "root":
            left = x + (box.width - text_width(first.text)) // 2
        for cell in box.cells:
            parts.append(f'<text x="{left}" y="{baseline}"{_text(cell)}')
            baseline += LINE_HEIGHT
        parts.append("</a>")
    parts.append("</svg>")
    return "".join(parts)


def _selector(part: Part | None) -> str:
    if part is None:
        return ""
    values = {"directory": part.directory, "shallow": "" if part.shallow else None, "component": part.component}
    return "".join(f' data-{name}="{html.escape(value)}"' for name, value in values.items() if value is not None)


def _arrows(view: View, layout: Layout, target: Targets, link_attributes: str) -> list[str]:
    elements = []
    heaviest = max([arrow.includes for arrow in view.arrows], default=0)
    for arrow, path, head in zip(view.arrows, layout.paths, layout.heads, strict=True):
        end = "/>"
        if arrow.includes:
            weight = ceil(3 * (arrow.includes / heaviest) ** 0.5) if heaviest > 3 else 1
            end = f' data-weight="{weight}"><title>{plural(arrow.includes, "include")}</title></path>'
        elements.append(f'{_arrow(arrow, view.reversed)}{path}"{end}<polygon class="im-head" points="{head}"/>')
        if arrow.subject and (leads_to := target(arrow.subject)).href:
            attributes = f'href="{html.escape(leads_to.href)}" aria-label="{html.escape(leads_to.tooltip)}"'
            elements[-1] = f"<a {attributes}{link_attributes}>{elements[-1]}</a>"
    return elements


def _list(box: Box, left: int, top: int, target: Targets, link_attributes: str) -> str:
    rows = box.rows
    lines = []
    for column, width in enumerate(box.columns):
        for row, cell in enumerate(box.cells[column * rows : (column + 1) * rows]):
            link = _link(target(cell.subject), link_attributes)
            lines.append(f'{link}<text x="{left}" y="{top + row * LINE_HEIGHT}"{_text(cell)}</a>')
        left += width + COLUMN_GAP
    return "".join(lines)


@_once
def _arrow(arrow: Arrow, backwards: bool) -> str:
    """Up to its path."""
    includer, included = (arrow.head, arrow.tail) if backwards else (arrow.tail, arrow.head)
    kind = f' class="im-{arrow.kind}"' if arrow.kind else ""
    return f'<path{kind} data-from="{includer}" data-to="{included}" d="'


@_once
def _link(leads_to: Target, attributes: str) -> str:
    """Up to its content."""
    href = f' href="{html.escape(leads_to.href)}"' if leads_to.href else ""
    return f"<a{href}{attributes}><title>{html.escape(leads_to.tooltip, quote=False)}</title>"


@_once
def _text(cell: Cell) -> str:
    """From after its position."""
    # Letters outside ASCII come from fallback fonts of any width, so they are held to the measured one.
    width = text_width(cell.text + cell.marker)
    held = "" if cell.text.isascii() else f' textLength="{width}" lengthAdjust="spacingAndGlyphs"'
    marker = f"<tspan>{cell.marker}</tspan>" if cell.marker else ""
    return f"{held}>{html.escape(cell.text, quote=False)}{marker}</text>"
