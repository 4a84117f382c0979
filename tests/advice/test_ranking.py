"""Suggestions and trials in one ranking, each with its share of the whole."""

from pathlib import Path

import pytest

from tests.advice.projects import command, database, declarations, hotspots, project
from tests.support.cli import build, run
from tests.support.pages import words

# The sources compile 2,000 lines in all, so 0.1% is two lines.
BULK = {"bulk.c": declarations("bulk", 1396)}
SUGGESTION = {"plain.h": declarations("plain", 200), "a.c": '#include "plain.h"\nint a;'}
TRIAL = {"packed.h": "#pragma pack(1)\n" + declarations("packed", 400), "b.c": '#include "packed.h"\nint b;'}
MINOR = {"tiny.h": "int tiny(void);", "c.c": '#include "tiny.h"\nint c;'}
EVERYTHING = BULK | SUGGESTION | TRIAL | MINOR


def configured(files):
    project(files, "code")
    sources = [name for name in files if name.endswith(".c")]
    database(*(command(name, top="code", folder="code/build") for name in sources), folder="code/build")


def text():
    return run("hotspots", "-i", "code").stdout


def page():
    return build(Path("site"), "code") / "hotspots.html"


def test_json():
    configured(EVERYTHING)
    found = hotspots("code")
    rows = [(edit["to"], edit["trial"], edit["saves_compiled_lines"], edit["share"]) for edit in found["ranking"]]
    assert found["whole_build_lines"] == 2000
    assert rows == [("packed.h", True, 400, 0.2), ("plain.h", False, 200, 0.1)]
    assert found["ranking"][0]["changes"] == [{"file": "b.c", "line": 1, "remove": '"packed.h"', "add": []}]
    assert [edit["to"] for edit in found["try_first"]] == ["plain.h", "tiny.h"]


def test_text():
    configured(EVERYTHING)
    assert text().splitlines()[:8] == [
        "Try these first",
        "  b.c:1 includes packed.h: worth a trial by fix",
        '    - #include "packed.h"',
        "    Saves 400 compiled lines, 20.0% of the whole build.",
        "  a.c:1 includes plain.h: no use seen",
        '    - #include "plain.h"',
        "    Saves 200 compiled lines, 10.0% of the whole build.",
        "  1 suggestion saves under 0.1%; --json lists them.",
    ]


def test_the_page_folds_small_savings_away():
    configured(EVERYTHING)
    built = page()
    first = words(built, "(//ul[@class='edits'])[1]/li[1]")
    assert "packed.h" in first and "20.0%" in first and "worth a trial" in first
    assert "10.0%" in words(built, "(//ul[@class='edits'])[1]/li[2]")
    assert "tiny.h" not in words(built, "(//ul[@class='edits'])[1]")
    folded = words(built, "//details[ul[@class='edits']]")
    assert folded.startswith("1 suggestion saves under 0.1%") and "tiny.h" in folded


@pytest.mark.parametrize(("bulk", "ranked"), [(998, 1), (999, 0)])
def test_a_saving_of_just_a_thousandth_is_shown(bulk, ranked):
    configured(MINOR | {"bulk.c": declarations("bulk", bulk)})
    assert len(hotspots("code")["ranking"]) == ranked


@pytest.mark.parametrize(("files", "said"), [(BULK | MINOR, "would save 0.1%"), (BULK, "seems needless")])
def test_if_nothing_is_left_that_is_said(files, said):
    configured(files)
    line = text().splitlines()[1].strip()
    assert line.startswith("Nothing: ") and said in line
    assert line in words(page())


def test_a_source_counts_once_for_each_command():
    project(SUGGESTION)
    database(command("a.c"), command("a.c", "-fPIC"))
    found = hotspots()
    assert (found["whole_build_lines"], found["ranking"][0]["saves_compiled_lines"]) == (402, 400)


def test_without_a_database_there_is_no_trial_and_no_whole_build():
    found = hotspots(project(EVERYTHING, "code"))
    assert (found["whole_build_lines"], found["precompile"]) == (None, [])
    assert {(edit["to"], edit["trial"]) for edit in found["ranking"]} == {("plain.h", False)}
    assert "of what all files reach" in text()


def test_includes_that_are_plainly_needed_are_not_ranked():
    files = {
        "door.h": '#include "hinge.h"\nhinge door(void);',
        "hinge.h": "typedef int hinge;",
        "door.c": '#include "door.h"\nint x;',
        "main.c": '#include "door.h"\nint main(void) { return door(); }',
    }
    configured(files)
    said = text()
    assert "door.h:2 includes hinge.h" in said
    assert "door.c:1" not in said and "main.c:" not in said
    shown = words(page(), "//main")
    assert "door.h:2" in shown
    assert "door.c:1" not in shown and "main.c:" not in shown
    assert ("door.c", "door.h") in hotspots("code")["includes"]


def test_a_cpp_header_whose_names_a_source_spells_is_not_ranked():
    project({"main.cc": "#include <utility>\nstd::pair<int, int> both;"})
    database(command("main.cc"))
    assert hotspots()["ranking"] == []


@pytest.mark.parametrize(
    ("code", "ranked"),
    [
        ('int main(void) { return printf("hello"); }', []),
        ("int main(void) { return EOF; }", []),
        ("int main(void) { int rename = 0; return rename; }", ["<stdio.h>"]),
    ],
)
def test_a_header_of_a_library_is_ranked_unless_the_file_uses_one_of_its_names(code, ranked):
    project({"main.c": f"#include <stdio.h>\n{code}"})
    database(command("main.c"))
    assert [edit["to"] for edit in hotspots()["ranking"]] == ranked


def test_the_includes_of_a_generated_header_are_not_ranked():
    project({"options.h.in": "#include <stdio.h>", "options.h": "#include <stdio.h>", "main.c": '#include "options.h"'})
    database(command("main.c"))
    printed = run("hotspots", "-i", ".", "-p", "build").stdout
    assert "main.c:1 includes options.h" in printed
    assert "includes <stdio.h>" not in printed
