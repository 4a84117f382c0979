"""Speed, memory and size. Short runs are repeated, and the median is reported."""

import json
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.peer import peer_seconds
from benchmarks.projects import POCO, REPOSITORY, WORK, generated_maps, html_of, made_once, maps_of, poco_doxyfile
from benchmarks.running import COMMAND, SITE, Row, build, cold_build, timed, typical
from benchmarks.shapes import NAMESAKES, namesakes_seconds
from generator.analysis.cuts import cuts
from generator.analysis.indexed import IndexedGraph
from generator.doxygen.folders import list_folders
from generator.doxygen.reader import read_inputs
from generator.draw.file_views import FilePictures
from generator.draw.layout import PAGE_FRAME
from generator.model.graph_json import from_json
from generator.recover.assemble import recover

VTK = "vtk9-doc"
SITES = (POCO, VTK, "gnuradio-doc")


def sites() -> Iterator[Row]:
    return map(_site, SITES)


def _site(package: str) -> Row:
    maps, html = maps_of(package), html_of(package)
    peer = typical(lambda: peer_seconds(package))
    from_maps = typical(lambda: cold_build(maps).seconds)
    unchanged = typical(lambda: build(maps).seconds)
    whole = sorted(cold_build(html) for _ in range(3))[1]
    return {
        "Project": package,
        "Peer": f"{peer:.1f} s",
        "From maps": f"{from_maps:.1f} s ({from_maps / peer:.2f} of the peer)",
        "From the folder": f"{whole.seconds:.1f} s ({whole.seconds / from_maps:.2f} of maps)",
        "Nothing changed": f"{unchanged:.2f} s ({unchanged / from_maps:.2f} of cold)",
        "Memory": f"{whole.megabytes} MB",
        **_output_size(),
        "One include less": _one_change(whole.seconds),
    }


def _output_size() -> Row:
    size = sum(path.stat().st_size for path in SITE.rglob("*") if path.is_file())
    files = len(from_json((SITE / "graph.json").read_text()).project_files)
    largest = max(page.stat().st_size for page in SITE.rglob("*.html"))
    return {
        "Site": f"{size / 1e6:.0f} MB ({size / files / 1e3:.0f} KB a file)",
        "Largest page": f"{largest / 1e3:.0f} KB",
    }


