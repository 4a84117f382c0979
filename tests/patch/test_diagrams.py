"""Class, call and group graphs say after `patch` all that they said before, or stay as they are."""

import re
import shutil
from collections import Counter
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import pygraphviz
import pytest
from lxml import etree

from generator.draw.layout import PAGE_FRAME
from tests.support.class_project import LONG_NAME, TAG_URL, document_classes
from tests.support.cli import REPOSITORY, run, snapshot, write
from tests.support.diagrams import compare, new_blocks, old_pictures, pages_of
from tests.support.doxygen import NEW, VERSIONS
from tests.support.pages import broken_links, parse

KINDS = {"inheritance", "collaboration", "call", "caller", "group", "hierarchy"}
PNG = {"DOT_IMAGE_FORMAT": "png"}
SETUPS = {
    "svg": {},
    "png": PNG,
    "interactive svg, short names, no legend": {
        "INTERACTIVE_SVG": "YES",
        "SHORT_NAMES": "YES",
        "GENERATE_LEGEND": "NO",
    },
    "png, short names, subfolders": PNG | {"SHORT_NAMES": "YES", "CREATE_SUBDIRS": "YES"},
    "xhtml, dynamic, subfolders, cut": {
        "HTML_FILE_EXTENSION": ".xhtml",
        "HTML_DYNAMIC_SECTIONS": "YES",
        "CREATE_SUBDIRS": "YES",
        "DOT_GRAPH_MAX_NODES": "4",
    },
}
PAIR = {"a.h": "struct A { int n; };\nstruct B : A { A *other; };\n"}
each_version = pytest.mark.parametrize("program", VERSIONS)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Doxygen's site, by program and setup. Not to be changed."""
    return cache(lambda program, setup: document_classes(tmp_path_factory.mktemp("old"), program, **SETUPS[setup]))


@pytest.fixture(scope="module")
def patched(tmp_path_factory, original):
    """Not to be changed. Beside an SVG there is no .dot, so the test and the product read different files."""

    @cache
    def patch(program, setup):
        site = copy(original(program, setup), tmp_path_factory.mktemp("new") / "html", without_dot="png" not in setup)
        assert "Kept" not in run("patch", site, "-j1").stdout
        return site

    return patch


def copy(site, to="html", *, without_dot=False):
    return Path(shutil.copytree(site, to, ignore=shutil.ignore_patterns("*.dot") if without_dot else None))


def redrawn(old, new):
    same, left, different = compare(old, new, TAG_URL)
    assert different == []
    assert left == []
    return same


def patch_only(kinds, *flags, status=0):
    write(".", {"includemap.toml": f"patch_graphs = {kinds}"})
    return run("patch", "html", "-j1", *flags, status=status)


def kinds_in(site):
    return {block.xpath("string(.//@data-diagram)") for _, block in new_blocks(site)}


def doxygens_part(site):
    return {name: data for name, data in snapshot(site).items() if data and not name.startswith("includemap/")}


def kept_line(result):
    (line,) = re.findall(r"^Kept +(.*)", result.stdout, re.MULTILINE)
    return line


@each_version
@pytest.mark.parametrize("setup", SETUPS)
class TestEverySetup:
    def test_old_and_new_say_the_same(self, original, patched, program, setup):
        assert {facts.kind for facts in redrawn(original(program, setup), patched(program, setup))} == KINDS

    def test_no_map_or_legend_is_left_and_links_resolve(self, patched, program, setup):
        site = patched(program, setup)
        for page in pages_of(site):
            assert not parse(site / page).xpath("//map | //span[@class='legend'] | //div[@class='zoom']"), page
        assert broken_links(site, "//div[contains(@class, 'im-diagram')]") == []

    def test_patching_again_changes_nothing_and_undo_is_exact(self, original, patched, program, setup):
        site = copy(patched(program, setup))
        run("patch", site, "-j2")
        assert snapshot(site) == snapshot(patched(program, setup))
        run("patch", site, "--undo", "--strict")
        assert snapshot(site) == snapshot(copy(original(program, setup), "before", without_dot="png" not in setup))


