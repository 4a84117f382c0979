import io
import os
import re
import subprocess
from pathlib import Path

import pygraphviz
import pytest
from lxml import etree
from PIL import Image

from tests.support.cli import COMMAND, run, write
from tests.support.geometry import points_of
from tests.support.graphs import saved
from tests.support.layouts import SIDE_BY_SIDE


@pytest.fixture(autouse=True)
def _project():
    saved("input/graph.json", {"top.h": ["a.h", "<map>"], "a.h": ["b.h", "c.h"], "b.h": ["c.h?"]})


def arrows(*arguments):
    return [line.strip() for line in run("graph", *arguments).stdout.splitlines() if "->" in line]


def test_dot_is_tidy_and_follows_the_flags():
    likely = "b_h -> c_h [style=dashed tooltip=likely]"
    assert arrows("top.h") == ["top_h -> a_h", "a_h -> b_h", "a_h -> c_h", likely]
    assert arrows("top.h", "--depth", "1") == ["top_h -> a_h"]
    assert arrows("top.h", "--depth", "1", "--full") == ["top_h -> a_h", "top_h -> _2_map"]
    assert arrows("b.h", "--included-by") == ["a_h -> b_h", "top_h -> a_h"]
    assert arrows("c.h") == []


def test_svg_stands_alone_and_its_links_leave_a_frame():
    run("graph", "top.h", "-o", "top.svg")
    svg = etree.parse("top.svg")
    assert [link.get("target") for link in svg.iter("{*}a")] == ["_top"] * 4
    assert ".im-svg" in svg.findtext("{*}style")


def test_png_needs_no_system_graphviz_and_prints_no_font_warnings():
    no_path = os.environ | {"PATH": ""}
    done = subprocess.run([COMMAND, "graph", "top.h", "-T", "png"], capture_output=True, env=no_path, check=True)
    assert (done.stdout[:4], done.stderr) == (b"\x89PNG", b"")


def test_mermaid():
    run("graph", "top.h", "--full", "-o", "top.mmd")
    text = Path("top.mmd").read_text()
    assert text.startswith("flowchart TB") and "-.->" in text and '["#60;map#62;"]' in text


def exported(kind, *arguments):
    return run("graph", *arguments, "-T", kind).stdout


def read_dot(text):
    graph = pygraphviz.AGraph(string=text)
    names = {node: node.attr["label"].split("\\l")[0] for node in graph}
    return {(names[tail], names[head]) for tail, head in graph.edges()}, graph.graph_attr.get("label", "")


def read_mermaid(text):
    labels = dict(re.findall(r'(\w+)\["(.*)"\]', text))
    names = {node: label.split("<br>")[0] for node, label in labels.items()}
    pairs = re.findall(r"(n\d+) -\S+ (n\d+)", text)
    return {(names[tail], names[head]) for tail, head in pairs}, labels.get("caption", "")


def read_svg(text):
    """By where the strokes are: an arrow leads to the box at its head."""
    svg = etree.fromstring(text)

    def box_at(point):
        x, y = point.real, point.imag

        def distance(frame):
            left, top, width, height = (float(frame.get(name)) for name in ("x", "y", "width", "height"))
            return max(left - x, x - left - width, top - y, y - top - height)

        return min(svg.iterfind("{*}a/{*}rect"), key=distance).getnext().text

    ends = ((path.get("d"), path.getnext().get("points")) for path in svg.iter("{*}path"))
    arrows = {(box_at(points_of(shaft)[0]), box_at(points_of(head)[0])) for shaft, head in ends}
    return arrows, " ".join(line.text for line in svg.iterfind("{*}text"))


@pytest.fixture(params=[("dot", read_dot), ("mermaid", read_mermaid), ("svg", read_svg)], ids=lambda pair: pair[0])
def picture(request):
    """The arrows of an export by the names at their ends, and its caption."""
    kind, read = request.param
    return lambda *arguments: read(exported(kind, *arguments))


@pytest.mark.parametrize("flags", [(), ("--full",)])
def test_arrows_lead_to_what_is_included_in_both_directions(picture, flags):
    assert picture("b.h", "--included-by", *flags) == ({("top.h", "a.h"), ("a.h", "b.h")}, "")
    assert picture("b.h", *flags)[0] == {("b.h", "c.h")}


@pytest.mark.parametrize("flags", [(), ("--full",)])
def test_what_is_left_out_or_unproved_is_in_the_caption(picture, flags):
    assert "1 of 3 files" in picture("top.h", "--depth", "1", *flags)[1]
    assert "likely" in picture("top.h", *flags)[1]


