import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cli import edges, load_cleanly, run, snapshot, write
from tests.support.doxygen import document, run_doxygen

# Dies, with no clean-up, just before its Nth change to a file.
KILLED_AT = """
import os, sys
left = int(sys.argv.pop(1))
def dying(change):
    def wrapped(*arguments, **options):
        global left
        left -= 1
        return change(*arguments, **options) if left else os._exit(9)
    return wrapped
os.replace, os.unlink = dying(os.replace), dying(os.unlink)
from generator.cli import main
main()
"""


@pytest.fixture
def html(sample_html):
    return Path(shutil.copytree(sample_html, "html"))


def killed(step, *arguments):
    assert subprocess.run([sys.executable, "-c", KILLED_AT, str(step), "patch", *arguments]).returncode == 9


def test_a_copy_leaves_the_original_alone_and_can_be_made_again(html):
    (html / "dangling.js").symlink_to("nowhere")
    original = snapshot(html)
    run("patch", html, "-o", "copy")
    copied = snapshot("copy")
    run("patch", html, "-o", "copy")
    assert (snapshot(html), snapshot("copy")) == (original, copied)
    assert copied["dangling.js"] == "nowhere"
    (html / "alone_8h_source.html").unlink()
    assert "holds alone_8h_source.html" in run("patch", html, "-o", "copy", status=2).stderr
    assert "not empty" in run("patch", html, "-o", write("busy", {"mine": ""}), status=2).stderr


def test_links_that_leave_the_folder_still_work_in_a_copy(html):
    write("shared", {"jquery.js": "outside", "icons/a.svg": "icon"})
    links = {
        "out.js": "../shared/jquery.js",
        "search/icons": "../../shared/icons",
        "search/back.css": "../../html/tabs.css",
        "inside.js": "./out.js",
        "gone.js": "../shared/gone.js",
    }
    for name, text in links.items():
        (html / name).symlink_to(text)
    run("patch", html, "-o", "far/away")
    copy = Path("far/away")
    assert [(copy / name).read_text() for name in ("inside.js", "search/icons/a.svg")] == ["outside", "icon"]
    assert (copy / "search/back.css").samefile(copy / "tabs.css")
    assert [os.readlink(copy / name) for name in ("inside.js", "gone.js")] == [links["inside.js"], links["gone.js"]]
    run("patch", html, "-o", "beside")
    assert os.readlink("beside/out.js") == links["out.js"]


def test_pruning_keeps_a_file_that_a_link_leads_to(html):
    (html / "graph_legend.png").unlink()
    (html / "graph_legend.png").symlink_to("Oven_8h__incl.png")
    outside = Path(shutil.move(html / "Kiln_8h__incl.png", "outside.png"))
    (html / "Kiln_8h__incl.png").symlink_to(outside.resolve())
    run("patch", html, "--prune")
    assert [path.name for path in html.glob("*__incl*")] == ["Oven_8h__incl.png"]
    assert outside.exists()


def test_never_writes_through_a_link(html):
    outside = Path(shutil.move(html / "Oven_8h.html", "outside.html"))
    (html / "Oven_8h.html").symlink_to(outside.resolve())
    os.link(html / "Kiln_8h.html", "hard.html")
    before = outside.read_bytes(), Path("hard.html").read_bytes()
    assert "Oven_8h.html: left as it is, because it is a symbolic link" in run("patch", html, "--prune").stderr
    assert (outside.read_bytes(), Path("hard.html").read_bytes()) == before
    assert (html / "Oven_8h__incl.png").exists()


def test_an_unsafe_page_is_left_with_a_warning(html):
    page = html / "Oven_8h.html"
    page.write_bytes(damaged := page.read_bytes().replace(b"</map>", b"", 1))
    assert "Oven_8h.html: left as it is" in run("patch", html, "--strict", status=1).stderr
    assert page.read_bytes() == damaged


def test_odd_bytes_line_ends_and_modes_are_kept(html):
    page = html / "Oven_8h.html"
    page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n").replace(b'alt=""', b'alt="\xe9"') + b"\xff")
    page.chmod(0o640)
    original = snapshot(html)
    run("patch", html)
    assert b"includemap-graph" in page.read_bytes() and (os.name == "nt" or page.stat().st_mode & 0o777 == 0o640)
    run("patch", html, "--undo")
    assert snapshot(html) == original


@pytest.mark.parametrize("step", [1, 8, 30, 45])
def test_a_killed_patch_can_be_finished_or_undone(html, step):
    original = snapshot(html)
    run("patch", html, "-o", "done")
    done = snapshot("done")
    killed(step, "html")
    assert all(snapshot(html)[name] in (original[name], done[name]) for name in original if name.endswith("_8h.html"))
    shutil.copytree(html, "undone")
    run("patch", html)
    run("patch", "undone", "--undo")
    assert (snapshot(html), snapshot("undone")) == (done, original)


@pytest.mark.parametrize("step", [3, 40])
def test_a_killed_undo_can_be_finished(html, step):
    original = snapshot(html)
    run("patch", html)
    killed(step, "html", "--undo")
    run("patch", html, "--undo")
    assert snapshot(html) == original


@pytest.mark.parametrize("flags", [[], ["--prune"]])
def test_after_doxygen_runs_again(tmp_path, flags):
    html = document(tmp_path, {"a.h": ["b.h"], "b.h": [], "c.h": []})
    run("patch", html, *flags)
    document(tmp_path, {"a.h": ["b.h", "c.h"]})
    newer = {name: data for name, data in snapshot(html).items() if not name.startswith("includemap")}
    shutil.copytree(html, "undone")
    run("patch", html)
    assert ("a.h", "c.h") in edges(load_cleanly(html / "includemap"))
    for folder in (html, "undone"):
        run("patch", folder, "--undo")
        assert snapshot(folder) == newer


def test_a_pruned_site_can_be_patched_and_built_from_but_not_undone(tmp_path):
    html = run_doxygen(tmp_path, DOT_IMAGE_FORMAT="svg", SHOW_INCLUDE_FILES="NO")
    graph = load_cleanly(html)
    run("patch", html, "-o", "done", "--prune")
    killed(45, str(html), "--prune")
    output = run("patch", html, "--prune").stdout
    assert "saving" in output and "cannot be undone" in output
    assert not list(html.glob("*__incl*")) and (html / "graph_legend.svg").exists()
    run("patch", html, "--strict")
    assert snapshot(html) == snapshot("done")
    assert load_cleanly(html) == graph
    assert "was pruned" in run("patch", html, "--undo", status=2).stderr


def test_excluding_a_file_from_a_pruned_site_does_not_lose_it(html):
    graph = load_cleanly(html)
    write(".", {"less.toml": 'exclude = "Sensor.h"'})
    run("patch", html, "--prune", "-c", "less.toml")
    run("patch", html, "-c", "less.toml")
    run("patch", html)
    assert load_cleanly(html / "includemap") == graph


def test_pages_remember_that_they_were_pruned(html):
    run("patch", html, "--prune")
    shutil.rmtree(html / "includemap")
    run("patch", html)
    assert "was pruned" in run("patch", html, "--undo", status=2).stderr
