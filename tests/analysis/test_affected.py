import json
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from generator.cli import main
from tests.support.cli import answer, run, write
from tests.support.doxygen import run_doxygen
from tests.support.git import commit_all, git
from tests.support.graphs import random_project
from tests.support.rules import detailed

PROJECT = {
    "app/main.cpp": ["core/util.h"],
    "app/other.cpp": ["util.h", "<third/lib.h>"],
    "core/util.h": ["core/é mail.h"],
    "util.h": [],
}
MAIL = ["app/main.cpp", "core/util.h", "core/é mail.h"]


def piped(data, *arguments):
    result = CliRunner().invoke(main, ["affected", "-", *map(str, arguments)], input=data, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def files(*arguments):
    return run("affected", *arguments).stdout.splitlines()


@pytest.fixture(autouse=True)
def _graph():
    detailed("input/graph.json", PROJECT)


def test_text_and_json():
    assert files("core/é mail.h") == MAIL
    assert files("core/é mail.h", "util.h", "--sources", "--path-prefix", "x") == ["x/app/main.cpp", "x/app/other.cpp"]
    assert answer("affected", "core/é mail.h", "--json") == {"files": MAIL, "complete": True, "unknown": []}


def test_a_path_that_is_not_in_the_graph_is_reported_and_only_prose_is_passed_over():
    run("affected", "README.md", "--strict")
    result = run("affected", "README.md", "tests/main.cpp", "--strict", status=1)
    assert result.stdout == "" and "README.md is not in" in result.stderr and "tests/main.cpp" in result.stderr
    assert piped(b"", "--strict").output == ""


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("lib/core/util.h", MAIL[:2]),
        ("/home/x/lib/core/util.h", MAIL[:2]),
        (".\\core\\util.h", MAIL[:2]),
        ("../core/./util.h", MAIL[:2]),
        ("e\u0301 mail.h", MAIL),
        ("util.h", ["app/other.cpp", "util.h"]),
        ("vendor/include/third/lib.h", ["app/other.cpp"]),
        ("core", MAIL),
    ],
)
def test_a_path_may_start_anywhere(path, expected):
    assert files(path) == expected


def test_an_ambiguous_path_means_all_that_fit():
    detailed("input/graph.json", {"a/u.h": [], "b/u.h": [], "x.cpp": ["c/u.h"]}, files={"c/u.h": {"path": None}})
    assert files("u.h") == ["a/u.h", "b/u.h", "u.h", "x.cpp"]
    assert files("a/u.h") == ["a/u.h", "u.h", "x.cpp"]


@pytest.mark.parametrize(
    "form",
    [
        lambda: git("diff", "--name-only"),
        lambda: git("diff", "--name-only", "-z"),
        lambda: git("diff", "--name-only", "--relative=lib/core"),
        lambda: git("diff", "--name-only").replace(b"\n", b"\r\n"),
        lambda: git("-c", "core.quotePath=false", "diff", "--name-only").decode().encode("utf-16"),
    ],
    ids=["quoted", "-z", "relative", "CRLF", "PowerShell"],
)
def test_what_git_prints(form):
    write(".", dict.fromkeys([*(f"lib/{path}" for path in {*PROJECT, *MAIL}), "tests/util.h", "README.md"], ""))
    commit_all()
    write(".", dict.fromkeys(["lib/core/é mail.h", "tests/util.h", "README.md"], "changed"))
    from_top = not form().startswith(b'"\\303')
    assert piped(form()).stdout.splitlines() == [f"lib/{path}" if from_top else path for path in MAIL]


def test_git_takes_no_file_away_that_a_path_may_mean():
    write(".", dict.fromkeys(["src/a.cpp", "src/b.cpp", "src/u.h", "include/u.h", "src/c.h", "c.h"], ""))
    commit_all()
    twins = {"x/u.h": {"path": "u.h"}}
    detailed("input/graph.json", {"a.cpp": ["x/u.h"], "b.cpp": ["c.h"], "u.h": []}, files=twins, prefix_stripped=True)
    assert files("include/u.h", "--sources") == ["src/a.cpp"]
    assert files("c.h", "--sources") == ["src/b.cpp"]


def test_a_deleted_file_counts_before_and_after_doxygen_runs_again(tmp_path):
    write("lib", {"a.cpp": '#include "x/gone.h"\n', "b.cpp": "", "x/gone.h": ""})
    commit_all()
    before = run_doxygen(tmp_path / "before", sources="lib", HAVE_DOT="NO", EXTRACT_ALL="YES")
    git("rm", "lib/x/gone.h")
    after = run_doxygen(tmp_path / "after", sources="lib", HAVE_DOT="NO", EXTRACT_ALL="YES")
    for html in (before, after):
        assert piped(git("diff", "--name-only", "HEAD"), "-i", html, "--sources").stdout == "a.cpp\n"


def test_it_follows_likely_not_followed_and_excluded_includes():
    project = {"a.cpp": ["b.h?"], "b.h": [], "vendor/c.h": ["d.h"]}
    detailed("input/graph.json", project, skipped=[("b.h", "vendor/c.h", "X")])
    write(".", {"includemap.toml": 'exclude = "vendor/**"'})
    assert files("d.h", "--strict") == ["a.cpp", "b.h", "d.h"]


@pytest.mark.parametrize(
    ("details", "complete"),
    [
        ({"files": {"app/other.cpp": {"gaps": [{"reason": "unreported", "text": "#include X"}]}}}, False),
        ({"files": {"app/main.cpp": {"gaps": [{"reason": "unreported", "text": "#include X"}]}}}, True),
        ({"omits_undocumented": True}, False),
        ({"excluded": 1}, False),
    ],
)
def test_it_says_when_the_answer_may_be_short(details, complete):
    detailed("input/graph.json", PROJECT, **details)
    result = run("affected", "core/util.h", "--json")
    assert json.loads(result.stdout)["complete"] is complete and ("may be short" in result.stderr) is not complete
    run("affected", "core/util.h", "--strict", status=0 if complete else 1)


@pytest.mark.skipif(not shutil.which("g++"), reason="no g++")
def test_it_holds_all_that_the_compiler_says(tmp_path):
    def text(place, headers):
        guarded = '#ifdef __GNUC__\n#include "{}"\n#endif\n'
        forms = ('#include "{}"\n', guarded, '#if 0\n#include "f0.h"\n#endif\n#include "{}"\n')
        return "".join(forms[(place + at) % 3].format(name) for at, name in enumerate(headers) if name[0] != "<")

    project = random_project(5, most_files=30)
    sources = {f"s{place}.cpp": text(place, [name]) for place, name in enumerate(project)}
    # Under #pragma once, g++ takes headers with the same text for one file.
    headers = {name: f"#pragma once // {name}\n" + text(len(name), others) for name, others in project.items()}
    write("src", sources | headers)
    html = run_doxygen(tmp_path / "docs", sources="src", HAVE_DOT="NO", EXTRACT_ALL="YES", SOURCE_BROWSER="YES")
    rules = subprocess.run(["g++", "-MM", *sources], cwd="src", check=True, capture_output=True, text=True).stdout
    needs = [line.split()[1:] for line in rules.replace("\\\n", "").splitlines()]
    for header in project:
        expected = sorted(source for source, *needed in needs if header in needed)
        assert files(Path("src", header), "-i", html, "--sources", "--strict") == expected


def test_a_path_that_is_not_in_the_graph_may_be_a_header_that_has_no_name_there():
    detailed("input/graph.json", PROJECT, files={"util.h": {"externals_complete": False}})
    run("affected", "core/util.h", "--strict")
    run("affected", "gone.h", "--strict", status=1)
