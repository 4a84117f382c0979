import os
import shutil

import pytest

from tests.support.doxygen import VERSIONS


@pytest.fixture(params=VERSIONS)
def _each_doxygen(request, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(shutil.which(request.param)), prepend=os.pathsep)
