"""A drawing as an SVG file that stands alone. Slide programs and converters know little CSS, so it has attributes."""

from math import ceil

from lxml import etree

from generator.draw.caption import caption
from generator.draw.fit import Drawing
from generator.draw.layout import MARGIN
from generator.draw.svg import to_svg
from generator.draw.view import CHAR_WIDTH, LINE_HEIGHT, Targets

_SVG = "{http://www.w3.org/2000/svg}"
_INK, _MUTED, _ACCENT, _BAD = "#1a2130", "#596377", "#2957c4", "#c2410c"
_MARKED = {"fill": "#f0f3fb", "stroke": _ACCENT}
_WHOLE = {"font-family": "DejaVu Sans Mono, Menlo, Consolas, monospace", "font-size": "12", "fill": _INK}
_FRAME = {"fill": "#f8f8f9", "stroke": "#b4b8c0"}
_FRAME_BY_CLASS = {
    "im-direct": _MARKED | {"stroke-width": "2"},
    "im-directory": _MARKED,
    "im-root": {"fill": "#d0daf2", "stroke": _ACCENT, "stroke-width": "2"},
    "im-fold": {"fill": "#e6e7e8"},
    "im-external": {"fill": "#ffffff"},
}
_HEADED = {"im-root", "im-fold", "im-directory"}
_ARROW = {"fill": "none", "stroke": "#8993a4", "stroke-linecap": "round"}
_ARROW_BY_CLASS = {
    "im-likely": {"stroke-dasharray": "6 4", "stroke-linecap": "butt"},
    "im-conditional": {"stroke-dasharray": "0.1 4.5", "stroke-width": "2.2"},
    "im-back": {"stroke": _BAD},
}
_WIDTH_BY_WEIGHT = {"1": "1.2", "2": "2.2", "3": "3.4"}
_NO_ATTRIBUTE_FOR = ".im-svg text { white-space: pre; font-variant-ligatures: none }"
_NARROWEST_CAPTION = 60


def to_plain_svg(drawing: Drawing, target: Targets, fold_href: str) -> bytes:
    svg = etree.fromstring(to_svg(drawing, target, fold_href, ' target="_top"', _NO_ATTRIBUTE_FOR))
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
    lines = caption(drawing.view, max(_NARROWEST_CAPTION, int((width - 2 * MARGIN) / CHAR_WIDTH)))
    for line in lines:
        height += LINE_HEIGHT
        width = max(width, ceil(len(line) * CHAR_WIDTH) + 2 * MARGIN)
        etree.SubElement(svg, f"{_SVG}text", x=str(MARGIN), y=str(height), fill=_MUTED).text = line
    height += 2 * MARGIN * bool(lines)
    svg.attrib.update({"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"})
