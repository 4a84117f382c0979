"""Damaged input gives warnings or a clear refusal, never a crash. FUZZ_ROUNDS=20000 runs for minutes."""

import os
import random
import re
import shutil
from pathlib import Path

import pytest

from generator.model.graph_json import from_json, to_json
from generator.problems import UserError
from tests.support.cli import ARMNN, load
from tests.support.doxygen import RECORDED, maps_of, run_doxygen

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "50"))
NOT_IN_A_NAME = r"[^\w.]" if os.name == "nt" else r"[/\0\n]"
SPLINTERS = [
    *(b"<", b">", b'"', b"'", b"&", b"/", b"$", b"_", b"..", b"\x00", b"\xff", b"\n", b"", b"0", b"-1", b"9" * 5000),
    *(b"&#0;", b"&#xD800;", b"&#10;", b"_source", b"__incl", b"_x", b"_2", b"</map>", b"<map>", b"node1", b"Node1"),
    *(b"<!--includemap 1 AAAA-->", b"<!--", b"http://[", b"\xe2\x80\xa8", b"\xc2\xb2", b' href="$.html" '),
]


def damaged(data, chance):
    pieces = re.split(rb'([<>"\n])', data)
    for _ in range(chance.choice([1, 1, 3, 12])):
        at, other = chance.randrange(len(pieces)), chance.choice(pieces)
        splinter = chance.choice(SPLINTERS)
        pieces[at] = chance.choice([splinter, other, pieces[at] + splinter, splinter + pieces[at], pieces[at][1:]])
    lines = b"".join(pieces).split(b"\n")
    if chance.random() < 0.2:
        lines.insert(chance.randrange(len(lines)), lines.pop(chance.randrange(len(lines))))
    return b"\n".join(lines)


@pytest.fixture(params=["saved maps", "maps", "new maps", "pages", "svg", "dot", "xml"])
def folder(request, sample_html):
    made = {
        "saved maps": lambda: shutil.copytree(ARMNN, "in", ignore=shutil.ignore_patterns("Re*", "pages")),
        "maps": lambda: maps_of(sample_html, Path("in")),
        "new maps": lambda: maps_of(RECORDED, Path("in")),
        "pages": lambda: shutil.copytree(RECORDED, "in"),
        "svg": lambda: run_doxygen("in", DOT_IMAGE_FORMAT="svg", SHOW_INCLUDE_FILES="NO"),
        "dot": lambda: run_doxygen("in", DOT_CLEANUP="NO", SHOW_INCLUDE_FILES="NO"),
        "xml": lambda: shutil.copytree(sample_html.parent / "xml", "in"),
    }
    return Path(made[request.param]())


def test_damaged_files_and_names_never_crash(folder):
    paths = sorted(
        path
        for path in folder.iterdir()
        if path.suffix not in (".png", ".md5", ".js") and re.search(r"_8|\.txt|^files\.|^index\.", path.name)
    )
    for seed in range(ROUNDS):
        chance = random.Random(seed)
        path = target = chance.choice(paths)
        original = path.read_bytes()
        if chance.random() < 0.15:
            name = damaged(path.name.replace("_", "\n_").encode(), chance)
            target = path.with_name("x" + re.sub(NOT_IN_A_NAME, "", name[:200].decode(errors="surrogateescape")))
            path.unlink()
        target.write_bytes(damaged(original, chance))
        try:
            graph, _ = load(folder)
            text = to_json(graph)
            assert to_json(from_json(text.decode())) == text, f"seed {seed}"
        except UserError as error:
            assert "run" in str(error) or "Supply" in str(error), f"seed {seed}"
        target.unlink()
        path.write_bytes(original)