def _one_change(cold: float) -> str:
    """Removes the middle one of the includes between project files."""
    graph = json.loads((SITE / "graph.json").read_text())
    own = [include for include in graph["includes"] if include["to"][0] != "<"]
    (WORK / "before.json").write_text(json.dumps(graph))
    graph["includes"].remove(own[len(own) // 2])
    (WORK / "after.json").write_text(json.dumps(graph))
    runs = []
    for _ in range(3):
        for version in ("before", "after"):
            run = build(shutil.copy(WORK / f"{version}.json", WORK / "changing.json"))
        runs.append(run.seconds)
    (rendered,) = re.findall(r"Rendered +([\d,]+)", run.output)
    return f"{median(runs):.1f} s ({median(runs) / cold:.2f} of cold), {rendered} rendered"


def stages() -> Iterator[Row]:
    return map(_stages, SITES)


def _stages(package: str) -> Row:
    """In one process, from the maps."""
    laps = [time.perf_counter()]
    facts = read_inputs(list_folders([maps_of(package)], []), 1, [])
    laps.append(time.perf_counter())
    indexed = IndexedGraph(recover(facts, []))
    laps.append(time.perf_counter())
    cuts(indexed)
    laps.append(time.perf_counter())
    pictures = FilePictures()
    for traversal in (indexed.down, indexed.up):
        for node in sorted(filter(traversal.next.__getitem__, indexed.project), key=traversal.next.__getitem__):
            pictures.of(traversal, node, PAGE_FRAME)
    laps.append(time.perf_counter())
    total = cold_build(maps_of(package), "-j1").seconds
    parts = {name: laps[at + 1] - laps[at] for at, name in enumerate(("Read", "Recover", "Analyse", "Fit and lay out"))}
    parts |= {"Start, pages and files": total - sum(parts.values()), "All": total}
    return {"Project": package} | {name: f"{seconds:.1f} s" for name, seconds in parts.items()}


def listings() -> Iterator[Row]:
    """What it costs to read POCO's source listings, and to show what they tell."""
    whole, ignore = html_of(POCO), shutil.ignore_patterns("*_source.html")
    bare = made_once("poco-unlisted", lambda folder: shutil.copytree(whole, folder, ignore=ignore, dirs_exist_ok=True))
    without, along = (typical(lambda html=html: cold_build(html).seconds, 5) for html in (bare, whole))
    yield {"Without listings": f"{without:.1f} s", "With": f"{along:.1f} s ({along / without - 1:.0%} more)"}


def with_doxygen() -> Iterator[Row]:
    """Doxygen's time varies by more than the difference that is sought, so runs alternate, and the best one counts."""
    output, config = WORK / "end-to-end", WORK / "Doxyfile"

    def doxygen(program: str, graphs: str) -> float:
        shutil.rmtree(output, ignore_errors=True)
        config.write_text(poco_doxyfile(output, INCLUDE_GRAPH=graphs, INCLUDED_BY_GRAPH=graphs))
        return timed("sh", "-c", '"$0" "$1" 2>/dev/null', program, config).seconds

    for program, rounds in ((str(COMMAND.parent.parent / "programs/bin/doxygen"), 3), ("doxygen", 1)):
        times = [
            (doxygen(program, "YES"), doxygen(program, "NO"), timed(COMMAND, "patch", output / "html").seconds)
            for _ in range(rounds)
        ]
        on, off, patch = map(min, zip(*times, strict=True))
        yield {
            "Doxygen": timed(program, "--version").output.split()[0],
            "Include graphs on": f"{on:.1f} s",
            "Off": f"{off:.1f} s",
            "Then `patch`": f"{patch:.1f} s",
            "Off and `patch` ÷ on": f"{(off + patch) / on:.2f}",
        }


def small_jobs() -> Iterator[Row]:
    jobs = {
        "The five Arm NN maps, cold": lambda: cold_build(REPOSITORY / "input").seconds,
        "The same, nothing changed": lambda: build(REPOSITORY / "input").seconds,
        "`--help`": lambda: timed(COMMAND, "--help").seconds,
    }
    for name, job in jobs.items():
        yield {"Job": name, "Time": f"{typical(job, 5):.2f} s"}
    cold_build(html_of(VTK))
    why = typical(lambda: timed(COMMAND, "why", "vtkGlyph3D.h", "vtkType.h", "-i", SITE / "graph.json").seconds, 5)
    yield {"Job": "`why` on VTK's graph.json", "Time": f"{why:.2f} s"}
    yield {"Job": f"`diff` of {NAMESAKES:,} namesakes", "Time": f"{namesakes_seconds():.2f} s"}
    yield {"Job": "`serve` on VTK: from saving a Markdown page until it shows", "Time": f"{_saved_to_shown():.2f} s"}


def _saved_to_shown() -> float:
    guide, config = WORK / "text" / "guide.md", WORK / "serve.toml"
    guide.parent.mkdir(exist_ok=True)
    guide.write_text("# Guide")
    config.write_text('pages = "text"')
    command = [COMMAND, "serve", html_of(VTK), "-c", config, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        try:
            url = next(found[0] for line in server.stdout or () if (found := re.search(r"http://\S+/", line)))
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(f"{url}pages/guide.html")

            def save() -> float:
                time.sleep(1)
                start = time.perf_counter()
                guide.write_text(f"# Guide\n\nSaved at {start}")
                page.get_by_text(f"Saved at {start}").wait_for()
                return time.perf_counter() - start

            return typical(save, 5)
        finally:
            server.terminate()


def scale() -> Iterator[Row]:
    times = []
    for size in (2_500, 25_000):
        run = cold_build(generated_maps(size))
        times.append(run.seconds)
        indexed = IndexedGraph(from_json((SITE / "graph.json").read_text()))
        reach = sum(indexed.down.count(node).total for node in indexed.project) / len(indexed.project)
        yield {
            "Files": f"{len(indexed.project):,}",
            "Mean reach": f"{reach:.0f}",
            "Time": f"{run.seconds:.0f} s ({run.seconds / times[0]:.1f} times)",
            "Memory": f"{run.megabytes:,} MB",
            **_output_size(),
        }
