"""What all the commands have in common: their input, their ways to ask for JSON, and whom their messages speak of."""

import json
import re
from pathlib import Path

import pytest

from tests.support.checkouts import repository
from tests.support.cli import run, snapshot, write

RULES = '[[rules]]\nname = "r"\nfrom = "main.c"\nmust_not_reach = "fast.h"\n'
CODE = {
    "main.c": '#include "a.h"\n#include "generated.h"\n#ifdef FAST\n#include "fast.h"\n#endif\n',
    "a.h": "int a(void);\n",
    "fast.h": "int fast(void);\n",
    "damaged.h": b"\0\0",
    "includemap.toml": RULES,
}
QUESTIONS = [["why", "main.c", "a.h"], ["hotspots"], ["check"], ["affected", "a.h"], ["diff", "HEAD"]]


@pytest.mark.parametrize("question", [*QUESTIONS[:-1], ["graph", "main.c"]], ids=lambda question: question[0])
def test_the_working_folder_is_the_default_input(question):
    write(".", CODE)
    assert run(*question).stdout == run(*question, "-i", ".").stdout != ""


def test_diff_compares_with_the_working_folder():
    repository(".", CODE)
    write(".", {"a.h": '#include "fast.h"\n'})
    assert json.loads(run("diff", "HEAD", "--json").stdout)["added"] == [{"from": "a.h", "to": "fast.h"}]


def test_patch_works_on_the_working_folder(sample_html, monkeypatch):
    run("patch", sample_html, "-o", "copy")
    monkeypatch.chdir("copy")
    assert "Restored" in run("patch", "--undo").stdout
    assert not Path("includemap").exists()


def test_patch_and_undo_count_the_same_pages(sample_html):
    patched = re.search(r"Patched +(\d+) pages", run("patch", sample_html, "-o", "copy").stdout)
    restored = re.search(r"Restored +(\d+) pages", run("patch", "copy", "--undo").stdout)
    assert patched[1] == restored[1]


def test_an_input_folder_or_setting_comes_before_the_working_folder():
    write(".", {"top.c": "", "input/inner.c": "", "lib/lib.c": ""})
    assert run("affected", "inner.c", "top.c").stdout == "inner.c\n"
    write(".", {"includemap.toml": 'input = "lib"'})
    assert run("affected", "inner.c", "top.c", "lib.c").stdout == "lib.c\n"


def test_a_setting_that_names_a_missing_input_folder_is_an_error():
    write(".", {"top.c": "", "includemap.toml": 'input = "input"'})
    assert "input does not exist" in run("build", status=2).stderr


def test_build_takes_its_input_in_three_ways(tmp_path, monkeypatch):
    monkeypatch.chdir(write("project", CODE))
    run("build", "-o", tmp_path / "default")
    run("build", ".", "-o", tmp_path / "argument")
    run("build", "-i", ".", "-o", tmp_path / "flag")
    assert snapshot(tmp_path / "default") == snapshot(tmp_path / "argument") == snapshot(tmp_path / "flag")
    assert "files/main.c.html" in snapshot(tmp_path / "flag")


def test_serve_takes_its_input_by_flag():
    assert "nowhere does not exist" in run("serve", "-i", "nowhere", "--port", 0, status=2).stderr


@pytest.mark.parametrize("question", QUESTIONS, ids=lambda question: question[0])
def test_both_spellings_give_the_same_json(question):
    repository(".", CODE)
    answer = json.loads(run(*question, "--json").stdout)
    assert answer and answer == json.loads(run(*question, "--format", "json").stdout)
    assert run(*question, "--format", "text").stdout == run(*question).stdout


def test_json_and_another_format_exclude_each_other():
    assert "exclude each other" in run("check", "--json", "--format", "github", status=2).stderr


def test_nothing_speaks_of_doxygen_when_code_was_read():
    write(".", CODE)
    said = [run("build").output, run("check").output, run("hotspots").output, run("affected", "a.h").output]
    said.append(run("why", "main.c", "fast.h", status=1).output)
    assert "-D" in said[0] and "-D" in said[1] and "-D" in said[-1]
    pages = [page.read_text(encoding="utf-8") for page in Path("site").rglob("*.html")]
    assert [text for text in said + pages if "Doxygen" in text] == []
