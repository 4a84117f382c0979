import errno
import json
import os
from pathlib import Path
from unicodedata import normalize

import pytest

from generator.analysis import selection
from generator.problems import Notice
from tests.support.cli import REPOSITORY, run, write
from tests.support.rules import BASELINE, NO_DETAIL, PROJECT, accept, check, check_json, detailed, ends, long_chain

WRITE = (*BASELINE, "--write-baseline")
STORED = REPOSITORY / "tests" / "stored"


@pytest.mark.parametrize(
    ("change", "blamed"),
    [
        ({"api/z.h": ["detail/c.h"]}, ("api/z.h", "detail/c.h")),
        ({"api/z.h": ["core/b.h"]}, ("api/z.h", "core/b.h")),
        ({"detail/c.h": ["detail/d.h"]}, ("detail/c.h", "detail/d.h")),
    ],
)
def test_a_new_breach_is_blamed_on_the_new_include(change, blamed):
    accept(NO_DETAIL)
    assert "1 accepted" in check(NO_DETAIL, *BASELINE).stdout
    assert ends(check_json(NO_DETAIL, *BASELINE, project=PROJECT | change, status=1)["breaches"]) == [blamed]


def test_an_accepted_pair_may_change_its_chain():
    accept(NO_DETAIL)
    check(NO_DETAIL, *BASELINE, "--fail-on-stale", project=PROJECT | {"api/a.h": ["detail/c.h"]})


@pytest.mark.parametrize(
    ("rule", "blamed"), [("no_cycles = true", ("b.h", "c.h")), ("max_includes_all = 1", ("a.h", "b.h"))]
)
def test_a_breach_that_grows_is_new(rule, blamed):
    ring = {"a.h": ["b.h", "x.h"], "b.h": ["a.h"]}
    accept(rule, project=ring)
    found = check_json(rule, *BASELINE, project=ring | {"b.h": ["a.h", "c.h"], "c.h": ["a.h"]}, status=1)
    assert ends(found["breaches"])[0] == blamed
    assert len(check_json(rule, *BASELINE, project={"a.h": ["b.h"]})["stale"]) == 2


@pytest.mark.parametrize(
    "after",
    [
        {"api/one/u.h": [], "api/two/u.h": ["detail/one/v.h"]},
        {"api/two/u.h": ["detail/one/v.h"]},
        {"api/one/u.h": ["detail/two/v.h"], "detail/one/v.h": []},
        {"api/one/u.h": [], "lib/api/one/u.h": ["detail/one/v.h"]},
    ],
)
def test_namesakes_do_not_excuse_each_other(after):
    rule = 'from = "**/api/**"\nmust_not_reach = "detail/**"'
    accept(rule, project={"api/one/u.h": ["detail/one/v.h"]})
    check(rule, *BASELINE, project=after, status=1)


def test_paths_may_start_elsewhere_unless_that_is_ambiguous():
    rule = 'from = "**/api/**"\nmust_not_reach = "**/detail/**"'
    accept(rule, project={"api/u.h": ["detail/v.h"]})
    check(rule, *BASELINE, "--fail-on-stale", project={"src/api/u.h": ["src/detail/v.h"]})
    check(rule, *BASELINE, project={"lib/api/u.h": ["detail/v.h"], "src/api/u.h": []}, status=1)


