import os

import pytest

from tests.support.builds import random_project

TREES = int(os.environ.get("TREES", 6))
COMPILERS = ["gcc", "clang"]


@pytest.fixture(scope="session", params=COMPILERS)
def projects(request, tmp_path_factory):
    """Each compiler has random projects of its own. Do not change them."""
    compiler = request.param
    seeds = range(COMPILERS.index(compiler), TREES * len(COMPILERS), len(COMPILERS))
    return [random_project(seed, compiler, tmp_path_factory.mktemp(f"seed{seed}-")) for seed in seeds]
