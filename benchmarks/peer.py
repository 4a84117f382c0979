"""The peer: Doxygen's own include graphs, drawn by `dot` in batches."""

import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.projects import html_of, made_once
from generator.doxygen.drawn import from_svg

_BATCH = 50


def peer_seconds(package: str) -> float:
    folder = made_once(f"{package}-dot", lambda target: _gather(html_of(package), target))
    names = sorted(path.name for path in folder.glob("*.dot"))
    commands = [["dot", "-Tsvg", "-Tcmapx", "-O", *names[at : at + _BATCH]] for at in range(0, len(names), _BATCH)]
    start = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda command: subprocess.run(command, cwd=folder, check=True, capture_output=True), commands))
    seconds = time.perf_counter() - start
    for drawn in folder.glob("*.dot.*"):
        drawn.unlink()
    return seconds


def _gather(html: Path, folder: Path) -> None:
    for svg in html.rglob("*__incl.svg"):
        plain = svg.with_name(f"{svg.stem}_org.svg")
        if svg.with_suffix(".dot").exists():
            shutil.copy(svg.with_suffix(".dot"), folder)
        else:
            (folder / f"{svg.stem}.dot").write_text(_rebuilt(plain if plain.exists() else svg))


def _rebuilt(svg: Path) -> str:
    """A published site has no .dot files, but its SVGs hold the same boxes, labels and edges."""
    picture = from_svg(svg.read_bytes())
    lines = ["digraph G {", "node [fontname=Helvetica, fontsize=10, shape=box, height=0.2, width=0.4, style=filled];"]
    for number, box in enumerate(picture.boxes):
        url = f', URL="${box.href}"' if box.href else ""
        lines.append(f'Node{number} [label="{box.label}", tooltip=" "{url}];')
    back = " [dir=back]" if "__dep__incl" in svg.name else ""
    lines += [f"Node{tail} -> Node{head}{back};" for tail, head in picture.edges]
    return "\n".join([*lines, "}\n"])
