"""Writes a drawing as SVG: with classes for a theme to style, or with attributes, as a file that stands alone."""

import html
from functools import lru_cache
from math import ceil

from lxml import etree

from generator.draw.layout import MARGIN, Drawing, Layout
from generator.draw.view import (
    CHAR_WIDTH,
    COLUMN_GAP,
    LABEL_LINE_HEIGHT,
    LABEL_PAD,
    LINE_HEIGHT,
    PAD_X,
    PAD_Y,
    Arrow,
    Box,
    Cell,
    PartSelector,
    Target,
    Targets,
    View,
    sentences,
    text_width,
    wrapped,
)
from generator.problems import plural

_BASELINE = 13

_SVG = "{http://www.w3.org/2000/svg}"
_INK, _MUTED, _ACCENT, _BAD = "#1a2130", "#596377", "#2957c4", "#c2410c"
_MARKED = {"fill": "#f0f3fb", "stroke": _ACCENT}
_WHOLE = {"font-family": "DejaVu Sans Mono, Menlo, Consolas, monospace", "font-size": "12", "fill": _INK}
_FRAME = {"fill": "#f8f8f9", "stroke": "#b4b8c0"}
_FRAME_BY_CLASS = {
    "im-direct": _MARKED | {"stroke-width": "2"},
    "im-directory": _MARKED,
    "im-grouped": _MARKED | {"stroke-dasharray": "5 3"},
    "im-root": {"fill": "#d0daf2", "stroke": _ACCENT, "stroke-width": "2"},
    "im-fold": {"fill": "#e6e7e8"},
    "im-external": {"fill": "#ffffff"},
}
_HEADED = {"im-root", "im-fold", "im-directory", "im-grouped"}
_ARROW = {"fill": "none", "stroke": "#8993a4", "stroke-linecap": "round"}
_ARROW_BY_CLASS = {
    "im-likely": {"stroke-dasharray": "6 4", "stroke-linecap": "butt"},
    "im-conditional": {"stroke-dasharray": "0.1 4.5", "stroke-width": "2.2"},
    "im-back": {"stroke": _BAD},
}
_WIDTH_BY_WEIGHT = {"1": "1.2", "2": "2.2", "3": "3.4"}
_NO_ATTRIBUTE_FOR = ".im-svg text { white-space: pre; font-variant-ligatures: none }"
_NARROWEST_CAPTION = 60


class SvgWriter:
    """Writes drawings as SVG.

    The same pieces recur in thousands of pictures, so a writer makes each once. They hold no colours or styles.
    """

    def __init__(self) -> None:
        once = lru_cache(maxsize=5_000)
        self._arrow, self._link, self._text = once(_arrow), once(_link), once(_text)

    def __call__(
        self, drawing: Drawing, target: Targets, fold_href: str = "", link_attributes: str = "", style: str = ""
    ) -> str:
        view, layout = drawing
        direction = f' data-diagram="{view.diagram}"' if view.diagram else ""
        if view.boxes[0].kind == "root" and not view.diagram:
            direction = f' data-direction="{"included-by" if view.reversed else "includes"}"'
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" class="im-svg" width="{layout.width}" height="{layout.height}" '
            f'viewBox="0 0 {layout.width} {layout.height}" role="group" aria-label="{html.escape(view.title)}"'
            f"{direction}>",
            f"<style>{html.escape(style, quote=False)}</style>" if style else "",
            '<g class="im-arrows">',
        ]
        parts += self._arrows(view, layout, target, link_attributes)
        parts.append("</g>")
        for box, (x, y) in zip(view.boxes, layout.corners, strict=True):
            classes = f' class="im-box im-{box.kind} im-direct"' if box.direct else f' class="im-box im-{box.kind}"'
            frame = f'<rect x="{x}" y="{y}" width="{box.width}" height="{box.height}" rx="5"/>'
            first, left, baseline = box.cells[0], x + PAD_X, y + PAD_Y + _BASELINE
            if box.kind == "list":
                parts.append(f"<g{classes}>{frame}{self._list(box, left, baseline, target, link_attributes)}</g>")
                continue
            attributes = classes + link_attributes + _selector(box.part) + _members(box, target)
            if box.kind == "fold":
                parts += _link(Target(fold_href or None, f"{first.text}: {box.cells[1].text}"), attributes), frame
            else:
                parts += self._link(target(first.subject), attributes), frame
            if box.kind == "root" and len(box.cells) == 1:
                left = x + (box.width - text_width(first.text + first.marker)) // 2
            for cell in box.cells:
                parts.append(f'<text x="{left}" y="{baseline}"{self._text(cell)}')
                baseline += LINE_HEIGHT
            parts.append("</a>")
        parts.append("</svg>")
        return "".join(parts)

    def _arrows(self, view: View, layout: Layout, target: Targets, link_attributes: str) -> list[str]:
        elements = []
        heaviest = max([arrow.includes for arrow in view.arrows], default=0)
        for number, (arrow, path, head) in enumerate(zip(view.arrows, layout.paths, layout.heads, strict=True)):
            end = "/>"
            if arrow.includes:
                weight = ceil(3 * (arrow.includes / heaviest) ** 0.5) if heaviest > 3 else 1
                end = f' data-weight="{weight}"><title>{plural(arrow.includes, "include")}</title></path>'
            elements.append(
                f'{self._arrow(arrow, backwards=view.reversed)}{path}"{end}<polygon class="im-head" points="{head}"/>'
            )
            if arrow.label:
                left, top = layout.labels[number]
                lines = (
                    f'<text x="{left + LABEL_PAD}" y="{top + row * LABEL_LINE_HEIGHT - 3}"{self._text(Cell(line))}'
                    for row, line in enumerate(arrow.label, start=1)
                )
                elements[-1] += f'<g class="im-label">{"".join(lines)}</g>'
            if arrow.subject and (leads_to := target(arrow.subject)).href:
                attributes = f'href="{html.escape(leads_to.href)}" aria-label="{html.escape(leads_to.tooltip)}"'
                elements[-1] = f"<a {attributes}{link_attributes}>{elements[-1]}</a>"
        return elements

    def _list(self, box: Box, left: int, top: int, target: Targets, link_attributes: str) -> str:
        rows = box.rows
        lines = []
        for column, width in enumerate(box.columns):
            for row, cell in enumerate(box.cells[column * rows : (column + 1) * rows]):
                link = self._link(target(cell.subject), link_attributes)
                lines.append(f'{link}<text x="{left}" y="{top + row * LINE_HEIGHT}"{self._text(cell)}</a>')
            left += width + COLUMN_GAP
        return "".join(lines)


