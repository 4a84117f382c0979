"""Each kind of arrow in a class or group graph has a colour of its own."""

from itertools import combinations
from math import dist
from pathlib import Path

import pytest

from tests.support.class_project import SOURCES, document_classes
from tests.support.cli import run
from tests.support.doxygen import NEW

AWESOME = Path("/usr/share/doxygen-awesome-css/doxygen-awesome.css")
LOOKS = [
    pytest.param({}, id="stock"),
    *(
        pytest.param(
            {"program": NEW, "HTML_COLORSTYLE": style},
            id=style,
            marks=pytest.mark.skipif(not Path(NEW).exists(), reason="no Doxygen 1.18"),
        )
        for style in ("DARK", "AUTO_LIGHT")
    ),
    pytest.param(
        {"HTML_EXTRA_STYLESHEET": AWESOME},
        id="awesome",
        marks=pytest.mark.skipif(not AWESOME.exists(), reason="no doxygen-awesome-css"),
    ),
]
CLASS_KINDS = ["public", "protected", "private", "usage", "template"]
GROUP_KINDS = [
    "subgroup",
    *(f"shared-{what}" for what in ("class", "namespace", "file", "member", "page", "directory")),
]
# Gives an arrow and a key the kind, as no one picture has them all. Returns their colours as painted on the page.
PAINT = """(figure, kind) => {
  const arrow = figure.querySelector("[data-from]");
  const key = figure.querySelector(".im-key");
  arrow.setAttribute("class", `im-${kind}`);
  key.className = `im-key im-key-${kind}`;
  const canvas = document.createElement("canvas").getContext("2d");
  function painted(colour) {
    for (const layer of ["white", getComputedStyle(document.body).backgroundColor, colour]) {
      canvas.fillStyle = layer;
      canvas.fillRect(0, 0, 1, 1);
    }
    return [...canvas.getImageData(0, 0, 1, 1).data].slice(0, 3);
  }
  const head = getComputedStyle(arrow.nextElementSibling);
  return {
    page: painted("transparent"),
    shaft: painted(getComputedStyle(arrow).stroke),
    head: painted(head.stroke === "none" ? head.fill : head.stroke),
    swatch: painted(getComputedStyle(key, "::before").borderTopColor),
  };
}"""


def luminance(colour):
    red, green, blue = ((value / 255) ** 2.2 for value in colour)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(one, other):
    darker, lighter = sorted([luminance(one), luminance(other)])
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("options", LOOKS)
def test_shaft_head_and_swatch_share_a_colour_that_stands_out(open_page, tmp_path, options):
    sources = {name: SOURCES[name] for name in ("groups.h", "classes.h")}
    html = document_classes(tmp_path, sources=sources, **options)
    run("patch", html)
    for scheme in ("light", "dark"):
        page = open_page((html / "structOven.html").as_uri(), color_scheme=scheme)
        figure = page.locator("figure:has([data-diagram=collaboration])")
        for kinds in (CLASS_KINDS, GROUP_KINDS):
            paints = {kind: figure.evaluate(PAINT, kind) for kind in kinds}
            for one, other in combinations(kinds, 2):
                assert dist(paints[one]["shaft"], paints[other]["shaft"]) > 50, (scheme, one, other)
            for kind, paint in paints.items():
                assert paint["shaft"] == paint["head"] == paint["swatch"], (scheme, kind)
                assert contrast(paint["shaft"], paint["page"]) >= 4, (scheme, kind)