@each_version
def test_the_project_has_the_hard_cases(original, patched, program):
    same = redrawn(original(program, "svg"), patched(program, "svg"))
    boxes, edges = {box for one in same for box in one.boxes}, {edge for one in same for edge in one.edges}
    names = {box.name for box in boxes}
    assert {LONG_NAME, "Émail", "brûler", "Box< int >", "Dial::operator<", "Dial::operator&", "Unknown"} <= names
    assert any('"' in name for name in names) and any("\\" in name for name in names)
    assert f"{TAG_URL}/classClay.html" in {box.link for box in boxes}
    assert any("#" in box.link for box in boxes)
    assert {edge.kind for edge in edges} >= {"template", "subgroup", "shared-class", "shared-file", "shared-namespace"}
    assert {(edge.tail.name, edge.head.name, edge.kind, edge.label) for edge in edges} >= {
        ("Oven", "Base", "public", ""),
        ("Oven", "Hidden", "private", ""),
        ("Oven", "Guarded", "protected", ""),
        ("Oven", "Guarded", "usage", "a_member_with_a_name_so_long_that_it_has_to_wrap, second"),
        ("Oven", "Oven", "usage", "next"),
        ("Oven", "Émail", "usage", "glaçure"),
        ("Implied", "Base", "public", ""),
        ("brûler", "count", "calls", ""),
    }
    pictures = [block.find(".//svg") for _, block in new_blocks(patched(program, "svg"))]
    too_wide = [svg for svg in pictures if float(svg.get("viewbox").split()[2]) > PAGE_FRAME.width]
    assert {svg.get("data-diagram") for svg in too_wide} >= {"call", "collaboration"}


@each_version
def test_cut_boxes_are_marked_and_xhtml_stays_well_formed(original, patched, program):
    old, new = (site(program, "xhtml, dynamic, subfolders, cut") for site in (original, patched))
    assert any(box.cut for facts in redrawn(old, new) for box in facts.boxes)
    for page in {page for page, _ in new_blocks(new)}:
        etree.parse(new / page, etree.XMLParser(resolve_entities=False))


def test_the_hierarchy_has_one_key_for_all_its_trees_and_lists_its_lone_classes(patched):
    site = patched("doxygen", "svg")
    page = parse(site / "inherits.html")
    (key,) = page.find_class("im-hierarchy-key")
    drawn = {name.removeprefix("im-") for name in page.xpath("//figure//path/@class")}
    keyed = {name.rpartition("im-key-")[2] for name in key.xpath(".//span[@class='im-legend']/span/@class")}
    assert keyed - {"undocumented"} == drawn
    assert len(page.find_class("im-notes")) == 1

    (lone_classes,) = page.find_class("im-lone-classes")
    assert {"Dial", "Émail"} <= set(lone_classes.xpath(".//li/a/text()"))
    trees = page.xpath("//figure")
    assert all(tree.xpath(".//path[@data-from]") for tree in trees)
    assert len(page.xpath("//a[@download]")) == len(trees) > 1


@pytest.mark.parametrize("tree_view", ["NO", "YES"])
def test_a_graph_of_fifty_boxes_loses_none(tmp_path, tree_view):
    parts = [f"AnotherPartOfTheMachine{number}" for number in range(49)]
    text = "".join(f"struct {part} {{}};\n" for part in parts)
    text += f"struct Machine : {', '.join(parts)} {{}};\n"
    options = {"GENERATE_TREEVIEW": tree_view, "CLASS_GRAPH": "NO", "GRAPHICAL_HIERARCHY": "NO"}
    old = document_classes(tmp_path, sources={"a.h": text}, DOT_GRAPH_MAX_NODES=51, **options)
    run("patch", old, "-o", "copy", "--strict", "-j1")
    assert max(facts.count for facts in redrawn(old, "copy")) == 50


