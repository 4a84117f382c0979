import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.checkouts import put_on_path
from tests.support.cli import COMMAND

PREINSTALLED = ("sh", "git", "cmake", "make", "c++", "as", "ld", "uname")


@pytest.fixture
def new_machine(tmp_path_factory, monkeypatch):
    """Returns a function that makes an environment whose PATH has only what a script goes on to install.

    The stand-ins for apt-get and pip link in what this machine has; test_installing.py runs the real pip.
    """

    def prepare(*preinstalled):
        folder = tmp_path_factory.mktemp("machine")
        for name in (*PREINSTALLED, *preinstalled):
            (folder / name).symlink_to(shutil.which(name, path=f"{Path(sys.executable).parent}:{os.environ['PATH']}"))

        def link(program):
            return shlex.join([shutil.which("ln"), "-sf", shutil.which(program), str(folder)])

        packages = f"doxygen) {link('doxygen')};; graphviz) {link('dot')};;"
        with monkeypatch.context() as unchanged:
            put_on_path(unchanged, folder, "sudo", f"for word; do case $word in {packages} esac; done")
            put_on_path(unchanged, folder, "pip", f'[ "$2" = git+the-url ] && {link(COMMAND)}')
        return os.environ | {"PATH": str(folder)}

    return prepare