def test_the_architecture_and_a_directory(picture):
    saved("input/graph.json", SIDE_BY_SIDE)
    found, caption = picture("--architecture")
    assert len(found) == 6 and {("include/core/", "include/net/"), ("lib/net/", "include/core/")} <= found
    assert "against the layers" in caption
    assert picture(".") == (found, caption)
    assert picture("--architecture", "--depth", "1") == ({("lib/", "include/")}, "")
    for name in ("tls", "net/tls/", "./lib/net/tls", "lib\\net\\tls\\"):
        ((user, used),), caption = picture(name)
        assert (user, used.removesuffix(" +2")) == ("lib/net/tls/", "include/net/")
        assert "files that are left out" in caption
    assert "lib/net/tls/" in {user for user, _ in picture("lib", "--depth", "2")[0] - picture("lib")[0]}
    write(".", {"includemap.toml": '[components]\nnet = "net/"\ncore = "core/"'})
    assert picture("--architecture")[0] == {("net", "core"), ("core", "net")}


def test_full_keeps_every_dependency():
    saved("input/graph.json", {f"d{n}/a.h": [f"d{m}/a.h" for m in range(n + 1, 10)] for n in range(10)})
    assert (len(arrows("--architecture")), len(arrows("--architecture", "--full"))) == (24, 45)


def test_a_file_comes_before_a_directory_of_its_name():
    saved("input/graph.json", {"Eigen/Core": ["src/Core/a.h"]})
    assert read_dot(exported("dot", "Core"))[0] == {("Core", "a.h")}
    assert read_dot(exported("dot", "Core/"))[0] == {("Eigen/", "src/Core/")}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "give one of"),
        (("lib", "--architecture"), "give one of"),
        (("net",), "include/net/, lib/net/"),
        (("lib/nett/",), "Did you mean lib/net/"),
        (("nothing",), 'no file is called "nothing"'),
        (("lib", "--included-by"), "is for a file"),
        (("idle",), "no known include links idle/"),
    ],
)
def test_what_cannot_be_exported_is_refused_with_the_cause(arguments, message):
    saved("input/graph.json", SIDE_BY_SIDE | {"idle/a.h": []})
    assert message in run("graph", *arguments, "-o", "out.dot", status=2).stderr
    assert not Path("out.dot").exists()


def test_links_lead_into_the_published_site():
    saved("input/graph.json", SIDE_BY_SIDE)
    write(".", {"includemap.toml": 'site_url = "https://example.org/map"'})
    for kind in ("dot", "svg"):
        assert '"https://example.org/map/dirs/lib/net/tls.html"' in exported(kind, "tls")


def test_a_converter_draws_light_boxes_dark_text_and_arrows():
    saved("input/graph.json", SIDE_BY_SIDE)
    text = exported("svg", "--architecture")
    import cairosvg  # here, since it needs the Cairo library

    svg, image = etree.fromstring(text), Image.open(io.BytesIO(cairosvg.svg2png(text.encode(), scale=2)))
    colours = {colour[:3] for _, colour in image.convert("RGBA").getcolors(1 << 20)}
    assert image.convert("RGBA").getpixel((1, 1)) == (255, 255, 255, 255)
    assert {(0x89, 0x93, 0xA4), (0xC2, 0x41, 0x0C)} <= colours
    for frame in svg.iterfind("{*}a/{*}rect"):
        x, y, width, height = (2 * int(frame.get(name)) for name in ("x", "y", "width", "height"))
        inside = image.convert("L").crop((x + 8, y + 8, x + width - 8, y + height - 8))
        assert inside.getpixel((0, 0)) > 220 and inside.getextrema()[0] < 60
    last = svg.findall("{*}text")[-1]
    assert int(last.get("y")) < int(svg.get("height")) and 7 * len(last.text) < int(svg.get("width"))


def test_a_narrow_picture_widens_for_its_caption():
    svg = etree.fromstring(exported("svg", "top.h", "--depth", "1"))
    assert 7.2 * max(len(line.text) for line in svg.iterfind("{*}text")) < int(svg.get("width")) < 500


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("__config__.h", "#95;#95;config#95;#95;.h"),
        ("raw_io.h", "raw_io.h"),
        ("*a*`.h", "#42;a#42;#96;.h"),
        ("- a.h", "#45; a.h"),
        ("1. a.h", "1#46; a.h"),
        ("www.a.h", "www#46;a.h"),
    ],
)
def test_names_are_not_markdown_to_mermaid(name, label):
    saved("input/graph.json", {"top.h": [name]})
    assert f'["{label}"]' in exported("mermaid", "top.h")


@pytest.mark.parametrize(
    ("count", "name", "limit"), [(500, "f", None), (501, "f", "maxEdges"), (400, "f" * 120, "maxTextSize")]
)
def test_a_diagram_past_mermaids_limits_is_written_with_a_warning(count, name, limit):
    saved("input/graph.json", {"top.h": [f"{name}{number}.h" for number in range(count)]})
    result = run("graph", "top.h", "--full", "-T", "mermaid")
    assert result.stdout.count("-->") == count
    assert limit in result.stderr if limit else result.stderr == ""