def test_a_graph_of_too_many_arrows_stays_and_is_counted(tmp_path, monkeypatch):
    monkeypatch.setattr("generator.doxygen.diagrams.MOST_RELATIONS", 1)
    old = document_classes(tmp_path, sources=PAIR)
    result = run("patch", old, "-o", "copy", "--strict", "-j1")
    assert "1 with over" in kept_line(result)
    _, left, different = compare(old, "copy")
    assert (left, different) == ([("structB.html", "structB__coll__graph.svg")], [])


def test_the_key_lists_the_kinds_in_the_picture_and_no_others(patched):
    for page, block in new_blocks(patched("doxygen", "svg")):
        drawn = {name.removeprefix("im-") for name in block.xpath(".//path/@class")} - {"calls"}
        keyed = {name.rpartition("im-key-")[2] for name in block.xpath(".//span[@class='im-legend']/span/@class")}
        assert keyed - {"undocumented", "cut"} == drawn, page


@pytest.mark.parametrize("setup", ["svg", "png, short names, subfolders"])
def test_graphviz_reads_each_dot_file_and_its_links_resolve(patched, setup):
    site = patched("doxygen", setup)
    for page, block in new_blocks(site):
        (href,) = block.xpath(".//a[@download]/@href")
        path = (site / page).parent / unquote(href)
        graph = pygraphviz.AGraph(path)
        assert len(graph.nodes()) == len(block.xpath(".//rect")), page
        assert len(graph.edges()) == len(block.xpath(".//path[@data-from]")), page
        links = [link for node in graph.nodes() if (link := node.attr["URL"] or node.attr["href"])]
        assert len(links) == len(block.xpath(".//svg//a[@href]")), page
        assert all("://" in link or (path.parent / unquote(link.partition("#")[0])).is_file() for link in links), page


def test_the_number_of_processes_makes_no_difference(original, patched):
    run("patch", copy(original("doxygen", "png")), "-j2")
    assert snapshot("html") == snapshot(patched("doxygen", "png"))


@each_version
@pytest.mark.parametrize("setup", list(SETUPS)[:3])
def test_a_pruned_site_is_no_larger_and_can_be_patched_again(original, program, setup):
    old = original(program, setup)
    site = copy(old, without_dot="png" not in setup)
    size = sum(map(len, doxygens_part(site).values()))
    run("patch", site, "--prune", "-j1")
    pruned = snapshot(site)
    stems = {Path(source).stem for _, source in old_pictures(old)}
    rest = [Path(name) for name in doxygens_part(site)]
    assert [
        path for path in rest if path.stem.removesuffix("_org") in stems and path.suffix not in (".html", ".js")
    ] == []
    assert sum(map(len, doxygens_part(site).values())) <= size
    redrawn(old, site)
    assert "Kept" not in run("patch", site, "-j1").stdout
    assert snapshot(site) == pruned
    assert "was pruned" in run("patch", site, "--undo", status=2).stderr


@each_version
@pytest.mark.parametrize(
    ("options", "cure"),
    [
        pytest.param(PNG | {"DOT_CLEANUP": "YES"}, "DOT_CLEANUP = NO", id="bitmaps"),
        pytest.param({"UML_LOOK": "YES"}, "UML_LOOK = NO", id="uml as svg"),
        pytest.param(PNG | {"UML_LOOK": "YES"}, "UML_LOOK = NO", id="uml as png"),
        pytest.param({"HAVE_DOT": "NO"}, "HAVE_DOT = YES", id="built in"),
    ],
)
def test_what_cannot_be_read_stays_and_is_counted_without_a_warning(tmp_path, program, options, cure):
    old = document_classes(tmp_path, program, PAIR, GRAPHICAL_HIERARCHY="NO", **options)
    result = run("patch", old, "-o", "copy", "--strict", "--prune", "-j1")
    pictures = old_pictures(old)
    assert kept_line(result).startswith(f"{len(pictures)} pictures") and cure in kept_line(result)
    for name in ("structA.html", "structB.html", *(source for _, source in pictures)):
        assert Path("copy", name).read_bytes() == (old / name).read_bytes()