@pytest.mark.parametrize(("written", "read"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_paths_match_whatever_their_unicode_form(written, read):
    def spelled(form):
        project = {normalize(form, "api/é.h"): [normalize(form, "detail/ü.h")], normalize(form, "x/é.h"): []}
        return {"project": project, "name": normalize(form, "règle")}

    accept(NO_DETAIL, **spelled(written))
    check(NO_DETAIL, *BASELINE, "--fail-on-stale", **spelled(read))


def test_a_fresh_baseline_passes_with_files_that_look_alike():
    ten = [f"{number}.h" for number in range(10)]
    project = {"a/u.h": ten[1:], "b/u.h": ten, "\u00e9.h": ["x.h", "y.h"], "e\u0301.h": ["x.h"]}
    accept("max_includes_all = 0", project=project, files={"a/u.h": {"path": None}, "b/u.h": {"path": None}})


def test_a_stale_entry_fails_only_when_asked_to():
    accept(NO_DETAIL)
    mended = PROJECT | {"core/b.h": []}
    assert "the rule: api/a.h -> detail/c.h" in check(NO_DETAIL, *BASELINE, project=mended).stdout
    entry = {"rule": "the rule", "from": "api/a.h", "to": "detail/c.h"}
    assert check_json(NO_DETAIL, *BASELINE, "--fail-on-stale", project=mended, status=1)["stale"] == [entry]
    assert check_json(NO_DETAIL, *BASELINE, project=mended, name="renamed")["stale"] == [entry]
    annotated = check(NO_DETAIL, *BASELINE, "--fail-on-stale", "--format", "github", project=mended, status=1)
    assert "::error file=old.json," in annotated.stdout
    assert "::warning file=old.json," in check(NO_DETAIL, *BASELINE, "--format", "github", project=mended).stdout


@pytest.mark.parametrize("rule", [NO_DETAIL, 'must_not_reach = "<boost/**>"', 'layers = ["detail/**", "api/**"]'])
def test_the_last_banned_header_may_be_deleted(rule):
    accept(rule)
    check(rule, *BASELINE, project={"api/a.h": []})
    for _ in range(2):
        accept(rule, project={"api/a.h": []})
    check(rule, *BASELINE, status=1)
    check(rule.replace("/**", "x/**"), *BASELINE, status=2)


def test_a_baseline_grows_with_the_files_and_not_with_their_pairs():
    project = long_chain(1000)
    accept(NO_DETAIL, project=project)
    assert Path("old.json").stat().st_size < 25_000 and json.loads(Path("old.json").read_bytes())["format"] == 3
    check(NO_DETAIL, *BASELINE, project=project | {"api/new.h": ["api/f0.h"]}, status=1)
    (stale,) = check_json(NO_DETAIL, *BASELINE, project=project | {"api/f0.h": []})["stale"]
    assert (stale["from"], len(stale["to"])) == (["api/f0.h"], 500)


def test_a_small_baseline_has_the_entries_that_older_releases_wrote():
    stored = STORED / "format-1"
    run("check", "-i", stored / "graph.json", "-c", stored / "rules.toml", *WRITE)
    written, kept = (json.loads(path.read_bytes()) for path in (Path("old.json"), stored / "baseline.json"))
    assert (written["format"], written["breaches"]) == (3, kept["breaches"])


def test_format_2_opens_whole():
    stored = STORED / "baseline-2"
    arguments = ("check", "-i", stored / "graph.json", "-c", stored / "rules.toml", "--strict", "--fail-on-stale")
    assert (
        "1 accepted by the baseline; 2 gaps accepted" in run(*arguments, "--baseline", stored / "baseline.json").stdout
    )


def test_format_3_opens_whole():
    stored = STORED / "baseline-3"
    arguments = ("check", "-i", stored / "graph.json", "-c", stored / "rules.toml", "--strict", "--fail-on-stale")
    result = run(*arguments, "--baseline", stored / "baseline.json")
    assert "1 accepted by the baseline; 2 gaps accepted" in result.stdout and result.stderr == ""
    kept = json.loads((stored / "baseline.json").read_bytes())
    assert kept["format"] == 3
    for table in ("breaches", "unverified", "gaps", "emptied", "warnings"):
        write(".", {"old.json": json.dumps(kept | {table: []})})
        run(*arguments, *BASELINE, status=2 if table == "emptied" else 1)


def excluding(pattern, *arguments, status=0):
    """Checks a rule that is kept. The pattern matches no file, which draws a warning."""
    detailed("input/graph.json", PROJECT)
    write(".", {"includemap.toml": f'exclude = "{pattern}"\n[[rules]]\nname = "r"\nno_cycles = true'})
    return run("check", "--strict", *arguments, status=status)


@pytest.mark.parametrize("version", [1, 2])
def test_a_warning_that_an_older_format_stored_as_text_is_accepted(version):
    text = 'exclude: the pattern "gone.h" matches no file'
    write(".", {"old.json": json.dumps({"format": version, "breaches": [], "warnings": [text]})})
    assert excluding("gone.h", *BASELINE).stderr == ""
    assert "other.h" in excluding("other.h", *BASELINE, status=1).stderr


def test_a_warning_stays_accepted_in_other_words(monkeypatch):
    excluding("gone.h", *WRITE)
    monkeypatch.setattr(selection, "Notice", lambda kind, about, text: Notice(kind, about, "in other words"))
    assert "in other words" in excluding("gone.h", status=1).stderr
    assert excluding("gone.h", *BASELINE).stderr == ""


def test_a_warning_excuses_none_of_its_kind_about_another_file():
    rules = {"includemap.toml": '[[rules]]\nname = "r"\nno_cycles = true'}
    write(".", rules | {"src/a.h": "", "src/one.h": "#include <map>".encode("utf-16-le")})
    arguments = ("check", "-i", "src", "--strict", *BASELINE)
    assert "one.h" in run(*arguments, "--write-baseline").stderr
    assert run(*arguments).stderr == ""
    Path("src/one.h").rename("src/two.h")
    assert "two.h" in run(*arguments, status=1).stderr


def test_a_warning_excuses_none_of_another_kind_about_the_same_file():
    write(".", {"old.json": '{"format": 3, "breaches": [], "warnings": [{"kind": "not read", "about": "gone.h"}]}'})
    assert "gone.h" in excluding("gone.h", *BASELINE, status=1).stderr


@pytest.mark.parametrize(
    "text",
    [
        '{"format": 1, "breaches": [{"rule": "r", "from": 5, "to": "x"}]}',
        '{"format": 1, "breaches": [{"rule": "r", "from": "a", "count": 1e999}]}',
        '{"format": 1, "breaches": [7]}',
        '{"format": 1, "breaches": [], "x": ' + "[" * 100_000,
        '{"format": 2, "breaches": [\n{"rule": "the ru',
        '{"format": 3, "breaches": [], "warnings": [\n{"kind": "not re',
        '<<<<<<< HEAD\n{"format": 1, "breaches": [\n',
        "",
    ],
    ids=lambda text: text[:60],
)
def test_a_damaged_baseline_is_an_error_and_can_be_replaced(text):
    write(".", {"old.json": text})
    assert "old.json cannot be used" in check(NO_DETAIL, *BASELINE, status=2).stderr
    accept(NO_DETAIL)


@pytest.mark.parametrize("text", ["{}", "notes", '{"format": 1, "files": []}', '{"format": 4, "breaches": []}'])
def test_write_baseline_overwrites_nothing_else(text):
    write(".", {"old.json": text})
    assert "old.json was left as it is" in check(NO_DETAIL, *WRITE, status=2).stderr
    assert Path("old.json").read_text() == text


def test_a_failed_write_leaves_the_old_baseline(monkeypatch):
    def write_half(path, data):
        path.write_text(data[:20].decode())
        raise OSError(errno.ENOSPC, "No space left on device")

    accept(NO_DETAIL)
    before = sorted(os.listdir()), Path("old.json").read_bytes()
    monkeypatch.setattr(Path, "write_bytes", write_half)
    assert "cannot write old.json: No space" in run("check", *WRITE, status=2).stderr
    assert (sorted(os.listdir()), Path("old.json").read_bytes()) == before


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_a_link_and_a_mode_survive_a_rewrite():
    write(".", {"real.json": ""})
    Path("real.json").chmod(0o640)
    Path("old.json").symlink_to("real.json")
    assert check_json(NO_DETAIL, *WRITE)["breaches"] == []
    assert Path("old.json").is_symlink() and Path("real.json").stat().st_mode & 0o777 == 0o640
