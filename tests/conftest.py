import sys

import pytest

from generator.draw.layout import Graphviz
from tests.support.cli import ARMNN, build
from tests.support.doxygen import run_doxygen


def pytest_configure(config):
    if sys.platform == "win32":
        config.pluginmanager.import_plugin("tests.support.windows")


@pytest.fixture(autouse=True, scope="session")
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def _own_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def sample_html(tmp_path_factory, _private_cache):
    """The sample project, through the installed Doxygen. Copy it before changing it."""
    return run_doxygen(tmp_path_factory.mktemp("sample"), GENERATE_XML="YES")


@pytest.fixture(scope="session")
def armnn_site(tmp_path_factory, _private_cache):
    return build(tmp_path_factory.mktemp("armnn") / "site", "--config", ARMNN / "includemap.toml")


@pytest.fixture(scope="session")
def graphviz():
    return Graphviz()