def test_a_damaged_or_missing_svg_stays_and_the_rest_is_redrawn(original):
    old = original("doxygen", "svg")
    site = copy(old, without_dot=True)
    whole = (site / "structOven__coll__graph.svg").read_bytes()
    damaged = {
        "structOven__coll__graph.svg": whole[: len(whole) // 2],
        "structBase__inherit__graph.svg": b"",
        "structHidden__inherit__graph.svg": b'<svg xmlns="http://www.w3.org/2000/svg"/>',
    }
    write(site, damaged)
    (site / "group__leaf.svg").unlink()
    assert "4 missing or damaged" in kept_line(run("patch", site, "--prune", "-j1"))
    _, left, different = compare(old, site, TAG_URL)
    assert ({source for _, source in left}, different) == ({*damaged, "group__leaf.svg"}, [])
    assert all((site / name).read_bytes() == data for name, data in damaged.items())


def test_a_missing_svg_is_read_from_its_dot(original):
    site = copy(original("doxygen", "svg"))
    for name in ("structBase__inherit__graph.svg", "group__leaf.svg"):
        (site / name).unlink()
    run("patch", site, "-j1")
    redrawn(original("doxygen", "svg"), site)


@pytest.mark.parametrize("names", ["NO", "YES"], ids=["long names", "short names"])
def test_graphs_written_by_the_user_and_doxygens_legend_stay(tmp_path, names):
    own = "/** @dot\ndigraph G { Node1 -> Node2 }\n@enddot */\nstruct A {};\nstruct B : A {};\n"
    old = document_classes(tmp_path, sources={"a.h": own}, SHORT_NAMES=names)
    assert "Kept" not in run("patch", old, "-o", "copy", "--prune", "-j1").stdout
    redrawn(old, "copy")
    (drawing,) = old.glob("dot_inline*.svg")
    assert any(drawing.name in Path("copy", page).read_text(encoding="utf-8") for page in pages_of("copy"))
    for name in (drawing.name, "graph_legend.html", "graph_legend.svg"):
        assert Path("copy", name).read_bytes() == (old / name).read_bytes()


@each_version
@pytest.mark.parametrize("image", ["svg", "png"])
def test_a_collaboration_graph_is_known_without_a_name_or_an_inheritance_graph(tmp_path, program, image):
    old = document_classes(
        tmp_path,
        program,
        {"a.h": "struct A {};\nstruct B : A {};\n"},
        SHORT_NAMES="YES",
        CLASS_GRAPH="NO",
        DOT_IMAGE_FORMAT=image,
    )
    run("patch", old, "-o", "copy", "-j1")
    assert "collaboration" in {facts.kind for facts in redrawn(old, "copy")}


@pytest.mark.parametrize("short_names", ["NO", "YES"])
def test_a_struct_that_is_documented_on_its_files_page(tmp_path, short_names):
    sources = {"a.h": "struct A { int n; };\nstruct B { A a; };\n"}
    old = document_classes(tmp_path, sources=sources, INLINE_SIMPLE_STRUCTS="YES", SHORT_NAMES=short_names)
    run("patch", old, "-o", "copy", "-j1")
    assert "collaboration" in {facts.kind for facts in redrawn(old, "copy")}


def test_classes_that_are_documented_on_their_groups_page(tmp_path):
    sources = {"a.h": f"/** @defgroup g G\n@{{ */\n{PAIR['a.h']}/** @}} */\n"}
    old = document_classes(tmp_path, sources=sources, INLINE_GROUPED_CLASSES="YES", SHORT_NAMES="YES")
    run("patch", old, "-o", "copy", "-j1")
    assert "inheritance" in {facts.kind for facts in redrawn(old, "copy")}


@pytest.mark.skipif(not Path(NEW).exists(), reason="no Doxygen 1.18")
def test_boxes_of_another_shape_keep_their_marks(tmp_path):
    sources = {"a.h": "struct A {};\nstruct B : A {};\nstruct C : B {};\n"}
    old = document_classes(tmp_path, NEW, sources, DOT_NODE_ATTR="shape=ellipse", MAX_DOT_GRAPH_DEPTH="1")
    run("patch", old, "-o", "copy", "-j1")
    assert any(box.cut for facts in redrawn(old, "copy") for box in facts.boxes)


@pytest.mark.parametrize("setup", ["svg", "interactive svg, short names, no legend"])
@pytest.mark.parametrize(
    "kinds", [["call", "group", "collaboration"], ["caller", "hierarchy", "inheritance"]], ids=" ".join
)
def test_only_the_kinds_listed_are_replaced(original, setup, kinds):
    old = original("doxygen", setup)
    copy(old)
    assert "Kept" not in patch_only(kinds).stdout
    same, _, different = compare(old, "html", TAG_URL)
    assert different == []
    assert Counter(facts.kind for facts in same) == Counter(kind for kind, _ in old_pictures(old) if kind in kinds)
    assert not any(parse(Path("html", page)).xpath("//svg[@data-direction]") for page in pages_of("html"))


def test_with_no_kinds_no_picture_changes(original):
    copy(original("doxygen", "svg"))
    assert "0 pictures replaced, 0 added" in patch_only([], "--strict").stdout
    assert not any(b"includemap-block" in data for data in doxygens_part("html").values())


def test_an_unknown_kind_is_refused_with_the_known_ones(original):
    copy(original("doxygen", "svg"))
    message = patch_only(["calls"], status=2).stderr
    assert '"calls"' in message and all(kind in message for kind in KINDS)
    assert snapshot("html") == snapshot(original("doxygen", "svg"))


def test_a_kind_taken_off_the_list_gets_its_old_pictures_back(original, patched):
    copy(original("doxygen", "png"))
    patch_only(["call"])
    direct = snapshot(Path("html").rename("direct"))
    copy(patched("doxygen", "png"))
    patch_only(["call"])
    assert kinds_in("html") == {"call"}
    assert snapshot("html") == direct


def test_a_pruned_kind_taken_off_the_list_keeps_our_pictures(original):
    copy(original("doxygen", "png"))
    run("patch", "html", "--prune", "-j1")
    pruned = doxygens_part("html")
    patch_only([])
    assert doxygens_part("html") == pruned
    assert broken_links("html", "//div[contains(@class, 'includemap-block')]") == []


def test_pruning_spares_the_kinds_that_are_not_listed(original):
    old = original("doxygen", "png")
    copy(old)
    patch_only(["inheritance"], "--prune")
    assert all(Path("html", source).exists() == (kind != "inheritance") for kind, source in old_pictures(old))
    patch_only(sorted(KINDS))
    redrawn(old, "html")


def test_a_site_that_an_earlier_release_patched_is_patched_again_and_undone():
    stored = REPOSITORY / "tests" / "stored" / "format-1"
    run("patch", copy(stored / "patched"), "--strict")
    run("patch", "html", "--undo", "--strict")
    assert snapshot("html") == snapshot(stored / "unpatched")


def test_a_box_never_gets_a_link_that_runs_a_script(original):
    site = copy(original("doxygen", "svg"), without_dot=True)
    for picture in site.glob("*graph*.svg"):
        picture.write_bytes(picture.read_bytes().replace(b'xlink:href="class', b'xlink:href="javascript:alert(1)//'))
    assert "Kept" not in run("patch", site, "-j1").stdout
    ours = [*site.glob("*.html"), *(path for path in site.glob("includemap/**/*") if path.is_file())]
    assert [path.name for path in ours if b"javascript:alert" in path.read_bytes()] == []
