"""The same input gives the same bytes, whatever else differs or goes wrong."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from generator.output import workers
from tests.support.cli import ARMNN, COMMAND, build, run, snapshot, write
from tests.support.graphs import large_project, saved

# The main process halts as it stages its first page. Halted from outside, it could have finished by then.
HALTING = """
import os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a suite run in the background hands down an ignored one
waiting = {os.getpid()}
def halt(event, arguments):
    if event == "open" and os.getpid() in waiting and ".includemap-work" in (path := str(arguments[0])):
        if path.endswith(".html"):
            waiting.clear()
            signal.raise_signal(signal.SIGSTOP)
sys.addaudithook(halt)
from generator.cli import main
main()
"""


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("expected")
    return snapshot(build(folder / "site", saved(folder / "graph.json", large_project()), "-j1"))


@pytest.fixture(autouse=True)
def _project(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    saved("input/graph.json", large_project())


def start(*arguments, command=(COMMAND,), **options):
    return subprocess.Popen(
        [*command, "build", *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options
    )


def wait_for(condition, process):
    while not (found := condition()):
        assert process.poll() is None, "the build ended first"
        time.sleep(0.005)
    return found


def staging_has_begun():
    return any(Path("site/.includemap-work").glob("tmp*/site/*"))


def workers_of(process):
    return psutil.Process(process.pid).children()


def halted(*arguments):
    """A build in the middle of its work, which SIGCONT lets go on."""
    process = start(*arguments, command=(sys.executable, "-c", HALTING))
    wait_for(lambda: psutil.Process(process.pid).status() == psutil.STATUS_STOPPED, process)
    return process


def ends_soon(process):
    """An orphan that has ended is a zombie until the system collects it, which may be at any moment or never."""
    deadline = time.monotonic() + 30
    with suppress(psutil.NoSuchProcess):
        while process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.005)
    return True


def stamps():
    return {path: (path.stat().st_mtime_ns, path.stat().st_ino) for path in Path("site").rglob("*") if path.is_file()}


def test_job_count_hash_seed_and_fonts_change_nothing(expected):
    write(".", {"fonts.conf": "<fontconfig/>"})
    process = start(
        "-j3", env=os.environ | {"PYTHONHASHSEED": "7", "FONTCONFIG_FILE": str(Path("fonts.conf").resolve())}
    )
    assert process.communicate()[1] == ""
    assert snapshot("site") == expected


def test_file_order_folder_and_hash_seed_change_nothing_in_recovery():
    for seed in (1, 2):
        maps = sorted(ARMNN.glob("*.txt"), reverse=seed == 2)
        write(f"maps{seed}", {f"{number}.txt": path.read_bytes() for number, path in enumerate(maps)})
        start(f"maps{seed}", "-o", f"site{seed}", env=os.environ | {"PYTHONHASHSEED": str(seed)}).communicate()
    assert snapshot("site1") == snapshot("site2") != {}


def test_with_nothing_changed_no_file_is_written():
    run("build")
    before = stamps()
    assert "nothing changed" in run("build").stdout
    shutil.rmtree("cache")
    assert "nothing changed" in run("build").stdout
    assert stamps() == before


def test_one_changed_include_touches_only_what_it_changes():
    run("build")
    before, old_bytes = stamps(), snapshot("site")
    saved("input/graph.json", large_project() | {"app/alone.h": ["app/new.h", "app/other.h"]})
    assert int(re.search(r"Rendered  (\d+)", run("build", "-v").stdout)[1]) < 16
    new_bytes = snapshot("site")
    rewritten = {path.relative_to("site").as_posix() for path, stamp in stamps().items() if before.get(path) != stamp}
    assert rewritten == {name for name, data in new_bytes.items() if data is not None and old_bytes.get(name) != data}
    assert {name for name in rewritten if name.startswith("files/")} == {
        f"files/{n}.h.html" for n in ("alone", "new", "other")
    }
    assert new_bytes == snapshot(build(Path("fresh")))


def test_a_deleted_or_edited_page_is_repaired(expected):
    run("build")
    Path("site/files/base.h.html").unlink()
    Path("site/index.html").write_text("edited")
    assert snapshot(build(Path("site"))) == expected


@pytest.mark.parametrize(
    "damage", [lambda data: data[:5000], lambda data: data.replace(b"1", b"2"), lambda data: b"junk"]
)
def test_a_damaged_cache_is_ignored(expected, damage):
    run("build")
    kept = [path for path in Path("cache").rglob("*") if path.is_file()]
    assert kept
    for path in kept:
        path.write_bytes(damage(path.read_bytes()))
    shutil.rmtree("site")
    assert snapshot(build(Path("site"))) == expected


def test_an_unwritable_cache_is_ignored(expected):
    write(".", {"cache": "a file"})
    assert snapshot(build(Path("site"))) == expected


@pytest.mark.parametrize("how", [one for one in signal.Signals if one.name in ("SIGKILL", "SIGINT")])
def test_a_stopped_build_leaves_the_old_site_whole_and_no_process(expected, how):
    old = snapshot(build(Path("site"), "--title", "Old"))
    process = halted("-j2")
    children = workers_of(process)
    process.send_signal(how)
    process.send_signal(signal.SIGCONT)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert children and all(map(ends_soon, children))
    assert {name: data for name, data in snapshot("site").items() if not name.startswith(".includemap")} == old
    assert snapshot(build(Path("site"))) == expected


def test_a_build_stopped_while_moving_files_in_is_repaired(expected, monkeypatch):
    saved("other/graph.json", {"gone.h": ["core/base.h"]})
    build(Path("site"), "other")
    moves, replace = iter(range(40)), os.replace

    def failing(*arguments):
        if next(moves, None) is None:
            raise KeyboardInterrupt
        replace(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", failing)
        run("build", status=130)
    assert snapshot(build(Path("site"))) == expected


def test_a_full_disk_is_an_error_that_leaves_the_old_site():
    old = snapshot(build(Path("site"), "--title", "Old"))
    resource = pytest.importorskip("resource", reason="POSIX only: resource limits")
    process = start("-j2", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)))
    assert process.communicate(timeout=60)[1] == "error: File too large\n"
    assert process.returncode == 2 and snapshot("site") == old


def test_a_dead_worker_is_an_error():
    process = halted("-j2")
    workers_of(process)[0].kill()
    process.send_signal(signal.SIGCONT)
    errors = process.communicate(timeout=60)[1]
    assert process.returncode == 2 and "a worker process died" in errors and "Traceback" not in errors


def test_two_builds_into_one_folder_do_not_mix():
    first = start("--title", "One")
    wait_for(staging_has_begun, first)
    second = start("--title", "Two")
    assert [process.communicate(timeout=120)[1] for process in (first, second)] == ["", ""]
    assert snapshot("site") == snapshot(build(Path("alone"), "--title", "Two"))


def test_spawned_workers_give_the_same_bytes_as_forked_ones(monkeypatch, sample_html):
    """As on macOS and Windows, where all that a worker needs is pickled."""
    write(
        ".", {"text/a.md": "![[Oven.h]]", "includemap.toml": 'pages = "text"\n[[rules]]\nname = "r"\nno_cycles = true'}
    )
    arguments = (sample_html, "--since", "input", "-j2")
    forked = snapshot(build(Path("forked"), *arguments))
    monkeypatch.setattr(workers, "start_method", lambda: "spawn")
    monkeypatch.setitem(workers.WORTH_A_PROCESS, "spawn", 20)
    assert snapshot(build(Path("spawned"), *arguments)) == forked
