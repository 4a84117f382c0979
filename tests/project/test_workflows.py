import re
import shutil
import subprocess

import pytest

from tests.support.cli import REPOSITORY


def test_the_pages_workflows_pass_actionlint(tmp_path):
    actionlint = shutil.which("actionlint") or shutil.which("actionlint", path=REPOSITORY / ".venv/programs/bin")
    if not actionlint:
        pytest.skip("no actionlint")
    (recipe,) = re.findall(
        r"```yaml\n(.*?)```", (REPOSITORY / "docs/publishing.md").read_text(encoding="utf-8"), re.DOTALL
    )
    (tmp_path / "recipe.yml").write_text(recipe)
    done = subprocess.run([actionlint, REPOSITORY / ".github/workflows/pages.yml", "recipe.yml"], capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")
