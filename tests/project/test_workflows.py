import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.checkouts import PUMP, git, repository
from tests.support.cli import REPOSITORY, write
from tests.support.manual import blocks, shell
from tests.support.pages import broken_links, parse

OWN_SITE, PATCH_STEP = (block.text for block in blocks("tutorial.md", "yaml"))
PATCHED_SITE = OWN_SITE.replace("      - run: includemap build . -o site\n", PATCH_STEP)
(PULL_REQUEST,) = (block.text for block in blocks("rules.md", "yaml"))
LOCAL_SUBMODULES = ("-c", "protocol.file.allow=always")
TUTORIAL_FILES = {block.file: block.text for block in blocks("tutorial.md") if block.file}


def test_actionlint_accepts_every_workflow():
    actionlint = shutil.which("actionlint") or shutil.which("actionlint", path=REPOSITORY / ".venv/programs/bin")
    if not actionlint:
        pytest.skip("no actionlint")
    documented = {"own.yml": OWN_SITE, "patched.yml": PATCHED_SITE, "pull.yml": PULL_REQUEST}
    write(".", documented)
    done = subprocess.run([actionlint, *documented, *REPOSITORY.glob(".github/workflows/*")], capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")


@pytest.fixture
def run_workflow(new_machine, tmp_path, monkeypatch):
    """Runs the shell steps in a clone of `origin`, as actions/checkout makes it. Returns what the last one printed."""

    def runner(workflow, last_status=0):
        assert "vars." not in workflow and "secrets." not in workflow  # a fork's run has neither
        parsed = yaml.safe_load(workflow.replace("https://HOST/includemap.git", "the-url"))
        (job,) = parsed["jobs"].values()
        checkout = job["steps"][0].get("with", {})
        flags = [f"--depth={depth}", "--shallow-submodules"] if (depth := checkout.get("fetch-depth", 1)) else []
        flags += ["--recurse-submodules"] * (checkout.get("submodules") == "recursive")
        git(*LOCAL_SUBMODULES, "clone", *flags, (tmp_path / "origin").as_uri(), "workspace")
        monkeypatch.chdir("workspace")
        environment = new_machine() | parsed.get("env", {}) | {"GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
        steps = [step for step in job["steps"] if "run" in step]
        for step in steps:
            own = step.get("env", {})
            printed = shell(step["run"], environment | own, last_status if step is steps[-1] else 0)
        return printed

    return runner


def test_publishing_a_site_of_our_own(run_workflow):
    repository("origin", PUMP | TUTORIAL_FILES)
    assert "apt-get" not in OWN_SITE + PULL_REQUEST
    run_workflow(OWN_SITE)
    assert parse("site/files/pump.h.html").xpath("//figure/svg")
    assert broken_links("site") == []


def test_publishing_patched_pages_with_doxygens_other_graphs(run_workflow):
    repository("origin", PUMP | TUTORIAL_FILES | {"src/big.h": "struct Small {};\nstruct Big : Small {};\n"})
    run_workflow(PATCHED_SITE)
    assert parse("site/pump_8h.html").xpath("//figure[contains(@class, 'includemap-graph')]")
    big = parse("site/structBig.html")
    assert big.xpath("//@data-diagram") == ["inheritance", "collaboration"]
    assert not big.xpath("//div[@class='center']/img")


@pytest.mark.parametrize(("included", "status"), [("tap.h", 0), ("pump.h", 1)])
def test_checking_a_pull_request(run_workflow, included, status):
    repository("origin", PUMP | TUTORIAL_FILES | {"include/pump/tap.h": ""})
    library = repository("hose", {"hose.h": "", "clamp.h": "", "reel.h": '#include "hose.h"\n'})
    git(*LOCAL_SUBMODULES, "submodule", "add", library.absolute().as_uri(), "hose", cwd="origin")
    git("commit", "-m", "Add a submodule", cwd="origin")
    git("switch", "--create", "change", cwd="origin")
    write(library, {"hose.h": '#include "clamp.h"\n'})
    git("commit", "-am", "Clamp the hose", cwd=library)
    git(*LOCAL_SUBMODULES, "pull", "--ff-only", cwd="origin/hose")
    write("origin", {"include/pump/valve.h": f'#include "{included}"\n'})
    for step in (["commit", "-am", "Change"], ["switch", "main"], ["merge", "--no-ff", "--no-edit", "change"]):
        git(*step, cwd="origin")
    printed = run_workflow(PULL_REQUEST, status)
    assert ("::error file=include/pump/" in printed) == bool(status)
    summary = Path("../summary").read_text(encoding="utf-8")
    assert "2 includes added" in summary
    assert "hose/clamp.h" in summary
    assert f"include/pump/{included}" in summary
    assert "Files moved" not in summary and "Files added" not in summary