def _selector(part: PartSelector | None) -> str:
    if part is None:
        return ""
    values = {"directory": part.directory, "shallow": "" if part.shallow else None, "component": part.component}
    return "".join(f' data-{name}="{html.escape(value)}"' for name, value in values.items() if value is not None)


def _members(box: Box, target: Targets) -> str:
    """The attribute that tells scripts which files a box stands for without naming them."""
    if not box.members:
        return ""
    keys = " ".join([target(member).key for member in box.members])
    return f' data-members="{html.escape(keys)}"'


def _arrow(arrow: Arrow, *, backwards: bool) -> str:
    """An arrow's element, up to its path."""
    includer, included = (arrow.head, arrow.tail) if backwards else (arrow.tail, arrow.head)
    kind = f' class="im-{arrow.kind}"' if arrow.kind else ""
    return f'<path{kind} data-from="{includer}" data-to="{included}" d="'


def _link(leads_to: Target, attributes: str) -> str:
    """A link's element, up to its content."""
    href = f' href="{html.escape(leads_to.href)}"' if leads_to.href else ""
    return f"<a{href}{attributes}><title>{html.escape(leads_to.tooltip, quote=False)}</title>"


def _text(cell: Cell) -> str:
    """A cell's element, from after its position."""
    # Letters outside ASCII come from fallback fonts of any width, so they are held to the measured one.
    width = text_width(cell.text + cell.marker)
    held = "" if cell.text.isascii() else f' textLength="{width}" lengthAdjust="spacingAndGlyphs"'
    marker = f"<tspan>{cell.marker}</tspan>" if cell.marker else ""
    return f"{held}>{html.escape(cell.text, quote=False)}{marker}</text>"


def to_plain_svg(drawing: Drawing, target: Targets, fold_href: str) -> bytes:
    svg = etree.fromstring(SvgWriter()(drawing, target, fold_href, ' target="_top"', _NO_ATTRIBUTE_FOR))
    svg.attrib.update(_WHOLE)
    svg.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    for arrow in svg.iter(f"{_SVG}path"):
        width = _WIDTH_BY_WEIGHT[arrow.get("data-weight", "1")]
        arrow.attrib.update(_ARROW | {"stroke-width": width} | _ARROW_BY_CLASS.get(arrow.get("class", ""), {}))
        next(arrow.itersiblings()).set("fill", arrow.attrib["stroke"])
    for frame in svg.iter(f"{_SVG}rect"):
        _paint_box(frame)
    for marker in svg.iter(f"{_SVG}tspan"):
        marker.attrib.update({"fill": _ACCENT, "font-weight": "bold"})
    _add_caption(svg, drawing)
    svg.insert(0, etree.Element(f"{_SVG}rect", width="100%", height="100%", fill="#ffffff"))
    return etree.tostring(svg, encoding="utf-8") + b"\n"


def _paint_box(frame: etree._Element) -> None:
    classes = next(frame.iterancestors()).get("class", "").split()
    frame.attrib.update(_FRAME)
    for name, paint in _FRAME_BY_CLASS.items():
        if name in classes:
            frame.attrib.update(paint)
    if _HEADED.intersection(classes):
        next(frame.itersiblings(f"{_SVG}text")).set("font-weight", "bold")


def _add_caption(svg: etree._Element, drawing: Drawing) -> None:
    width, height = drawing.layout.width, drawing.layout.height
    lines = wrapped(sentences(drawing.view), max(_NARROWEST_CAPTION, int((width - 2 * MARGIN) / CHAR_WIDTH)))
    for line in lines:
        height += LINE_HEIGHT
        width = max(width, ceil(len(line) * CHAR_WIDTH) + 2 * MARGIN)
        etree.SubElement(svg, f"{_SVG}text", x=str(MARGIN), y=str(height), fill=_MUTED).text = line
    if lines:
        height += 2 * MARGIN
    svg.attrib.update({"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"})
